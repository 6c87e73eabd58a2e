// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s

// The pass ends by folding dimensions and dropping what is unused.

!mat = tensor<8x8xf32>
!dyn = tensor<?x?xf32>
#generator = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @dim_without_a_group(%a: !mat) -> index {
  %c1 = arith.constant 1 : index
  %size = tensor.dim %a, %c1 : !mat
  return %size : index
}
// CHECK-LABEL: func.func @dim_without_a_group(
//       CHECK: %[[EIGHT:[a-z0-9_]+]] = arith.constant 8 : index
//  CHECK-NEXT: return %[[EIGHT]]

func.func @no_dead_code_is_left(%scale: f32, %a: !mat, %b: !mat, %out: !mat) -> !mat {
  %dead = arith.negf %scale : f32
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_dead_code_is_left(
//   CHECK-NOT: arith.negf
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_region_for_an_unused_root(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  return %a : !mat
}
// CHECK-LABEL: func.func @no_region_for_an_unused_root(
//   CHECK-NOT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: return %arg0

func.func @no_duplicate_constants(%da: !dyn, %db: !dyn, %dout: !dyn) -> (!dyn, !dyn) {
  %m = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  %again = linalg.matmul ins(%db, %da : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  return %m, %again : !dyn, !dyn
}
// CHECK-LABEL: func.func @no_duplicate_constants(
//       CHECK: arith.constant 0 : index
//   CHECK-NOT: arith.constant 0 : index
//       CHECK: return

func.func @no_workload_for_a_size_read_from_a_tensor(%sizes: tensor<index>) -> tensor<?x8xf32> {
  %size = tensor.extract %sizes[] : tensor<index>
  %init = tensor.empty(%size) : tensor<?x8xf32>
  %ones = linalg.generic #generator outs(%init : tensor<?x8xf32>) {
  ^bb0(%unused: f32):
    %z = arith.constant 1.0 : f32
    linalg.yield %z : f32
  } -> tensor<?x8xf32>
  return %ones : tensor<?x8xf32>
}
// CHECK-LABEL: func.func @no_workload_for_a_size_read_from_a_tensor(
//       CHECK: %[[SIZE:[a-z0-9_]+]] = tensor.extract
//   CHECK-NOT: affine.apply
//       CHECK: flow.dispatch.region{{.*}}{{[({]}}%[[SIZE]]{{[)}]}}
//   CHECK-NOT: workgroup_count
