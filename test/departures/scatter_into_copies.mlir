// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions | FileCheck %s

// IREE 3.1 copies what a scatter updates into its region. That kernel writes only the scattered rows.

!mat = tensor<8x8xf32>
!wide = tensor<10x10xf32>
!indices = tensor<8x1xi32>
!table = tensor<64x8xf32>
#ij_to_ij = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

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
// CHECK-LABEL: @no_clone_of_that_fill_behind_a_slice(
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
// CHECK-LABEL: @no_clone_of_a_constant_that_a_scatter_updates(
//   CHECK-NOT: flow.
//       CHECK: arith.constant
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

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
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.return
//       CHECK: arith.extf
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.return
//       CHECK: iree_linalg_ext.scatter
//       CHECK: flow.return
//   CHECK-NOT: flow.dispatch
