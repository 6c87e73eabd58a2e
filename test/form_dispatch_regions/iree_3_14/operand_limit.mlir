// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s

// A group has at most 16 distinct tensor inputs and results. IREE 3.14.0 counts block arguments
// among the inputs, which 3.12.0 does not.

!mat = tensor<8x8xf32>
!source = () -> (!mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat)
#same = affine_map<(i, j) -> (i, j)>

// Fifteen inputs and one result.
func.func @at_the_limit(
    %x0: !mat, %x1: !mat, %x2: !mat, %x3: !mat, %x4: !mat, %x5: !mat, %x6: !mat, %x7: !mat,
    %x8: !mat, %x9: !mat, %x10: !mat, %x11: !mat, %a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %total = linalg.generic {
      indexing_maps = [#same, #same, #same, #same, #same, #same, #same, #same, #same, #same,
                       #same, #same, #same, #same],
      iterator_types = ["parallel", "parallel"]}
      ins(%m, %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %x11
          : !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat)
      outs(%out : !mat) {
  ^bb0(%y: f32, %y0: f32, %y1: f32, %y2: f32, %y3: f32, %y4: f32, %y5: f32, %y6: f32,
       %y7: f32, %y8: f32, %y9: f32, %y10: f32, %y11: f32, %unused: f32):
    %z = arith.addf %y, %y11 : f32
    linalg.yield %z : f32
  } -> !mat
  return %total : !mat
}
// CHECK-LABEL: func.func @at_the_limit(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: linalg.generic
//       CHECK: flow.return

// Sixteen inputs and one result.
func.func @no_fusion_over_the_limit(
    %x0: !mat, %x1: !mat, %x2: !mat, %x3: !mat, %x4: !mat, %x5: !mat, %x6: !mat, %x7: !mat,
    %x8: !mat, %x9: !mat, %x10: !mat, %x11: !mat, %x12: !mat, %a: !mat, %b: !mat,
    %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %total = linalg.generic {
      indexing_maps = [#same, #same, #same, #same, #same, #same, #same, #same, #same, #same,
                       #same, #same, #same, #same, #same],
      iterator_types = ["parallel", "parallel"]}
      ins(%m, %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %x11, %x12
          : !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat)
      outs(%out : !mat) {
  ^bb0(%y: f32, %y0: f32, %y1: f32, %y2: f32, %y3: f32, %y4: f32, %y5: f32, %y6: f32,
       %y7: f32, %y8: f32, %y9: f32, %y10: f32, %y11: f32, %y12: f32, %unused: f32):
    %z = arith.addf %y, %y12 : f32
    linalg.yield %z : f32
  } -> !mat
  return %total : !mat
}
// CHECK-LABEL: func.func @no_fusion_over_the_limit(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.generic
//       CHECK: flow.return

// Fifteen inputs, one of them twice, a fill and one result.
func.func @repeats_and_fills_are_free(
    %x0: !mat, %x1: !mat, %x2: !mat, %x3: !mat, %x4: !mat, %x5: !mat, %x6: !mat, %x7: !mat,
    %x8: !mat, %x9: !mat, %x10: !mat, %x11: !mat, %zero: f32, %out: !mat, %a: !mat,
    %b: !mat) -> !mat {
  %filled = linalg.fill ins(%zero : f32) outs(%out : !mat) -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %total = linalg.generic {
      indexing_maps = [#same, #same, #same, #same, #same, #same, #same, #same, #same, #same,
                       #same, #same, #same, #same, #same, #same],
      iterator_types = ["parallel", "parallel"]}
      ins(%m, %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %x11, %a, %filled
          : !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat)
      outs(%out : !mat) {
  ^bb0(%y: f32, %y0: f32, %y1: f32, %y2: f32, %y3: f32, %y4: f32, %y5: f32, %y6: f32,
       %y7: f32, %y8: f32, %y9: f32, %y10: f32, %y11: f32, %y12: f32, %y13: f32,
       %unused: f32):
    %z = arith.addf %y, %y13 : f32
    linalg.yield %z : f32
  } -> !mat
  return %total : !mat
}
// CHECK-LABEL: func.func @repeats_and_fills_are_free(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: linalg.generic
//       CHECK: flow.return

// Each result counts, where 3.12.0 counts their op once.
func.func @no_discount_for_results_of_one_op(
    %source: !source, %a: !mat, %b: !mat, %out: !mat) -> !mat {
  %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %x11, %x12 =
      func.call_indirect %source() : !source
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %total = linalg.generic {
      indexing_maps = [#same, #same, #same, #same, #same, #same, #same, #same, #same, #same,
                       #same, #same, #same, #same, #same],
      iterator_types = ["parallel", "parallel"]}
      ins(%m, %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %x11, %x12
          : !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat, !mat)
      outs(%out : !mat) {
  ^bb0(%y: f32, %y0: f32, %y1: f32, %y2: f32, %y3: f32, %y4: f32, %y5: f32, %y6: f32,
       %y7: f32, %y8: f32, %y9: f32, %y10: f32, %y11: f32, %y12: f32, %unused: f32):
    %z = arith.addf %y, %y12 : f32
    linalg.yield %z : f32
  } -> !mat
  return %total : !mat
}
// CHECK-LABEL: func.func @no_discount_for_results_of_one_op(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.generic
//       CHECK: flow.return
