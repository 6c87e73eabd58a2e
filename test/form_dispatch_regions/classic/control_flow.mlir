// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s

// A group may span blocks. Its region stands where its last op does.

!mat = tensor<8x8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @consumer_in_the_next_block(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  cf.br ^next
^next:
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @consumer_in_the_next_block(
//   CHECK-NOT: flow.
//       CHECK: ^bb1:
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return

func.func @init_from_outside_a_branch(%c: !mat, %out: !mat, %flag: i1, %a: !mat, %b: !mat) -> !mat {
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
// CHECK-LABEL: func.func @init_from_outside_a_branch(
//   CHECK-NOT: flow.
//       CHECK: scf.if
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//   CHECK-NOT: flow.
//       CHECK: linalg.matmul
//  CHECK-NEXT: flow.return

func.func @no_consumer_that_a_branch_has_claimed(
    %a: !mat, %b: !mat, %out: !mat, %flag: i1) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %chosen = scf.if %flag -> !mat {
    %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
    ^bb0(%x: f32, %unused: f32):
      %z = math.exp %x : f32
      linalg.yield %z : f32
    } -> !mat
    scf.yield %e : !mat
  } else {
    scf.yield %a : !mat
  }
  return %chosen : !mat
}
// CHECK-LABEL: func.func @no_consumer_that_a_branch_has_claimed(
//       CHECK: flow.dispatch.region
//  CHECK-NEXT: linalg.matmul
//  CHECK-NEXT: flow.return
//       CHECK: scf.if
//       CHECK: flow.dispatch.region
//   CHECK-NOT: flow.
//       CHECK: math.exp
//       CHECK: flow.return
