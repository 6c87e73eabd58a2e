// 2x and -2x[::2].

func.func @returned_and_strided(%x: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<4x8xf32>) {
  %doubled_empty = tensor.empty() : tensor<8x8xf32>
  %doubled = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<8x8xf32>) outs(%doubled_empty : tensor<8x8xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.addf %element, %element : f32
    linalg.yield %result : f32
  } -> tensor<8x8xf32>
  %even_empty = tensor.empty() : tensor<4x8xf32>
  %even = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i * 2, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%doubled : tensor<8x8xf32>) outs(%even_empty : tensor<4x8xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.negf %element : f32
    linalg.yield %result : f32
  } -> tensor<4x8xf32>
  return %doubled, %even : tensor<8x8xf32>, tensor<4x8xf32>
}
