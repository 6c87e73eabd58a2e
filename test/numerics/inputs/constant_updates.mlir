// All of this is constant, so IREE would evaluate it while it compiles.

func.func @constant_updates() -> (tensor<8xf32>) {
  %iota_empty = tensor.empty() : tensor<8xf32>
  %iota = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%iota_empty : tensor<8xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 0 : index
    %integer = arith.index_cast %index : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  } -> tensor<8xf32>
  %pair = arith.constant dense<[100.0, 200.0]> : tensor<2xf32>
  %first = tensor.insert_slice %pair into %iota[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %second = tensor.insert_slice %pair into %iota[5] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %sum = arith.addf %first, %second : tensor<8xf32>
  return %sum : tensor<8xf32>
}
