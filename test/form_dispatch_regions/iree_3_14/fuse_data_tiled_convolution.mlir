// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions{fuse-data-tiled-convolution}))' \
// RUN:   | FileCheck %s
// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions{fuse-data-tiled-convolution aggressive-fusion}))' \
// RUN:   | FileCheck %s --check-prefix=AGGRESSIVE
// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions{fuse-data-tiled-convolution=false}))' \
// RUN:   | FileCheck %s --check-prefix=OFF

!image = tensor<2x1x16x16x8xf32>
!filter = tensor<2x1x3x3x8x8xf32>
!tiles = tensor<2x2x4x4x8xf32>
!nhwc = tensor<2x4x4x16xf32>
!one_image = tensor<1x1x16x16x8xf32>
!one_tiles = tensor<1x2x4x4x8xf32>
!collapsed = tensor<2x4x4x8xf32>
!hwc = tensor<4x4x16xf32>
#convolution = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d4, d2 + d5, d3 + d6, d8)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d1, d4, d5, d6, d8, d7)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d7)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction", "parallel", "reduction"]}
#strided_dilated = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d4, d2 * 2 + d5 * 3, d3 * 3 + d6, d8)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d1, d4, d5, d6, d8, d7)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d7)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction", "parallel", "reduction"]}
#filter_tiles_swapped = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d4, d2 + d5, d3 + d6, d8)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d1, d4, d5, d6, d7, d8)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d7)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction", "parallel", "reduction"]}
#epilogue = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>,
    affine_map<(d0, d1, d2, d3, d4) -> (d1, d4)>,
    affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
#transposing_consumer = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d3, d2, d4)>,
    affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
#unary_4d = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#unary_5d = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>,
    affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}

// CHECK-LABEL: @nhwc(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @nhwc(
// OFF: flow.dispatch.region
// OFF:   linalg.generic
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF: flow.return
func.func @nhwc(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %2 : !nhwc
}

// CHECK-LABEL: @nchw(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @nchw(
func.func @nchw(%a0: !image, %a1: !filter, %a2: !tiles) -> tensor<2x16x4x4xf32> {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : tensor<2x16x4x4xf32>
  %2 = linalg.unpack %0 inner_dims_pos = [1] inner_tiles = [8] into %1 : !tiles -> tensor<2x16x4x4xf32>
  return %2 : tensor<2x16x4x4xf32>
}

// Only the NHWC, NCHW and HWC layouts join.
// CHECK-LABEL: @nwhc(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @nwhc(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 2, 1] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %2 : !nhwc
}

// CHECK-LABEL: @strided_dilated(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
func.func @strided_dilated(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #strided_dilated ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %2 : !nhwc
}

// The maps must be exactly those of data tiling.
// CHECK-LABEL: @filter_tiles_swapped(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @filter_tiles_swapped(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #filter_tiles_swapped ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %2 : !nhwc
}

// The body is a float multiply and add, with any unary ops around them.
// CHECK-LABEL: @widening(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
func.func @widening(%a0: tensor<2x1x16x16x8xf16>, %a1: tensor<2x1x3x3x8x8xf16>, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : tensor<2x1x16x16x8xf16>, tensor<2x1x3x3x8x8xf16>) outs(%a2 : !tiles) {
  ^bb0(%x: f16, %y: f16, %z: f32):
    %p = arith.extf %x : f16 to f32
    %q = arith.extf %y : f16 to f32
    %m = arith.mulf %p, %q : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %2 : !nhwc
}

// CHECK-LABEL: @maximum(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @maximum(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.maximumf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %2 : !nhwc
}

// CHECK-LABEL: @epilogue(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @epilogue(
// OFF: flow.dispatch.region
// OFF:   linalg.generic
// OFF-NOT: flow.return
// OFF:   linalg.generic
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF: flow.return
func.func @epilogue(%a0: !image, %a1: !filter, %a2: !tiles, %a3: tensor<2x8xf32>) -> !nhwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.generic #epilogue ins(%0, %a3 : !tiles, tensor<2x8xf32>) outs(%1 : !tiles) {
  ^bb0(%x0: f32, %x1: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %3 = tensor.empty() : !nhwc
  %4 = linalg.unpack %2 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %3 : !tiles -> !nhwc
  return %4 : !nhwc
}

