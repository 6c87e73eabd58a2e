// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions | FileCheck %s

// The size of an expanded tensor is asked of its source, without looking through a cast.
// CHECK-LABEL: @expand_of_cast
// CHECK: %[[CAST:.+]] = tensor.cast
// CHECK: tensor.dim %[[CAST]],
func.func @expand_of_cast(%a: tensor<8xf32>, %n: index) -> tensor<?x4xf32> {
  %cast = tensor.cast %a : tensor<8xf32> to tensor<?xf32>
  %rows = tensor.expand_shape %cast [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
  %r = linalg.softmax dimension(1) ins(%rows : tensor<?x4xf32>) outs(%rows : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
