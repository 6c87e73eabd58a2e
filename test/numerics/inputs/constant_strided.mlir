// All of this is constant, so IREE would evaluate it while it compiles.

func.func @constant_strided() -> (tensor<6x4xf32>) {
  %x = arith.constant dense<[[0.0, 1.0, 2.0, 3.0], [8.0, 9.0, 10.0, 11.0], [16.0, 17.0, 18.0, 19.0], [24.0, 25.0, 26.0, 27.0]]> : tensor<4x4xf32>
  %doubled_empty = tensor.empty() : tensor<4x4xf32>
  %doubled = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x4xf32>) outs(%doubled_empty : tensor<4x4xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.addf %element, %element : f32
    linalg.yield %result : f32
  } -> tensor<4x4xf32>
  %even_empty = tensor.empty() : tensor<2x4xf32>
  %even = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i * 2, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%doubled : tensor<4x4xf32>) outs(%even_empty : tensor<2x4xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.negf %element : f32
    linalg.yield %result : f32
  } -> tensor<2x4xf32>
  %both = tensor.concat dim(0) %doubled, %even : (tensor<4x4xf32>, tensor<2x4xf32>) -> tensor<6x4xf32>
  %negated = arith.negf %both : tensor<6x4xf32>
  return %negated : tensor<6x4xf32>
}
