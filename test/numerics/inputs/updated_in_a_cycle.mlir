// The same as a loop of blocks.

func.func @updated_in_a_cycle(%x: tensor<8xf32>, %pair: tensor<2xf32>) -> (tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %doubled = arith.addf %x, %x : tensor<8xf32>
  cf.br ^round(%c0, %x : index, tensor<8xf32>)
^round(%k: index, %sum: tensor<8xf32>):
  %updated = tensor.insert_slice %pair into %doubled[%k] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %next = arith.addf %sum, %updated : tensor<8xf32>
  %l = arith.addi %k, %c1 : index
  %more = arith.cmpi slt, %l, %c4 : index
  cf.cond_br %more, ^round(%l, %next : index, tensor<8xf32>), ^end
^end:
  return %next : tensor<8xf32>
}
