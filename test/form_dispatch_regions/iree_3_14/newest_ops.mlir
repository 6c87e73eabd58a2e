// REQUIRES: iree-3.14
// RUN: iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions))' \
// RUN:   %s | FileCheck %s
// RUN: iree-dispatch-opt --policy=iree-3.14 --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions,iree-dispatch-creation-clone-producers-into-dispatch-regions))' \
// RUN:   %s | FileCheck %s --check-prefix=CLONE

!t = tensor<8x8xf32>
#unary_2d = {
  indexing_maps = [
    affine_map<(d0, d1) -> (d0, d1)>,
    affine_map<(d0, d1) -> (d0, d1)>],
  iterator_types = ["parallel", "parallel"]}
#unary_1d = {
  indexing_maps = [
    affine_map<(d0) -> (d0)>,
    affine_map<(d0) -> (d0)>],
  iterator_types = ["parallel"]}
#unary_4d = {
  indexing_maps = [
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>,
    affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#unary_3d = {
  indexing_maps = [
    affine_map<(d0, d1, d2) -> (d0, d1, d2)>,
    affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
  iterator_types = ["parallel", "parallel", "parallel"]}

// Quantization ops fuse like elementwise ops, but are never roots and are never cloned.
// CHECK-LABEL: @quantize_alone(
// CHECK-NOT: flow.dispatch.region
// CHECK: iree_linalg_ext.quantize_affine
func.func @quantize_alone(%a0: !t, %a1: tensor<8xf32>, %a2: i8) -> tensor<8x8xi8> {
  %0 = tensor.empty() : tensor<8x8xi8>
  %1 = iree_linalg_ext.quantize_affine <indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>], quant_min = -128, quant_max = 127> ins(%a0, %a1, %a2 : !t, tensor<8xf32>, i8) outs(%0 : tensor<8x8xi8>) -> tensor<8x8xi8>
  return %1 : tensor<8x8xi8>
}

// CHECK-LABEL: @quantize_round_trip(
// CHECK: flow.dispatch.region
// CHECK:   linalg.matmul
// CHECK-NOT: flow.return
// CHECK:   iree_linalg_ext.quantize_affine
// CHECK-NOT: flow.return
// CHECK:   iree_linalg_ext.dequantize_affine
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @quantize_round_trip(%a0: !t, %a1: !t, %a2: !t, %a3: tensor<8xf32>, %a4: i8, %a5: tensor<8xf32>, %a6: i8) -> !t {
  %0 = linalg.matmul ins(%a0, %a1 : !t, !t) outs(%a2 : !t) -> !t
  %1 = tensor.empty() : tensor<8x8xi8>
  %2 = iree_linalg_ext.quantize_affine <indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>], quant_min = -128, quant_max = 127> ins(%0, %a3, %a4 : !t, tensor<8xf32>, i8) outs(%1 : tensor<8x8xi8>) -> tensor<8x8xi8>
  %3 = tensor.empty() : !t
  %4 = iree_linalg_ext.dequantize_affine <indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>]> ins(%2, %a5, %a6 : tensor<8x8xi8>, tensor<8xf32>, i8) outs(%3 : !t) -> !t
  %5 = tensor.empty() : !t
  %6 = linalg.generic #unary_2d ins(%4 : !t) outs(%5 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %6 : !t
}

