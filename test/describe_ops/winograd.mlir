// REQUIRES: upstream || iree-3.14
// RUN: iree-dispatch-opt %s --iree-dispatch-py-describe-ops \
// RUN:   --allow-unregistered-dialect -o %t 2>&1 | FileCheck %s

func.func @winograd_filter(%a: tensor<2x3x3x5xf32>, %z: tensor<6x6x5x2xf32>) {
  %r = linalg.winograd_filter_transform fmr(F_4_3)
      ins(%a : tensor<2x3x3x5xf32>) outs(%z : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return
}
//      CHECK: remark: linalg.winograd_filter_transform:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel, parallel]; inits [1]{{$}}

func.func @winograd_input(%a: tensor<2x6x6x5xf32>, %z: tensor<6x6x1x1x2x5xf32>) {
  %r = linalg.winograd_input_transform fmr(F_4_3) ins(%a : tensor<2x6x6x5xf32>)
      outs(%z : tensor<6x6x1x1x2x5xf32>) -> tensor<6x6x1x1x2x5xf32>
  return
}
//      CHECK: remark: linalg.winograd_input_transform:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel, parallel, parallel, parallel]; inits [1]{{$}}

func.func @winograd_output(%a: tensor<6x6x1x1x2x5xf32>, %z: tensor<2x4x4x5xf32>) {
  %r = linalg.winograd_output_transform fmr(F_4_3) ins(%a : tensor<6x6x1x1x2x5xf32>)
      outs(%z : tensor<2x4x4x5xf32>) -> tensor<2x4x4x5xf32>
  return
}
//      CHECK: remark: linalg.winograd_output_transform:
// CHECK-SAME: tilable; loops [parallel, parallel, parallel, parallel, parallel, parallel]; inits [1]{{$}}
