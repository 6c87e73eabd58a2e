// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// A concat that joins nothing stays outside.
// CHECK: dispatches: 0,
// CHECK: tensor.concat is in no dispatch [never-a-root]

!mat = tensor<8x8xf32>
!tall = tensor<16x8xf32>

func.func @f(%a: !mat, %b: !mat) -> !tall {
  %0 = tensor.concat dim(0) %a, %b : (!mat, !mat) -> !tall
  return %0 : !tall
}
