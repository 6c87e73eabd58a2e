// torch-mlir's batch norm leaves ops like this one, which only checks its input.
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : tensor<4xf32>) {
  ^bb0(%x: f32):
    %ok = arith.cmpf one, %x, %zero : f32
    cf.assert %ok, "zero"
    linalg.yield
  }
  return %a : tensor<4xf32>
}
