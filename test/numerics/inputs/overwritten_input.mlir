// a + b @ a[1::2], where a = 2x.

func.func @overwritten_input(%x: tensor<64x64xf32>, %b: tensor<64x32xf32>) -> (tensor<64x64xf32>) {
  %a_empty = tensor.empty() : tensor<64x64xf32>
  %a = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<64x64xf32>) outs(%a_empty : tensor<64x64xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %result = arith.addf %element, %element : f32
    linalg.yield %result : f32
  } -> tensor<64x64xf32>
  %odd = tensor.extract_slice %a[1, 0] [32, 64] [2, 1] : tensor<64x64xf32> to tensor<32x64xf32>
  %sum = linalg.matmul ins(%b, %odd : tensor<64x32xf32>, tensor<32x64xf32>)
      outs(%a : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %sum : tensor<64x64xf32>
}
