// REQUIRES: iree
// DEFINE: %{pipeline} = --pass-pipeline='builtin.module(util.func( \
// DEFINE:   iree-dispatch-creation-form-dispatch-regions{aggressive-fusion=true}, \
// DEFINE:   iree-dispatch-creation-clone-producers-into-dispatch-regions, \
// DEFINE:   iree-dispatch-creation-collapse-dimensions, \
// DEFINE:   iree-dispatch-creation-convert-dispatch-regions-to-workgroups, canonicalize, cse))'
// RUN: iree-dispatch-opt %s %{pipeline} | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 %{pipeline} | FileCheck %s

// IREE's next passes accept the regions, and turn each into a kernel.

!mat = tensor<8x8xf32>
!dyn = tensor<?x?xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

util.func @dynamic_layer(%a: !dyn, %b: !dyn, %rows: index, %columns: index) -> !dyn {
  %zero = arith.constant 0.0 : f32
  %blank = tensor.empty(%rows, %columns) : !dyn
  %filled = linalg.fill ins(%zero : f32) outs(%blank : !dyn) -> !dyn
  %m = linalg.matmul ins(%a, %b : !dyn, !dyn) outs(%filled : !dyn) -> !dyn
  %t = linalg.generic #unary ins(%m : !dyn) outs(%blank : !dyn) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !dyn
  util.return %t : !dyn
}
// CHECK-LABEL: @dynamic_layer(
//   CHECK-NOT: linalg.
//       CHECK: %[[KERNEL:[0-9]+]] = flow.dispatch.workgroups{{.*}} -> tensor<?x?xf32>{%arg2, %arg3}
//       CHECK: linalg.fill
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: linalg.generic
//       CHECK: dispatch.tensor.store
//   CHECK-NOT: flow.dispatch.workgroups
//       CHECK: util.return %[[KERNEL]] :

util.func @loops_collapse(%a: !mat) -> !mat {
  %blank = tensor.empty() : !mat
  %e = linalg.generic #unary ins(%a : !mat) outs(%blank : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  util.return %e : !mat
}
// CHECK-LABEL: @loops_collapse(
//       CHECK: flow.dispatch.workgroups{{.*}} : (tensor<64xf32>) -> tensor<64xf32>
//       CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]}
