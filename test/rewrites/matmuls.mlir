// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=packed-matmul | FileCheck %s --check-prefix=AVX2
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite="names=packed-matmul vector-bytes=64" | FileCheck %s --check-prefix=AVX512
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=integer-matmul | FileCheck %s --check-prefix=INTEGER
// RUN: not iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=nothing 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: unknown rewrite 'nothing'; choose from equal-sizes, attention

// AVX2:   tensor<17x7xf32>, tensor<4x7x16xf32>) outs(%{{.*}} : tensor<17x4x16xf32>)
// AVX512: tensor<17x7xf32>, tensor<2x7x32xf32>) outs(%{{.*}} : tensor<17x2x32xf32>)
func.func @a_panel_is_two_vectors_wide(%a: tensor<17x7xf32>, %b: tensor<7x64xf32>, %c: tensor<17x64xf32>) -> tensor<17x64xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<17x7xf32>, tensor<7x64xf32>) outs(%c : tensor<17x64xf32>) -> tensor<17x64xf32>
  return %y : tensor<17x64xf32>
}

// INTEGER-LABEL: @bytes_are_summed_as_i16
// INTEGER:       tensor<2x3072xi16>, tensor<3072x4xi16>) outs(%{{.*}} : tensor<2x4xi32>)
func.func @bytes_are_summed_as_i16(%a: tensor<2x3072xi8>, %b: tensor<3072x4xi8>) -> tensor<2x4xi32> {
  %zeros = arith.constant dense<0> : tensor<2x4xi32>
  %y = linalg.matmul ins(%a, %b : tensor<2x3072xi8>, tensor<3072x4xi8>) outs(%zeros : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}

// 2^17 products of 128 * 128 reach 2^31.
// INTEGER-LABEL: @a_sum_that_could_overflow_is_left_alone
// INTEGER:       linalg.matmul
func.func @a_sum_that_could_overflow_is_left_alone(%a: tensor<2x131072xi8>, %b: tensor<131072x4xi8>) -> tensor<2x4xi64> {
  %zeros = arith.constant dense<0> : tensor<2x4xi64>
  %y = linalg.matmul ins(%a, %b : tensor<2x131072xi8>, tensor<131072x4xi8>) outs(%zeros : tensor<2x4xi64>) -> tensor<2x4xi64>
  return %y : tensor<2x4xi64>
}

// INTEGER-LABEL: @wide_integers_are_left_alone
// INTEGER:       linalg.matmul
func.func @wide_integers_are_left_alone(%a: tensor<2x64xi16>, %b: tensor<64x4xi16>) -> tensor<2x4xi32> {
  %zeros = arith.constant dense<0> : tensor<2x4xi32>
  %y = linalg.matmul ins(%a, %b : tensor<2x64xi16>, tensor<64x4xi16>) outs(%zeros : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}
