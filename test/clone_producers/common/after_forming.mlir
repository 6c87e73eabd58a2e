// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions | FileCheck %s

// The two passes together leave a layer as one region that needs only the function's arguments.

!mat = tensor<8x8xf32>
!half = tensor<8x8xf16>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @dequantized_layer(%h: !half, %a: !mat) -> !mat {
  %nought = arith.constant 0.0 : f32
  %blank = tensor.empty() : !mat
  %w = linalg.generic #unary ins(%h : !half) outs(%blank : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  %filled = linalg.fill ins(%nought : f32) outs(%blank : !mat) -> !mat
  %m = linalg.matmul ins(%a, %w : !mat, !mat) outs(%filled : !mat) -> !mat
  %t = linalg.generic #unary ins(%m : !mat) outs(%blank : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %t : !mat
}
// CHECK-LABEL: func.func @dequantized_layer(
//   CHECK-NOT: linalg.
//       CHECK: flow.dispatch.region
//   CHECK-DAG: arith.constant
//   CHECK-DAG: tensor.empty
//   CHECK-DAG: arith.extf
//   CHECK-DAG: linalg.fill
//       CHECK: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.tanh
//       CHECK: flow.return
//   CHECK-NOT: flow.
