// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// A producer joins the first of its users, if it walks that group's outer parallel loops in order.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!half = tensor<8x8xf16>
!halves = tensor<8xf16>
!indices = tensor<8x1xi32>
!table = tensor<64x8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
#reads_transposed = {
  indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#writes_transposed = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @no_producer_that_writes_transposed(%c: !mat, %out: !mat, %a: !mat, %b: !mat) -> !mat {
  %e = linalg.generic #writes_transposed ins(%c : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%e : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_producer_that_writes_transposed(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_producer_read_transposed(%a: !mat, %out: !mat) -> !mat {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #reads_transposed ins(%e : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %t : !mat
}
// CHECK-LABEL: func.func @no_producer_read_transposed(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return

func.func @producer_with_a_later_user(%c: !mat, %out: !mat, %a: !mat, %b: !mat) -> (!mat, !mat) {
  %e = linalg.generic #unary ins(%c : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%e : !mat) -> !mat
  return %m, %e : !mat, !mat
}
//     CHECK-LABEL: func.func @producer_with_a_later_user(
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.exp
//         DEFAULT: flow.return
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.matmul
//    DEFAULT-NEXT: flow.return
//      AGGRESSIVE: flow.dispatch.region
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: linalg.matmul
// AGGRESSIVE-NEXT: flow.return

func.func @no_producer_with_an_earlier_user(
    %c: !mat, %out: !mat, %b: !mat, %row: !vec) -> (!mat, !vec) {
  %e = linalg.generic #unary ins(%c : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %first = linalg.matmul ins(%e, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %sum = linalg.generic #row_sum ins(%e : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %first, %sum : !mat, !vec
}
// CHECK-LABEL: func.func @no_producer_with_an_earlier_user(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return

func.func @truncation_joins_its_consumer(
    %a: !mat, %b: !mat, %out: !mat, %half: !half, %hv: !halves) -> !halves {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %t = linalg.generic #unary ins(%m : !mat) outs(%half : !half) {
  ^bb0(%x: f32, %unused: f16):
    %z = arith.truncf %x : f32 to f16
    linalg.yield %z : f16
  } -> !half
  %sum = linalg.generic #row_sum ins(%t : !half) outs(%hv : !halves) {
  ^bb0(%x: f16, %acc: f16):
    %z = arith.addf %x, %acc : f16
    linalg.yield %z : f16
  } -> !halves
  return %sum : !halves
}
//     CHECK-LABEL: func.func @truncation_joins_its_consumer(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.matmul
//     DEFAULT-NOT: flow.
//         DEFAULT: arith.truncf
//         DEFAULT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: arith.addf
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.matmul
// AGGRESSIVE-NEXT: flow.return
//      AGGRESSIVE: flow.dispatch.region
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.truncf
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.addf
//      AGGRESSIVE: flow.return

func.func @no_producer_in_scatter(
    %a: !mat, %out: !mat, %indices: !indices, %table: !table) -> !table {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = "iree_linalg_ext.scatter"(%e, %indices, %table)
      <{dimension_map = array<i64: 0>, unique_indices = true,
        operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!mat, !indices, !table) -> !table
  return %s : !table
}
// CHECK-LABEL: func.func @no_producer_in_scatter(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return

func.func @no_index_producer_in_scatter(
    %indices: !indices, %slots: !indices, %a: !mat, %table: !table) -> !table {
  %positive = linalg.generic #unary ins(%indices : !indices) outs(%slots : !indices) {
  ^bb0(%x: i32, %unused: i32):
    %z = math.absi %x : i32
    linalg.yield %z : i32
  } -> !indices
  %s = "iree_linalg_ext.scatter"(%a, %positive, %table)
      <{dimension_map = array<i64: 0>, unique_indices = true,
        operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!mat, !indices, !table) -> !table
  return %s : !table
}
// CHECK-LABEL: func.func @no_index_producer_in_scatter(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.absi
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.scatter
//       CHECK: flow.return
