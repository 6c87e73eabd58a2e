// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// A matmul starts a dispatch.
// CHECK: dispatches: 1,
// CHECK: linalg.matmul starts dispatch_0 [named-root]

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  return %0 : !mat
}
