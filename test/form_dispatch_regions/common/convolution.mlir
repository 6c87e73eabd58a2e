// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// By default a convolution takes only a consumer that can overwrite its result in place.

!image = tensor<1x8x8x4xf32>
!padded = tensor<1x10x10x4xf32>
!filter = tensor<3x3x4x4xf32>
!half_image = tensor<1x8x8x4xf16>
#unary_4d = {
  indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>,
                   affine_map<(i, j, k, l) -> (i, j, k, l)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]
}
#swaps_4d = {
  indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>,
                   affine_map<(i, j, k, l) -> (i, k, j, l)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]
}

func.func @in_place(%padded: !padded, %filter: !filter, %result: !image) -> !image {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  %t = linalg.generic #unary_4d ins(%conv : !image) outs(%result : !image) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !image
  return %t : !image
}
// CHECK-LABEL: func.func @in_place(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.conv_2d_nhwc_hwcf
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return

func.func @strided(%large: tensor<1x17x17x4xf32>, %filter: !filter, %result: !image) -> !image {
  %conv = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>} ins(%large, %filter : tensor<1x17x17x4xf32>, !filter)
      outs(%result : !image) -> !image
  %t = linalg.generic #unary_4d ins(%conv : !image) outs(%result : !image) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !image
  return %t : !image
}
//  CHECK-LABEL: func.func @strided(
//      DEFAULT: flow.dispatch.region
// DEFAULT-NEXT: linalg.conv_2d_nhwc_hwcf
//  DEFAULT-NOT: flow.
//      DEFAULT: math.tanh
//      DEFAULT: flow.return

func.func @no_default_fusion_with_another_type(
    %padded: !padded, %filter: !filter, %result: !image, %narrow: !half_image) -> !half_image {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  %t = linalg.generic #unary_4d ins(%conv : !image) outs(%narrow : !half_image) {
  ^bb0(%x: f32, %unused: f16):
    %z = arith.truncf %x : f32 to f16
    linalg.yield %z : f16
  } -> !half_image
  return %t : !half_image
}
//     CHECK-LABEL: func.func @no_default_fusion_with_another_type(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.conv_2d_nhwc_hwcf
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: arith.truncf
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.conv_2d_nhwc_hwcf
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.truncf
//      AGGRESSIVE: flow.return

func.func @no_default_fusion_when_the_init_is_read(
    %padded: !padded, %filter: !filter, %result: !image, %image: !image) -> !image {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  %s = linalg.generic #unary_4d ins(%conv : !image) outs(%image : !image) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !image
  return %s : !image
}
//     CHECK-LABEL: func.func @no_default_fusion_when_the_init_is_read(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.conv_2d_nhwc_hwcf
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: arith.addf
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.conv_2d_nhwc_hwcf
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.addf
//      AGGRESSIVE: flow.return

func.func @no_default_fusion_with_another_layout(
    %padded: !padded, %filter: !filter, %result: !image) -> !image {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  %t = linalg.generic #swaps_4d ins(%conv : !image) outs(%result : !image) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !image
  return %t : !image
}
//     CHECK-LABEL: func.func @no_default_fusion_with_another_layout(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.conv_2d_nhwc_hwcf
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.tanh
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.conv_2d_nhwc_hwcf
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.tanh
//      AGGRESSIVE: flow.return

func.func @pooling_is_a_convolution(
    %window: tensor<3x3xf32>, %padded: !padded, %result: !image,
    %narrow: !half_image) -> !half_image {
  %pool = linalg.pooling_nhwc_max ins(%padded, %window : !padded, tensor<3x3xf32>)
      outs(%result : !image) -> !image
  %t = linalg.generic #unary_4d ins(%pool : !image) outs(%narrow : !half_image) {
  ^bb0(%x: f32, %unused: f16):
    %z = arith.truncf %x : f32 to f16
    linalg.yield %z : f16
  } -> !half_image
  return %t : !half_image
}
//     CHECK-LABEL: func.func @pooling_is_a_convolution(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.pooling_nhwc_max
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: arith.truncf
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.pooling_nhwc_max
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.truncf
//      AGGRESSIVE: flow.return

func.func @only_the_first_consumer_must_be_in_place(
    %padded: !padded, %filter: !filter, %result: !image, %narrow: !half_image) -> !half_image {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter)
      outs(%result : !image) -> !image
  %t = linalg.generic #unary_4d ins(%conv : !image) outs(%result : !image) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !image
  %short = linalg.generic #unary_4d ins(%t : !image) outs(%narrow : !half_image) {
  ^bb0(%x: f32, %unused: f16):
    %z = arith.truncf %x : f32 to f16
    linalg.yield %z : f16
  } -> !half_image
  return %short : !half_image
}
// CHECK-LABEL: func.func @only_the_first_consumer_must_be_in_place(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.conv_2d_nhwc_hwcf
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//   CHECK-NOT: flow.
//       CHECK: arith.truncf
//       CHECK: flow.return
