// REQUIRES: iree-3.14
// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

!m = tensor<?x8xf32>
!v = tensor<?xf32>
!bytes = tensor<?x8xi8>
!places = tensor<?xi32>
!encoded = tensor<?x8xf32, #iree_encoding.testing<>>
#all = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
#columns = affine_map<(i, j) -> (j)>

func.func @gather(%table: tensor<64x8xf32>, %at: !places, %z: !m) {
  %r = iree_linalg_ext.gather dimension_map = [0]
      ins(%table, %at : tensor<64x8xf32>, !places) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.gather:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel]; ranges [?, 8]; maps [none,
// CHECK-SAME: (d0) -> (d0), (d0, d1) -> (d0, d1)]; inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @arg_compare(%a: !m, %z: !v, %at: !places) {
  %r:2 = iree_linalg_ext.arg_compare dimension(1) ins(%a : !m) outs(%z, %at : !v, !places) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !v, !places
  return
}
//      CHECK: remark: iree_linalg_ext.arg_compare:
// CHECK-SAME: tilable, fusable; loops [parallel, reduction]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (d0, d1), (d0, d1) -> (d0), (d0, d1) -> (d0)]; inits [1, 2];
// CHECK-SAME: result 0 sizes [dim 0 of operand 1]; result 1 sizes [dim 0 of operand 2]{{$}}

func.func @topk_v2(%a: !m, %z: !m) {
  %r = iree_linalg_ext.topk_v2 dimension(1) ins(%a : !m) outs(%z : !m) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.topk_v2:
// CHECK-SAME: tilable; loops [parallel, reduction]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @map_load(%a: !v, %z: !m, %s: f32) {
  %r = iree_linalg_ext.map_load %a into %z {
  ^bb0(%i: index, %j: index):
    iree_linalg_ext.yield %i, %s : index, f32
  } : !v into !m -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.map_load:
// CHECK-SAME: tilable; loops [parallel, parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @map_store(%a: !v, %z: !m, %mask: i1) {
  %r = iree_linalg_ext.map_store %a into %z {
  ^bb0(%i: index):
    iree_linalg_ext.yield %i, %i, %mask : index, index, i1
  } : !v into !m -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.map_store:
// CHECK-SAME: tilable; loops [parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @im2col(%a: tensor<1x6x6x2xf32>, %z: tensor<1x16x18xf32>) {
  %r = iree_linalg_ext.im2col strides = [1, 1] dilations = [1, 1] kernel_size = [3, 3]
      offsets = [0, 0, 0] output_sizes = [[1], [4, 4], [3, 3, 2]] batch_pos = [0] m_pos = [1, 2]
      k_pos = [3] input_k_perm = [0, 1, 2] output_perm = [0, 1, 2]
      ins(%a : tensor<1x6x6x2xf32>) outs(%z : tensor<1x16x18xf32>) -> tensor<1x16x18xf32>
  return
}
//      CHECK: remark: iree_linalg_ext.im2col:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel]; inits [1]{{$}}

