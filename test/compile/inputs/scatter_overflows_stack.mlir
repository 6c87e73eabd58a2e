// Under aggressive fusion the scatter takes its producer, and llvm-cpu cannot compile that.
// Its kernel is main_dispatch_0, though the group numbered 0 is the matmul.

#id = affine_map<(a,b,c,d)->(a,b,c,d)>
!upd = tensor<?x16x16x100xf32>
!cache = tensor<12x16x16x100xf32>
func.func @main(%k: !upd, %rot: tensor<16x100xf32>, %pages: tensor<?xi32>, %cache: !cache, %q: tensor<16x16xf32>) -> (!cache, tensor<16x100xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %k, %c0 : !upd
  %e = tensor.empty(%n) : !upd
  %new = linalg.generic {indexing_maps = [#id, affine_map<(a,b,c,d)->(b,d)>, #id], iterator_types = ["parallel","parallel","parallel","parallel"]} ins(%k, %rot : !upd, tensor<16x100xf32>) outs(%e : !upd) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %0 = arith.mulf %x, %y : f32
    linalg.yield %0 : f32
  } -> !upd
  %r = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true) ins(%new, %pages : !upd, tensor<?xi32>) outs(%cache : !cache) {
  ^bb0(%x: f32, %old: f32):
    iree_linalg_ext.yield %x : f32
  } -> !cache
  %z = arith.constant 0.0 : f32
  %eo = tensor.empty() : tensor<16x100xf32>
  %f = linalg.fill ins(%z : f32) outs(%eo : tensor<16x100xf32>) -> tensor<16x100xf32>
  %mm = linalg.matmul ins(%q, %rot : tensor<16x16xf32>, tensor<16x100xf32>) outs(%f : tensor<16x100xf32>) -> tensor<16x100xf32>
  return %r, %mm : !cache, tensor<16x100xf32>
}
