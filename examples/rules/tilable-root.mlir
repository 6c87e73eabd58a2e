// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// A softmax is not a structured op, but it can be tiled.
// CHECK: dispatches: 1,
// CHECK: linalg.softmax starts dispatch_0 [tilable-root]

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %init: !mat) -> !mat {
  %0 = linalg.softmax dimension(1) ins(%a : !mat) outs(%init : !mat) -> !mat
  return %0 : !mat
}
