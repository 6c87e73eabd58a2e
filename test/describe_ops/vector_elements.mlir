// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops -o %t 2>&1 | FileCheck %s

// A vector operand is one element: no loop indexes it.

func.func @fill_with_vectors(%s: vector<4xf32>, %z: tensor<6xvector<4xf32>>) {
  %r = linalg.fill ins(%s : vector<4xf32>) outs(%z : tensor<6xvector<4xf32>>)
      -> tensor<6xvector<4xf32>>
  return
}
//      CHECK: remark: linalg.fill: tilable, fusable; loops [parallel]; ranges [6];
// CHECK-SAME: maps [(d0) -> (), (d0) -> (d0)]; inits [1]{{$}}
