// Two updates of a reshaped iota. IREE moves the constant one to an initializer of its own.

func.func @hoisted_twins(%pair: tensor<2xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %iota_empty = tensor.empty() : tensor<2x4xf32>
  %iota = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%iota_empty : tensor<2x4xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 1 : index
    %integer = arith.index_cast %index : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  } -> tensor<2x4xf32>
  %flat = tensor.collapse_shape %iota [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %places = arith.constant dense<[3, 4]> : tensor<2xi32>
  %updated = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)
      ins(%pair, %places : tensor<2xf32>, tensor<2xi32>) outs(%flat : tensor<8xf32>) {
  ^bb0(%new: f32, %old: f32):
    iree_linalg_ext.yield %new : f32
  } -> tensor<8xf32>
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9.0 : f32
  %constant = tensor.insert %nine into %flat[%c1] : tensor<8xf32>
  return %updated, %constant : tensor<8xf32>, tensor<8xf32>
}
