// Every term of both sums is the first element of x.

#sums = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
  iterator_types = ["reduction"]
}

func.func @sums_of_a_fill(%x: tensor<64xf32>, %a: tensor<f32>, %b: tensor<f32>)
    -> (tensor<f32>, tensor<f32>) {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %x[%c0] : tensor<64xf32>
  %filled = linalg.fill ins(%first : f32) outs(%x : tensor<64xf32>) -> tensor<64xf32>
  %sums:2 = linalg.generic #sums
      ins(%filled : tensor<64xf32>) outs(%a, %b : tensor<f32>, tensor<f32>) {
  ^bb0(%term: f32, %left: f32, %right: f32):
    %0 = arith.addf %left, %term : f32
    %1 = arith.addf %right, %term : f32
    linalg.yield %0, %1 : f32, f32
  } -> (tensor<f32>, tensor<f32>)
  return %sums#0, %sums#1 : tensor<f32>, tensor<f32>
}
