// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --pass-pipeline='builtin.module(func.func( \
// RUN:     iree-dispatch-creation-clone-producers-into-dispatch-regions))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CLASSIC,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --pass-pipeline='builtin.module(func.func( \
// RUN:     iree-dispatch-creation-clone-producers-into-dispatch-regions))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT,TODAY,TODAY_DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --pass-pipeline='builtin.module(func.func( \
// RUN:     iree-dispatch-creation-clone-producers-into-dispatch-regions{aggressive}))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TODAY,TODAY_AGGRESSIVE

// Copying cheap producers into regions.

#query = affine_map<(b, m, d, n, e) -> (b, m, d)>
#key = affine_map<(b, m, d, n, e) -> (b, n, d)>
#value = affine_map<(b, m, d, n, e) -> (b, n, e)>
#scale = affine_map<(b, m, d, n, e) -> ()>
#scores = affine_map<(b, m, d, n, e) -> (b, m, n)>
#output = affine_map<(b, m, d, n, e) -> (b, m, e)>
#lhs = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32]>
!mat = tensor<8x8xf32>
!wide = tensor<10x10xf32>
!half = tensor<8x8xf16>
!batch = tensor<2x8x8xf32>
!half_batch = tensor<2x8x8xf16>
!indices = tensor<8x1xi32>
!table = tensor<64x8xf32>
!encoded = tensor<8x8xf32, #lhs>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#unary_3d = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}
#generator = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#ij_to_ij = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#ij_i_to_ij = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#ijk_to_ij = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#jk_to_ijk = {
  indexing_maps = [affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}
#ij_to_ij_ij = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

// IREE: @complex_create
func.func @complex_number(
    %waves: tensor<8xcomplex<f32>>, %scale: f32, %zero: f32) -> tensor<8xcomplex<f32>> {
  %z = complex.create %scale, %zero : complex<f32>
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %filled = linalg.fill ins(%z : complex<f32>)
        outs(%waves : tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
    "flow.return"(%filled) : (tensor<8xcomplex<f32>>) -> ()
  }, {}) : () -> tensor<8xcomplex<f32>>
  return %r : tensor<8xcomplex<f32>>
}
//          CHECK-LABEL: @complex_number(
//              DEFAULT: flow.dispatch.region
//         DEFAULT-NEXT: complex.create
//         DEFAULT-NEXT: linalg.fill
//         DEFAULT-NEXT: flow.return
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: complex.create
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: linalg.fill
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch

// IREE: @dont_clone_index_type_op
func.func @no_size_of_the_region_itself(%count: i32) -> tensor<?xf32> {
  %size = arith.index_cast %count : i32 to index
  %r = "flow.dispatch.region"(%size) <{operandSegmentSizes = array<i32: 1, 0>}> ({
    %blank = tensor.empty(%size) : tensor<?xf32>
    "flow.return"(%blank) : (tensor<?xf32>) -> ()
  }, {}) : (index) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
//          CHECK-LABEL: @no_size_of_the_region_itself(
//          DEFAULT-NOT: flow.
//              DEFAULT: arith.index_cast
//              DEFAULT: flow.dispatch.region
//         DEFAULT-NEXT: tensor.empty
//         DEFAULT-NEXT: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch
//     TODAY_AGGRESSIVE: arith.index_cast
//     TODAY_AGGRESSIVE: flow.dispatch.region
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch

// IREE: @never_clone_insert_slice_dest_fill
func.func @no_destination_of_an_insert_slice(%zero: f32, %wide: !wide, %a: !mat) -> !wide {
  %filled = linalg.fill ins(%zero : f32) outs(%wide : !wide) -> !wide
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %whole = tensor.insert_slice %a into %filled[1, 1] [8, 8] [1, 1] : !mat into !wide
    "flow.return"(%whole) : (!wide) -> ()
  }, {}) : () -> !wide
  return %r : !wide
}
//          CHECK-LABEL: @no_destination_of_an_insert_slice(
//          DEFAULT-NOT: flow.
//              DEFAULT: linalg.fill
//              DEFAULT: flow.dispatch.region
//         DEFAULT-NEXT: tensor.insert_slice
//         DEFAULT-NEXT: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch
//     TODAY_AGGRESSIVE: linalg.fill
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: tensor.insert_slice
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch

