// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

// Softmax is no structured op, but it has loops and indexing maps like one.

!mat = tensor<8x8xf32>
!half = tensor<8x8xf16>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @truncation(%a: !mat, %out: !mat, %half: !half) -> !half {
  %s = linalg.softmax dimension(1) ins(%a : !mat) outs(%out : !mat) -> !mat
  %t = linalg.generic #unary ins(%s : !mat) outs(%half : !half) {
  ^bb0(%x: f32, %unused: f16):
    %z = arith.truncf %x : f32 to f16
    linalg.yield %z : f16
  } -> !half
  return %t : !half
}
// CHECK-LABEL: func.func @truncation(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.softmax
//   CHECK-NOT: flow.
//       CHECK: arith.truncf
//       CHECK: flow.return

func.func @elementwise_producer(%a: !mat, %out: !mat) -> !mat {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %s = linalg.softmax dimension(1) ins(%e : !mat) outs(%out : !mat) -> !mat
  return %s : !mat
}
//     CHECK-LABEL: func.func @elementwise_producer(
//         DEFAULT: flow.dispatch.region
//     DEFAULT-NOT: flow.
//         DEFAULT: math.exp
//         DEFAULT: flow.return
//         DEFAULT: flow.dispatch.region
//    DEFAULT-NEXT: linalg.softmax
//    DEFAULT-NEXT: flow.return
//      AGGRESSIVE: flow.dispatch.region
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: math.exp
//  AGGRESSIVE-NOT: flow.
//      AGGRESSIVE: linalg.softmax
// AGGRESSIVE-NEXT: flow.return

func.func @no_extension_consumer(%h: !half, %half: !half, %out: !mat) -> !mat {
  %s = linalg.softmax dimension(1) ins(%h : !half) outs(%half : !half) -> !half
  %w = linalg.generic #unary ins(%s : !half) outs(%out : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  return %w : !mat
}
// CHECK-LABEL: func.func @no_extension_consumer(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.softmax
//  CHECK-NEXT: flow.return
//   CHECK-NOT: flow.
//       CHECK: arith.extf

func.func @no_matmul_producer(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %s = linalg.softmax dimension(1) ins(%m : !mat) outs(%out : !mat) -> !mat
  return %s : !mat
}
// CHECK-LABEL: func.func @no_matmul_producer(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.softmax
//  CHECK-NEXT: flow.return
