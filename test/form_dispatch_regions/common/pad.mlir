// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,APART,NO_PRODUCERS,NO_CONSUMERS
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,APART,NO_PRODUCERS,NO_CONSUMERS
// RUN: iree-dispatch-opt %s \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-pad-with-producers=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PRODUCERS,NO_CONSUMERS
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-pad-with-producers=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PRODUCERS,NO_CONSUMERS
// RUN: iree-dispatch-opt %s \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-pad-with-consumers=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CONSUMERS,NO_PRODUCERS
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-pad-with-consumers=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CONSUMERS,NO_PRODUCERS

// A pad has a region of its own unless an option sends it one way or the other.

!mat = tensor<8x8xf32>
!wide = tensor<10x10xf32>
!image = tensor<1x8x8x4xf32>
!padded = tensor<1x10x10x4xf32>
!filter = tensor<3x3x4x4xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @alone(%a: !mat, %zero: f32) -> !wide {
  %p = tensor.pad %a low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  return %p : !wide
}
// CHECK-LABEL: func.func @alone(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return

func.func @after_matmul(%a: !mat, %b: !mat, %out: !mat, %zero: f32) -> !wide {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %p = tensor.pad %m low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  return %p : !wide
}
//       CHECK-LABEL: func.func @after_matmul(
//      NO_PRODUCERS: flow.dispatch.region
// NO_PRODUCERS-NEXT: linalg.matmul
// NO_PRODUCERS-NEXT: flow.return
//      NO_PRODUCERS: flow.dispatch.region
// NO_PRODUCERS-NEXT: tensor.pad
//      NO_PRODUCERS: flow.return
//         PRODUCERS: flow.dispatch.region
//    PRODUCERS-NEXT: linalg.matmul
//    PRODUCERS-NEXT: tensor.pad
//         PRODUCERS: flow.return

func.func @after_elementwise(%a: !mat, %out: !mat, %zero: f32) -> !wide {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %p = tensor.pad %e low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  return %p : !wide
}
//       CHECK-LABEL: func.func @after_elementwise(
//      NO_PRODUCERS: flow.dispatch.region
//  NO_PRODUCERS-NOT: flow.
//      NO_PRODUCERS: math.exp
//      NO_PRODUCERS: flow.return
//      NO_PRODUCERS: flow.dispatch.region
// NO_PRODUCERS-NEXT: tensor.pad
//      NO_PRODUCERS: flow.return
//         PRODUCERS: flow.dispatch.region
//     PRODUCERS-NOT: flow.
//         PRODUCERS: math.exp
//     PRODUCERS-NOT: flow.
//         PRODUCERS: tensor.pad
//         PRODUCERS: flow.return

func.func @no_fusion_after_softmax(%a: !mat, %out: !mat, %zero: f32) -> !wide {
  %s = linalg.softmax dimension(1) ins(%a : !mat) outs(%out : !mat) -> !mat
  %p = tensor.pad %s low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  return %p : !wide
}
// CHECK-LABEL: func.func @no_fusion_after_softmax(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.softmax
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return

func.func @before_convolution(
    %image: !image, %zero: f32, %filter: !filter, %result: !image) -> !image {
  %p = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %conv = linalg.conv_2d_nhwc_hwcf ins(%p, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  return %conv : !image
}
//       CHECK-LABEL: func.func @before_convolution(
//      NO_CONSUMERS: flow.dispatch.region
// NO_CONSUMERS-NEXT: tensor.pad
//      NO_CONSUMERS: flow.return
//      NO_CONSUMERS: flow.dispatch.region
// NO_CONSUMERS-NEXT: linalg.conv_2d_nhwc_hwcf
// NO_CONSUMERS-NEXT: flow.return
//         CONSUMERS: flow.dispatch.region
//    CONSUMERS-NEXT: tensor.pad
//     CONSUMERS-NOT: flow.
//         CONSUMERS: linalg.conv_2d_nhwc_hwcf
//    CONSUMERS-NEXT: flow.return

func.func @before_pooling(
    %window: tensor<3x3xf32>, %image: !image, %zero: f32, %result: !image) -> !image {
  %p = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %pool = linalg.pooling_nhwc_max ins(%p, %window : !padded, tensor<3x3xf32>)
      outs(%result : !image) -> !image
  return %pool : !image
}
//       CHECK-LABEL: func.func @before_pooling(
//      NO_CONSUMERS: flow.dispatch.region
// NO_CONSUMERS-NEXT: tensor.pad
//      NO_CONSUMERS: flow.return
//      NO_CONSUMERS: flow.dispatch.region
// NO_CONSUMERS-NEXT: linalg.pooling_nhwc_max
// NO_CONSUMERS-NEXT: flow.return
//         CONSUMERS: flow.dispatch.region
//    CONSUMERS-NEXT: tensor.pad
//     CONSUMERS-NOT: flow.
//         CONSUMERS: linalg.pooling_nhwc_max
//    CONSUMERS-NEXT: flow.return

func.func @no_fusion_before_matmul(%a: !mat, %zero: f32, %wide: !wide) -> !wide {
  %p = tensor.pad %a low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  %m = linalg.matmul ins(%p, %wide : !wide, !wide) outs(%wide : !wide) -> !wide
  return %m : !wide
}
// CHECK-LABEL: func.func @no_fusion_before_matmul(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_fusion_before_elementwise(%a: !mat, %zero: f32, %wide: !wide) -> !wide {
  %p = tensor.pad %a low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : !mat to !wide
  %e = linalg.generic #unary ins(%p : !wide) outs(%wide : !wide) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !wide
  return %e : !wide
}
// CHECK-LABEL: func.func @no_fusion_before_elementwise(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @between_convolutions(
    %padded: !padded, %filter: !filter, %result: !image, %zero: f32) -> !image {
  %first = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  %p = tensor.pad %first low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %second = linalg.conv_2d_nhwc_hwcf ins(%p, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  return %second : !image
}
//    CHECK-LABEL: func.func @between_convolutions(
//          APART: flow.dispatch.region
//     APART-NEXT: linalg.conv_2d_nhwc_hwcf
//     APART-NEXT: flow.return
//          APART: flow.dispatch.region
//     APART-NEXT: tensor.pad
//          APART: flow.return
//          APART: flow.dispatch.region
//     APART-NEXT: linalg.conv_2d_nhwc_hwcf
//     APART-NEXT: flow.return
//      PRODUCERS: flow.dispatch.region
// PRODUCERS-NEXT: linalg.conv_2d_nhwc_hwcf
// PRODUCERS-NEXT: tensor.pad
//      PRODUCERS: flow.return
//      PRODUCERS: flow.dispatch.region
// PRODUCERS-NEXT: linalg.conv_2d_nhwc_hwcf
// PRODUCERS-NEXT: flow.return
//      CONSUMERS: flow.dispatch.region
// CONSUMERS-NEXT: linalg.conv_2d_nhwc_hwcf
// CONSUMERS-NEXT: flow.return
//      CONSUMERS: flow.dispatch.region
// CONSUMERS-NEXT: tensor.pad
//  CONSUMERS-NOT: flow.
//      CONSUMERS: linalg.conv_2d_nhwc_hwcf
// CONSUMERS-NEXT: flow.return