// IREE: @clone_with_external_insert_slice_dest_use
func.func @destination_of_an_insert_slice_elsewhere(
    %zero: f32, %wide: !wide, %a: !mat) -> (!wide, !wide) {
  %filled = linalg.fill ins(%zero : f32) outs(%wide : !wide) -> !wide
  %whole = tensor.insert_slice %a into %filled[1, 1] [8, 8] [1, 1] : !mat into !wide
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%filled : !wide) outs(%wide : !wide) -> !wide
    "flow.return"(%copy) : (!wide) -> ()
  }, {}) : () -> !wide
  return %r, %whole : !wide, !wide
}
//          CHECK-LABEL: @destination_of_an_insert_slice_elsewhere(
//          DEFAULT-NOT: flow.
//              DEFAULT: linalg.fill
//          DEFAULT-NOT: flow.
//              DEFAULT: tensor.insert_slice
//              DEFAULT: flow.dispatch.region
//         DEFAULT-NEXT: linalg.fill
//         DEFAULT-NEXT: linalg.copy
//         DEFAULT-NEXT: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch
//     TODAY_AGGRESSIVE: linalg.fill
// TODAY_AGGRESSIVE-NOT: flow.dispatch
//     TODAY_AGGRESSIVE: tensor.insert_slice
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: linalg.fill
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: linalg.copy
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch

// IREE: @clone_dequantization_like
// IREE: @dequant_like_extf_reduction
func.func @extension_goes_into_each_user(%h: !half, %out: !mat, %b: !mat) -> !mat {
  %w = linalg.generic #unary ins(%h : !half) outs(%out : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  %first = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%w, %b : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  %second = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%first, %w : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  return %second : !mat
}
//          CHECK-LABEL: @extension_goes_into_each_user(
//          DEFAULT-NOT: arith.extf
//              DEFAULT: flow.dispatch.region
//          DEFAULT-NOT: flow.
//              DEFAULT: arith.extf
//          DEFAULT-NOT: flow.
//              DEFAULT: linalg.matmul
//         DEFAULT-NEXT: flow.return
//              DEFAULT: flow.dispatch.region
//          DEFAULT-NOT: flow.
//              DEFAULT: arith.extf
//          DEFAULT-NOT: flow.
//              DEFAULT: linalg.matmul
//         DEFAULT-NEXT: flow.return
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: arith.extf
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: linalg.matmul
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: arith.extf
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: linalg.matmul
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch

// IREE: @clone_elementwise_op_empty
func.func @returned_extension(%h: !half) -> !mat {
  %blank = tensor.empty() : !mat
  %w = linalg.generic #unary ins(%h : !half) outs(%blank : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  return %w : !mat
}
//          CHECK-LABEL: @returned_extension(
//              DEFAULT: flow.dispatch.region
//         DEFAULT-NEXT: tensor.empty
//          DEFAULT-NOT: flow.
//              DEFAULT: arith.extf
//              DEFAULT: flow.return
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: arith.extf
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch

// IREE: @attention_clone_mask
func.func @attention_mask(
    %q: !batch, %context: !batch, %k: !batch, %val: !batch, %scale: f32) -> !batch {
  %bias = linalg.generic #unary_3d ins(%q : !batch) outs(%context : !batch) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !batch
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %att = "iree_linalg_ext.attention"(%q, %k, %val, %scale, %bias, %context)
        <{indexing_maps = [#query, #key, #value, #scale, #scores, #output]}> ({
    ^bb0(%score: f32):
      "iree_linalg_ext.yield"(%score) : (f32) -> ()
    }) : (!batch, !batch, !batch, f32, !batch, !batch) -> !batch
    "flow.return"(%att) : (!batch) -> ()
  }, {}) : () -> !batch
  return %r : !batch
}
//          CHECK-LABEL: @attention_mask(
//        TODAY_DEFAULT: flow.dispatch.region
//    TODAY_DEFAULT-NOT: flow.
//        TODAY_DEFAULT: math.exp
//        TODAY_DEFAULT: flow.return
//        TODAY_DEFAULT: flow.dispatch.region
//   TODAY_DEFAULT-NEXT: iree_linalg_ext.attention
//        TODAY_DEFAULT: flow.return
// TODAY_AGGRESSIVE-NOT: math.exp
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.
//     TODAY_AGGRESSIVE: math.exp
// TODAY_AGGRESSIVE-NOT: flow.
//     TODAY_AGGRESSIVE: iree_linalg_ext.attention
//     TODAY_AGGRESSIVE: flow.return
//              CLASSIC: flow.dispatch.region
//          CLASSIC-NOT: flow.return
//              CLASSIC: math.exp
//              CLASSIC: flow.dispatch.region
//          CLASSIC-NOT: flow.return
//              CLASSIC: iree_linalg_ext.attention
//              CLASSIC: flow.return
//          CLASSIC-NOT: flow.dispatch

