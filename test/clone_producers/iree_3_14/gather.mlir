// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions | FileCheck %s

!mat = tensor<8x8xf32>
!indices = tensor<8x1xi32>
!table = tensor<64x8xf32>

func.func @gather_goes_into_its_user(
    %table: !table, %indices: !indices, %out: !mat, %b: !mat) -> !mat {
  %g = "iree_linalg_ext.gather"(%table, %indices, %out)
      <{dimension_map = array<i64: 0>}> : (!table, !indices, !mat) -> !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%g, %b : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: func.func @gather_goes_into_its_user(
//   CHECK-NOT: iree_linalg_ext.gather
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.gather
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @returned_gather_gets_a_region(%table: !table, %indices: !indices, %out: !mat) -> !mat {
  %g = "iree_linalg_ext.gather"(%table, %indices, %out)
      <{dimension_map = array<i64: 0>}> : (!table, !indices, !mat) -> !mat
  return %g : !mat
}
// CHECK-LABEL: func.func @returned_gather_gets_a_region(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.gather
//  CHECK-NEXT: flow.return
