// The CPU back end has no lowering for a GPU's thread id.
func.func @main(%a: tensor<8xi32>) -> tensor<8xi32> {
  %out = tensor.empty() : tensor<8xi32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<8xi32>) outs(%out : tensor<8xi32>) {
  ^bb0(%x: i32, %unused: i32):
    %thread = gpu.thread_id x
    %offset = arith.index_cast %thread : index to i32
    %y = arith.addi %x, %offset : i32
    linalg.yield %y : i32
  } -> tensor<8xi32>
  return %result : tensor<8xi32>
}