// IREE: @attention_bitextend_fusion
func.func @extension_before_attention(
    %hq: !half_batch, %context: !batch, %k: !batch, %val: !batch, %scale: f32) -> !batch {
  %w = linalg.generic #unary_3d ins(%hq : !half_batch) outs(%context : !batch) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !batch
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %att = "iree_linalg_ext.attention"(%w, %k, %val, %scale, %context)
        <{indexing_maps = [#query, #key, #value, #scale, #output]}> ({
    ^bb0(%score: f32):
      "iree_linalg_ext.yield"(%score) : (f32) -> ()
    }) : (!batch, !batch, !batch, f32, !batch) -> !batch
    "flow.return"(%att) : (!batch) -> ()
  }, {}) : () -> !batch
  return %r : !batch
}
// CHECK-LABEL: @extension_before_attention(
//   TODAY-NOT: arith.extf
//       TODAY: flow.dispatch.region
//   TODAY-NOT: flow.
//       TODAY: arith.extf
//   TODAY-NOT: flow.
//       TODAY: iree_linalg_ext.attention
//       TODAY: flow.return
//     CLASSIC: flow.dispatch.region
// CLASSIC-NOT: flow.return
//     CLASSIC: arith.extf
// CLASSIC-NOT: flow.return
//     CLASSIC: iree_linalg_ext.attention
//     CLASSIC: flow.return
// CLASSIC-NOT: flow.dispatch

// IREE: @clone_scatter_indices
func.func @scatter_indices(
    %indices: !indices, %slots: !indices, %a: !mat, %table: !table) -> !table {
  %positive = linalg.generic #unary ins(%indices : !indices) outs(%slots : !indices) {
  ^bb0(%x: i32, %unused: i32):
    %z = math.absi %x : i32
    linalg.yield %z : i32
  } -> !indices
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %positive, %table)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !table) -> !table
    "flow.return"(%s) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
//          CHECK-LABEL: @scatter_indices(
//        TODAY_DEFAULT: flow.dispatch.region
//    TODAY_DEFAULT-NOT: flow.
//        TODAY_DEFAULT: math.absi
//        TODAY_DEFAULT: flow.return
//        TODAY_DEFAULT: flow.dispatch.region
//   TODAY_DEFAULT-NEXT: iree_linalg_ext.scatter
//        TODAY_DEFAULT: flow.return
// TODAY_AGGRESSIVE-NOT: math.absi
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.
//     TODAY_AGGRESSIVE: math.absi
// TODAY_AGGRESSIVE-NOT: flow.
//     TODAY_AGGRESSIVE: iree_linalg_ext.scatter
//     TODAY_AGGRESSIVE: flow.return
//              CLASSIC: flow.dispatch.region
//          CLASSIC-NOT: flow.return
//              CLASSIC: math.absi
//              CLASSIC: flow.dispatch.region
//          CLASSIC-NOT: flow.return
//              CLASSIC: iree_linalg_ext.scatter
//              CLASSIC: flow.return
//          CLASSIC-NOT: flow.dispatch

