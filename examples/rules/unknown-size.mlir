// RUN: not iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups 2>&1 | FileCheck %s

// A tag asks for a region whose result size is only known inside it.
// CHECK: error: {{.*}} the result size of tensor.reshape {{.*}} is not known before it has run

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %shape: tensor<2xindex>) -> tensor<?x?xf32> {
  %0 = tensor.reshape %a(%shape) {__root_op__ = 0} : (!mat, tensor<2xindex>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
