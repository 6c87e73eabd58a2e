// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// The root stays in place, and every consumer that can be mapped onto its loops moves up to it.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!scalar = tensor<f32>
!wide = tensor<10x10xf32>
!table = tensor<64x8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#binary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#unary_0d = {
  indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
  iterator_types = []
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
#with_column = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (j)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#spread_scalar = {
  indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
  iterator_types = ["parallel"]
}
#both_ways = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (j, i)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @transposed_consumer(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #reads_transposed ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @transposed_consumer(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @consumer_after_a_transposed_result(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #writes_transposed ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #unary ins(%e : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %t : !mat
}
// CHECK-LABEL: func.func @consumer_after_a_transposed_result(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return

func.func @two_consumers(%a: !mat, %b: !mat, %out: !mat) -> (!mat, !mat) {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e, %t : !mat, !mat
}
//     CHECK-LABEL: func.func @two_consumers(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.matmul
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.exp
//         DEFAULT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.tanh
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.matmul
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.tanh
//      AGGRESSIVE: flow.return

func.func @later_consumer_when_the_first_cannot_fuse(
    %a: !mat, %b: !mat, %out: !mat, %row: !vec) -> (!vec, !mat) {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %sum = linalg.generic #row_sum ins(%m : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %sum, %e : !vec, !mat
}
//     CHECK-LABEL: func.func @later_consumer_when_the_first_cannot_fuse(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.matmul
//    DEFAULT-NEXT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: arith.addf
//         DEFAULT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.exp
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.matmul
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//      AGGRESSIVE: flow.return
//      AGGRESSIVE: flow.dispatch.region
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.addf
//      AGGRESSIVE: flow.return

func.func @two_uses_by_one_consumer(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %square = linalg.generic #binary ins(%m, %m : !mat, !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.mulf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  return %square : !mat
}
// CHECK-LABEL: func.func @two_uses_by_one_consumer(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: arith.mulf
//       CHECK: flow.return

func.func @paths_that_agree(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #writes_transposed ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = linalg.generic #both_ways ins(%m, %e : !mat, !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  return %s : !mat
}
//     CHECK-LABEL: func.func @paths_that_agree(
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.matmul
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.addf
//      AGGRESSIVE: flow.return

func.func @no_paths_that_disagree(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = linalg.generic #both_ways ins(%m, %e : !mat, !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  return %s : !mat
}
//     CHECK-LABEL: func.func @no_paths_that_disagree(
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: linalg.matmul
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//      AGGRESSIVE: flow.return
//      AGGRESSIVE: flow.dispatch.region
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: arith.addf
//      AGGRESSIVE: flow.return

func.func @no_consumer_that_depends_on_the_group_from_outside(
    %a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %top = tensor.extract_slice %m[0, 0] [1, 8] [1, 1] : !mat to !vec
  %d = linalg.generic #with_column ins(%m, %top : !mat, !vec) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.divf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  return %d : !mat
}
// CHECK-LABEL: func.func @no_consumer_that_depends_on_the_group_from_outside(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//   CHECK-NOT: flow.
//       CHECK: tensor.extract_slice
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.divf
//       CHECK: flow.return

func.func @no_consumer_that_captures_the_root(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %g = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %j = linalg.index 1 : index
    %found = tensor.extract %m[%j, %j] : !mat
    %z = arith.addf %found, %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %g : !mat
}
// CHECK-LABEL: func.func @no_consumer_that_captures_the_root(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.return

func.func @consumer_that_captures_another_tensor(
    %a: !mat, %b: !mat, %out: !mat, %table: !table) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %g = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %j = linalg.index 1 : index
    %found = tensor.extract %table[%j, %j] : !table
    %z = arith.addf %found, %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %g : !mat
}
// CHECK-LABEL: func.func @consumer_that_captures_another_tensor(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.return

func.func @consumer_of_a_full_reduction(%u: !vec, %v: !vec, %scalar: !scalar) -> !scalar {
  %dot = linalg.dot ins(%u, %v : !vec, !vec) outs(%scalar : !scalar) -> !scalar
  %e = linalg.generic #unary_0d ins(%dot : !scalar) outs(%scalar : !scalar) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !scalar
  return %e : !scalar
}
// CHECK-LABEL: func.func @consumer_of_a_full_reduction(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.dot
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @broadcast_of_a_full_reduction(%u: !vec, %v: !vec, %scalar: !scalar, %row: !vec) -> !vec {
  %dot = linalg.dot ins(%u, %v : !vec, !vec) outs(%scalar : !scalar) -> !scalar
  %e = linalg.generic #spread_scalar ins(%dot : !scalar) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
// CHECK-LABEL: func.func @broadcast_of_a_full_reduction(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.dot
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @region_stands_at_the_root(%a: !mat, %b: !mat, %out: !mat, %c: !mat) -> (!mat, !mat) {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %other = linalg.copy ins(%c : !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e, %other : !mat, !mat
}
// CHECK-LABEL: func.func @region_stands_at_the_root(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.copy
//  CHECK-NEXT: flow.return

func.func @operands_of_a_consumer_move_above_the_region(
    %a: !mat, %b: !mat, %out: !mat, %wide: !wide) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %part = tensor.extract_slice %wide[1, 1] [8, 8] [1, 1] : !wide to !mat
  %s = linalg.generic #binary ins(%m, %part : !mat, !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  return %s : !mat
}
// CHECK-LABEL: func.func @operands_of_a_consumer_move_above_the_region(
//   CHECK-NOT: flow.
//       CHECK: tensor.extract_slice
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return
