// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions | FileCheck %s

#lhs = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32]>
!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!half = tensor<8x8xf16>
!encoded = tensor<8x8xf32, #lhs>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @no_clone_of_unset_encoding(%encoded: !encoded, %b: !mat, %out: !mat) -> !mat {
  %plain = "iree_encoding.unset_encoding"(%encoded)
      {operandSegmentSizes = array<i32: 1, 0, 0>} : (!encoded) -> !mat
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = linalg.matmul ins(%plain, %b : !mat, !mat) outs(%out : !mat) -> !mat
    "flow.return"(%m) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
// CHECK-LABEL: func.func @no_clone_of_unset_encoding(
//   CHECK-NOT: flow.
//       CHECK: iree_encoding.unset_encoding
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @extension_before_a_scan(%h: !half, %out: !mat, %row: !vec) -> !mat {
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
// CHECK-LABEL: func.func @extension_before_a_scan(
//   CHECK-NOT: arith.extf
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.extf
//   CHECK-NOT: flow.
//       CHECK: iree_linalg_ext.scan
//       CHECK: flow.return
