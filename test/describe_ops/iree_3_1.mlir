// REQUIRES: iree-3.1
// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

!m = tensor<?x8xf32>
!v = tensor<?xf32>
!tiles = tensor<?x2x4xf32>
!encoded = tensor<?x8xf32, #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul,
                                                    element_types = [f32, f32, f32]>>

func.func @pack(%a: !m, %z: !tiles) {
  %r = iree_linalg_ext.pack %a inner_dims_pos = [1] inner_tiles = [4] into %z
      : (!m !tiles) -> !tiles
  return
}
//      CHECK: remark: iree_linalg_ext.pack:
// CHECK-SAME: tilable; loops [parallel, parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @unpack(%a: !tiles, %z: !m) {
  %r = iree_linalg_ext.unpack %a inner_dims_pos = [1] inner_tiles = [4] into %z
      : (!tiles !m) -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.unpack:
// CHECK-SAME: tilable; loops [parallel, parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @im2col(%a: tensor<1x6x6x2xf32>, %z: tensor<1x16x18xf32>) {
  %r = iree_linalg_ext.im2col strides = [1, 1] dilations = [1, 1] kernel_size = [3, 3]
      m_offset = [0] * [1] k_offset = [0] * [1] batch_pos = [0] m_pos = [1, 2] k_pos = [3]
      ins(%a : tensor<1x6x6x2xf32>) outs(%z : tensor<1x16x18xf32>) -> tensor<1x16x18xf32>
  return
}
//      CHECK: remark: iree_linalg_ext.im2col:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel]; inits [1]{{$}}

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
      <{indexing_maps = [#query, #key, #value, #scale, #output, #stats, #stats]}> ({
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

func.func @sort(%z: !m) {
  %r = iree_linalg_ext.sort dimension(0) outs(%z : !m) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.sort:
// CHECK-SAME: tilable; loops [reduction, parallel]; inits [0]; result 0 sizes [dim 0 of operand 0]{{$}}
