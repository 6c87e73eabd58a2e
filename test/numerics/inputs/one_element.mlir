// One element is replaced.

func.func @one_element(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %updated = tensor.insert %one into %x[%c2, %c3] : tensor<8x8xf32>
  return %updated : tensor<8x8xf32>
}
