// Rows 2 to 5 of an iota are replaced, and the iota is returned too.

func.func @iota_updated(%rows: tensor<4x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %iota_empty = tensor.empty() : tensor<8x8xf32>
  %iota = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%iota_empty : tensor<8x8xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 1 : index
    %integer = arith.index_cast %index : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  } -> tensor<8x8xf32>
  %updated = tensor.insert_slice %rows into %iota[2, 0] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<8x8xf32>
  return %updated, %iota : tensor<8x8xf32>, tensor<8x8xf32>
}
