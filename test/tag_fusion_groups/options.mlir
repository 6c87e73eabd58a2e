// RUN: iree-dispatch-opt %s --iree-dispatch-py-tag-fusion-groups \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s \
// RUN:   --iree-dispatch-py-tag-fusion-groups="aggressive-fusion=true fuse-pad-with-producers=true" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OPTIONS

// The pass takes the options of the whole pass.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!wide = tensor<10x10xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @aggressive_fusion(%a: !mat, %out: !mat, %row: !vec) -> !vec {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%e : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
//  CHECK-LABEL: func.func @aggressive_fusion(
// DEFAULT-NEXT: linalg.generic{{.*}}{__root_op__ = 1 : i64}
// OPTIONS-NEXT: linalg.generic{{.*}}{__fused_op__ = [0]}
//        CHECK: linalg.generic{{.*}}{__root_op__ = 0 : i64}

func.func @fuse_pad_with_producers(%a: !mat, %b: !mat, %out: !mat, %zero: f32) -> !wide {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %p = tensor.pad %m low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  return %p : !wide
}
//  CHECK-LABEL: func.func @fuse_pad_with_producers(
// DEFAULT-NEXT: linalg.matmul {__root_op__ = 0 : i64}
//      DEFAULT: } {__root_op__ = 1 : i64}
// OPTIONS-NEXT: linalg.matmul {__fused_op__ = [0]}
//      OPTIONS: } {__root_op__ = 0 : i64}
