// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s --check-prefixes=CHECK,CLASSIC
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TODAY

// Ops keep their locations. A region has that of the op that it was built around.

!mat = tensor<8x8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @matmul_then_elementwise(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat loc("model.py":3:1)
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32 loc("body")
    linalg.yield %z : f32
  } -> !mat loc("model.py":4:1)
  return %e : !mat
}
//  CHECK-LABEL: func.func @matmul_then_elementwise(
//        CHECK: flow.dispatch.region
//   CHECK-NEXT: linalg.matmul{{.*}}loc("model.py":3:1)
//        CHECK: math.exp{{.*}}loc("body")
//        CHECK: } -> tensor<8x8xf32> loc("model.py":4:1)
// CLASSIC-NEXT: flow.return{{.*}}loc("model.py":4:1)
//      CLASSIC: }{{.*}}loc("model.py":4:1)
//   TODAY-NEXT: flow.return{{.*}}loc("model.py":3:1)
//        TODAY: }{{.*}}loc("model.py":3:1)
