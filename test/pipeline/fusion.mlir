// RUN: iree-dispatch-opt %s --iree-dispatch-py-pipeline --mlir-print-local-scope | FileCheck %s
// RUN: iree-dispatch-opt %s --iree-dispatch-py-pipeline --mlir-print-local-scope \
// RUN:   --policy=iree-3.14 | FileCheck %s

!mat = tensor<8x8xf32>
#ij = affine_map<(i, j) -> (i, j)>

func.func private @declared(!mat)

// CHECK-LABEL: func.func @named_ops_become_one(
// CHECK:         flow.dispatch.region
// CHECK-NEXT:      tensor.empty
// CHECK-NEXT:      linalg.generic
// CHECK-NEXT:      ^bb0
// CHECK-NEXT:        math.exp
// CHECK-NEXT:        arith.addf
// CHECK-NEXT:        math.sqrt
// CHECK-NEXT:        arith.mulf
// CHECK-NOT:     flow.dispatch.region
func.func @named_ops_become_one(%a: !mat, %row: tensor<8xf32>) -> !mat {
  %e = tensor.empty() : !mat
  %0 = linalg.broadcast ins(%row : tensor<8xf32>) outs(%e : !mat) dimensions = [0]
  %1 = linalg.map { math.exp } ins(%a : !mat) outs(%e : !mat)
  %2 = linalg.map { arith.addf } ins(%0, %1 : !mat, !mat) outs(%e : !mat)
  %3 = linalg.map { math.sqrt } ins(%2 : !mat) outs(%e : !mat)
  %4 = arith.mulf %3, %a : !mat
  return %4 : !mat
}

// CHECK-LABEL: func.func @matmul_absorbs_a_transpose_but_no_activation(
// CHECK-NEXT:    %[[ACTIVE:.+]] = {{"?}}flow.dispatch.region
// CHECK:           math.exp
// CHECK:         flow.dispatch.region
// CHECK:           linalg.fill
// CHECK-NEXT:      linalg.generic {{.+}} -> (d0, d2)>, {{.+}} -> (d1, d2)>, {{.+}} ins(%[[ACTIVE]], %arg1 :
// CHECK-NOT:     flow.dispatch.region
func.func @matmul_absorbs_a_transpose_but_no_activation(%a: !mat, %w: !mat) -> !mat {
  %e = tensor.empty() : !mat
  %zero = arith.constant 0.0 : f32
  %0 = linalg.map { math.exp } ins(%a : !mat) outs(%e : !mat)
  %1 = linalg.transpose ins(%w : !mat) outs(%e : !mat) permutation = [1, 0]
  %2 = linalg.fill ins(%zero : f32) outs(%e : !mat) -> !mat
  %3 = linalg.matmul ins(%0, %1 : !mat, !mat) outs(%2 : !mat) -> !mat
  return %3 : !mat
}

// CHECK-LABEL: func.func @plain_matmul_keeps_its_name(
// CHECK:         flow.dispatch.region
// CHECK-NEXT:      linalg.matmul
func.func @plain_matmul_keeps_its_name(%a: !mat, %c: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %a : !mat, !mat) outs(%c : !mat) -> !mat
  return %0 : !mat
}

// CHECK-LABEL: func.func @load_does_not_pass_a_store(
// CHECK:         memref.load
// CHECK:         memref.store
// CHECK-NOT:     memref.load
// CHECK:         math.exp
func.func @load_does_not_pass_a_store(%a: !mat, %cell: memref<f32>, %new: f32) -> !mat {
  %e = tensor.empty() : !mat
  %0 = linalg.generic {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : !mat) outs(%e : !mat) {
  ^bb0(%x: f32, %out: f32):
    %old = memref.load %cell[] : memref<f32>
    %sum = arith.addf %x, %old : f32
    linalg.yield %sum : f32
  } -> !mat
  memref.store %new, %cell[] : memref<f32>
  %1 = linalg.map { math.exp } ins(%0 : !mat) outs(%e : !mat)
  return %1 : !mat
}

// CHECK-LABEL: func.func @own_cast_stays(
// CHECK-NEXT:    unrealized_conversion_cast %arg0, %arg0
func.func @own_cast_stays(%a: !mat) -> !mat {
  %0 = builtin.unrealized_conversion_cast %a, %a : !mat, !mat to !mat
  return %0 : !mat
}

// The one window covers two of the three elements.
// CHECK-LABEL: func.func @window_smaller_than_its_image(
// CHECK:         linalg.generic {{.+}} -> (d0 * 2 + d1)>
func.func @window_smaller_than_its_image(
    %a: tensor<3xf32>, %w: tensor<2xf32>, %c: tensor<1xf32>) -> tensor<1xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, w) -> (i * 2 + w)>, affine_map<(i, w) -> (w)>,
                       affine_map<(i, w) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : tensor<3xf32>, tensor<2xf32>) outs(%c : tensor<1xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
