// RUN: %{with-packs} %s | iree-dispatch-opt --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

!m = tensor<?x8xf32>
!v = tensor<?xf32>
!tiles = tensor<?x2x4x4xf32>

func.func @generic(%a: !m, %s: f32, %z: !v) {
  %r = linalg.generic {
      indexing_maps = [affine_map<(k, i) -> (i, k)>, affine_map<(k, i) -> ()>,
                       affine_map<(k, i) -> (i)>],
      iterator_types = ["reduction", "parallel"]} ins(%a, %s : !m, f32) outs(%z : !v) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    linalg.yield %x : f32
  } -> !v
  return
}
//      CHECK: remark: linalg.generic: tilable, fusable; loops [reduction, parallel]; ranges [8, ?];
// CHECK-SAME: maps [(d0, d1) -> (d1, d0), (d0, d1) -> (), (d0, d1) -> (d1)]
// CHECK-SAME: inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @strided_convolution(
    %a: tensor<1x9x3xf32>, %w: tensor<3x3x5xf32>, %z: tensor<1x4x5xf32>) {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
      ins(%a, %w : tensor<1x9x3xf32>, tensor<3x3x5xf32>)
      outs(%z : tensor<1x4x5xf32>) -> tensor<1x4x5xf32>
  return
}
//      CHECK: remark: linalg.conv_1d_nwc_wcf:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel, parallel, reduction, reduction]; ranges [1, 4, 5, 3, 3];
// CHECK-SAME: maps [(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3, d4),
// CHECK-SAME: (d0, d1, d2, d3, d4) -> (d3, d4, d2), (d0, d1, d2, d3, d4) -> (d0, d1, d2)]
// CHECK-SAME: inits [2]{{$}}

func.func @fill(%s: f32, %z: !m) {
  %r = linalg.fill ins(%s : f32) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: linalg.fill: tilable, fusable; loops [parallel, parallel]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (), (d0, d1) -> (d0, d1)]
// CHECK-SAME: inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @map(%a: !m, %b: !m, %z: !m) {
  %r = linalg.map { arith.addf } ins(%a, %b : !m, !m) outs(%z : !m)
  return
}
//      CHECK: remark: linalg.map: tilable, fusable; loops [parallel, parallel]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (d0, d1), (d0, d1) -> (d0, d1), (d0, d1) -> (d0, d1)]
// CHECK-SAME: inits [2]; result 0 sizes [dim 0 of operand 2]{{$}}

func.func @softmax(%a: !m, %z: !m) {
  %r = linalg.softmax dimension(1) ins(%a : !m) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: linalg.softmax: tilable, fusable; loops [parallel, reduction]; ranges [?, 8];
// CHECK-SAME: maps [(d0, d1) -> (d0, d1), (d0, d1) -> (d0, d1)]
// CHECK-SAME: inits [1]; result 0 sizes [dim 0 of operand 0]{{$}}

func.func @pack(%a: !m, %z: !tiles) {
  %r = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %z : !m -> !tiles
  return
}
//      CHECK: remark: {{.*}}.pack:
// CHECK-SAME: tilable; loops [parallel, parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}

func.func @unpack(%a: !tiles, %z: !m) {
  %r = linalg.unpack %a inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %z : !tiles -> !m
  return
}
//      CHECK: remark: {{.*}}.unpack:
// CHECK-SAME: tilable; loops [parallel, parallel]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}
