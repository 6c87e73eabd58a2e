func.func @zero_factor(%w: tensor<4x16xi32>, %bias: tensor<8x16xi32>) -> tensor<8x16xi32> {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<8x4xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<8x4xi32>) -> tensor<8x4xi32>
  %start = arith.constant dense<0> : tensor<8x16xi32>
  %product = linalg.matmul ins(%zeros, %w : tensor<8x4xi32>, tensor<4x16xi32>) outs(%start : tensor<8x16xi32>) -> tensor<8x16xi32>
  %y = arith.addi %product, %bias : tensor<8x16xi32>
  return %y : tensor<8x16xi32>
}
