// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

// IREE's ops, in the form that every set of bindings reads.

!m = tensor<?x8xf32>
!v = tensor<?xf32>
!indices = tensor<?x1xi32>
#query = affine_map<(b, m, d, n, e) -> (b, m, d)>
#key = affine_map<(b, m, d, n, e) -> (b, n, d)>
#value = affine_map<(b, m, d, n, e) -> (b, n, e)>
#scale = affine_map<(b, m, d, n, e) -> ()>
#output = affine_map<(b, m, d, n, e) -> (b, m, e)>
!q = tensor<2x3x4xf32>
!k = tensor<2x5x4xf32>
!w = tensor<2x5x6xf32>
!o = tensor<2x3x6xf32>

func.func @scatter(%a: !m, %at: !indices, %z: !m) {
  %r = "iree_linalg_ext.scatter"(%a, %at, %z) <{dimension_map = array<i64: 0>,
      unique_indices = true, operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!m, !indices, !m) -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.scatter:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (d0, d1), (d0, d1) -> (d0, d1), none]
// CHECK-SAME: inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @scatter_that_may_collide(%a: !m, %at: !indices, %z: !m) {
  %r = "iree_linalg_ext.scatter"(%a, %at, %z) <{dimension_map = array<i64: 0>,
      unique_indices = false, operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!m, !indices, !m) -> !m
  return
}
//      CHECK: remark: iree_linalg_ext.scatter:
// CHECK-SAME: tilable, fusable; loops [reduction, parallel]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (d0, d1), (d0, d1) -> (d0, d1), none]
// CHECK-SAME: inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @scan(%a: !m, %z: !m, %sum: !v) {
  %r:2 = "iree_linalg_ext.scan"(%a, %z, %sum)
      <{dimension = 1 : i64, inclusive = true, operandSegmentSizes = array<i32: 1, 2>}> ({
  ^bb0(%x: f32, %y: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!m, !m, !v) -> (!m, !v)
  return
}
//      CHECK: remark: iree_linalg_ext.scan: tilable; loops [parallel, reduction]; inits [1, 2];
// CHECK-SAME: result 0 sizes [dim 0 of operand 1]; result 1 sizes [dim 0 of operand 2]{{$}}

func.func @attention(%q: !q, %k: !k, %w: !w, %s: f32, %z: !o) {
  %r = "iree_linalg_ext.attention"(%q, %k, %w, %s, %z)
      <{indexing_maps = [#query, #key, #value, #scale, #output]}> ({
  ^bb0(%x: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!q, !k, !w, f32, !o) -> !o
  return
}
//      CHECK: remark: iree_linalg_ext.attention:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel, reduction, reduction, parallel]; ranges [2, 3, 4, 5, 6];
// CHECK-SAME: maps [(d0, d1, d2, d3, d4) -> (d0, d1, d2), (d0, d1, d2, d3, d4) -> (d0, d3, d2),
// CHECK-SAME: (d0, d1, d2, d3, d4) -> (d0, d3, d4), (d0, d1, d2, d3, d4) -> (),
// CHECK-SAME: (d0, d1, d2, d3, d4) -> (d0, d1, d4)]; inits [4]{{$}}

func.func @custom_op(%a: !m, %z: !v) {
  %r = "iree_linalg_ext.custom_op"(%a, %z) <{
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = [#iree_linalg_ext.iterator_type<parallel>,
                        #iree_linalg_ext.iterator_type<reduction>],
      operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%tile: tensor<?x?xf32>, %x: !v):
    "iree_linalg_ext.yield"(%x) : (!v) -> ()
  }) : (!m, !v) -> !v
  return
}
//      CHECK: remark: iree_linalg_ext.custom_op:
// CHECK-SAME: tilable, fusable; loops [parallel, reduction]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (d0, d1), (d0, d1) -> (d0)]
// CHECK-SAME: inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @splat(%s: f32, %n: index) {
  %r = "flow.tensor.splat"(%s, %n) : (f32, index) -> !m
  return
}
//      CHECK: remark: flow.tensor.splat: result 0 sizes [operand 1]{{$}}

func.func @reshape(%a: !m, %rows: index, %n: index) {
  %r = "flow.tensor.reshape"(%a, %rows, %n) <{operandSegmentSizes = array<i32: 1, 1, 1>}>
      : (!m, index, index) -> !v
  return
}
//      CHECK: remark: flow.tensor.reshape: result 0 sizes [operand 2]{{$}}
