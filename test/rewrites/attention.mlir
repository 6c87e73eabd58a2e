// REQUIRES: iree-3.14
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=attention | FileCheck %s

// The scale goes on the query, and the division comes after the second matmul.
// CHECK-NOT: iree_linalg_ext.attention
// CHECK:     tensor<2x5x8xf32>, f32) outs
// CHECK:     arith.select
// CHECK:     math.exp
// CHECK:     tensor<2x5x7xf32>, tensor<2x7x8xf32>) outs
// CHECK:     arith.divf
func.func @main(%q: tensor<2x5x8xf32>, %k: tensor<2x7x8xf32>, %v: tensor<2x7x8xf32>, %m: tensor<5x7xi1>) -> tensor<2x5x8xf32> {
  %scale = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<2x5x8xf32>
  %y = iree_linalg_ext.attention <indexing_maps = [
      affine_map<(b, m, n, d, k) -> (b, m, d)>, affine_map<(b, m, n, d, k) -> (b, k, d)>,
      affine_map<(b, m, n, d, k) -> (b, k, n)>, affine_map<(b, m, n, d, k) -> ()>,
      affine_map<(b, m, n, d, k) -> (m, k)>, affine_map<(b, m, n, d, k) -> (b, m, n)>]>
      ins(%q, %k, %v, %scale, %m : tensor<2x5x8xf32>, tensor<2x7x8xf32>, tensor<2x7x8xf32>, f32, tensor<5x7xi1>)
      outs(%empty : tensor<2x5x8xf32>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x5x8xf32>
  return %y : tensor<2x5x8xf32>
}
