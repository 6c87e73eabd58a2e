// REQUIRES: iree
// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

!m = tensor<?x8xf32>
!v = tensor<?xf32>
!top = tensor<2x3xf32>
!places = tensor<2x3xi32>

func.func @fft(%stage: index, %re: !m, %im: !m) {
  %r:2 = iree_linalg_ext.fft ins(%stage : index) outs(%re, %im : !m, !m) : !m, !m
  return
}
//      CHECK: remark: iree_linalg_ext.fft: tilable; loops [parallel, parallel]; inits [1, 2];
// CHECK-SAME: result 0 sizes [dim 0 of operand 1]; result 1 sizes [dim 0 of operand 2]{{$}}

func.func @topk(%a: tensor<2x9xf32>, %z: !top, %at: !places) {
  %r:2 = iree_linalg_ext.topk dimension(1) ins(%a : tensor<2x9xf32>)
      outs(%z, %at : !top, !places) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !top, !places
  return
}
//      CHECK: remark: iree_linalg_ext.topk: tilable; loops [parallel, reduction]; inits [1, 2]{{$}}

func.func @winograd_filter(%a: tensor<3x3x2x5xf32>, %z: tensor<8x8x2x5xf32>) {
  %r = iree_linalg_ext.winograd.filter_transform output_tile_size(6) kernel_size(3)
      kernel_dimensions([0, 1]) ins(%a : tensor<3x3x2x5xf32>)
      outs(%z : tensor<8x8x2x5xf32>) -> tensor<8x8x2x5xf32>
  return
}
//      CHECK: remark: iree_linalg_ext.winograd.filter_transform:
// CHECK-SAME: tilable; loops [parallel, parallel]; inits [1]{{$}}

func.func @winograd_input(%a: tensor<2x8x8x5xf32>, %z: tensor<8x8x2x1x1x5xf32>) {
  %r = iree_linalg_ext.winograd.input_transform output_tile_size(6) kernel_size(3)
      image_dimensions([1, 2]) ins(%a : tensor<2x8x8x5xf32>)
      outs(%z : tensor<8x8x2x1x1x5xf32>) -> tensor<8x8x2x1x1x5xf32>
  return
}
//      CHECK: remark: iree_linalg_ext.winograd.input_transform:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel, parallel]; inits [1]{{$}}

func.func @winograd_output(%a: tensor<8x8x2x1x1x5xf32>, %z: tensor<2x6x6x5xf32>) {
  %r = iree_linalg_ext.winograd.output_transform output_tile_size(6) kernel_size(3)
      image_dimensions([1, 2]) ins(%a : tensor<8x8x2x1x1x5xf32>)
      outs(%z : tensor<2x6x6x5xf32>) -> tensor<2x6x6x5xf32>
  return
}
//      CHECK: remark: iree_linalg_ext.winograd.output_transform:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel, parallel]; inits [1]{{$}}

func.func @update(%a: !v, %z: !v, %at: index, %few: index, %n: index) {
  %r = flow.tensor.update %a, %z[%at] : !v{%few} -> %z as !v{%n}
  return
}
//      CHECK: remark: flow.tensor.update: result 0 sizes [operand 1]{{$}}

func.func @import(%view: !hal.buffer_view, %n: index) {
  %r = hal.tensor.import %view : !hal.buffer_view -> !m{%n}
  return
}
//      CHECK: remark: hal.tensor.import: result 0 sizes [operand 1]{{$}}

util.func private @in_place(%a: !v, %z: !m) -> %z
func.func @tied_call(%a: !v, %z: !m) {
  %r = util.call @in_place(%a, %z) : (!v, !m) -> %z
  return
}
//      CHECK: remark: util.call: result 0 sizes [dim 0 of operand 1]{{$}}
