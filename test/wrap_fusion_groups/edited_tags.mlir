// RUN: iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups \
// RUN:   | FileCheck %s
// RUN: iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups --policy=iree-3.14 \
// RUN:   | FileCheck %s

// The tags alone decide: the policy is not asked whether a fusion is worthwhile.

!t = tensor<8x8xf32>

func.func @forced_chain(%a: !t, %z: !t) -> !t {
  %m = linalg.matmul {__fused_op__ = [0]} ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  %n = linalg.matmul {__root_op__ = 0} ins(%m, %a : !t, !t) outs(%z : !t) -> !t
  return %n : !t
}
// CHECK-LABEL: @forced_chain
//       CHECK: %[[R:.+]] = {{"?}}flow.dispatch.region
//  CHECK-NEXT:   %[[M:.+]] = linalg.matmul ins
//  CHECK-NEXT:   %[[N:.+]] = linalg.matmul ins(%[[M]],
//  CHECK-NEXT:   flow.return{{.*}}%[[N]]
//       CHECK: return %[[R]]

func.func @root_comes_first(%a: !t, %z: !t) -> !t {
  %m = linalg.matmul {__root_op__ = 5} ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  %late = linalg.matmul ins(%z, %z : !t, !t) outs(%z : !t) -> !t
  %n = linalg.matmul {__fused_op__ = [5]} ins(%m, %late : !t, !t) outs(%z : !t) -> !t
  return %n : !t
}
// CHECK-LABEL: @root_comes_first
//  CHECK-NEXT: %[[LATE:.+]] = linalg.matmul ins(%arg1, %arg1
//  CHECK-NEXT: flow.dispatch.region
//  CHECK-NEXT:   %[[M:.+]] = linalg.matmul ins(%arg0, %arg0
//  CHECK-NEXT:   linalg.matmul ins(%[[M]], %[[LATE]]
//  CHECK-NEXT:   flow.return

func.func @forbidden_epilogue(%a: !t, %z: !t) -> !t {
  %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  %e = linalg.transpose ins(%m : !t) outs(%z : !t) permutation = [1, 0] {__root_op__ = 1}
  return %e : !t
}
// CHECK-LABEL: @forbidden_epilogue
//       CHECK: %[[M:.+]] = {{"?}}flow.dispatch.region
//  CHECK-NEXT:   linalg.matmul ins
//  CHECK-NEXT:   flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT:   linalg.transpose ins(%[[M]] :
//   CHECK-NOT:   __root_op__
//       CHECK:   flow.return

func.func @untagged(%a: !t, %z: !t) -> !t {
  %m = linalg.matmul ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  return %m : !t
}
// CHECK-LABEL: @untagged
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: return

func.func @horizontal(%a: !t, %b: !t, %z: !t) -> (!t, !t) {
  %m = linalg.matmul {__fused_op__ = [0]} ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  %n = linalg.matmul {__root_op__ = 0} ins(%b, %b : !t, !t) outs(%z : !t) -> !t
  return %m, %n : !t, !t
}
// CHECK-LABEL: @horizontal
//       CHECK: %[[R:.+]]:2 = {{"?}}flow.dispatch.region
//  CHECK-NEXT:   %[[M:.+]] = linalg.matmul ins(%arg0, %arg0
//  CHECK-NEXT:   %[[N:.+]] = linalg.matmul ins(%arg1, %arg1
//  CHECK-NEXT:   flow.return{{.*}}%[[N]], %[[M]]
//       CHECK: return %[[R]]#1, %[[R]]#0

func.func @user_between_moves_down(%a: !t, %b: !t, %z: !t) -> (!t, !t) {
  %m = linalg.matmul {__fused_op__ = [0]} ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  %side = linalg.matmul ins(%m, %a : !t, !t) outs(%z : !t) -> !t
  %n = linalg.matmul {__root_op__ = 0} ins(%b, %b : !t, !t) outs(%z : !t) -> !t
  return %side, %n : !t, !t
}
// CHECK-LABEL: @user_between_moves_down
//  CHECK-NEXT: %[[R:.+]]:2 = {{"?}}flow.dispatch.region
//       CHECK:   flow.return
//       CHECK: %[[SIDE:.+]] = linalg.matmul ins(%[[R]]#1,
//  CHECK-NEXT: return %[[SIDE]], %[[R]]#0

func.func @ops_without_loops(%a: !t, %z: !t) -> tensor<64xf32> {
  %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%z : !t) -> !t
  %flat = tensor.collapse_shape %m [[0, 1]] {__fused_op__ = [0]} : !t into tensor<64xf32>
  return %flat : tensor<64xf32>
}
// CHECK-LABEL: @ops_without_loops
//  CHECK-NEXT: flow.dispatch.region
//  CHECK-NEXT:   linalg.matmul ins
//  CHECK-NEXT:   tensor.collapse_shape
//   CHECK-NOT:   __fused_op__
//       CHECK:   flow.return
