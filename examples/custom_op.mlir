// RUN: iree-dispatch-opt %s --allow-unregistered-dialect --policy=%S/custom_op.py:Acme \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-form-dispatch-regions | FileCheck %s --check-prefix=UNKNOWN

// Once it is described, the op joins the matmul.
//        CHECK: flow.dispatch.region
//   CHECK-NEXT: linalg.matmul
//   CHECK-NEXT: acme.bias_gelu
//   CHECK-NEXT: flow.return

//      UNKNOWN: linalg.matmul
// UNKNOWN-NEXT: flow.return
//  UNKNOWN-NOT: flow.dispatch.region
//      UNKNOWN: acme.bias_gelu

!mat = tensor<?x8xf32>

func.func @f(%a: !mat, %b: tensor<8x8xf32>, %bias: tensor<8xf32>, %init: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %b : !mat, tensor<8x8xf32>) outs(%init : !mat) -> !mat
  %1 = "acme.bias_gelu"(%0, %bias, %init) : (!mat, tensor<8xf32>, !mat) -> !mat
  return %1 : !mat
}
