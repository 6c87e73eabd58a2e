// RUN: iree-dispatch-opt %s --iree-dispatch-py-tag-fusion-groups | FileCheck %s

// Roots are numbered from the end of a block. The tag `__root_op__` ends on a group's last op.

!mat = tensor<8x8xf32>
!half = tensor<8x8xf16>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @last_root_first(%a: !mat, %b: !mat, %out: !mat, %c: !mat) -> !mat {
  %first = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %second = linalg.matmul ins(%first, %c : !mat, !mat) outs(%out : !mat) -> !mat
  return %second : !mat
}
// CHECK-LABEL: func.func @last_root_first(
//  CHECK-NEXT: linalg.matmul {__root_op__ = 1 : i64}
//  CHECK-NEXT: linalg.matmul {__root_op__ = 0 : i64}
//  CHECK-NEXT: return

func.func @consumer_becomes_the_root(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #unary ins(%e : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %t : !mat
}
// CHECK-LABEL: func.func @consumer_becomes_the_root(
//  CHECK-NEXT: linalg.matmul {__fused_op__ = [0]}
//  CHECK-NEXT: linalg.generic{{.*}}{__fused_op__ = [0]}
//       CHECK: linalg.generic{{.*}}{__root_op__ = 0 : i64}

func.func @producer_is_fused(%c: !mat, %out: !mat, %a: !mat, %b: !mat) -> !mat {
  %e = linalg.generic #unary ins(%c : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%e : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @producer_is_fused(
//  CHECK-NEXT: linalg.generic{{.*}}{__fused_op__ = [0]}
//       CHECK: linalg.matmul {__root_op__ = 0 : i64}

func.func @elementwise_roots_come_after_all_others(
    %a: !mat, %b: !mat, %out: !mat) -> (!mat, !mat, !mat) {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %t = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.tanh %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %m, %e, %t : !mat, !mat, !mat
}
// CHECK-LABEL: func.func @elementwise_roots_come_after_all_others(
//  CHECK-NEXT: linalg.matmul {__root_op__ = 0 : i64}
//  CHECK-NEXT: linalg.generic{{.*}}{__root_op__ = 2 : i64}
//       CHECK: linalg.generic{{.*}}{__root_op__ = 1 : i64}

func.func @both_sweeps_of_a_nested_region_come_at_its_place(
    %a: !mat, %out: !mat, %flag: i1, %b: !mat) -> !mat {
  %before = linalg.copy ins(%a : !mat) outs(%out : !mat) -> !mat
  %chosen = scf.if %flag -> !mat {
    %e = linalg.generic #unary ins(%before : !mat) outs(%out : !mat) {
    ^bb0(%x: f32, %unused: f32):
      %z = math.exp %x : f32
      linalg.yield %z : f32
    } -> !mat
    scf.yield %e : !mat
  } else {
    %m = linalg.matmul ins(%before, %b : !mat, !mat) outs(%out : !mat) -> !mat
    scf.yield %m : !mat
  }
  %after = linalg.copy ins(%chosen : !mat) outs(%out : !mat) -> !mat
  return %after : !mat
}
// CHECK-LABEL: func.func @both_sweeps_of_a_nested_region_come_at_its_place(
//  CHECK-NEXT: linalg.copy {__root_op__ = 3 : i64}
//       CHECK: linalg.generic{{.*}}{__root_op__ = 1 : i64}
//       CHECK: linalg.matmul {__root_op__ = 2 : i64}
//       CHECK: linalg.copy {__root_op__ = 0 : i64}

func.func @each_sweep_visits_the_blocks_in_order(%a: !mat, %out: !mat, %b: !mat) -> !mat {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  cf.br ^next
^next:
  %last = linalg.matmul ins(%e, %m : !mat, !mat) outs(%out : !mat) -> !mat
  return %last : !mat
}
// CHECK-LABEL: func.func @each_sweep_visits_the_blocks_in_order(
//  CHECK-NEXT: linalg.generic{{.*}}{__root_op__ = 2 : i64}
//       CHECK: linalg.matmul {__root_op__ = 0 : i64}
//       CHECK: linalg.matmul {__root_op__ = 1 : i64}

func.func @no_tag_on_clonable_ops(%zero: f32, %out: !mat, %h: !half, %b: !mat) -> !mat {
  %filled = linalg.fill ins(%zero : f32) outs(%out : !mat) -> !mat
  %w = linalg.generic #unary ins(%h : !half) outs(%out : !mat) {
  ^bb0(%x: f16, %unused: f32):
    %z = arith.extf %x : f16 to f32
    linalg.yield %z : f32
  } -> !mat
  %m = linalg.matmul ins(%w, %b : !mat, !mat) outs(%filled : !mat) -> !mat
  return %m : !mat
}
// CHECK-LABEL: func.func @no_tag_on_clonable_ops(
//   CHECK-NOT: _op__
//       CHECK: linalg.matmul
//  CHECK-SAME: {__root_op__ = 0 : i64}
