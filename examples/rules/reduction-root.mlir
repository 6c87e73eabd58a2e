// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// A sum over each row starts a dispatch.
// CHECK: dispatches: 1,
// CHECK: reduction(addf) starts dispatch_0 [reduction-root]

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
#id = affine_map<(i, j) -> (i, j)>
#sum = {
  indexing_maps = [#id, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]}

func.func @f(%a: !mat, %zeros: !vec) -> !vec {
  %0 = linalg.generic #sum ins(%a : !mat) outs(%zeros : !vec) {
  ^bb0(%x: f32, %out: f32):
    %z = arith.addf %x, %out : f32
    linalg.yield %z : f32
  } -> !vec
  return %0 : !vec
}
