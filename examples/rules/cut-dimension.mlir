// REQUIRES: iree-3.14
// RUN: iree-dispatch-opt %s --policy=%S/policies.py:Everything --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// The matvec takes each row a few elements at a time, and only those would be sorted.
// CHECK: dispatches: 2,
// CHECK: [cut-dimension]

!mat = tensor<64x64xf32>
!vec = tensor<64xf32>

func.func @f(%a: !mat, %x: !vec, %init: !vec) -> !vec {
  %empty = tensor.empty() : !mat
  %0 = iree_linalg_ext.sort dimension(1) ins(%a : !mat) outs(%empty : !mat) {
  ^bb0(%p: f32, %q: f32):
    %less = arith.cmpf olt, %p, %q : f32
    iree_linalg_ext.yield %less : i1
  } -> !mat
  %1 = linalg.matvec ins(%0, %x : !mat, !vec) outs(%init : !vec) -> !vec
  return %1 : !vec
}
