// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// The second matmul is tagged like any other, but its region does not reach the output.
// CHECK: dispatches: 1, splits: 0
// CHECK: linalg.matmul is in no dispatch [unused-dispatch]

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.matmul ins(%0, %b : !mat, !mat) outs(%init : !mat) -> !mat
  return %0 : !mat
}