// CHECK-LABEL: @dequantize_input(
// CHECK-NOT: flow.dispatch.region
// CHECK: iree_linalg_ext.dequantize_affine
// CHECK: flow.dispatch.region
// CHECK:   linalg.matmul
// CHECK: flow.return
// CLONE-LABEL: @dequantize_input(
// CLONE-NOT: flow.dispatch.region
// CLONE: iree_linalg_ext.dequantize_affine
// CLONE: flow.dispatch.region
// CLONE:   linalg.matmul
// CLONE: flow.return
func.func @dequantize_input(%a0: tensor<8x8xi8>, %a1: tensor<8xf32>, %a2: i8, %a3: !t, %a4: !t) -> !t {
  %0 = tensor.empty() : !t
  %1 = iree_linalg_ext.dequantize_affine <indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>]> ins(%a0, %a1, %a2 : tensor<8x8xi8>, tensor<8xf32>, i8) outs(%0 : !t) -> !t
  %2 = linalg.matmul ins(%1, %a3 : !t, !t) outs(%a4 : !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @dequantize_init(
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.dequantize_affine
// CHECK-NOT: flow.return
// CHECK:   linalg.matmul
// CHECK: flow.return
// CLONE-LABEL: @dequantize_init(
func.func @dequantize_init(%a0: tensor<8x8xi8>, %a1: tensor<8xf32>, %a2: i8, %a3: !t, %a4: !t) -> !t {
  %0 = tensor.empty() : !t
  %1 = iree_linalg_ext.dequantize_affine <indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>]> ins(%a0, %a1, %a2 : tensor<8x8xi8>, tensor<8xf32>, i8) outs(%0 : !t) -> !t
  %2 = linalg.matmul ins(%a3, %a4 : !t, !t) outs(%1 : !t) -> !t
  return %2 : !t
}

// Roots that take consumers.
// CHECK-LABEL: @scaled_contract(
// CHECK: flow.dispatch.region
// CHECK:   linalg.scaled_contract
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @scaled_contract(%a0: tensor<8x64xi8>, %a1: tensor<8x2xf8E8M0FNU>, %a2: tensor<8x64xi8>, %a3: tensor<8xf8E8M0FNU>, %a4: !t) -> !t {
  %0 = linalg.scaled_contract indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d2 floordiv 32)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%a0, %a1, %a2, %a3 : tensor<8x64xi8>, tensor<8x2xf8E8M0FNU>, tensor<8x64xi8>, tensor<8xf8E8M0FNU>) outs(%a4 : !t) -> !t
  %1 = tensor.empty() : !t
  %2 = linalg.generic #unary_2d ins(%0 : !t) outs(%1 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %2 : !t
}

// CHECK-LABEL: @arg_compare(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.arg_compare
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @arg_compare(%a0: !t, %a1: tensor<8xf32>, %a2: tensor<8xi32>) -> tensor<8xf32> {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : !t) outs(%0 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  %2:2 = iree_linalg_ext.arg_compare dimension(1) ins(%1 : !t) outs(%a1, %a2 : tensor<8xf32>, tensor<8xi32>) {
  ^bb0(%x: f32, %y: f32):
    %r = arith.cmpf ogt, %x, %y : f32
    iree_linalg_ext.yield %r : i1
  } -> tensor<8xf32>, tensor<8xi32>
  %3 = tensor.empty() : tensor<8xf32>
  %4 = linalg.generic #unary_1d ins(%2#0 : tensor<8xf32>) outs(%3 : tensor<8xf32>) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> tensor<8xf32>
  return %4 : tensor<8xf32>
}

// Roots that fuse with nothing.
// CHECK-LABEL: @group_matmul(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.group_matmul
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @group_matmul(%a0: !t, %a1: tensor<3x8x8xf32>, %a2: tensor<3xi64>, %a3: index, %a4: !t) -> !t {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : !t) outs(%0 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  %2 = iree_linalg_ext.group_matmul ins(%1, %a1, %a2, %a3 : !t, tensor<3x8x8xf32>, tensor<3xi64>, index) outs(%a4 : !t) -> !t
  %3 = tensor.empty() : !t
  %4 = linalg.generic #unary_2d ins(%2 : !t) outs(%3 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %4 : !t
}

// CHECK-LABEL: @group_mmt4d(
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.group_mmt4d
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   .unpack %
// CHECK: flow.return
func.func @group_mmt4d(%a0: tensor<2x5x8x1xf32>, %a1: tensor<3x2x5x8x1xf32>, %a2: tensor<3xi64>, %a3: index, %a4: index, %a5: tensor<2x2x8x8xf32>) -> tensor<16x16xf32> {
  %0 = iree_linalg_ext.group_mmt4d ins(%a0, %a1, %a2, %a3, %a4 : tensor<2x5x8x1xf32>, tensor<3x2x5x8x1xf32>, tensor<3xi64>, index, index) outs(%a5 : tensor<2x2x8x8xf32>) -> tensor<2x2x8x8xf32>
  %1 = tensor.empty() : tensor<2x2x8x8xf32>
  %2 = linalg.generic #unary_4d ins(%0 : tensor<2x2x8x8xf32>) outs(%1 : tensor<2x2x8x8xf32>) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> tensor<2x2x8x8xf32>
  %3 = tensor.empty() : tensor<16x16xf32>
  %4 = linalg.unpack %2 inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %3 : tensor<2x2x8x8xf32> -> tensor<16x16xf32>
  return %4 : tensor<16x16xf32>
}

