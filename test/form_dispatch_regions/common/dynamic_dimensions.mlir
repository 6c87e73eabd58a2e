// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s

// A region lists the dynamic sizes of its results, and computes them before it starts.

!mat = tensor<8x8xf32>
!dyn = tensor<?x?xf32>
!indices = tensor<8x1xi32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#reads_transposed = {
  indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#copy_and_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @sizes_of_the_init(%da: !dyn, %db: !dyn, %dout: !dyn) -> !dyn {
  %m = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  return %m : !dyn
}
// CHECK-LABEL: func.func @sizes_of_the_init(
//   CHECK-DAG: %[[ROWS:[a-z0-9_]+]] = tensor.dim %arg2, %c0
//   CHECK-DAG: %[[COLUMNS:[a-z0-9_]+]] = tensor.dim %arg2, %c1
//       CHECK: flow.dispatch.region{{.*}}%[[ROWS]], %[[COLUMNS]]{{[)}]}}
//  CHECK-NEXT: linalg.matmul

func.func @sizes_of_an_empty_init(%i: index, %n: index, %da: !dyn) -> !dyn {
  %init = tensor.empty(%i, %n) : !dyn
  %e = linalg.generic #reads_transposed ins(%da : !dyn) outs(%init : !dyn) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !dyn
  return %e : !dyn
}
// CHECK-LABEL: func.func @sizes_of_an_empty_init(
//   CHECK-NOT: tensor.dim
//       CHECK: flow.dispatch.region{{.*}}%arg0, %arg1{{[)}]}}