func.func @exp_reduction(%a: !m, %max: !v, %sum: !v) {
  %r:2 = "iree_linalg_ext.exp_reduction"(%a, %max, %sum) <{
      indexing_maps = [#all, #rows, #rows], exp_reduced_operands = array<i64: 1>,
      iterator_types = [#iree_linalg_ext.iterator_type<parallel>,
                        #iree_linalg_ext.iterator_type<reduction>],
      operandSegmentSizes = array<i32: 1, 2>}> ({
  ^bb0(%x: f32, %top: f32, %y: f32):
    "iree_linalg_ext.yield"(%top, %y) : (f32, f32) -> ()
  }) : (!m, !v, !v) -> (!v, !v)
  return
}
//      CHECK: remark: iree_linalg_ext.exp_reduction:
// CHECK-SAME: tilable; loops [parallel, reduction]; inits [1, 2];
// CHECK-SAME: result 0 sizes [dim 0 of operand 1]; result 1 sizes [dim 0 of operand 2]{{$}}

func.func @dequantize(%a: !bytes, %scale: tensor<8xf32>, %z: !m) {
  %r = iree_linalg_ext.dequantize_affine <indexing_maps = [#all, #columns, #all]>
      ins(%a, %scale : !bytes, tensor<8xf32>) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.dequantize_affine:
// CHECK-SAME: fusable; loops [parallel, parallel]; ranges [?, 8]; maps [(d0, d1) -> (d0, d1),
// CHECK-SAME: (d0, d1) -> (d1), (d0, d1) -> (d0, d1)]
// CHECK-SAME: inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @quantize(%a: !m, %scale: tensor<8xf32>, %z: !bytes) {
  %r = iree_linalg_ext.quantize_affine
      <indexing_maps = [#all, #columns, #all], quant_min = -8, quant_max = 7>
      ins(%a, %scale : !m, tensor<8xf32>) outs(%z : !bytes) -> !bytes
  return
}
//      CHECK: remark: iree_linalg_ext.quantize_affine:
// CHECK-SAME: fusable; loops [parallel, parallel]; ranges [?, 8]; maps [(d0, d1) -> (d0, d1),
// CHECK-SAME: (d0, d1) -> (d1), (d0, d1) -> (d0, d1)]
// CHECK-SAME: inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @group_matmul(%a: !m, %w: tensor<2x8x8xf32>, %ends: tensor<2xi64>, %row: index, %z: !m) {
  %r = iree_linalg_ext.group_matmul
      ins(%a, %w, %ends, %row : !m, tensor<2x8x8xf32>, tensor<2xi64>, index) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.group_matmul:
// CHECK-SAME: tilable; loops [parallel, parallel, reduction]; inits [4]; result 0 sizes [dim 0 of operand 4]{{$}}

func.func @set_encoding(%a: !m) {
  %r = iree_encoding.set_encoding %a : !m -> !encoded
  return
}
//      CHECK: remark: iree_encoding.set_encoding:
// CHECK-SAME: fusable; loops [parallel, parallel]; ranges [?, 8]; maps [(d0, d1) -> (d0, d1)]
// CHECK-SAME: result 0 sizes [dim 0 of operand 0]{{$}}

func.func @unset_encoding(%a: !encoded, %n: index) {
  %r = iree_encoding.unset_encoding %a : !encoded -> !m{%n}
  return
}
//      CHECK: remark: iree_encoding.unset_encoding:
// CHECK-SAME: fusable; loops [parallel, parallel]; ranges [?, 8]; maps [(d0, d1) -> (d0, d1)]
// CHECK-SAME: result 0 sizes [operand 1]{{$}}

func.func @elementwise(%a: !v, %z: !m) {
  %r = linalg.elementwise <exp>
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]
      ins(%a : !v) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: linalg.elementwise:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel]; ranges [?, 8]; maps [(d0, d1) -> (d0),
// CHECK-SAME: (d0, d1) -> (d0, d1)]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

!data = tensor<4x64xi8>
!scales = tensor<4x2xf8E8M0FNU>
func.func @scaled_contract(%a: !data, %s: !scales, %z: tensor<4x4xf32>) {
  %r = linalg.scaled_contract indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (i, k floordiv 32)>,
      affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, k floordiv 32)>,
      affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %s, %a, %s : !data, !scales, !data, !scales)
      outs(%z : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
//      CHECK: remark: linalg.scaled_contract: tilable, fusable;
// CHECK-SAME: loops [parallel, parallel, reduction]; ranges [4, 4, 64];
// CHECK-SAME: maps [(d0, d1, d2) -> (d0, d2), (d0, d1, d2) -> (d0, d2 floordiv 32),
// CHECK-SAME: (d0, d1, d2) -> (d1, d2), (d0, d1, d2) -> (d1, d2 floordiv 32),
// CHECK-SAME: (d0, d1, d2) -> (d0, d1)]; inits [4]{{$}}

!lhs = tensor<1x3x4x1xf32>
!weights = tensor<2x1x3x4x1xf32>
!product = tensor<1x1x4x4xf32>
func.func @group_mmt4d(%a: !lhs, %w: !weights, %ends: tensor<2xi64>, %row: index, %z: !product) {
  %r = iree_linalg_ext.group_mmt4d
      ins(%a, %w, %ends, %row, %row : !lhs, !weights, tensor<2xi64>, index, index)
      outs(%z : !product) -> !product
  return
}
//      CHECK: remark: iree_linalg_ext.group_mmt4d: tilable;
// CHECK-SAME: loops [parallel, parallel, reduction, parallel, parallel, reduction]; inits [5]{{$}}

!half = tensor<2x2x4xf16>
!full = tensor<2x2x4xf32>
func.func @inner_tiled(%a: !half, %z: !full) {
  %r = iree_codegen.inner_tiled ins(%a, %a) outs(%z) <
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>,
                        #linalg.iterator_type<reduction>],
      kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
      semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>>
      : !half, !half into !full
  return
}
//      CHECK: remark: iree_codegen.inner_tiled: tilable;
// CHECK-SAME: loops [parallel, parallel, reduction]; inits [2]{{$}}

!stats = tensor<2x3xf32>
#query = affine_map<(b, m, d, n, e) -> (b, m, d)>
#key = affine_map<(b, m, d, n, e) -> (b, n, d)>
#value = affine_map<(b, m, d, n, e) -> (b, n, e)>
#scale = affine_map<(b, m, d, n, e) -> ()>
#output = affine_map<(b, m, d, n, e) -> (b, m, e)>
!q = tensor<2x3x4xf32>
!k = tensor<2x5x4xf32>
!w = tensor<2x5x6xf32>
!o = tensor<2x3x6xf32>
#stats = affine_map<(b, m, d, n, e) -> (b, m)>

func.func @online_attention(%q: !q, %k: !k, %w: !w, %s: f32, %z: !o, %max: !stats, %sum: !stats) {
  %r:3 = "iree_linalg_ext.online_attention"(%q, %k, %w, %s, %z, %max, %sum)
      <{indexing_maps = [#query, #key, #value, #scale, #output, #stats, #stats],
        operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 1, 1, 1>}> ({
  ^bb0(%x: f32):
    iree_linalg_ext.yield %x : f32
  }) : (!q, !k, !w, f32, !o, !stats, !stats) -> (!o, !stats, !stats)
  return
}
//      CHECK: remark: iree_linalg_ext.online_attention:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel, reduction, reduction, parallel]; ranges [2, 3, 4, 5, 6];
// CHECK-SAME: maps [(d0, d1, d2, d3, d4) -> (d0, d1, d2), (d0, d1, d2, d3, d4) -> (d0, d3, d2),
// CHECK-SAME: (d0, d1, d2, d3, d4) -> (d0, d3, d4), (d0, d1, d2, d3, d4) -> (),
// CHECK-SAME: (d0, d1, d2, d3, d4) -> (d0, d1, d4), (d0, d1, d2, d3, d4) -> (d0, d1),
// CHECK-SAME: (d0, d1, d2, d3, d4) -> (d0, d1)]; inits [4, 5, 6]{{$}}

func.func @sort(%a: !m, %z: !m) {
  %r = iree_linalg_ext.sort dimension(0) ins(%a : !m) outs(%z : !m) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.sort:
// CHECK-SAME: tilable; loops [reduction, parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}
