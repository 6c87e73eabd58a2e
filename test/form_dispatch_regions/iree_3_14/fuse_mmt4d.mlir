// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions{fuse-mmt4d}))' \
// RUN:   | FileCheck %s
// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions{fuse-mmt4d aggressive-fusion}))' \
// RUN:   | FileCheck %s --check-prefix=AGGRESSIVE
// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions{fuse-mmt4d=false}))' \
// RUN:   | FileCheck %s --check-prefix=OFF

!panel = tensor<2x5x8x1xf32>
!tiles = tensor<2x2x8x8xf32>
!matrix = tensor<16x16xf32>
!repacked = tensor<2x16x8x1xf32>
#broadcast_bias = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d1, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#strided_side_input = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d1 * 8 + d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#transposed_read = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d1, d0, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#binary_4d = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#unary_4d = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#unary_2d = {
  indexing_maps = [
    affine_map<(d0, d1) -> (d0, d1)>,
    affine_map<(d0, d1) -> (d0, d1)>],
  iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @plain(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @plain(
// OFF: flow.dispatch.region
// OFF:   mmt4d ins
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF: flow.return
func.func @plain(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  return %2 : !matrix
}

// Only the product and the result need identity maps; other inputs may be broadcast.
// CHECK-LABEL: @broadcast_bias(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @broadcast_bias(
// OFF: flow.dispatch.region
// OFF:   mmt4d ins
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   linalg.generic
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF: flow.return
func.func @broadcast_bias(%a0: !panel, %a1: !panel, %a2: !tiles, %a3: tensor<2x8xf32>) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.generic #broadcast_bias ins(%0, %a3 : !tiles, tensor<2x8xf32>) outs(%1 : !tiles) {
  ^bb0(%x0: f32, %x1: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %3 = tensor.empty() : !matrix
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : !tiles -> !matrix
  return %4 : !matrix
}

// Every map must be a projected permutation.
// CHECK-LABEL: @strided_side_input(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
// OFF-LABEL: @strided_side_input(
func.func @strided_side_input(%a0: !panel, %a1: !panel, %a2: !tiles, %a3: tensor<16xf32>) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.generic #strided_side_input ins(%0, %a3 : !tiles, tensor<16xf32>) outs(%1 : !tiles) {
  ^bb0(%x0: f32, %x1: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %3 = tensor.empty() : !matrix
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : !tiles -> !matrix
  return %4 : !matrix
}

// CHECK-LABEL: @transposed_read(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @transposed_read(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.generic #transposed_read ins(%0 : !tiles) outs(%1 : !tiles) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %3 = tensor.empty() : !matrix
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : !tiles -> !matrix
  return %4 : !matrix
}

// CHECK-LABEL: @two_results(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @two_results(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !tiles
  %2:2 = linalg.generic #binary_4d ins(%0 : !tiles) outs(%1, %1 : !tiles, !tiles) {
  ^bb0(%x0: f32, %o0: f32, %o1: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r, %r : f32, f32
  } -> (!tiles, !tiles)
  %3 = tensor.empty() : !matrix
  %4 = linalg.unpack %2#0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : !tiles -> !matrix
  return %4 : !matrix
}

// The product must be an input, not the destination.
// CHECK-LABEL: @in_place(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @in_place(%a0: !tiles, %a1: !panel, %a2: !panel, %a3: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a1, %a2 : !panel, !panel) outs(%a3 : !tiles) -> !tiles
  %1 = linalg.generic #unary_4d ins(%a0 : !tiles) outs(%0 : !tiles) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %2 = tensor.empty() : !matrix
  %3 = linalg.unpack %1 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %2 : !tiles -> !matrix
  return %3 : !matrix
}

// An epilogue is a linalg.generic.
// CHECK-LABEL: @named_copy(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.copy
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @named_copy(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.copy ins(%0 : !tiles) outs(%1 : !tiles) -> !tiles
  %3 = tensor.empty() : !matrix
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : !tiles -> !matrix
  return %4 : !matrix
}

// CHECK-LABEL: @truncation(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
func.func @truncation(%a0: !panel, %a1: !panel, %a2: !tiles) -> tensor<16x16xf16> {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : tensor<2x2x8x8xf16>
  %2 = linalg.generic #unary_4d ins(%0 : !tiles) outs(%1 : tensor<2x2x8x8xf16>) {
  ^bb0(%x0: f32, %o0: f16):
    %r = arith.truncf %x0 : f32 to f16
    linalg.yield %r : f16
  } -> tensor<2x2x8x8xf16>
  %3 = tensor.empty() : tensor<16x16xf16>
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : tensor<2x2x8x8xf16> -> tensor<16x16xf16>
  return %4 : tensor<16x16xf16>
}

