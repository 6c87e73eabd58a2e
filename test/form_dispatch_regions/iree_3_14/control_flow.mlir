// RUN: iree-dispatch-opt %s --policy=iree-3.14 --iree-dispatch-creation-form-dispatch-regions \
// RUN:   | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true | FileCheck %s

// A group stays within one block.

!mat = tensor<8x8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @no_consumer_in_the_next_block(%a: !mat, %b: !mat, %out: !mat, %flag: i1) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  cf.cond_br %flag, ^next, ^done
^next:
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
^done:
  return %a : !mat
}
// CHECK-LABEL: func.func @no_consumer_in_the_next_block(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: ^bb1:
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @no_init_from_outside_a_branch(
    %c: !mat, %out: !mat, %flag: i1, %a: !mat, %b: !mat) -> !mat {
  %e = linalg.generic #unary ins(%c : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %chosen = scf.if %flag -> !mat {
    %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%e : !mat) -> !mat
    scf.yield %m : !mat
  } else {
    scf.yield %a : !mat
  }
  return %chosen : !mat
}
// CHECK-LABEL: func.func @no_init_from_outside_a_branch(
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
//       CHECK: scf.if
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
