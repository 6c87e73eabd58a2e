#same = affine_map<(n, h, w, c) -> (n, h, w, c)>
func.func @main(%x: tensor<1x10x10x8xf32>, %w: tensor<3x3x8x16xf32>) -> tensor<1x8x8x16xf32> {
  %three = arith.constant 3.0 : f32
  %empty = tensor.empty() : tensor<1x10x10x8xf32>
  %cube = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x : tensor<1x10x10x8xf32>) outs(%empty : tensor<1x10x10x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %power = math.powf %in, %three : f32
    linalg.yield %power : f32
  } -> tensor<1x10x10x8xf32> loc("cube")
  %zeros = arith.constant dense<0.0> : tensor<1x8x8x16xf32>
  %y = linalg.conv_2d_nhwc_hwcf ins(%cube, %w : tensor<1x10x10x8xf32>, tensor<3x3x8x16xf32>)
      outs(%zeros : tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  return %y : tensor<1x8x8x16xf32>
}
