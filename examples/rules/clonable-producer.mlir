// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// The second matmul passes the fill over, and the first, whose result it overwrites, takes it.
// CHECK: dispatches: 2,
// CHECK: linalg.matmul {{.*}} is split from linalg.fill {{.*}} [clonable-producer]

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat, %zero: f32) -> !mat {
  %0 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.fill ins(%zero : f32) outs(%0 : !mat) -> !mat
  %2 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%1 : !mat) -> !mat
  return %2 : !mat
}
