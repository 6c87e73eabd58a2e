// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// An op that yields what it extracts from a tensor starts no group, but can join one.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!table = tensor<64x8xf32>
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
#generator = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @no_region_for_a_gather(%out: !mat, %table: !table) -> !mat {
  %g = linalg.generic #generator outs(%out : !mat) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %z = tensor.extract %table[%j, %j] : !table
    linalg.yield %z : f32
  } -> !mat
  return %g : !mat
}
// CHECK-LABEL: func.func @no_region_for_a_gather(
//   CHECK-NOT: flow.
//       CHECK: tensor.extract

func.func @arithmetic_on_the_extracted_value(%out: !mat, %table: !table) -> !mat {
  %g = linalg.generic #generator outs(%out : !mat) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %found = tensor.extract %table[%j, %j] : !table
    %z = math.exp %found : f32
    linalg.yield %z : f32
  } -> !mat
  return %g : !mat
}
// CHECK-LABEL: func.func @arithmetic_on_the_extracted_value(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: tensor.extract
//       CHECK: flow.return

func.func @gather_before_a_reduction(%out: !mat, %table: !table, %row: !vec) -> !vec {
  %g = linalg.generic #generator outs(%out : !mat) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %z = tensor.extract %table[%j, %j] : !table
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%g : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %sum : !vec
}
//    CHECK-LABEL: func.func @gather_before_a_reduction(
//    DEFAULT-NOT: flow.
//        DEFAULT: tensor.extract
//        DEFAULT: flow.dispatch.region
//    DEFAULT-NOT: flow.
//        DEFAULT: arith.addf
//        DEFAULT: flow.return
//     AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: tensor.extract
// AGGRESSIVE-NOT: flow.
//     AGGRESSIVE: arith.addf
//     AGGRESSIVE: flow.return
