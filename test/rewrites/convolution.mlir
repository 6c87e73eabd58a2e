// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=convolution --mlir-print-local-scope | FileCheck %s
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=convolution,channels-last --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=CHAIN
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=transposed-convolution | FileCheck %s --check-prefix=SPREAD

!image = tensor<1x4x6x6xf32>
!filter = tensor<4x4x1x1xf32>
#same = affine_map<(n, c, h, w) -> (n, c, h, w)>

// CHECK-LABEL: @few_channels_stay_direct
// CHECK:       -> (d0, d1 * 2 + d4, d2 * 2 + d5, d6)
// CHECK-SAME:  tensor<1x7x7x3xf32>, tensor<3x3x3x8xf32>) outs(%{{.*}} : tensor<1x3x3x8xf32>)
func.func @few_channels_stay_direct(%x: tensor<1x3x7x7xf32>, %w: tensor<8x3x3x3xf32>, %b: tensor<1x8x3x3xf32>) -> tensor<1x8x3x3xf32> {
  %y = linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>}
      ins(%x, %w : tensor<1x3x7x7xf32>, tensor<8x3x3x3xf32>) outs(%b : tensor<1x8x3x3xf32>) -> tensor<1x8x3x3xf32>
  return %y : tensor<1x8x3x3xf32>
}

// CHECK-LABEL: @many_weights_become_a_matmul
// CHECK:       tensor.extract
// CHECK:       tensor<1x2x2x3x3x128xf32> into tensor<1x2x2x1152xf32>
// CHECK:       tensor<1x2x2x1152xf32>, tensor<1152x128xf32>) outs(%{{.*}} : tensor<1x2x2x128xf32>)
func.func @many_weights_become_a_matmul(%x: tensor<1x128x4x4xf32>, %w: tensor<128x128x3x3xf32>, %b: tensor<1x128x2x2xf32>) -> tensor<1x128x2x2xf32> {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x128x4x4xf32>, tensor<128x128x3x3xf32>)
      outs(%b : tensor<1x128x2x2xf32>) -> tensor<1x128x2x2xf32>
  return %y : tensor<1x128x2x2xf32>
}

// CHECK-LABEL: @dynamic_channels_are_left_alone
// CHECK-NEXT:  linalg.conv_2d_nchw_fchw
func.func @dynamic_channels_are_left_alone(%x: tensor<1x?x6x6xf32>, %w: tensor<4x?x1x1xf32>, %init: !image) -> !image {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x?x6x6xf32>, tensor<4x?x1x1xf32>) outs(%init : !image) -> !image
  return %y : !image
}

// CHECK-LABEL: @a_dynamic_batch
// CHECK-NOT:   linalg.conv_2d_nchw_fchw
// CHECK:       ins(%{{.*}}, %{{.*}} : tensor<?x6x6x4xf32>, tensor<4x4xf32>) outs(%{{.*}} : tensor<?x6x6x4xf32>)
func.func @a_dynamic_batch(%x: tensor<?x4x6x6xf32>, %w: !filter) -> tensor<?x4x6x6xf32> {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<?x4x6x6xf32>, !filter) outs(%x : tensor<?x4x6x6xf32>) -> tensor<?x4x6x6xf32>
  return %y : tensor<?x4x6x6xf32>
}

// CHAIN-LABEL: @one_layout_through_a_chain
// CHAIN:       arith.mulf
// CHAIN-NOT:   tensor<1x4x6x6xf32>
// CHAIN:       math.exp
// CHAIN-NOT:   tensor<1x4x6x6xf32>
// CHAIN:       arith.mulf
// CHAIN:       outs(%{{.*}} : tensor<1x4x6x6xf32>)
func.func @one_layout_through_a_chain(%x: !image, %w: !filter) -> !image {
  %zeros = arith.constant dense<0.0> : !image
  %empty = tensor.empty() : !image
  %a = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, !filter) outs(%zeros : !image) -> !image
  %b = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a : !image) outs(%empty : !image) {
  ^bb0(%in: f32, %out: f32):
    %e = math.exp %in : f32
    linalg.yield %e : f32
  } -> !image
  %c = linalg.conv_2d_nchw_fchw ins(%b, %w : !image, !filter) outs(%zeros : !image) -> !image
  return %c : !image
}

// 16 tiles of 6 by 6 positions each.
// CHECK-LABEL: @large_three_by_three_is_winograds
// CHECK:       tensor<36x16x32xf32>, tensor<36x32x32xf32>) outs(%{{.*}} : tensor<36x16x32xf32>)
func.func @large_three_by_three_is_winograds(%x: tensor<1x32x18x18xf32>, %w: tensor<32x32x3x3xf32>, %b: tensor<1x32x16x16xf32>) -> tensor<1x32x16x16xf32> {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x32x18x18xf32>, tensor<32x32x3x3xf32>)
      outs(%b : tensor<1x32x16x16xf32>) -> tensor<1x32x16x16xf32>
  return %y : tensor<1x32x16x16xf32>
}

// Each pixel gives 2 x 2 results for each of 3 outputs, and no zero is multiplied.
// SPREAD-LABEL: @transposed
// SPREAD-NOT:   tensor.insert_slice
// SPREAD:       tensor<1x5x5x4xf32>, tensor<1x1x4x12xf32>) outs(%{{.*}} : tensor<1x5x5x12xf32>)
func.func @transposed(%x: tensor<1x4x5x5xf32>, %w: tensor<3x4x2x2xf32>, %b: tensor<1x3x10x10xf32>) -> tensor<1x3x10x10xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x4x11x11xf32>
  %spread = tensor.insert_slice %x into %zeros[0, 0, 1, 1] [1, 4, 5, 5] [1, 1, 2, 2] : tensor<1x4x5x5xf32> into tensor<1x4x11x11xf32>
  %y = linalg.conv_2d_nchw_fchw ins(%spread, %w : tensor<1x4x11x11xf32>, tensor<3x4x2x2xf32>)
      outs(%b : tensor<1x3x10x10xf32>) -> tensor<1x3x10x10xf32>
  return %y : tensor<1x3x10x10xf32>
}
