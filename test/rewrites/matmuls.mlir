// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=packed-matmul | FileCheck %s --check-prefix=AVX2
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite="names=packed-matmul vector-bytes=64" | FileCheck %s --check-prefix=AVX512
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=integer-matmul | FileCheck %s --check-prefix=INTEGER
// RUN: not iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=nothing 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: unknown rewrite 'nothing'; choose from attention

// AVX2:   tensor<17x7xf32>, tensor<4x7x16xf32>) outs(%{{.*}} : tensor<17x4x16xf32>)
// AVX512: tensor<17x7xf32>, tensor<2x7x32xf32>) outs(%{{.*}} : tensor<17x2x32xf32>)
func.func @a_panel_is_two_vectors_wide(%a: tensor<17x7xf32>, %b: tensor<7x64xf32>, %c: tensor<17x64xf32>) -> tensor<17x64xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<17x7xf32>, tensor<7x64xf32>) outs(%c : tensor<17x64xf32>) -> tensor<17x64xf32>
  return %y : tensor<17x64xf32>
}

// 1,024 products of 128 * 128 reach 2^24, so 3,072 make three sums.
// INTEGER-LABEL: @sums_are_split_where_f32_would_round
// INTEGER:       tensor<2x3x1024xf32>, tensor<3x1024x4xf32>) outs(%{{.*}} : tensor<3x2x4xf32>)
// INTEGER:       arith.fptosi
func.func @sums_are_split_where_f32_would_round(%a: tensor<2x3072xi8>, %b: tensor<3072x4xi8>) -> tensor<2x4xi32> {
  %zeros = arith.constant dense<0> : tensor<2x4xi32>
  %y = linalg.matmul ins(%a, %b : tensor<2x3072xi8>, tensor<3072x4xi8>) outs(%zeros : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}

// INTEGER-LABEL: @wide_integers_are_left_alone
// INTEGER-NOT:   f32
// INTEGER:       return
func.func @wide_integers_are_left_alone(%a: tensor<2x64xi16>, %b: tensor<64x4xi16>) -> tensor<2x4xi32> {
  %zeros = arith.constant dense<0> : tensor<2x4xi32>
  %y = linalg.matmul ins(%a, %b : tensor<2x64xi16>, tensor<64x4xi16>) outs(%zeros : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}
