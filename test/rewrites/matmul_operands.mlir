// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=matmul-operands | FileCheck %s

#all = affine_map<(h, d, n) -> (h, d, n)>

// Two groups of three heads. The scale goes on the query, and the keys are not repeated.
// CHECK-LABEL: @shared_keys
// CHECK-NOT:   linalg.broadcast
// CHECK:       ins(%{{.*}} : tensor<2x3x8xf32>)
// CHECK:       arith.mulf
// CHECK:       tensor<2x3x8xf32>, tensor<2x?x8xf32>) outs(%{{.*}} : tensor<2x3x?xf32>)
func.func @shared_keys(%q: tensor<6x1x8xf32>, %k: tensor<2x?x8xf32>, %n: index) -> tensor<6x1x?xf32> {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %e0 = tensor.empty(%n) : tensor<2x3x?x8xf32>
  %repeated = linalg.broadcast ins(%k : tensor<2x?x8xf32>) outs(%e0 : tensor<2x3x?x8xf32>) dimensions = [1]
  %heads = tensor.collapse_shape %repeated [[0, 1], [2], [3]] : tensor<2x3x?x8xf32> into tensor<6x?x8xf32>
  %e1 = tensor.empty(%n) : tensor<6x8x?xf32>
  %turned = linalg.transpose ins(%heads : tensor<6x?x8xf32>) outs(%e1 : tensor<6x8x?xf32>) permutation = [0, 2, 1]
  %scaled = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%turned : tensor<6x8x?xf32>) outs(%e1 : tensor<6x8x?xf32>) {
  ^bb0(%in: f32, %out: f32):
    %product = arith.mulf %in, %half : f32
    linalg.yield %product : f32
  } -> tensor<6x8x?xf32>
  %e2 = tensor.empty(%n) : tensor<6x1x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e2 : tensor<6x1x?xf32>) -> tensor<6x1x?xf32>
  %y = linalg.batch_matmul ins(%q, %scaled : tensor<6x1x8xf32>, tensor<6x8x?xf32>) outs(%zeros : tensor<6x1x?xf32>) -> tensor<6x1x?xf32>
  return %y : tensor<6x1x?xf32>
}

// 2 x 3 and 3 x 2 have the same product.
// CHECK-LABEL: @two_dynamic_factors_are_left_alone
// CHECK:       linalg.batch_matmul
func.func @two_dynamic_factors_are_left_alone(%a: tensor<?x?x4x4xf32>, %b: tensor<?x?x4x4xf32>, %n: index) -> tensor<?x4x4xf32> {
  %zero = arith.constant 0.0 : f32
  %left = tensor.collapse_shape %a [[0, 1], [2], [3]] : tensor<?x?x4x4xf32> into tensor<?x4x4xf32>
  %right = tensor.collapse_shape %b [[0, 1], [2], [3]] : tensor<?x?x4x4xf32> into tensor<?x4x4xf32>
  %empty = tensor.empty(%n) : tensor<?x4x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
  %y = linalg.batch_matmul ins(%left, %right : tensor<?x4x4xf32>, tensor<?x4x4xf32>) outs(%zeros : tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
  return %y : tensor<?x4x4xf32>
}