// An extension is left for the clone pass.
// CHECK-LABEL: @extension(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK-NOT: flow.dispatch.region
// CHECK: linalg.generic
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @extension(%a0: !panel, %a1: !panel, %a2: !tiles) -> tensor<16x16xf64> {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : tensor<2x2x8x8xf64>
  %2 = linalg.generic #unary_4d ins(%0 : !tiles) outs(%1 : tensor<2x2x8x8xf64>) {
  ^bb0(%x0: f32, %o0: f64):
    %r = arith.extf %x0 : f32 to f64
    linalg.yield %r : f64
  } -> tensor<2x2x8x8xf64>
  %3 = tensor.empty() : tensor<16x16xf64>
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : tensor<2x2x8x8xf64> -> tensor<16x16xf64>
  return %4 : tensor<16x16xf64>
}

// Rows and columns may swap if the outer and the tile dimensions swap together.
// CHECK-LABEL: @narrow_n(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
func.func @narrow_n(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  return %2 : !matrix
}

// CHECK-LABEL: @only_outer_swapped(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @only_outer_swapped(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  return %2 : !matrix
}

// CHECK-LABEL: @batch(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
func.func @batch(%a0: tensor<3x2x5x8x1xf32>, %a1: tensor<3x2x5x8x1xf32>, %a2: tensor<3x2x2x8x8xf32>) -> tensor<3x16x16xf32> {
  %0 = linalg.batch_mmt4d ins(%a0, %a1 : tensor<3x2x5x8x1xf32>, tensor<3x2x5x8x1xf32>) outs(%a2 : tensor<3x2x2x8x8xf32>) -> tensor<3x2x2x8x8xf32>
  %1 = tensor.empty() : tensor<3x16x16xf32>
  %2 = linalg.unpack %0 inner_dims_pos = [1, 2] inner_tiles = [8, 8] into %1 : tensor<3x2x2x8x8xf32> -> tensor<3x16x16xf32>
  return %2 : tensor<3x16x16xf32>
}

// CHECK-LABEL: @dynamic_tile(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @dynamic_tile(%a0: tensor<2x5x?x1xf32>, %a1: tensor<2x2x?x8xf32>, %a2: !panel, %a3: index, %a4: index) -> tensor<?x16xf32> {
  %0 = linalg.mmt4d ins(%a0, %a2 : tensor<2x5x?x1xf32>, !panel) outs(%a1 : tensor<2x2x?x8xf32>) -> tensor<2x2x?x8xf32>
  %1 = tensor.empty(%a4) : tensor<?x16xf32>
  %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [%a3, 8] into %1 : tensor<2x2x?x8xf32> -> tensor<?x16xf32>
  return %2 : tensor<?x16xf32>
}

// The destination depends on the product, so the unpack cannot move up to it.
// CHECK-LABEL: @destination_sized_by_product(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @destination_sized_by_product(%a0: tensor<?x5x8x1xf32>, %a1: !panel, %a2: tensor<?x2x8x8xf32>) -> tensor<?x16xf32> {
  %0 = linalg.mmt4d ins(%a0, %a1 : tensor<?x5x8x1xf32>, !panel) outs(%a2 : tensor<?x2x8x8xf32>) -> tensor<?x2x8x8xf32>
  %1 = arith.constant 0 : index
  %2 = tensor.dim %0, %1 : tensor<?x2x8x8xf32>
  %3 = tensor.empty(%2) : tensor<?x16xf32>
  %4 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : tensor<?x2x8x8xf32> -> tensor<?x16xf32>
  return %4 : tensor<?x16xf32>
}

// An unpack that cannot join is a root and takes its consumers, as without the option.
// CHECK-LABEL: @refused_unpack_keeps_consumers(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
// AGGRESSIVE-LABEL: @refused_unpack_keeps_consumers(
// AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE:   mmt4d ins
// AGGRESSIVE-NOT: flow.return
// AGGRESSIVE:   .unpack %
// AGGRESSIVE: flow.return
// AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE:   linalg.generic
// AGGRESSIVE: flow.return
func.func @refused_unpack_keeps_consumers(%a0: !panel, %a1: !panel, %a2: !tiles) -> (!tiles, !matrix) {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  %3 = tensor.empty() : !matrix
  %4 = linalg.generic #unary_2d ins(%2 : !matrix) outs(%3 : !matrix) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !matrix
  return %0, %4 : !tiles, !matrix
}

