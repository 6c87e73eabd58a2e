// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions="aggressive-fusion=true fuse-multi-use-producers=true" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,MANY
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions="aggressive-fusion=true fuse-multi-use-producers=false" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ONE

// A producer with several uses joins a group if its other users can move below the region.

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
#row_dot = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @one_use(%a: !mat, %out: !mat, %row: !vec) -> !vec {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%e : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
// CHECK-LABEL: func.func @one_use(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return

func.func @later_user(%a: !mat, %out: !mat, %row: !vec) -> (!vec, !mat) {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%e : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum, %e : !vec, !mat
}
// CHECK-LABEL: func.func @later_user(
//        MANY: flow.dispatch.region
//    MANY-NOT: flow.
//        MANY: math.exp
//    MANY-NOT: flow.
//        MANY: arith.addf
//        MANY: flow.return
//         ONE: flow.dispatch.region
//     ONE-NOT: flow.
//         ONE: math.exp
//         ONE: flow.return
//         ONE: flow.dispatch.region
//     ONE-NOT: flow.
//         ONE: arith.addf
//         ONE: flow.return

func.func @two_uses_in_the_group(%a: !mat, %out: !mat, %row: !vec) -> !vec {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_dot ins(%e, %e : !mat, !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.mulf %x, %y : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
// CHECK-LABEL: func.func @two_uses_in_the_group(
//        MANY: flow.dispatch.region
//    MANY-NOT: flow.
//        MANY: math.exp
//    MANY-NOT: flow.
//        MANY: arith.mulf
//        MANY: flow.return
//         ONE: flow.dispatch.region
//     ONE-NOT: flow.
//         ONE: math.exp
//         ONE: flow.return
//         ONE: flow.dispatch.region
//     ONE-NOT: flow.
//         ONE: arith.mulf
//         ONE: flow.return

func.func @earlier_user_moves_down(
    %a: !mat, %out: !mat, %wide: !wide, %row: !vec) -> (!vec, !wide) {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %whole = tensor.insert_slice %e into %wide[1, 1] [8, 8] [1, 1] : !mat into !wide
  %sum = linalg.generic #row_sum ins(%e : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum, %whole : !vec, !wide
}
// CHECK-LABEL: func.func @earlier_user_moves_down(
//        MANY: flow.dispatch.region
//    MANY-NOT: flow.
//        MANY: math.exp
//    MANY-NOT: flow.
//        MANY: arith.addf
//        MANY: flow.return
//    MANY-NOT: flow.
//        MANY: tensor.insert_slice
//         ONE: flow.dispatch.region
//     ONE-NOT: flow.
//         ONE: math.exp
//         ONE: flow.return
//     ONE-NOT: flow.
//         ONE: tensor.insert_slice
//         ONE: flow.dispatch.region
//     ONE-NOT: flow.
//         ONE: arith.addf
//         ONE: flow.return

func.func @no_fusion_when_the_earlier_user_feeds_the_group(
    %a: !mat, %out: !mat, %b: !mat, %row: !vec) -> !vec {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%e, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %sum = linalg.generic #row_dot ins(%e, %m : !mat, !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.mulf %x, %y : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
// CHECK-LABEL: func.func @no_fusion_when_the_earlier_user_feeds_the_group(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.mulf
//       CHECK: flow.return
