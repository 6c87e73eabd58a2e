// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true | FileCheck %s

// Ops that IREE 3.1 lacks or cannot fuse.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!indices = tensor<8x1xi32>
!table = tensor<64x8xf32>
!batch = tensor<2x8x8xf32>
!stat = tensor<2x8xf32>
#query = affine_map<(b, m, d, n, e) -> (b, m, d)>
#key = affine_map<(b, m, d, n, e) -> (b, n, d)>
#value = affine_map<(b, m, d, n, e) -> (b, n, e)>
#scale = affine_map<(b, m, d, n, e) -> ()>
#output = affine_map<(b, m, d, n, e) -> (b, m, e)>
#per_row = affine_map<(b, m, d, n, e) -> (b, m)>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#unary_1d = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
  iterator_types = ["parallel"]
}
#unary_3d = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}
#with_stat = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>,
                   affine_map<(i, j, k) -> (i, j)>,
                   affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}

func.func @no_region_for_gather(%table: !table, %indices: !indices, %out: !mat) -> !mat {
  %g = "iree_linalg_ext.gather"(%table, %indices, %out)
      <{dimension_map = array<i64: 0>}> : (!table, !indices, !mat) -> !mat
  %e = linalg.generic #unary ins(%g : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @no_region_for_gather(
//   CHECK-NOT: flow.
//       CHECK: iree_linalg_ext.gather
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @custom_op_then_elementwise(%a: !mat, %row: !vec) -> !vec {
  %custom = "iree_linalg_ext.custom_op"(%a, %row) <{
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = [#iree_linalg_ext.iterator_type<parallel>,
                        #iree_linalg_ext.iterator_type<reduction>],
      operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%tile: tensor<?x?xf32>, %partial: tensor<?xf32>):
    "iree_linalg_ext.yield"(%partial) : (tensor<?xf32>) -> ()
  }) : (!mat, !vec) -> !vec
  %e = linalg.generic #unary_1d ins(%custom : !vec) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
// CHECK-LABEL: func.func @custom_op_then_elementwise(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.custom_op
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @online_attention_then_normalization(
    %q: !batch, %k: !batch, %val: !batch, %scale: f32, %context: !batch, %stat: !stat) -> !batch {
  %att:3 = "iree_linalg_ext.online_attention"(%q, %k, %val, %scale, %context, %stat, %stat)
      <{indexing_maps = [#query, #key, #value, #scale, #output, #per_row, #per_row]}> ({
  ^bb0(%score: f32):
    "iree_linalg_ext.yield"(%score) : (f32) -> ()
  }) : (!batch, !batch, !batch, f32, !batch, !stat, !stat) -> (!batch, !stat, !stat)
  %d = linalg.generic #with_stat ins(%att#0, %att#2 : !batch, !stat) outs(%context : !batch) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.divf %x, %y : f32
    linalg.yield %z : f32
  } -> !batch
  return %d : !batch
}
// CHECK-LABEL: func.func @online_attention_then_normalization(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.online_attention
//   CHECK-NOT: flow.
//       CHECK: arith.divf
//       CHECK: flow.return

func.func @no_producer_in_online_attention(
    %q: !batch, %context: !batch, %k: !batch, %val: !batch, %scale: f32, %stat: !stat) -> !batch {
  %e = linalg.generic #unary_3d ins(%q : !batch) outs(%context : !batch) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !batch
  %att:3 = "iree_linalg_ext.online_attention"(%e, %k, %val, %scale, %context, %stat, %stat)
      <{indexing_maps = [#query, #key, #value, #scale, #output, #per_row, #per_row]}> ({
  ^bb0(%score: f32):
    "iree_linalg_ext.yield"(%score) : (f32) -> ()
  }) : (!batch, !batch, !batch, f32, !batch, !stat, !stat) -> (!batch, !stat, !stat)
  return %att#0 : !batch
}
// CHECK-LABEL: func.func @no_producer_in_online_attention(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.online_attention
//       CHECK: flow.return
