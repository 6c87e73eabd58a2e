// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// A root takes the producer of its init; under aggressive fusion, those of its inputs too.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!cube = tensor<8x8x8xf32>
!wide = tensor<10x10xf32>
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
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
#with_row = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#halved = {
  indexing_maps = [affine_map<(i, j) -> (i, j floordiv 2)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#depth_sum = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @init(%c: !mat, %out: !mat, %a: !mat, %b: !mat) -> !mat {
  %e = linalg.generic #unary ins(%c : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%e : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @init(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @input_of_reduction(%a: !mat, %out: !mat, %row: !vec) -> !vec {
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
//    CHECK-LABEL: func.func @input_of_reduction(
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.exp
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.addf
//        DEFAULT: flow.return
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.exp
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.addf
//     AGGRESSIVE: flow.return

func.func @chain_of_inputs(%a: !mat, %out: !mat, %row: !vec) -> !vec {
  %t = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  %e = linalg.generic #unary ins(%t : !mat) outs(%out : !mat) {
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
//    CHECK-LABEL: func.func @chain_of_inputs(
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.tanh
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.exp
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.addf
//        DEFAULT: flow.return
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.tanh
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.exp
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.addf
//     AGGRESSIVE: flow.return

func.func @both_inputs(%a: !mat, %out: !mat, %b: !mat) -> !mat {
  %t = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  %e = linalg.generic #unary ins(%b : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = linalg.generic #binary ins(%t, %e : !mat, !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  return %s : !mat
}
//    CHECK-LABEL: func.func @both_inputs(
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.tanh
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: math.exp
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.addf
//        DEFAULT: flow.return
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.tanh
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: math.exp
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.addf
//     AGGRESSIVE: flow.return

func.func @reductions_over_the_same_loops(%a: !mat, %row: !vec, %out: !mat) -> !vec {
  %top = linalg.generic #row_sum ins(%a : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.maximumf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  %shifted = linalg.generic #with_row ins(%a, %top : !mat, !vec) outs(%out : !mat) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %z = arith.subf %x, %y : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%shifted : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
//    CHECK-LABEL: func.func @reductions_over_the_same_loops(
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.maximumf
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.subf
//        DEFAULT: flow.return
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.addf
//        DEFAULT: flow.return
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.maximumf
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.subf
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.addf
//     AGGRESSIVE: flow.return

func.func @no_reduction_over_other_loops(%cube: !cube, %out: !mat, %row: !vec) -> !vec {
  %inner = linalg.generic #depth_sum ins(%cube : !cube) outs(%out : !mat) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.maximumf %x, %acc : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%inner : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
// CHECK-LABEL: func.func @no_reduction_over_other_loops(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.maximumf
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: arith.addf
//       CHECK: flow.return

// Each element would be computed once for every column of the result.
func.func @no_producer_of_a_matmul_input(%a: !mat, %out: !mat, %b: !mat) -> !mat {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%e, %b : !mat, !mat) outs(%out : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_producer_of_a_matmul_input(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_producer_read_through_computed_subscripts(%a: !mat, %out: !mat) -> !mat {
  %t = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  %e = linalg.generic #halved ins(%t : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @no_producer_read_through_computed_subscripts(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @no_fill_producer(%zero: f32, %out: !mat, %a: !mat, %b: !mat) -> !mat {
  %filled = linalg.fill ins(%zero : f32) outs(%out : !mat) -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%filled : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_fill_producer(
//   CHECK-NOT: flow.
//       CHECK: linalg.fill
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_slice_producer(%wide: !wide, %a: !mat, %b: !mat) -> !mat {
  %part = tensor.extract_slice %wide[1, 1] [8, 8] [1, 1] : !wide to !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%part : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_slice_producer(
//   CHECK-NOT: flow.
//       CHECK: tensor.extract_slice
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
