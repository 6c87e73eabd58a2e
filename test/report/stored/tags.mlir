// RUN: iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups | FileCheck %s
// RUN: iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups --policy=iree-3.14 | FileCheck %s

// Users keep tagged files, so these tags must go on meaning the same. Do not regenerate them.

!mat = tensor<8x8xf32>

func.func @root_last(%a: !mat, %init: !mat) -> !mat {
  %0 = linalg.matmul {__fused_op__ = [0]} ins(%a, %a : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.copy {__root_op__ = 0 : i64} ins(%0 : !mat) outs(%init : !mat) -> !mat
  return %1 : !mat
}
// CHECK-LABEL: func.func @root_last(
//  CHECK-NEXT: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul ins
//  CHECK-NEXT: linalg.copy ins
//  CHECK-NEXT: flow.return

func.func @root_first_and_an_order(%a: !mat, %init: !mat) -> (!mat, !mat) {
  %0 = linalg.matmul {__fused_order__ = 0 : i64, __root_op__ = 3 : i64}
      ins(%a, %a : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.copy {__fused_op__ = [3], __fused_order__ = 2 : i64}
      ins(%0 : !mat) outs(%init : !mat) -> !mat
  %2 = linalg.transpose ins(%0 : !mat) outs(%init : !mat) permutation = [1, 0]
      {__fused_op__ = [3], __fused_order__ = 1 : i64}
  return %1, %2 : !mat, !mat
}
// CHECK-LABEL: func.func @root_first_and_an_order(
//  CHECK-NEXT: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul ins
//  CHECK-NEXT: linalg.transpose ins
//  CHECK-NEXT: linalg.copy ins
//  CHECK-NEXT: flow.return
