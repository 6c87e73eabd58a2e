// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions=aggressive=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

#lhs = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32]>
!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!half = tensor<8x8xf16>
!wide = tensor<10x10xf32>
!indices = tensor<8x1xi32>
!table = tensor<64x8xf32>
!encoded = tensor<8x8xf32, #lhs>
!batch = tensor<2x8x8xf32>
!half_batch = tensor<2x8x8xf16>
#query = affine_map<(b, m, d, n, e) -> (b, m, d)>
#key = affine_map<(b, m, d, n, e) -> (b, n, d)>
#value = affine_map<(b, m, d, n, e) -> (b, n, e)>
#scale = affine_map<(b, m, d, n, e) -> ()>
#scores = affine_map<(b, m, d, n, e) -> (b, m, n)>
#output = affine_map<(b, m, d, n, e) -> (b, m, e)>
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
//    CHECK-LABEL: func.func @attention_mask(
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.exp
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//   DEFAULT-NEXT: iree_linalg_ext.attention
//        DEFAULT: flow.return
// AGGRESSIVE-NOT: math.exp
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.exp
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: iree_linalg_ext.attention
//     AGGRESSIVE: flow.return

func.func @no_clone_of_a_query(
    %q: !batch, %context: !batch, %k: !batch, %val: !batch, %scale: f32) -> !batch {
  %e = linalg.generic #unary_3d ins(%q : !batch) outs(%context : !batch) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !batch
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %att = "iree_linalg_ext.attention"(%e, %k, %val, %scale, %context)
        <{indexing_maps = [#query, #key, #value, #scale, #output]}> ({
    ^bb0(%score: f32):
      "iree_linalg_ext.yield"(%score) : (f32) -> ()
    }) : (!batch, !batch, !batch, f32, !batch) -> !batch
    "flow.return"(%att) : (!batch) -> ()
  }, {}) : () -> !batch
  return %r : !batch
}
// CHECK-LABEL: func.func @no_clone_of_a_query(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.attention
//       CHECK: flow.return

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
// CHECK-LABEL: func.func @extension_before_attention(
//   CHECK-NOT: arith.extf
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.extf
//   CHECK-NOT: flow.
//       CHECK: iree_linalg_ext.attention
//       CHECK: flow.return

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
//    CHECK-LABEL: func.func @scatter_indices(
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.absi
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//   DEFAULT-NEXT: iree_linalg_ext.scatter
//        DEFAULT: flow.return
// AGGRESSIVE-NOT: math.absi
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.absi
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: iree_linalg_ext.scatter
//     AGGRESSIVE: flow.return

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
// CHECK-LABEL: func.func @no_clone_of_an_insert_slice_as_indices(
//   CHECK-NOT: flow.
//       CHECK: tensor.insert_slice
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

func.func @no_clone_of_another_region_as_indices(
    %indices: !indices, %slots: !indices, %a: !mat, %table: !table) -> !table {
  %first = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %positive = linalg.generic #unary ins(%indices : !indices) outs(%slots : !indices) {
    ^bb0(%x: i32, %unused: i32):
      %z = math.absi %x : i32
      linalg.yield %z : i32
    } -> !indices
    "flow.return"(%positive) : (!indices) -> ()
  }, {}) : () -> !indices
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %first, %table)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !table) -> !table
    "flow.return"(%s) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
// CHECK-LABEL: func.func @no_clone_of_another_region_as_indices(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.absi
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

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
// CHECK-LABEL: func.func @no_clone_of_a_fill_that_a_scatter_updates(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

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
// CHECK-LABEL: func.func @no_clone_of_that_fill_behind_a_slice(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.extract_slice
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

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
// CHECK-LABEL: func.func @no_clone_of_a_constant_that_a_scatter_updates(
//   CHECK-NOT: flow.
//       CHECK: arith.constant
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

func.func @empty_tensor_that_a_scatter_updates(%a: !mat, %indices: !indices) -> !table {
  %blank = tensor.empty() : !table
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s = "iree_linalg_ext.scatter"(%a, %indices, %blank)
        <{dimension_map = array<i64: 0>, unique_indices = true,
          operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: f32, %y: f32):
      "iree_linalg_ext.yield"(%x) : (f32) -> ()
    }) : (!mat, !indices, !table) -> !table
    "flow.return"(%s) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
// CHECK-LABEL: func.func @empty_tensor_that_a_scatter_updates(
//   CHECK-NOT: tensor.empty
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.empty
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

func.func @unset_encoding(%encoded: !encoded, %b: !mat, %out: !mat) -> !mat {
  %plain = "iree_encoding.unset_encoding"(%encoded)
      {operandSegmentSizes = array<i32: 1, 0, 0>} : (!encoded) -> !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%plain, %b : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: func.func @unset_encoding(
//   CHECK-NOT: iree_encoding.unset_encoding
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_encoding.unset_encoding
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_clone_of_an_extension_before_a_scan(%h: !half, %out: !mat, %row: !vec) -> !mat {
  %w = linalg.generic #unary ins(%h : !half) outs(%out : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %s:2 = "iree_linalg_ext.scan"(%w, %out, %row)
        <{dimension = 1 : i64, inclusive = true, operandSegmentSizes = array<i32: 1, 2>}> ({
    ^bb0(%x: f32, %y: f32):
      %z = arith.addf %x, %y : f32
      "iree_linalg_ext.yield"(%z) : (f32) -> ()
    }) : (!mat, !mat, !vec) -> (!mat, !vec)
    "flow.return"(%s#0) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: func.func @no_clone_of_an_extension_before_a_scan(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.extf
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scan
//       CHECK: flow.return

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
// CHECK-LABEL: func.func @no_clone_of_a_generic_gather(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
