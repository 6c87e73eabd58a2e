// RUN: %{with-packs} %s | iree-dispatch-opt \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-pad-with-consumers=true \
// RUN:   | FileCheck %s

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!tiles = tensor<2x2x4x4xf32>
!rows = tensor<2x8x4xf32>
!image = tensor<1x8x8x4xf32>
!padded = tensor<1x10x10x4xf32>
!filter = tensor<3x3x4x4xf32>
#unary_1d = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
  iterator_types = ["parallel"]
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

func.func @no_pad_before_a_generic_convolution(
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
// CHECK-LABEL: func.func @no_pad_before_a_generic_convolution(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.generic
//       CHECK: flow.return

func.func @no_pad_with_two_users(
    %image: !image, %zero: f32, %filter: !filter, %result: !image) -> (!image, !padded) {
  %p = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %conv = linalg.conv_2d_nhwc_hwcf ins(%p, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  return %conv, %p : !image, !padded
}
// CHECK-LABEL: func.func @no_pad_with_two_users(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.conv_2d_nhwc_hwcf
//  CHECK-NEXT: flow.return

func.func @matmul_then_pack(%a: !mat, %b: !mat, %out: !mat, %tiles: !tiles) -> !tiles {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %p = linalg.pack %m inner_dims_pos = [0, 1] inner_tiles = [4, 4]
      into %tiles : !mat -> !tiles
  return %p : !tiles
}
// CHECK-LABEL: func.func @matmul_then_pack(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: {{\.pack }}
//  CHECK-NEXT: flow.return

// Dynamic tiles stop a pack from taking its producer, but not a root from taking the pack.
func.func @root_takes_a_pack_with_dynamic_tiles(
    %blocks: tensor<?x8x?xf32>, %a: !mat, %b: !mat, %out: !mat, %n: index) -> tensor<?x8x?xf32> {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %p = linalg.pack %m inner_dims_pos = [0] inner_tiles = [%n]
      into %blocks : !mat -> tensor<?x8x?xf32>
  return %p : tensor<?x8x?xf32>
}
// CHECK-LABEL: func.func @root_takes_a_pack_with_dynamic_tiles(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: {{\.pack }}
//  CHECK-NEXT: flow.return

func.func @no_second_consumer_after_unpack_and_reduction(
    %rows: !rows, %out: !mat, %row: !vec) -> !vec {
  %plain = linalg.unpack %rows inner_dims_pos = [0] inner_tiles = [4]
      into %out : !rows -> !mat
  %sum = linalg.generic #row_sum ins(%plain : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  %e = linalg.generic #unary_1d ins(%sum : !vec) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
// CHECK-LABEL: func.func @no_second_consumer_after_unpack_and_reduction(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: {{\.unpack }}
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
