// The branch gives a tensor that is returned too.

func.func @updated_after_a_branch(%x: tensor<8xf32>, %pair: tensor<2xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %x[%c0] : tensor<8xf32>
  %limit = arith.constant 100.0 : f32
  %small = arith.cmpf olt, %first, %limit : f32
  %doubled = arith.addf %x, %x : tensor<8xf32>
  %chosen = scf.if %small -> tensor<8xf32> {
    scf.yield %doubled : tensor<8xf32>
  } else {
    %squared = arith.mulf %x, %x : tensor<8xf32>
    scf.yield %squared : tensor<8xf32>
  }
  %updated = tensor.insert_slice %pair into %chosen[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %updated, %doubled : tensor<8xf32>, tensor<8xf32>
}
