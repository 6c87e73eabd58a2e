// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true | FileCheck %s

// Encoding ops start no group. set_encoding can follow an elementwise op, and unset_encoding is
// cloned.

#lhs = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32]>
!mat = tensor<8x8xf32>
!encoded = tensor<8x8xf32, #lhs>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @no_region_for_set(%a: !mat) -> !encoded {
  %s = "iree_encoding.set_encoding"(%a) : (!mat) -> !encoded
  return %s : !encoded
}
// CHECK-LABEL: func.func @no_region_for_set(
//   CHECK-NOT: flow.
//       CHECK: iree_encoding.set_encoding

func.func @elementwise_then_set(%a: !mat, %out: !mat) -> !encoded {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = "iree_encoding.set_encoding"(%e) : (!mat) -> !encoded
  return %s : !encoded
}
// CHECK-LABEL: func.func @elementwise_then_set(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: iree_encoding.set_encoding
//  CHECK-NEXT: flow.return

func.func @no_set_after_matmul(%a: !mat, %b: !mat, %out: !mat) -> !encoded {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %s = "iree_encoding.set_encoding"(%m) : (!mat) -> !encoded
  return %s : !encoded
}
// CHECK-LABEL: func.func @no_set_after_matmul(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//   CHECK-NOT: flow.
//       CHECK: iree_encoding.set_encoding

func.func @pad_then_set(%small: tensor<6x6xf32>, %zero: f32) -> !encoded {
  %m = linalg.matmul ins(%small, %small : tensor<6x6xf32>, tensor<6x6xf32>)
      outs(%small : tensor<6x6xf32>) -> tensor<6x6xf32>
  %p = tensor.pad %m low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : tensor<6x6xf32> to !mat
  %s = "iree_encoding.set_encoding"(%p) : (!mat) -> !encoded
  return %s : !encoded
}
// CHECK-LABEL: func.func @pad_then_set(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: tensor.pad
//   CHECK-NOT: flow.
//       CHECK: iree_encoding.set_encoding
//  CHECK-NEXT: flow.return

func.func @no_region_for_unset(%encoded: !encoded, %out: !mat) -> !mat {
  %plain = "iree_encoding.unset_encoding"(%encoded)
      {operandSegmentSizes = array<i32: 1, 0, 0>} : (!encoded) -> !mat
  %e = linalg.generic #unary ins(%plain : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @no_region_for_unset(
//   CHECK-NOT: flow.
//       CHECK: iree_encoding.unset_encoding
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
