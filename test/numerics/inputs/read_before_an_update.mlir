func.func @read_before_an_update(%x: tensor<8x8xf32>, %rows: tensor<2x8xf32>)
    -> (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) {
  %empty = tensor.empty() : tensor<8x8xf32>
  %first = tensor.insert_slice %rows into %x[3, 0] [2, 8] [1, 1]
      : tensor<2x8xf32> into tensor<8x8xf32>
  %read = linalg.transpose ins(%first : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>)
      permutation = [1, 0]
  %other = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>)
      permutation = [1, 0]
  %second = tensor.insert_slice %rows into %first[1, 0] [2, 8] [5, 1]
      : tensor<2x8xf32> into tensor<8x8xf32>
  return %read, %other, %second : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}