func.func @sizes_of_two_results(%i: index, %n: index, %da: !dyn) -> (!dyn, tensor<?xf32>) {
  %init = tensor.empty(%i, %n) : !dyn
  %short = tensor.empty(%i) : tensor<?xf32>
  %pair:2 = linalg.generic #copy_and_sum ins(%da : !dyn)
      outs(%init, %short : !dyn, tensor<?xf32>) {
  ^bb0(%x: f32, %unused: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %x, %z : f32, f32
  } -> (!dyn, tensor<?xf32>)
  return %pair#0, %pair#1 : !dyn, tensor<?xf32>
}
// CHECK-LABEL: func.func @sizes_of_two_results(
//       CHECK: :2 = {{"?}}flow.dispatch.region{{.*}}%arg0, %arg1{{[^%]+}}%arg0{{[)}]}}

func.func @no_size_for_a_static_dimension(%tall: tensor<?x8xf32>, %b: !mat) -> tensor<?x8xf32> {
  %m = linalg.matmul ins(%tall, %b : tensor<?x8xf32>, !mat)
      outs(%tall : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %m : tensor<?x8xf32>
}
// CHECK-LABEL: func.func @no_size_for_a_static_dimension(
//       CHECK: %[[ROWS:[a-z0-9_]+]] = tensor.dim %arg0, %c0
//       CHECK: flow.dispatch.region{{.*}}{{[({]}}%[[ROWS]]{{[)}]}}

func.func @sizes_are_traced_through_the_group(%da: !dyn, %db: !dyn, %dout: !dyn) -> !dyn {
  %m = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  %e = linalg.generic #unary ins(%m : !dyn) outs(%dout : !dyn) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !dyn
  return %e : !dyn
}
// CHECK-LABEL: func.func @sizes_are_traced_through_the_group(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: linalg.generic
//   CHECK-NOT: tensor.dim
//       CHECK: return

func.func @sizes_are_traced_through_an_earlier_region(%da: !dyn, %db: !dyn, %dout: !dyn) -> !dyn {
  %first = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  %second = linalg.matmul ins(%first, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  return %second : !dyn
}
// CHECK-LABEL: func.func @sizes_are_traced_through_an_earlier_region(
//       CHECK: %[[FIRST:[a-z0-9_]+]] = {{"?}}flow.dispatch.region
//   CHECK-NOT: tensor.dim %[[FIRST]],
//       CHECK: flow.dispatch.region

func.func @dim_is_not_a_use(%da: !dyn, %db: !dyn, %dout: !dyn) -> (!dyn, index) {
  %c0 = arith.constant 0 : index
  %m = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  %size = tensor.dim %m, %c0 : !dyn
  %e = linalg.generic #unary ins(%m : !dyn) outs(%dout : !dyn) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !dyn
  return %e, %size : !dyn, index
}
// CHECK-LABEL: func.func @dim_is_not_a_use(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @dim_of_a_result_is_resolved(%da: !dyn, %db: !dyn, %dout: !dyn) -> (index, !dyn) {
  %c1 = arith.constant 1 : index
  %m = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%dout : !dyn) -> !dyn
  %size = tensor.dim %m, %c1 : !dyn
  return %size, %m : index, !dyn
}
// CHECK-LABEL: func.func @dim_of_a_result_is_resolved(
//       CHECK: %[[GROUP:[a-z0-9_]+]] = {{"?}}flow.dispatch.region
//   CHECK-NOT: tensor.dim %[[GROUP]],
//       CHECK: return %dim

func.func @static_dim_is_a_constant(%a: !mat, %b: !mat, %out: !mat) -> (index, !mat) {
  %c1 = arith.constant 1 : index
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %size = tensor.dim %m, %c1 : !mat
  return %size, %m : index, !mat
}
// CHECK-LABEL: func.func @static_dim_is_a_constant(
//       CHECK: %[[EIGHT:[a-z0-9_]+]] = arith.constant 8 : index
//       CHECK: return %[[EIGHT]],

func.func @dim_of_an_empty_tensor_is_its_operand(
    %i: index, %n: index, %da: !dyn, %db: !dyn) -> (index, !dyn) {
  %c1 = arith.constant 1 : index
  %init = tensor.empty(%i, %n) : !dyn
  %size = tensor.dim %init, %c1 : !dyn
  %m = linalg.matmul ins(%da, %db : !dyn, !dyn) outs(%init : !dyn) -> !dyn
  return %size, %m : index, !dyn
}
// CHECK-LABEL: func.func @dim_of_an_empty_tensor_is_its_operand(
//       CHECK: return %arg1,

func.func @size_of_a_pad(%tall: tensor<?x8xf32>, %zero: f32) -> tensor<?x10xf32> {
  %p = tensor.pad %tall low[1, 1] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %zero : f32
  } : tensor<?x8xf32> to tensor<?x10xf32>
  return %p : tensor<?x10xf32>
}
// CHECK-LABEL: func.func @size_of_a_pad(
//       CHECK: %[[ROWS:[a-z0-9_]+]] = tensor.dim %arg0, %c0
//       CHECK: %[[PADDED:[a-z0-9_]+]] = affine.apply{{.*}}[%[[ROWS]]]
//       CHECK: flow.dispatch.region{{.*}}%[[PADDED]]{{[)}]}}

func.func @size_of_a_softmax(%da: !dyn, %dout: !dyn) -> !dyn {
  %s = linalg.softmax dimension(1) ins(%da : !dyn) outs(%dout : !dyn) -> !dyn
  return %s : !dyn
}
// CHECK-LABEL: func.func @size_of_a_softmax(
//   CHECK-DAG: %[[ROWS:[a-z0-9_]+]] = tensor.dim %arg0, %c0
//   CHECK-DAG: %[[COLUMNS:[a-z0-9_]+]] = tensor.dim %arg0, %c1
//       CHECK: flow.dispatch.region{{.*}}%[[ROWS]], %[[COLUMNS]]{{[)}]}}

func.func @size_of_a_scatter(
    %cache: tensor<?x8xf32>, %a: !mat, %indices: !indices) -> tensor<?x8xf32> {
  %s = "iree_linalg_ext.scatter"(%a, %indices, %cache)
      <{dimension_map = array<i64: 0>, unique_indices = true,
        operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32):
    "iree_linalg_ext.yield"(%x) : (f32) -> ()
  }) : (!mat, !indices, tensor<?x8xf32>) -> tensor<?x8xf32>
  return %s : tensor<?x8xf32>
}
// CHECK-LABEL: func.func @size_of_a_scatter(
//       CHECK: %[[ROWS:[a-z0-9_]+]] = tensor.dim %arg0, %c0
//       CHECK: flow.dispatch.region{{.*}}%[[ROWS]]{{[)}]}}
