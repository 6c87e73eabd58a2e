// RUN: iree-dispatch-opt %s --policy=%S/no_epilogues.py:NoEpilogues --explain 2> %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t

// The matmul is alone in its region. The reduction keeps its epilogue, as under `classic`.
//      CHECK: linalg.matmul
// CHECK-NEXT: flow.return
//      CHECK: math.exp
//      CHECK: flow.return
//      CHECK: arith.addf
//  CHECK-NOT: flow.
//      CHECK: math.sqrt
//      CHECK: flow.return
//        WHY: [matmul-epilogue]: linalg.matmul is left to a library call

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
#id = affine_map<(i, j) -> (i, j)>
#each = affine_map<(i) -> (i)>

func.func @f(%a: !mat, %b: !mat, %init: !mat, %zeros: !vec) -> !vec {
  %0 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%0 : !mat) outs(%init : !mat) {
  ^bb0(%x: f32, %out: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %2 = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%1 : !mat) outs(%zeros : !vec) {
  ^bb0(%x: f32, %out: f32):
    %z = arith.addf %x, %out : f32
    linalg.yield %z : f32
  } -> !vec
  %3 = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%2 : !vec) outs(%zeros : !vec) {
  ^bb0(%x: f32, %out: f32):
    %z = math.sqrt %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %3 : !vec
}
