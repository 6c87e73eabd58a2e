// Each round must start from the tensor as it was before the loop.

func.func @updated_in_a_loop(%x: tensor<8xf32>, %pair: tensor<2xf32>) -> (tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %doubled = arith.addf %x, %x : tensor<8xf32>
  %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %x) -> tensor<8xf32> {
    %updated = tensor.insert_slice %pair into %doubled[%k] [2] [1] : tensor<2xf32> into tensor<8xf32>
    %next = arith.addf %sum, %updated : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %total : tensor<8xf32>
}