// CHECK-LABEL: @exp_reduction(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.exp_reduction
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @exp_reduction(%a0: !t, %a1: tensor<8xf32>, %a2: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : !t) outs(%0 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  %2:2 = iree_linalg_ext.exp_reduction {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#iree_linalg_ext.iterator_type<parallel>, #iree_linalg_ext.iterator_type<reduction>], exp_reduced_operands = [1]} ins(%1 : !t) outs(%a1, %a2 : tensor<8xf32>, tensor<8xf32>) {
  ^bb0(%e: f32, %m: f32, %s: f32):
    %r = arith.addf %e, %s : f32
    iree_linalg_ext.yield %m, %r : f32, f32
  } -> tensor<8xf32>, tensor<8xf32>
  %3 = tensor.empty() : tensor<8xf32>
  %4 = linalg.generic #unary_1d ins(%2#1 : tensor<8xf32>) outs(%3 : tensor<8xf32>) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> tensor<8xf32>
  return %4 : tensor<8xf32>
}

// CHECK-LABEL: @map_load(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.map_load
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @map_load(%a0: !t, %a1: !t, %a2: f32) -> !t {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : !t) outs(%0 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  %2 = iree_linalg_ext.map_load %1 into %a1 {
  ^bb0(%i: index, %j: index):
    iree_linalg_ext.yield %j, %i, %a2 : index, index, f32
  } : !t into !t -> !t
  %3 = tensor.empty() : !t
  %4 = linalg.generic #unary_2d ins(%2 : !t) outs(%3 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %4 : !t
}

// CHECK-LABEL: @map_store(
// CHECK: flow.dispatch.region
// CHECK:   linalg.matmul
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.map_store
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @map_store(%a0: !t, %a1: !t, %a2: !t, %a3: !t, %a4: i1) -> !t {
  %0 = linalg.matmul ins(%a0, %a1 : !t, !t) outs(%a2 : !t) -> !t
  %1 = iree_linalg_ext.map_store %0 into %a3 {
  ^bb0(%i: index, %j: index):
    iree_linalg_ext.yield %j, %i, %a4 : index, index, i1
  } : !t into !t -> !t
  %2 = tensor.empty() : !t
  %3 = linalg.generic #unary_2d ins(%1 : !t) outs(%2 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %3 : !t
}

// CHECK-LABEL: @topk_v2(
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   iree_linalg_ext.topk_v2
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @topk_v2(%a0: !t, %a1: tensor<8x2xf32>, %a2: tensor<8x2xi32>) -> tensor<8x2xf32> {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : !t) outs(%0 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  %2:2 = iree_linalg_ext.topk_v2 dimension(1) ins(%1 : !t) outs(%a1, %a2 : tensor<8x2xf32>, tensor<8x2xi32>) {
  ^bb0(%x: f32, %y: f32):
    %r = arith.cmpf ogt, %x, %y : f32
    iree_linalg_ext.yield %r : i1
  } -> tensor<8x2xf32>, tensor<8x2xi32>
  %3 = tensor.empty() : tensor<8x2xf32>
  %4 = linalg.generic #unary_2d ins(%2#0 : tensor<8x2xf32>) outs(%3 : tensor<8x2xf32>) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> tensor<8x2xf32>
  return %4 : tensor<8x2xf32>
}