// IREE: @never_clone_insert_slice_ops
func.func @no_clone_of_an_insert_slice_as_indices(
    %first: tensor<1x1xi32>, %indices: !indices, %a: !mat, %table: !table) -> !table {
  %patched = tensor.insert_slice %first into %indices[0, 0] [1, 1] [1, 1]
      : tensor<1x1xi32> into !indices
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %patched, %table)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !table) -> !table
    "flow.return"(%s) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
// CHECK-LABEL: @no_clone_of_an_insert_slice_as_indices(
//   TODAY-NOT: flow.
//       TODAY: tensor.insert_slice
//       TODAY: flow.dispatch.region
//  TODAY-NEXT: iree_linalg_ext.scatter
//       TODAY: flow.return
// CLASSIC-NOT: flow.dispatch
//     CLASSIC: tensor.insert_slice
//     CLASSIC: flow.dispatch.region
// CLASSIC-NOT: flow.return
//     CLASSIC: iree_linalg_ext.scatter
//     CLASSIC: flow.return
// CLASSIC-NOT: flow.dispatch

// IREE: @never_clone_scatter_outs_fill
func.func @no_clone_of_a_fill_that_a_scatter_updates(
    %zero: f32, %table: !table, %a: !mat, %indices: !indices) -> !table {
  %filled = linalg.fill ins(%zero : f32) outs(%table : !table) -> !table
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %indices, %filled)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !table) -> !table
    "flow.return"(%s) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
// CHECK-LABEL: @no_clone_of_a_fill_that_a_scatter_updates(
//   TODAY-NOT: flow.
//       TODAY: linalg.fill
//       TODAY: flow.dispatch.region
//  TODAY-NEXT: iree_linalg_ext.scatter
//       TODAY: flow.return

// IREE: @never_clone_scatter_outs_fill_through_slice
func.func @no_clone_of_that_fill_behind_a_slice(
    %zero: f32, %wide: !wide, %a: !mat, %indices: !indices) -> !mat {
  %filled = linalg.fill ins(%zero : f32) outs(%wide : !wide) -> !wide
  %part = tensor.extract_slice %filled[1, 1] [8, 8] [1, 1] : !wide to !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %indices, %part)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !mat) -> !mat
    "flow.return"(%s) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: @no_clone_of_that_fill_behind_a_slice(
//   TODAY-NOT: flow.
//       TODAY: linalg.fill
//       TODAY: flow.dispatch.region
//  TODAY-NEXT: tensor.extract_slice
//  TODAY-NEXT: iree_linalg_ext.scatter
//       TODAY: flow.return

// IREE: @never_clone_scatter_outs_tensor_constant
func.func @no_clone_of_a_constant_that_a_scatter_updates(%a: !mat, %indices: !indices) -> !table {
  %ones = arith.constant dense<1.0> : !table
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %indices, %ones)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !table) -> !table
    "flow.return"(%s) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
// CHECK-LABEL: @no_clone_of_a_constant_that_a_scatter_updates(
//   TODAY-NOT: flow.
//       TODAY: arith.constant
//       TODAY: flow.dispatch.region
//  TODAY-NEXT: iree_linalg_ext.scatter
//       TODAY: flow.return