// The convolution takes its usual consumers, but the unpack joins only through epilogues that keep
// the layout.
// CHECK-LABEL: @transposing_consumer(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
// OFF-LABEL: @transposing_consumer(
func.func @transposing_consumer(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.generic #transposing_consumer ins(%0 : !tiles) outs(%1 : !tiles) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %3 = tensor.empty() : !nhwc
  %4 = linalg.unpack %2 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %3 : !tiles -> !nhwc
  %5 = tensor.empty() : !nhwc
  %6 = linalg.generic #unary_4d ins(%4 : !nhwc) outs(%5 : !nhwc) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !nhwc
  return %6 : !nhwc
}

// CHECK-LABEL: @convolution_returned(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
// AGGRESSIVE-LABEL: @convolution_returned(
// AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE:   linalg.generic
// AGGRESSIVE-NOT: flow.return
// AGGRESSIVE:   .unpack %
// AGGRESSIVE: flow.return
func.func @convolution_returned(%a0: !image, %a1: !filter, %a2: !tiles) -> (!tiles, !nhwc) {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  return %0, %2 : !tiles, !nhwc
}

// CHECK-LABEL: @repack(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK-NOT: flow.return
// CHECK:   .pack %
// CHECK: flow.return
// AGGRESSIVE-LABEL: @repack(
func.func @repack(%a0: !image, %a1: !filter, %a2: !tiles) -> tensor<2x4x4x2x8xf32> {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.empty() : !nhwc
  %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
  %3 = tensor.empty() : tensor<2x4x4x2x8xf32>
  %4 = linalg.pack %2 inner_dims_pos = [3] inner_tiles = [8] into %3 : !nhwc -> tensor<2x4x4x2x8xf32>
  return %4 : tensor<2x4x4x2x8xf32>
}

// The collapse of a unit batch joins together with its unpack, or not at all.
// CHECK-LABEL: @unit_batch(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   tensor.collapse_shape
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @unit_batch(
// OFF: flow.dispatch.region
// OFF:   linalg.generic
// OFF-NOT: flow.return
// OFF:   linalg.generic
// OFF: flow.return
// OFF-NOT: flow.dispatch.region
// OFF: tensor.collapse_shape
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF: flow.return
func.func @unit_batch(%a0: !one_image, %a1: !filter, %a2: !one_tiles) -> !hwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !one_image, !filter) outs(%a2 : !one_tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !one_tiles
  %1 = tensor.empty() : !one_tiles
  %2 = linalg.generic #unary_5d ins(%0 : !one_tiles) outs(%1 : !one_tiles) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !one_tiles
  %3 = tensor.collapse_shape %2 [[0, 1], [2], [3], [4]] : !one_tiles into !collapsed
  %4 = tensor.empty() : !hwc
  %5 = linalg.unpack %3 outer_dims_perm = [2, 0, 1] inner_dims_pos = [2] inner_tiles = [8] into %4 : !collapsed -> !hwc
  return %5 : !hwc
}

