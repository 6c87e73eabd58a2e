// REQUIRES: upstream
// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

!m = tensor<?x8xf32>
!v = tensor<?xf32>

func.func @elementwise(%a: !v, %z: !m) {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<exp>
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]
      ins(%a : !v) outs(%z : !m) -> !m
  return
}
//      CHECK: remark: linalg.elementwise:
// CHECK-SAME: tilable, fusable; loops [parallel, parallel]; ranges [?, 8]; maps [(d0, d1) -> (d0),
// CHECK-SAME: (d0, d1) -> (d0, d1)]; inits [1]; result 0 sizes [dim 0 of operand 1]{{$}}
