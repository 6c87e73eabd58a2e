// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s

// Named ops do not spell out their loops. Each fuses here only if those are known.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
!cube = tensor<8x8x8xf32>
!wide = tensor<10x10xf32>
!image = tensor<1x8x8x4xf32>
!padded = tensor<1x10x10x4xf32>
!ints = tensor<8x8xi32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#unary_1d = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
  iterator_types = ["parallel"]
}
#unary_3d = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}
#unary_4d = {
  indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>,
                   affine_map<(i, j, k, l) -> (i, j, k, l)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel"]
}

func.func @matvec(%a: !mat, %v: !vec, %row: !vec) -> !vec {
  %root = linalg.matvec ins(%a, %v : !mat, !vec) outs(%row : !vec) -> !vec
  %e = linalg.generic #unary_1d ins(%root : !vec) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
// CHECK-LABEL: func.func @matvec(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matvec
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @vecmat(%v: !vec, %a: !mat, %row: !vec) -> !vec {
  %root = linalg.vecmat ins(%v, %a : !vec, !mat) outs(%row : !vec) -> !vec
  %e = linalg.generic #unary_1d ins(%root : !vec) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
// CHECK-LABEL: func.func @vecmat(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.vecmat
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @batch_matmul(%cube: !cube, %box: !cube) -> !cube {
  %root = linalg.batch_matmul ins(%cube, %cube : !cube, !cube) outs(%box : !cube) -> !cube
  %e = linalg.generic #unary_3d ins(%root : !cube) outs(%box : !cube) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !cube
  return %e : !cube
}
// CHECK-LABEL: func.func @batch_matmul(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.batch_matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @batch_matvec(%cube: !cube, %a: !mat, %out: !mat) -> !mat {
  %root = linalg.batch_matvec ins(%cube, %a : !cube, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%root : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @batch_matvec(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.batch_matvec
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @quantized_matmul(
    %bytes: tensor<8x8xi8>, %offset: i32, %ints: !ints, %out: !mat) -> !mat {
  %root = linalg.quantized_matmul ins(%bytes, %bytes, %offset, %offset : tensor<8x8xi8>, tensor<8x8xi8>, i32, i32)
      outs(%ints : !ints) -> !ints
  %e = linalg.generic #unary ins(%root : !ints) outs(%out : !mat) {
  ^bb0(%x: i32, %unused: f32):
    %z = arith.sitofp %x : i32 to f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @quantized_matmul(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.quantized_matmul
//   CHECK-NOT: flow.
//       CHECK: arith.sitofp
//       CHECK: flow.return

func.func @conv_2d(%window: tensor<3x3xf32>, %wide: !wide, %out: !mat) -> !mat {
  %root = linalg.conv_2d ins(%wide, %window : !wide, tensor<3x3xf32>) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%root : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @conv_2d(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.conv_2d
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @conv_2d_nchw_fchw(
    %planes: tensor<1x4x10x10xf32>, %kernel: tensor<4x4x3x3xf32>,
    %maps: tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32> {
  %root = linalg.conv_2d_nchw_fchw ins(%planes, %kernel : tensor<1x4x10x10xf32>, tensor<4x4x3x3xf32>)
      outs(%maps : tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32>
  %e = linalg.generic #unary_4d ins(%root : tensor<1x4x8x8xf32>) outs(%maps : tensor<1x4x8x8xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> tensor<1x4x8x8xf32>
  return %e : tensor<1x4x8x8xf32>
}
// CHECK-LABEL: func.func @conv_2d_nchw_fchw(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.conv_2d_nchw_fchw
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @depthwise_conv(%kernel: tensor<3x3x4xf32>, %padded: !padded, %result: !image) -> !image {
  %root = linalg.depthwise_conv_2d_nhwc_hwc ins(%padded, %kernel : !padded, tensor<3x3x4xf32>)
      outs(%result : !image) -> !image
  %e = linalg.generic #unary_4d ins(%root : !image) outs(%result : !image) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !image
  return %e : !image
}
// CHECK-LABEL: func.func @depthwise_conv(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.depthwise_conv_2d_nhwc_hwc
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @pooling_sum(%window: tensor<3x3xf32>, %padded: !padded, %result: !image) -> !image {
  %root = linalg.pooling_nhwc_sum ins(%padded, %window : !padded, tensor<3x3xf32>)
      outs(%result : !image) -> !image
  %e = linalg.generic #unary_4d ins(%root : !image) outs(%result : !image) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !image
  return %e : !image
}
// CHECK-LABEL: func.func @pooling_sum(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.pooling_nhwc_sum
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @transpose(%a: !mat, %out: !mat) -> !mat {
  %root = linalg.transpose ins(%a : !mat) outs(%out : !mat) permutation = [1, 0]
  %e = linalg.generic #unary ins(%root : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @transpose(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.transpose
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @broadcast(%v: !vec, %out: !mat) -> !mat {
  %root = linalg.broadcast ins(%v : !vec) outs(%out : !mat) dimensions = [0]
  %e = linalg.generic #unary ins(%root : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @broadcast(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.broadcast
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @reduce(%a: !mat, %row: !vec) -> !vec {
  %root = linalg.reduce { arith.addf } ins(%a : !mat) outs(%row : !vec) dimensions = [1]
  %e = linalg.generic #unary_1d ins(%root : !vec) outs(%row : !vec) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !vec
  return %e : !vec
}
// CHECK-LABEL: func.func @reduce(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.reduce
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @copy(%a: !mat, %out: !mat) -> !mat {
  %root = linalg.copy ins(%a : !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%root : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @copy(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.copy
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @map(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %root = linalg.map { arith.addf } ins(%a, %b : !mat, !mat) outs(%out : !mat)
  %e = linalg.generic #unary ins(%root : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @map(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.map
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
