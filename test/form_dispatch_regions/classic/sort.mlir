// UNSUPPORTED: iree-3.14
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true | FileCheck %s

// IREE 3.14 gives sort other operands.

!mat = tensor<8x8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @no_fusion_around_sort(%a: !mat, %out: !mat) -> !mat {
  %t = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = "iree_linalg_ext.sort"(%t)
      <{dimension = 1 : i64, operandSegmentSizes = array<i32: 0, 1>}> ({
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    "iree_linalg_ext.yield"(%less) : (i1) -> ()
  }) : (!mat) -> !mat
  %e = linalg.generic #unary ins(%s : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @no_fusion_around_sort(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: iree_linalg_ext.sort
//       CHECK: flow.return
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
