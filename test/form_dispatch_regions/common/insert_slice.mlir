// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true | FileCheck %s

// Inserting into a fill is padding, and joins the producer of the slice.

!mat = tensor<8x8xf32>
!wide = tensor<10x10xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @into_fill(%zero: f32, %wide: !wide, %a: !mat, %b: !mat, %out: !mat) -> !wide {
  %filled = linalg.fill ins(%zero : f32) outs(%wide : !wide) -> !wide
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %whole = tensor.insert_slice %m into %filled[1, 1] [8, 8] [1, 1] : !mat into !wide
  return %whole : !wide
}
// CHECK-LABEL: func.func @into_fill(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: tensor.insert_slice
//  CHECK-NEXT: flow.return

func.func @into_a_later_fill(%a: !mat, %out: !mat, %zero: f32, %wide: !wide) -> !wide {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %filled = linalg.fill ins(%zero : f32) outs(%wide : !wide) -> !wide
  %whole = tensor.insert_slice %e into %filled[1, 1] [8, 8] [1, 1] : !mat into !wide
  return %whole : !wide
}
// CHECK-LABEL: func.func @into_a_later_fill(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: tensor.insert_slice
//  CHECK-NEXT: flow.return

func.func @no_fusion_into_other_tensors(%a: !mat, %b: !mat, %out: !mat, %wide: !wide) -> !wide {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %whole = tensor.insert_slice %m into %wide[1, 1] [8, 8] [1, 1] : !mat into !wide
  return %whole : !wide
}
// CHECK-LABEL: func.func @no_fusion_into_other_tensors(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//   CHECK-NOT: flow.
//       CHECK: tensor.insert_slice

func.func @no_fusion_of_a_slice_with_two_uses(
    %zero: f32, %wide: !wide, %a: !mat, %b: !mat, %out: !mat) -> (!wide, !mat) {
  %filled = linalg.fill ins(%zero : f32) outs(%wide : !wide) -> !wide
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %whole = tensor.insert_slice %m into %filled[1, 1] [8, 8] [1, 1] : !mat into !wide
  return %whole, %m : !wide, !mat
}
// CHECK-LABEL: func.func @no_fusion_of_a_slice_with_two_uses(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//   CHECK-NOT: flow.
//       CHECK: tensor.insert_slice

func.func @no_fusion_with_the_destination(%wide: !wide, %a: !mat) -> !wide {
  %e = linalg.generic #unary ins(%wide : !wide) outs(%wide : !wide) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !wide
  %whole = tensor.insert_slice %a into %e[1, 1] [8, 8] [1, 1] : !mat into !wide
  return %whole : !wide
}
// CHECK-LABEL: func.func @no_fusion_with_the_destination(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//   CHECK-NOT: flow.
//       CHECK: tensor.insert_slice