// CHECK-LABEL: @inner_tiled(
// CHECK: flow.dispatch.region
// CHECK:   iree_codegen.inner_tiled
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @inner_tiled(%a0: tensor<2x3x4xf16>, %a1: tensor<3x5x4xf16>, %a2: tensor<2x5x4xf32>) -> tensor<2x5x4xf32> {
  %0 = iree_codegen.inner_tiled ins(%a0, %a1) outs(%a2) <indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>> : tensor<2x3x4xf16>, tensor<3x5x4xf16> into tensor<2x5x4xf32>
  %1 = tensor.empty() : tensor<2x5x4xf32>
  %2 = linalg.generic #unary_3d ins(%0 : tensor<2x5x4xf32>) outs(%1 : tensor<2x5x4xf32>) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> tensor<2x5x4xf32>
  return %2 : tensor<2x5x4xf32>
}

// A gather is left for the clone pass.
// CHECK-LABEL: @masked_gather(
// CHECK-NOT: flow.dispatch.region
// CHECK: iree_linalg_ext.gather
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CLONE-LABEL: @masked_gather(
// CLONE: flow.dispatch.region
// CLONE:   iree_linalg_ext.gather
// CLONE-NOT: flow.return
// CLONE:   linalg.generic
// CLONE: flow.return
func.func @masked_gather(%a0: tensor<32x8xf32>, %a1: tensor<8xi32>, %a2: tensor<8xi1>, %a3: !t) -> !t {
  %0 = iree_linalg_ext.gather dimension_map = [0] ins(%a0, %a1, %a2 : tensor<32x8xf32>, tensor<8xi32>, tensor<8xi1>) outs(%a3 : !t) -> !t
  %1 = tensor.empty() : !t
  %2 = linalg.generic #unary_2d ins(%0 : !t) outs(%1 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %2 : !t
}

// CHECK-LABEL: @barrier(
// CHECK: flow.dispatch.region
// CHECK:   linalg.matmul
// CHECK: flow.return
// CHECK-NOT: flow.dispatch.region
// CHECK: compute_barrier.start
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
// CLONE-LABEL: @barrier(
func.func @barrier(%a0: !t, %a1: !t, %a2: !t) -> !t {
  %0 = linalg.matmul ins(%a0, %a1 : !t, !t) outs(%a2 : !t) -> !t
  %1 = iree_tensor_ext.compute_barrier.start %0 : !t -> !t
  %2 = tensor.empty() : !t
  %3 = linalg.generic #unary_2d ins(%1 : !t) outs(%2 : !t) {
  ^bb0(%x0: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %3 : !t
}

// CHECK-LABEL: @size_from_destination(
// CHECK: %[[ROWS:.+]] = tensor.dim %arg4,
// CHECK: flow.dispatch.region -> (tensor<?x8xf32>{%[[ROWS]]})
func.func @size_from_destination(%a0: tensor<?x8xf32>, %a1: tensor<3x8x8xf32>, %a2: tensor<3xi64>, %a3: index, %a4: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = iree_linalg_ext.group_matmul ins(%a0, %a1, %a2, %a3 : tensor<?x8xf32>, tensor<3x8x8xf32>, tensor<3xi64>, index) outs(%a4 : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// -----

#id = affine_map<(d0, d1) -> (d0, d1)>
!t = tensor<8x8xf32>
#sixteen_buffers = {
  indexing_maps = [
    #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id],
  iterator_types = ["parallel", "parallel"]}
#seventeen_buffers = {
  indexing_maps = [
    #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id],
  iterator_types = ["parallel", "parallel"]}

// Function arguments count towards the limit of 16 operands and results.
// CHECK-LABEL: @sixteen_buffers(
// CHECK: flow.dispatch.region
// CHECK:   linalg.matmul
// CHECK-NOT: flow.return
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @sixteen_buffers(%a0: !t, %a1: !t, %a2: !t, %a3: !t, %a4: !t, %a5: !t, %a6: !t, %a7: !t, %a8: !t, %a9: !t, %a10: !t, %a11: !t, %a12: !t, %a13: !t, %a14: !t) -> !t {
  %0 = linalg.matmul ins(%a0, %a1 : !t, !t) outs(%a2 : !t) -> !t
  %1 = tensor.empty() : !t
  %2 = linalg.generic #sixteen_buffers ins(%0, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t) outs(%1 : !t) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32, %x3: f32, %x4: f32, %x5: f32, %x6: f32, %x7: f32, %x8: f32, %x9: f32, %x10: f32, %x11: f32, %x12: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %2 : !t
}

// CHECK-LABEL: @seventeen_buffers(
// CHECK: flow.dispatch.region
// CHECK:   linalg.matmul
// CHECK: flow.return
// CHECK: flow.dispatch.region
// CHECK:   linalg.generic
// CHECK: flow.return
func.func @seventeen_buffers(%a0: !t, %a1: !t, %a2: !t, %a3: !t, %a4: !t, %a5: !t, %a6: !t, %a7: !t, %a8: !t, %a9: !t, %a10: !t, %a11: !t, %a12: !t, %a13: !t, %a14: !t, %a15: !t) -> !t {
  %0 = linalg.matmul ins(%a0, %a1 : !t, !t) outs(%a2 : !t) -> !t
  %1 = tensor.empty() : !t
  %2 = linalg.generic #seventeen_buffers ins(%0, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14, %a15 : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t) outs(%1 : !t) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32, %x3: f32, %x4: f32, %x5: f32, %x6: f32, %x7: f32, %x8: f32, %x9: f32, %x10: f32, %x11: f32, %x12: f32, %x13: f32, %o0: f32):
    %r = arith.negf %x0 : f32
    linalg.yield %r : f32
  } -> !t
  return %2 : !t
}

// -----

!t = tensor<8x8xf32>
#unary_2d = {
  indexing_maps = [
    affine_map<(d0, d1) -> (d0, d1)>,
    affine_map<(d0, d1) -> (d0, d1)>],
  iterator_types = ["parallel", "parallel"]}
#cpu = #hal.executable.target<"llvm-cpu", "elf", {target_triple = "x86_64-unknown-elf"}>
util.global private @device = #hal.device.target<"local", [#cpu]> : !hal.device

// An extension that feeds a contraction is not cloned if the only target is a CPU with the mmt4d
// microkernel.
// CLONE-LABEL: @microkernel(
// CLONE: flow.dispatch.region
// CLONE:   linalg.generic
// CLONE: flow.return
// CLONE: flow.dispatch.region
// CLONE:   linalg.matmul
// CLONE: flow.return
func.func @microkernel(%a0: tensor<8x8xf16>, %a1: !t, %a2: !t) -> !t {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : tensor<8x8xf16>) outs(%0 : !t) {
  ^bb0(%x0: f16, %o0: f32):
    %r = arith.extf %x0 : f16 to f32
    linalg.yield %r : f32
  } -> !t
  %2 = linalg.matmul ins(%1, %a1 : !t, !t) outs(%a2 : !t) -> !t
  return %2 : !t
}

// -----

!t = tensor<8x8xf32>
#unary_2d = {
  indexing_maps = [
    affine_map<(d0, d1) -> (d0, d1)>,
    affine_map<(d0, d1) -> (d0, d1)>],
  iterator_types = ["parallel", "parallel"]}
#cpu = #hal.executable.target<"llvm-cpu", "elf", {target_triple = "x86_64-unknown-elf", ukernels = "none"}>
util.global private @device = #hal.device.target<"local", [#cpu]> : !hal.device

// CLONE-LABEL: @no_microkernel(
// CLONE: flow.dispatch.region
// CLONE:   linalg.generic
// CLONE-NOT: flow.return
// CLONE:   linalg.matmul
// CLONE: flow.return
func.func @no_microkernel(%a0: tensor<8x8xf16>, %a1: !t, %a2: !t) -> !t {
  %0 = tensor.empty() : !t
  %1 = linalg.generic #unary_2d ins(%a0 : tensor<8x8xf16>) outs(%0 : !t) {
  ^bb0(%x0: f16, %o0: f32):
    %r = arith.extf %x0 : f16 to f32
    linalg.yield %r : f32
  } -> !t
  %2 = linalg.matmul ins(%1, %a1 : !t, !t) outs(%a2 : !t) -> !t
  return %2 : !t
}
