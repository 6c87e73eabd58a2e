// A loop of no rounds gives its init, which is returned too.

func.func @updated_after_no_rounds(%x: tensor<8xf32>, %pair: tensor<2xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %x[%c0] : tensor<8xf32>
  %limit = arith.constant 100.0 : f32
  %small = arith.cmpf olt, %first, %limit : f32
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %doubled = arith.addf %x, %x : tensor<8xf32>
  %rounds = arith.select %small, %c0, %c4 : index
  %last = scf.for %k = %c0 to %rounds step %c1 iter_args(%each = %doubled) -> tensor<8xf32> {
    %next = arith.mulf %each, %x : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  %updated = tensor.insert_slice %pair into %last[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %updated, %doubled : tensor<8xf32>, tensor<8xf32>
}
