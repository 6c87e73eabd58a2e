// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// Which ops get a region when nothing fuses with them.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!wide = tensor<10x10xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @named_op(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @named_op(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @reduction(%a: !mat, %row: !vec) -> !vec {
  %sum = linalg.generic #row_sum ins(%a : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
// CHECK-LABEL: func.func @reduction(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return

func.func @elementwise(%a: !mat, %out: !mat) -> !mat {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @elementwise(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @no_region_for_fill(%zero: f32, %out: !mat) -> !mat {
  %filled = linalg.fill ins(%zero : f32) outs(%out : !mat) -> !mat
  return %filled : !mat
}
// CHECK-LABEL: func.func @no_region_for_fill(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill

func.func @no_region_for_slices(%wide: !wide, %a: !mat) -> (!mat, !wide) {
  %part = tensor.extract_slice %wide[1, 1] [8, 8] [1, 1] : !wide to !mat
  %whole = tensor.insert_slice %a into %wide[1, 1] [8, 8] [1, 1] : !mat into !wide
  return %part, %whole : !mat, !wide
}
// CHECK-LABEL: func.func @no_region_for_slices(
//   CHECK-NOT: flow.
//       CHECK: tensor.extract_slice
//   CHECK-NOT: flow.
//       CHECK: tensor.insert_slice

func.func @no_region_for_reshape_or_concat(%a: !mat, %b: !mat) -> tensor<128xf32> {
  %joined = tensor.concat dim(0) %a, %b : (!mat, !mat) -> tensor<16x8xf32>
  %flat = tensor.collapse_shape %joined [[0, 1]] : tensor<16x8xf32> into tensor<128xf32>
  return %flat : tensor<128xf32>
}
// CHECK-LABEL: func.func @no_region_for_reshape_or_concat(
//   CHECK-NOT: flow.
//       CHECK: tensor.concat
//   CHECK-NOT: flow.
//       CHECK: tensor.collapse_shape

// A named op is a root before its producer can claim it.
func.func @no_fusion_of_matmul_with_named_elementwise(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.copy ins(%m : !mat) outs(%out : !mat) -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @no_fusion_of_matmul_with_named_elementwise(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.copy
//  CHECK-NEXT: flow.return

func.func @named_elementwise_pair(%a: !mat, %out: !mat) -> !mat {
  %e = linalg.copy ins(%a : !mat) outs(%out : !mat) -> !mat
  %s = linalg.copy ins(%e : !mat) outs(%out : !mat) -> !mat
  return %s : !mat
}
//     CHECK-LABEL: func.func @named_elementwise_pair(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.copy
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.copy
//    DEFAULT-NEXT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.copy
// AGGRESSIVE-NEXT: linalg.copy
// AGGRESSIVE-NEXT: flow.return

func.func @no_fusion_of_unrelated_ops(%a: !mat, %out: !mat) -> (!mat, !mat) {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e, %t : !mat, !mat
}
// CHECK-LABEL: func.func @no_fusion_of_unrelated_ops(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return
