// 2x is read with an offset only once IREE has merged the other two ops.

func.func @strided_behind_a_transpose(%x: tensor<8x8xf32>, %y: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<4x8xf32>) {
  %doubled_empty = tensor.empty() : tensor<8x8xf32>
  %doubled = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<8x8xf32>) outs(%doubled_empty : tensor<8x8xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.addf %element, %element : f32
    linalg.yield %result : f32
  } -> tensor<8x8xf32>
  %turned_empty = tensor.empty() : tensor<8x8xf32>
  %turned = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%doubled : tensor<8x8xf32>) outs(%turned_empty : tensor<8x8xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.negf %element : f32
    linalg.yield %result : f32
  } -> tensor<8x8xf32>
  %lower_empty = tensor.empty() : tensor<4x8xf32>
  %lower = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i + 4, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%turned : tensor<8x8xf32>) outs(%lower_empty : tensor<4x8xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.negf %element : f32
    linalg.yield %result : f32
  } -> tensor<4x8xf32>
  %square = linalg.matmul ins(%doubled, %x : tensor<8x8xf32>, tensor<8x8xf32>)
      outs(%y : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %square, %lower : tensor<8x8xf32>, tensor<4x8xf32>
}
