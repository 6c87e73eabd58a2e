// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true | FileCheck %s

// A generic that extracts from a tensor is an ordinary op, unless attention alone uses it.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!half = tensor<8x8xf16>
!table = tensor<64x8xf32>
!batch = tensor<2x8x8xf32>
#query = affine_map<(b, m, d, n, e) -> (b, m, d)>
#key = affine_map<(b, m, d, n, e) -> (b, n, d)>
#value = affine_map<(b, m, d, n, e) -> (b, n, e)>
#scale = affine_map<(b, m, d, n, e) -> ()>
#output = affine_map<(b, m, d, n, e) -> (b, m, e)>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#generator = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#generator_3d = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}

func.func @gather_alone(%out: !mat, %table: !table) -> !mat {
  %g = linalg.generic #generator outs(%out : !mat) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %z = tensor.extract %table[%j, %j] : !table
    linalg.yield %z : f32
  } -> !mat
  return %g : !mat
}
// CHECK-LABEL: func.func @gather_alone(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.return

func.func @no_region_before_attention(
    %context: !batch, %table: !table, %k: !batch, %val: !batch, %scale: f32) -> !batch {
  %g = linalg.generic #generator_3d outs(%context : !batch) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %found = tensor.extract %table[%j, %j] : !table
    %z = math.exp %found : f32
    linalg.yield %z : f32
  } -> !batch
  %att = "iree_linalg_ext.attention"(%g, %k, %val, %scale, %context)
      <{indexing_maps = [#query, #key, #value, #scale, #output]}> ({
  ^bb0(%score: f32):
    "iree_linalg_ext.yield"(%score) : (f32) -> ()
  }) : (!batch, !batch, !batch, f32, !batch) -> !batch
  return %att : !batch
}
// CHECK-LABEL: func.func @no_region_before_attention(
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.attention
//       CHECK: flow.return

func.func @attention_and_another_user(
    %context: !batch, %table: !table, %k: !batch, %val: !batch, %scale: f32) -> (!batch, !batch) {
  %g = linalg.generic #generator_3d outs(%context : !batch) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %found = tensor.extract %table[%j, %j] : !table
    %z = math.exp %found : f32
    linalg.yield %z : f32
  } -> !batch
  %att = "iree_linalg_ext.attention"(%g, %k, %val, %scale, %context)
      <{indexing_maps = [#query, #key, #value, #scale, #output]}> ({
  ^bb0(%score: f32):
    "iree_linalg_ext.yield"(%score) : (f32) -> ()
  }) : (!batch, !batch, !batch, f32, !batch) -> !batch
  return %att, %g : !batch, !batch
}
// CHECK-LABEL: func.func @attention_and_another_user(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.attention
//       CHECK: flow.return

// A scan takes no clones, so the extension needs a region.
func.func @extension_before_a_scan(%h: !half, %out: !mat, %row: !vec) -> !mat {
  %w = linalg.generic #unary ins(%h : !half) outs(%out : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  %scan:2 = "iree_linalg_ext.scan"(%w, %out, %row)
      <{dimension = 1 : i64, inclusive = true, operandSegmentSizes = array<i32: 1, 2>}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.addf %x, %y : f32
    "iree_linalg_ext.yield"(%z) : (f32) -> ()
  }) : (!mat, !mat, !vec) -> (!mat, !vec)
  return %scan#0 : !mat
}
// CHECK-LABEL: func.func @extension_before_a_scan(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.extf
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scan
//       CHECK: flow.return