// IREE: @unset_encoding_elementwise_fusion
func.func @unset_encoding(%encoded: !encoded, %b: !mat, %out: !mat) -> !mat {
  %plain = "iree_encoding.unset_encoding"(%encoded)
      {operandSegmentSizes = array<i32: 1, 0, 0>} : (!encoded) -> !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%plain, %b : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: @unset_encoding(
//   TODAY-NOT: iree_encoding.unset_encoding
//       TODAY: flow.dispatch.region
//  TODAY-NEXT: iree_encoding.unset_encoding
//  TODAY-NEXT: linalg.matmul
//  TODAY-NEXT: flow.return
// CLASSIC-NOT: flow.dispatch
//     CLASSIC: iree_encoding.unset_encoding
//     CLASSIC: flow.dispatch.region
// CLASSIC-NOT: flow.return
//     CLASSIC: linalg.matmul
//     CLASSIC: flow.return
// CLASSIC-NOT: flow.dispatch

// IREE: @dont_clone_gather_like
func.func @no_clone_of_a_generic_gather(%out: !mat, %table: !table, %b: !mat) -> !mat {
  %g = linalg.generic #generator outs(%out : !mat) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %z = tensor.extract %table[%j, %j] : !table
    linalg.yield %z : f32
  } -> !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%g, %b : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: @no_clone_of_a_generic_gather(
//       TODAY: flow.dispatch.region
//   TODAY-NOT: flow.
//       TODAY: tensor.extract
//       TODAY: flow.return
//       TODAY: flow.dispatch.region
//  TODAY-NEXT: linalg.matmul
//  TODAY-NEXT: flow.return
//     CLASSIC: flow.dispatch.region
// CLASSIC-NOT: flow.return
//     CLASSIC: tensor.extract
//     CLASSIC: flow.dispatch.region
// CLASSIC-NOT: flow.return
//     CLASSIC: linalg.matmul
//     CLASSIC: flow.return
// CLASSIC-NOT: flow.dispatch

// IREE: @complex_element_type
func.func @tensor_of_complex_constants(%in: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %constant = arith.constant dense<[(1.0, 0.5), (2.0, 0.25)]> : tensor<2xcomplex<f32>>
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%constant : tensor<2xcomplex<f32>>)
        outs(%in : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
    "flow.return"(%copy) : (tensor<2xcomplex<f32>>) -> ()
  }, {}) : () -> tensor<2xcomplex<f32>>
  return %region : tensor<2xcomplex<f32>>
}
// CHECK-LABEL: @tensor_of_complex_constants(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.return
//       CHECK: arith.constant dense
//   CHECK-NOT: flow.return
//       CHECK: linalg.copy
//       CHECK: flow.return
//   CHECK-NOT: flow.dispatch

// IREE: @complex_constant_clone
func.func @fill_with_a_complex_constant(%in: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %blank = tensor.empty() : tensor<2xcomplex<f32>>
  %filled = linalg.fill ins(%unit : complex<f32>)
      outs(%blank : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%filled : tensor<2xcomplex<f32>>)
        outs(%in : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
    "flow.return"(%copy) : (tensor<2xcomplex<f32>>) -> ()
  }, {}) : () -> tensor<2xcomplex<f32>>
  return %region : tensor<2xcomplex<f32>>
}
// CHECK-LABEL: @fill_with_a_complex_constant(
// CLASSIC-NOT: flow.dispatch
//     CLASSIC: complex.constant
//     CLASSIC: flow.dispatch.region
// CLASSIC-NOT: flow.return
//     CLASSIC: complex.constant
// CLASSIC-NOT: flow.return
//     CLASSIC: linalg.fill
// CLASSIC-NOT: flow.return
//     CLASSIC: linalg.copy
//     CLASSIC: flow.return
// CLASSIC-NOT: flow.dispatch
//       TODAY: flow.dispatch.region
//   TODAY-NOT: flow.return
//       TODAY: complex.constant
//   TODAY-NOT: flow.return
//       TODAY: linalg.fill
//   TODAY-NOT: flow.return
//       TODAY: linalg.copy
//       TODAY: flow.return
//   TODAY-NOT: flow.dispatch

// IREE: @use_in_dispatch_count
func.func @value_that_the_count_region_reads(%in: tensor<8x8xf32>) -> tensor<4x8xf32> {
  %c4 = arith.constant 4 : index
  %blank = tensor.empty() : tensor<4x8xf32>
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %slice = tensor.extract_slice %in[%c4, 0] [4, 8] [1, 1] : tensor<8x8xf32> to tensor<4x8xf32>
    %exp = linalg.generic #ij_to_ij ins(%slice : tensor<4x8xf32>) outs(%blank : tensor<4x8xf32>) {
    ^bb0(%x: f32, %unused: f32):
      %v0 = math.exp %x : f32
      linalg.yield %v0 : f32
    } -> tensor<4x8xf32>
    "flow.return"(%exp) : (tensor<4x8xf32>) -> ()
  }, {
    "flow.return"(%c4, %c4, %c4) : (index, index, index) -> ()
  }) : () -> tensor<4x8xf32>
  return %region : tensor<4x8xf32>
}
// CHECK-LABEL: @value_that_the_count_region_reads(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.return
//       CHECK: tensor.extract_slice
//   CHECK-NOT: flow.return
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.return{{.*}}index, index, index
//   CHECK-NOT: flow.dispatch

