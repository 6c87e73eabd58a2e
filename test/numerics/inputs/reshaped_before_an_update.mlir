func.func @reshaped_before_an_update(%x: tensor<8x8xf32>, %rows: tensor<2x8xf32>)
    -> (tensor<64xf32>, tensor<8x8xf32>) {
  %empty = tensor.empty() : tensor<8x8xf32>
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  %updated = tensor.insert_slice %rows into %x[3, 0] [2, 8] [1, 1]
      : tensor<2x8xf32> into tensor<8x8xf32>
  %read = linalg.transpose ins(%updated : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>)
      permutation = [1, 0]
  return %flat, %read : tensor<64xf32>, tensor<8x8xf32>
}
