// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// Each matmul starts its own dispatch.
// CHECK: dispatches: 2,
// CHECK: linalg.matmul {{.*}} is split from linalg.matmul {{.*}} [consumer-is-root]

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.matmul ins(%0, %b : !mat, !mat) outs(%init : !mat) -> !mat
  return %1 : !mat
}
