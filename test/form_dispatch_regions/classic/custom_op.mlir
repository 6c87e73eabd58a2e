// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
#unary_1d = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
  iterator_types = ["parallel"]
}

// The op has no static loop ranges to compare with the consumer's.
func.func @no_default_consumer(%a: !mat, %row: !vec) -> !vec {
  %custom = "iree_linalg_ext.custom_op"(%a, %row) <{
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = [#iree_linalg_ext.iterator_type<parallel>,
                        #iree_linalg_ext.iterator_type<reduction>],
      operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%tile: tensor<?x?xf32>, %partial: tensor<?xf32>):
    "iree_linalg_ext.yield"(%partial) : (tensor<?xf32>) -> ()
  }) : (!mat, !vec) -> !vec
  %e = linalg.generic #unary_1d ins(%custom : !vec) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
//     CHECK-LABEL: func.func @no_default_consumer(
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: iree_linalg_ext.custom_op
//         DEFAULT: flow.return
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.exp
//         DEFAULT: flow.return
//      AGGRESSIVE: flow.dispatch.region
// AGGRESSIVE-NEXT: iree_linalg_ext.custom_op
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//      AGGRESSIVE: flow.return
