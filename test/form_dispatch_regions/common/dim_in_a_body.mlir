// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s

// A tensor.dim is no second user of the matmul, whatever op holds it.
// CHECK: flow.dispatch.region
// CHECK-NEXT: linalg.matmul
// CHECK-NEXT: linalg.generic

!t = tensor<?x4xf32>
#each = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @f(%a: !t, %b: tensor<4x4xf32>, %init: !t, %witness: !shape.witness) -> (!t, index) {
  %c0 = arith.constant 0 : index
  %0 = linalg.matmul ins(%a, %b : !t, tensor<4x4xf32>) outs(%init : !t) -> !t
  %1 = linalg.generic #each ins(%0 : !t) outs(%init : !t) {
  ^bb0(%x: f32, %out: f32):
    %r = arith.negf %x : f32
    linalg.yield %r : f32
  } -> !t
  %rows = shape.assuming %witness -> index {
    %n = tensor.dim %0, %c0 : !t
    shape.assuming_yield %n : index
  }
  return %1, %rows : !t, index
}