// IREE: @clone_dequantization
func.func @dequantization_with_scales(
    %in: tensor<8x8xi8>, %in2: tensor<8xf32>, %in3: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %blank = tensor.empty() : tensor<8x8xf32>
  %converted = linalg.generic #ij_i_to_ij ins(%in, %in2 : tensor<8x8xi8>, tensor<8xf32>)
      outs(%blank : tensor<8x8xf32>) {
  ^bb0(%x: i8, %y: f32, %unused: f32):
    %v0 = arith.sitofp %x : i8 to f32
    %v1 = arith.mulf %v0, %y : f32
    linalg.yield %v1 : f32
  } -> tensor<8x8xf32>
  %zero = arith.constant 0.0 : f32
  %filled = linalg.fill ins(%zero : f32) outs(%blank : tensor<8x8xf32>) -> tensor<8x8xf32>
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %product = linalg.matmul ins(%in3, %converted : tensor<8x8xf32>, tensor<8x8xf32>)
        outs(%filled : tensor<8x8xf32>) -> tensor<8x8xf32>
    "flow.return"(%product) : (tensor<8x8xf32>) -> ()
  }, {}) : () -> tensor<8x8xf32>
  return %region : tensor<8x8xf32>
}
// CHECK-LABEL: @dequantization_with_scales(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.return
//       CHECK: arith.sitofp
//   CHECK-NOT: flow.return
//       CHECK: linalg.fill
//   CHECK-NOT: flow.return
//       CHECK: linalg.matmul
//       CHECK: flow.return
//   CHECK-NOT: flow.dispatch

// IREE: @clone_broadcast_dequant_op
func.func @broadcasting_extension(%in: tensor<8x8xf16>, %in2: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %blank = tensor.empty() : tensor<2x8x8xf32>
  %converted = linalg.generic #jk_to_ijk ins(%in : tensor<8x8xf16>)
      outs(%blank : tensor<2x8x8xf32>) {
  ^bb0(%x: f16, %unused: f32):
    %v0 = arith.extf %x : f16 to f32
    linalg.yield %v0 : f32
  } -> tensor<2x8x8xf32>
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %sum = linalg.generic #ijk_to_ij ins(%converted : tensor<2x8x8xf32>)
        outs(%in2 : tensor<2x8xf32>) {
    ^bb0(%x: f32, %acc: f32):
      %v0 = math.exp %x : f32
      %v1 = arith.addf %v0, %acc : f32
      linalg.yield %v1 : f32
    } -> tensor<2x8xf32>
    "flow.return"(%sum) : (tensor<2x8xf32>) -> ()
  }, {}) : () -> tensor<2x8xf32>
  return %region : tensor<2x8xf32>
}
// CHECK-LABEL: @broadcasting_extension(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.return
//       CHECK: arith.extf
//   CHECK-NOT: flow.return
//       CHECK: math.exp
//       CHECK: flow.return
//   CHECK-NOT: flow.dispatch

// IREE: @dont_clone_index_type_op_2
func.func @no_cast_size_of_an_empty_tensor(%in: i64) -> tensor<?xf32> {
  %size = arith.index_cast %in : i64 to index
  %twice = affine.apply affine_map<()[s] -> (s * 2)>()[%size]
  %blank = tensor.empty(%twice) : tensor<?xf32>
  %region = "flow.dispatch.region"(%twice) <{operandSegmentSizes = array<i32: 1, 0>}> ({
    "flow.return"(%blank) : (tensor<?xf32>) -> ()
  }, {}) : (index) -> tensor<?xf32>
  return %region : tensor<?xf32>
}
// CHECK-LABEL: @no_cast_size_of_an_empty_tensor(
//   CHECK-NOT: flow.dispatch
//       CHECK: arith.index_cast
//       CHECK: flow.dispatch.region
//       CHECK: flow.return
//   CHECK-NOT: flow.dispatch

