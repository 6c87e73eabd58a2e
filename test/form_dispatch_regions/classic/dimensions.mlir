// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions | FileCheck %s

// Dimensions are simplified while groups are wrapped, and nothing is cleaned up afterwards.

!mat = tensor<8x8xf32>

func.func @no_simplification_without_a_group(%a: !mat) -> index {
  %c1 = arith.constant 1 : index
  %size = tensor.dim %a, %c1 : !mat
  return %size : index
}
// CHECK-LABEL: func.func @no_simplification_without_a_group(
//       CHECK: %[[SIZE:[a-z0-9_]+]] = tensor.dim
//  CHECK-NEXT: return %[[SIZE]]

func.func @static_dim_of_an_argument(%a: !mat, %b: !mat, %out: !mat) -> (index, !mat) {
  %c1 = arith.constant 1 : index
  %size = tensor.dim %a, %c1 : !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  return %size, %m : index, !mat
}
// CHECK-LABEL: func.func @static_dim_of_an_argument(
//       CHECK: %[[EIGHT:[a-z0-9_]+]] = arith.constant 8 : index
//       CHECK: return %[[EIGHT]],

func.func @no_removal_of_dead_code(%scale: f32, %a: !mat, %b: !mat, %out: !mat) -> !mat {
  %dead = arith.negf %scale : f32
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_removal_of_dead_code(
//   CHECK-NOT: flow.
//       CHECK: arith.negf
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
