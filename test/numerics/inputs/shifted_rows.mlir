// Rows move down within one tensor, onto some of themselves.

func.func @shifted_rows(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %doubled = arith.addf %x, %x : tensor<8x8xf32>
  %rows = tensor.extract_slice %doubled[1, 0] [4, 8] [1, 1] : tensor<8x8xf32> to tensor<4x8xf32>
  %moved = tensor.insert_slice %rows into %doubled[3, 0] [4, 8] [1, 1]
      : tensor<4x8xf32> into tensor<8x8xf32>
  return %moved : tensor<8x8xf32>
}
