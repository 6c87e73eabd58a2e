// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   --iree-dispatch-py-outline-dispatch-regions | FileCheck %s

#ij = affine_map<(i, j) -> (i, j)>
!mat = tensor<2x3xf32>

// CHECK: call @named_dispatch_0_matmul_Dx3x5_f32(
func.func @named(%a: tensor<?x5xf16>, %b: tensor<5x3xf16>, %c: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = linalg.fill ins(%zero : f32) outs(%c : tensor<?x3xf32>) -> tensor<?x3xf32>
  %1 = linalg.matmul ins(%a, %b : tensor<?x5xf16>, tensor<5x3xf16>)
      outs(%0 : tensor<?x3xf32>) -> tensor<?x3xf32>
  %2 = linalg.map { math.exp } ins(%1 : tensor<?x3xf32>) outs(%c : tensor<?x3xf32>)
  return %2 : tensor<?x3xf32>
}

// CHECK: call @generic_dispatch_0_matmul_2x3x5_f32(
func.func @generic(%a: tensor<2x5xf32>, %b: tensor<3x5xf32>, %c: !mat) -> !mat {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x5xf32>, tensor<3x5xf32>) outs(%c : !mat) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> !mat
  return %0 : !mat
}

// CHECK: call @batched_dispatch_0_batch_matvec_2x3x5_f32(
func.func @batched(%a: tensor<2x3x5xf32>, %b: tensor<2x5xf32>, %c: !mat) -> !mat {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(b, m, k) -> (b, m, k)>, affine_map<(b, m, k) -> (b, k)>,
                       affine_map<(b, m, k) -> (b, m)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x3x5xf32>, tensor<2x5xf32>) outs(%c : !mat) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> !mat
  return %0 : !mat
}

// CHECK: call @sliding_dispatch_0_conv_6x3_i32(
func.func @sliding(%a: tensor<8xi32>, %b: tensor<3xi32>, %c: tensor<6xi32>) -> tensor<6xi32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, w) -> (i + w)>, affine_map<(i, w) -> (w)>,
                       affine_map<(i, w) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : tensor<8xi32>, tensor<3xi32>) outs(%c : tensor<6xi32>) {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %p = arith.muli %x, %y : i32
    %s = arith.addi %sum, %p : i32
    linalg.yield %s : i32
  } -> tensor<6xi32>
  return %0 : tensor<6xi32>
}

// CHECK: call @sum_dispatch_0_reduction_2x3_f32(
func.func @sum(%a: !mat, %c: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [#ij, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%a : !mat) outs(%c : tensor<2xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %s = arith.addf %sum, %x : f32
    linalg.yield %s : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK: call @swap_dispatch_0_transpose_2x3_f32(
func.func @swap(%a: tensor<3x2xf32>, %c: !mat) -> !mat {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, #ij],
      iterator_types = ["parallel", "parallel"]} ins(%a : tensor<3x2xf32>) outs(%c : !mat) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !mat
  return %0 : !mat
}

// CHECK: call @repeat_dispatch_0_broadcast_2x3_complex_f32(
!complex = tensor<2x3xcomplex<f32>>
func.func @repeat(%a: tensor<3xcomplex<f32>>, %c: !complex) -> !complex {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, #ij],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<3xcomplex<f32>>) outs(%c : !complex) {
  ^bb0(%x: complex<f32>, %out: complex<f32>):
    linalg.yield %x : complex<f32>
  } -> !complex
  return %0 : !complex
}

// CHECK: call @look_up_dispatch_0_gather_f32(
func.func @look_up(%table: tensor<9xf32>, %i: tensor<index>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
      iterator_types = []} ins(%i : tensor<index>) outs(%c : tensor<f32>) {
  ^bb0(%x: index, %out: f32):
    %e = tensor.extract %table[%x] : tensor<9xf32>
    linalg.yield %e : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}
