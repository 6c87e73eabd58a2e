// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

!m = tensor<?x8xf32>
!v = tensor<?xf32>

func.func @empty(%n: index) {
  %r = tensor.empty(%n) : !m
  return
}
//      CHECK: remark: tensor.empty: result 0 sizes [operand 0]{{$}}

func.func @splat(%s: f32, %n: index) {
  %r = tensor.splat %s[%n] : !m
  return
}
//      CHECK: remark: tensor.splat: result 0 sizes [operand 1]{{$}}

func.func @alloc_copy(%a: !m) {
  %r = bufferization.alloc_tensor() copy(%a) : !m
  return
}
//      CHECK: remark: bufferization.alloc_tensor: result 0 sizes [dim 0 of operand 0]{{$}}

func.func @slice(%a: !m, %at: index, %n: index) {
  %r = tensor.extract_slice %a[%at, 0] [%n, 1] [1, 1] : !m to !v
  return
}
//      CHECK: remark: tensor.extract_slice: result 0 sizes [operand 2]{{$}}

func.func @insert_slice(%a: !v, %z: !m, %n: index) {
  %r = tensor.insert_slice %a into %z[0, 0] [%n, 1] [1, 1] : !v into !m
  return
}
//      CHECK: remark: tensor.insert_slice: inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @pad(%a: !m, %n: index, %s: f32) {
  %r = tensor.pad %a low[2, 0] high[%n, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %s : f32
  } : !m to !m
  return
}
//      CHECK: remark: tensor.pad: tilable; loops [parallel, parallel];
// CHECK-SAME: result 0 sizes [d0 + d1 + d2 of (dim 0 of operand 0, 2, operand 1)]{{$}}

func.func @concat(%a: !m, %b: !m) {
  %r = tensor.concat dim(0) %a, %b : (!m, !m) -> !m
  return
}
//      CHECK: remark: tensor.concat: tilable; loops [parallel, parallel];
// CHECK-SAME: result 0 sizes [d0 + d1 of (dim 0 of operand 0, dim 0 of operand 1)]{{$}}

func.func @collapse(%a: !m) {
  %r = tensor.collapse_shape %a [[0, 1]] : !m into !v
  return
}
//      CHECK: remark: tensor.collapse_shape:
// CHECK-SAME: result 0 sizes [s0 * s1 of (dim 0 of operand 0, dim 1 of operand 0)]{{$}}

func.func @expand(%a: !v, %n: index) {
  %r = tensor.expand_shape %a [[0, 1]] output_shape [%n, 8] : !v into !m
  return
}
//      CHECK: remark: tensor.expand_shape: result 0 sizes [operand 1]{{$}}
