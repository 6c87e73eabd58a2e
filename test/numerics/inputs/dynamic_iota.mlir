// An iota of dynamic size is updated, and is returned too.

func.func @dynamic_iota(%a: tensor<?x8xf32>, %b: tensor<8x8xf32>) -> (tensor<?x8xf32>, tensor<?x8xf32>) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %a, %c0 : tensor<?x8xf32>
  %iota_empty = tensor.empty(%rows) : tensor<?x8xf32>
  %iota = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%iota_empty : tensor<?x8xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 0 : index
    %integer = arith.index_cast %index : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  } -> tensor<?x8xf32>
  %patched = tensor.insert_slice %b into %iota[1, 0] [8, 8] [1, 1]
      : tensor<8x8xf32> into tensor<?x8xf32>
  return %patched, %iota : tensor<?x8xf32>, tensor<?x8xf32>
}
