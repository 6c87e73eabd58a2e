// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// The fill stays outside until the clone pass copies it in.
// CHECK: dispatches: 1,
// CHECK: linalg.fill is in no dispatch [left-to-clone]

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat, %zero: f32) -> !mat {
  %0 = linalg.fill ins(%zero : f32) outs(%init : !mat) -> !mat
  %1 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%0 : !mat) -> !mat
  return %1 : !mat
}