// Only a pack with static tiles follows an unpack that joined.
// CHECK-LABEL: @elementwise_after_unpack(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// OFF-LABEL: @elementwise_after_unpack(
// OFF: flow.dispatch.region
// OFF:   mmt4d ins
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF-NOT: flow.return
// OFF:   linalg.generic
// OFF: flow.return
// AGGRESSIVE-LABEL: @elementwise_after_unpack(
func.func @elementwise_after_unpack(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  %3 = tensor.empty() : !matrix
  %4 = linalg.generic #unary_2d ins(%2 : !matrix) outs(%3 : !matrix) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !matrix
  return %4 : !matrix
}

// CHECK-LABEL: @repack_dynamic_tile(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .pack %
// CHECK: flow.return
// OFF-LABEL: @repack_dynamic_tile(
func.func @repack_dynamic_tile(%a0: !panel, %a1: !panel, %a2: !tiles, %a3: index, %a4: index, %a5: index, %a6: f32) -> tensor<?x16x?x1xf32> {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  %3 = tensor.empty(%a4, %a5) : tensor<?x16x?x1xf32>
  %4 = linalg.pack %2 padding_value(%a6 : f32) inner_dims_pos = [0, 1] inner_tiles = [%a3, 1] into %3 : !matrix -> tensor<?x16x?x1xf32>
  return %4 : tensor<?x16x?x1xf32>
}

// Nothing follows that pack.
// CHECK-LABEL: @after_repack(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   .unpack %
// CHECK-NOT: flow.return
// CHECK:   .pack %
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @after_repack(%a0: !panel, %a1: !panel, %a2: !tiles) -> !repacked {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !matrix
  %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
  %3 = tensor.empty() : !repacked
  %4 = linalg.pack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 1] into %3 : !matrix -> !repacked
  %5 = tensor.empty() : !repacked
  %6 = linalg.generic #unary_4d ins(%4 : !repacked) outs(%5 : !repacked) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !repacked
  return %6 : !repacked
}

// A pack needs the unpack before it.
// CHECK-LABEL: @epilogue_pack(
// CHECK: flow.dispatch.region
// CHECK:   mmt4d ins
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .pack %
// CHECK: flow.return
func.func @epilogue_pack(%a0: !panel, %a1: !panel, %a2: !tiles) -> tensor<1x2x8x8x2xf32> {
  %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
  %1 = tensor.empty() : !tiles
  %2 = linalg.generic #unary_4d ins(%0 : !tiles) outs(%1 : !tiles) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !tiles
  %3 = tensor.empty() : tensor<1x2x8x8x2xf32>
  %4 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [2] into %3 : !tiles -> tensor<1x2x8x8x2xf32>
  return %4 : tensor<1x2x8x8x2xf32>
}

// -----

!panel = tensor<2x5x8x1xf32>
!tiles = tensor<2x2x8x8xf32>
!matrix = tensor<16x16xf32>

// The module attribute wins over the option.
// OFF-LABEL: @materialized(
// OFF: flow.dispatch.region
// OFF:   mmt4d ins
// OFF-NOT: flow.return
// OFF:   .unpack %
// OFF: flow.return
module attributes {iree.encoding.materialized_layout_target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">} {
  func.func @materialized(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
    %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
    %1 = tensor.empty() : !matrix
    %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
    return %2 : !matrix
  }
}

// -----

!panel = tensor<2x5x8x1xf32>
!tiles = tensor<2x2x8x8xf32>
!matrix = tensor<16x16xf32>

// It counts only when its value is an executable target.
// OFF-LABEL: @not_a_target(
// OFF: flow.dispatch.region
// OFF:   mmt4d ins
// OFF: flow.return
// OFF: flow.dispatch.region
// OFF:   .unpack %
// OFF: flow.return
module attributes {iree.encoding.materialized_layout_target = "llvm-cpu"} {
  func.func @not_a_target(%a0: !panel, %a1: !panel, %a2: !tiles) -> !matrix {
    %0 = linalg.mmt4d ins(%a0, %a1 : !panel, !panel) outs(%a2 : !tiles) -> !tiles
    %1 = tensor.empty() : !matrix
    %2 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %1 : !tiles -> !matrix
    return %2 : !matrix
  }
}
