// The product is also returned, or preprocessing would undo the transposition.
#same = affine_map<(i, j) -> (i, j)>
#transposed = affine_map<(i, j) -> (j, i)>
func.func @main(%a: tensor<8x16xf32>, %b: tensor<16x32xf32>, %c: tensor<32x8xf32>) -> (tensor<32x8xf32>, tensor<8x32xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<8x32xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x32xf32>) -> tensor<8x32xf32>
  %product = linalg.matmul ins(%a, %b : tensor<8x16xf32>, tensor<16x32xf32>)
      outs(%init : tensor<8x32xf32>) -> tensor<8x32xf32>
  %out = tensor.empty() : tensor<32x8xf32>
  %result = linalg.generic {indexing_maps = [#same, #transposed, #same], iterator_types = ["parallel", "parallel"]}
      ins(%c, %product : tensor<32x8xf32>, tensor<8x32xf32>) outs(%out : tensor<32x8xf32>) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> tensor<32x8xf32>
  return %result, %product : tensor<32x8xf32>, tensor<8x32xf32>
}
