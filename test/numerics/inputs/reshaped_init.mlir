// a + b @ a[1::2], where IREE gives the matmul's init a more static type than a.

func.func @reshaped_init(%x: tensor<?x?xf32>, %b: tensor<?x32xf32>) -> tensor<?x?xf32> {
  %a = arith.addf %x, %x : tensor<?x?xf32>
  %c64 = arith.constant 64 : index
  %odd = tensor.extract_slice %a[1, 0] [32, %c64] [2, 1] : tensor<?x?xf32> to tensor<32x?xf32>
  %sum = linalg.matmul ins(%b, %odd : tensor<?x32xf32>, tensor<32x?xf32>)
      outs(%a : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %sum : tensor<?x?xf32>
}
