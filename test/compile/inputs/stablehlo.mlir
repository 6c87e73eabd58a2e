func.func @main(%a: tensor<4x8xf32>, %b: tensor<8x4xf32>) -> tensor<4x4xf32> {
  %product = stablehlo.dot %a, %b : (tensor<4x8xf32>, tensor<8x4xf32>) -> tensor<4x4xf32>
  %result = stablehlo.tanh %product : tensor<4x4xf32>
  return %result : tensor<4x4xf32>
}