// IREE: @never_clone_scatter_outs_bitextend
func.func @extension_that_a_scatter_updates(
    %in: tensor<32x8xf16>, %in2: tensor<8x8xf32>, %in3: tensor<8x1xi32>) -> tensor<32x8xf32> {
  %blank = tensor.empty() : tensor<32x8xf32>
  %converted = linalg.generic #ij_to_ij ins(%in : tensor<32x8xf16>)
      outs(%blank : tensor<32x8xf32>) {
  ^bb0(%x: f16, %unused: f32):
    %v0 = arith.extf %x : f16 to f32
    linalg.yield %v0 : f32
  } -> tensor<32x8xf32>
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %scattered = "iree_linalg_ext.scatter"(%in2, %in3, %converted)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (tensor<8x8xf32>, tensor<8x1xi32>, tensor<32x8xf32>) -> tensor<32x8xf32>
    "flow.return"(%scattered) : (tensor<32x8xf32>) -> ()
  }, {}) : () -> tensor<32x8xf32>
  return %region : tensor<32x8xf32>
}
// CHECK-LABEL: @extension_that_a_scatter_updates(
//       TODAY: flow.dispatch.region
//   TODAY-NOT: flow.return
//       TODAY: arith.extf
//       TODAY: flow.dispatch.region
//   TODAY-NOT: flow.return
//       TODAY: iree_linalg_ext.scatter
//       TODAY: flow.return
//   TODAY-NOT: flow.dispatch

// IREE: @clone_scatter_indices
func.func @indices_and_updates_with_other_users(
    %in: tensor<8x8xf16>, %in2: tensor<8x1xi64>, %in3: tensor<32x8xf32>)
    -> (tensor<32x8xf32>, tensor<8x1xi64>) {
  %blank = tensor.empty() : tensor<8x8xf32>
  %converted = linalg.generic #ij_to_ij ins(%in : tensor<8x8xf16>) outs(%blank : tensor<8x8xf32>) {
  ^bb0(%x: f16, %unused: f32):
    %v0 = arith.extf %x : f16 to f32
    linalg.yield %v0 : f32
  } -> tensor<8x8xf32>
  %blank2 = tensor.empty() : tensor<8x1xi64>
  %blank3 = tensor.empty() : tensor<8x1xi32>
  %converted2:2 = linalg.generic #ij_to_ij_ij ins(%in2 : tensor<8x1xi64>)
      outs(%blank2, %blank3 : tensor<8x1xi64>, tensor<8x1xi32>) {
  ^bb0(%x: i64, %unused: i64, %unused1: i32):
    %v0 = arith.trunci %x : i64 to i32
    linalg.yield %x, %v0 : i64, i32
  } -> (tensor<8x1xi64>, tensor<8x1xi32>)
  %region = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %scattered = "iree_linalg_ext.scatter"(%converted, %converted2#1, %in3)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (tensor<8x8xf32>, tensor<8x1xi32>, tensor<32x8xf32>) -> tensor<32x8xf32>
    "flow.return"(%scattered) : (tensor<32x8xf32>) -> ()
  }, {}) : () -> tensor<32x8xf32>
  return %region, %converted2#0 : tensor<32x8xf32>, tensor<8x1xi64>
}
//          CHECK-LABEL: @indices_and_updates_with_other_users(
//              DEFAULT: flow.dispatch.region
//          DEFAULT-NOT: flow.return
//              DEFAULT: arith.trunci
//              DEFAULT: flow.dispatch.region
//          DEFAULT-NOT: flow.return
//              DEFAULT: arith.extf
//          DEFAULT-NOT: flow.return
//              DEFAULT: iree_linalg_ext.scatter
//              DEFAULT: flow.return
//          DEFAULT-NOT: flow.dispatch
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: arith.trunci
//     TODAY_AGGRESSIVE: flow.dispatch.region
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: arith.extf
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: arith.trunci
// TODAY_AGGRESSIVE-NOT: flow.return
//     TODAY_AGGRESSIVE: iree_linalg_ext.scatter
//     TODAY_AGGRESSIVE: flow.return
// TODAY_AGGRESSIVE-NOT: flow.dispatch
