// Two iotas with one user each become one kernel, since they differ only in shape.

func.func @twin_iotas(%pair: tensor<2xf32>) -> (tensor<8xf32>, tensor<1x8xf32>) {
  %flat_empty = tensor.empty() : tensor<8xf32>
  %flat = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%flat_empty : tensor<8xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 0 : index
    %integer = arith.index_cast %index : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  } -> tensor<8xf32>
  %wide_empty = tensor.empty() : tensor<1x8xf32>
  %wide = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%wide_empty : tensor<1x8xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 1 : index
    %integer = arith.index_cast %index : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  } -> tensor<1x8xf32>
  %updated = tensor.insert_slice %pair into %flat[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %updated, %wide : tensor<8xf32>, tensor<1x8xf32>
}