// CHECK-LABEL: @unit_batch_chw(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK-NOT: flow.dispatch.region
// CHECK: tensor.collapse_shape
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @unit_batch_chw(
func.func @unit_batch_chw(%a0: !one_image, %a1: !filter, %a2: !one_tiles) -> tensor<16x4x4xf32> {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !one_image, !filter) outs(%a2 : !one_tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !one_tiles
  %1 = tensor.collapse_shape %0 [[0, 1], [2], [3], [4]] : !one_tiles into !collapsed
  %2 = tensor.empty() : tensor<16x4x4xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [8] into %2 : !collapsed -> tensor<16x4x4xf32>
  return %3 : tensor<16x4x4xf32>
}

// CHECK-LABEL: @wider_batch(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK-NOT: flow.dispatch.region
// CHECK: tensor.collapse_shape
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @wider_batch(%a0: !image, %a1: !filter, %a2: !tiles) -> tensor<4x4x32xf32> {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !tiles
  %1 = tensor.collapse_shape %0 [[0, 1], [2], [3], [4]] : !tiles into tensor<4x4x4x8xf32>
  %2 = tensor.empty() : tensor<4x4x32xf32>
  %3 = linalg.unpack %1 outer_dims_perm = [2, 0, 1] inner_dims_pos = [2] inner_tiles = [8] into %2 : tensor<4x4x4x8xf32> -> tensor<4x4x32xf32>
  return %3 : tensor<4x4x32xf32>
}

// CHECK-LABEL: @collapse_returned(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK-NOT: flow.dispatch.region
// CHECK: tensor.collapse_shape
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @collapse_returned(%a0: !one_image, %a1: !filter, %a2: !one_tiles) -> (!collapsed, !hwc) {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !one_image, !filter) outs(%a2 : !one_tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !one_tiles
  %1 = tensor.collapse_shape %0 [[0, 1], [2], [3], [4]] : !one_tiles into !collapsed
  %2 = tensor.empty() : !hwc
  %3 = linalg.unpack %1 outer_dims_perm = [2, 0, 1] inner_dims_pos = [2] inner_tiles = [8] into %2 : !collapsed -> !hwc
  return %1, %3 : !collapsed, !hwc
}

// An epilogue that permutes the tiles leaves the unpack a root, so the collapse has nothing to join.
// CHECK-LABEL: @collapse_after_a_transposition(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK:   linalg.generic
// CHECK-NOT: tensor.collapse_shape
// CHECK: flow.return
// CHECK: tensor.collapse_shape
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
func.func @collapse_after_a_transposition(%a0: !one_image, %a1: !filter, %a2: !one_tiles, %a3: !hwc) -> !hwc {
  %0 = linalg.generic #convolution ins(%a0, %a1 : !one_image, !filter) outs(%a2 : !one_tiles) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %m = arith.mulf %x, %y : f32
    %r = arith.addf %m, %z : f32
    linalg.yield %r : f32
  } -> !one_tiles
  %1 = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w, t) -> (n, c, w, h, t)>,
                       affine_map<(n, c, h, w, t) -> (n, c, h, w, t)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%0 : !one_tiles) outs(%a2 : !one_tiles) {
  ^bb0(%x: f32, %y: f32):
    %r = arith.negf %x : f32
    linalg.yield %r : f32
  } -> !one_tiles
  %2 = tensor.collapse_shape %1 [[0, 1], [2], [3], [4]] : !one_tiles into !collapsed
  %3 = linalg.unpack %2 outer_dims_perm = [2, 0, 1] inner_dims_pos = [2] inner_tiles = [8] into %a3 : !collapsed -> !hwc
  return %3 : !hwc
}

// -----

!image = tensor<2x1x16x16x8xf32>
!filter = tensor<2x1x3x3x8x8xf32>
!tiles = tensor<2x2x4x4x8xf32>
!nhwc = tensor<2x4x4x16xf32>
#convolution = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d4, d2 + d5, d3 + d6, d8)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d1, d4, d5, d6, d8, d7)>,
    affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d7)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction", "parallel", "reduction"]}

// The module attribute wins over the option.
// OFF-LABEL: @materialized(
// OFF: flow.dispatch.region
// OFF:   linalg.generic
// OFF-NOT: flow.return
// OFF:   .unpack %
// OFF: flow.return
module attributes {iree.encoding.materialized_layout_target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">} {
  func.func @materialized(%a0: !image, %a1: !filter, %a2: !tiles) -> !nhwc {
    %0 = linalg.generic #convolution ins(%a0, %a1 : !image, !filter) outs(%a2 : !tiles) {
    ^bb0(%x: f32, %y: f32, %z: f32):
      %m = arith.mulf %x, %y : f32
      %r = arith.addf %m, %z : f32
      linalg.yield %r : f32
    } -> !tiles
    %1 = tensor.empty() : !nhwc
    %2 = linalg.unpack %0 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [8] into %1 : !tiles -> !nhwc
    return %2 : !nhwc
  }
}
