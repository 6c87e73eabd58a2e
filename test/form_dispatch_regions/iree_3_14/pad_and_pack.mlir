// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-pad-with-consumers=true \
// RUN:   | FileCheck %s

!mat = tensor<8x8xf32>
!wide = tensor<10x10xf32>
!tiles = tensor<2x2x4x4xf32>
!image = tensor<1x8x8x4xf32>
!padded = tensor<1x10x10x4xf32>
!filter = tensor<3x3x4x4xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
#window = {
  indexing_maps = [affine_map<(i, j, k) -> (i + j, k)>,
                   affine_map<(i, j, k) -> (j, k)>,
                   affine_map<(i, j, k) -> (i, k)>],
  iterator_types = ["parallel", "reduction", "parallel"]
}

func.func @pad_before_a_generic_convolution(
    %signal: tensor<8x6xf32>, %taps: tensor<3x8xf32>, %zero: f32, %out: !mat) -> !mat {
  %p = tensor.pad %signal low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : tensor<8x6xf32> to tensor<10x8xf32>
  %conv = linalg.generic #window ins(%p, %taps : tensor<10x8xf32>, tensor<3x8xf32>)
      outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %acc: f32):
    %product = arith.mulf %x, %y : f32
    %z = arith.addf %acc, %product : f32
    linalg.yield %z : f32
  } -> !mat
  return %conv : !mat
}
// CHECK-LABEL: func.func @pad_before_a_generic_convolution(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//   CHECK-NOT: flow.
//       CHECK: linalg.generic
//       CHECK: flow.return

func.func @no_pad_before_a_plain_reduction(%a: !mat, %zero: f32) -> tensor<10xf32> {
  %p = tensor.pad %a low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  %init = tensor.empty() : tensor<10xf32>
  %sum = linalg.generic #row_sum ins(%p : !wide) outs(%init : tensor<10xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> tensor<10xf32>
  return %sum : tensor<10xf32>
}
// CHECK-LABEL: func.func @no_pad_before_a_plain_reduction(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return

func.func @pad_with_two_users(
    %image: !image, %zero: f32, %filter: !filter, %result: !image) -> (!image, !padded) {
  %p = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %conv = linalg.conv_2d_nhwc_hwcf ins(%p, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  return %conv, %p : !image, !padded
}
// CHECK-LABEL: func.func @pad_with_two_users(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//   CHECK-NOT: flow.
//       CHECK: linalg.conv_2d_nhwc_hwcf
//  CHECK-NEXT: flow.return

// The producer's result map must be an identity, which that of a contraction is not.
func.func @no_pack_after_matmul(%a: !mat, %b: !mat, %out: !mat, %tiles: !tiles) -> !tiles {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %p = linalg.pack %m inner_dims_pos = [0, 1] inner_tiles = [4, 4]
      into %tiles : !mat -> !tiles
  return %p : !tiles
}
// CHECK-LABEL: func.func @no_pack_after_matmul(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: {{\.pack }}
//  CHECK-NEXT: flow.return

func.func @pack_after_matmul_and_elementwise(
    %a: !mat, %b: !mat, %out: !mat, %tiles: !tiles) -> !tiles {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %p = linalg.pack %e inner_dims_pos = [0, 1] inner_tiles = [4, 4]
      into %tiles : !mat -> !tiles
  return %p : !tiles
}
// CHECK-LABEL: func.func @pack_after_matmul_and_elementwise(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: {{\.pack }}
//  CHECK-NEXT: flow.return

func.func @two_consumers_after_unpack(%tiles: !tiles, %out: !mat) -> !mat {
  %plain = linalg.unpack %tiles inner_dims_pos = [0, 1] inner_tiles = [4, 4]
      into %out : !tiles -> !mat
  %e = linalg.generic #unary ins(%plain : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #unary ins(%e : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %t : !mat
}
// CHECK-LABEL: func.func @two_consumers_after_unpack(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: {{\.unpack }}
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return
