// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// The product is written straight into a filled tensor.
// CHECK: dispatches: 1,
// CHECK: tensor.insert_slice joins it [insert-slice]

!mat = tensor<8x8xf32>
!tall = tensor<16x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat, %tall: !tall, %zero: f32) -> !tall {
  %0 = linalg.fill ins(%zero : f32) outs(%tall : !tall) -> !tall
  %1 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  %2 = tensor.insert_slice %1 into %0[0, 0] [8, 8] [1, 1] : !mat into !tall
  return %2 : !tall
}
