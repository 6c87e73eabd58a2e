// REQUIRES: iree
// RUN: iree-dispatch-opt %s --iree-dispatch-py-outline-dispatch-regions | FileCheck %s

util.global private @weights : tensor<4xi32>
util.initializer {
  %r = flow.dispatch.region -> (tensor<4xi32>) {
    %0 = util.global.load @weights : tensor<4xi32>
    flow.return %0 : tensor<4xi32>
  }
  util.global.store %r, @weights : tensor<4xi32>
  util.return
}
// CHECK-LABEL: func.func private @initializer_dispatch_0_global_load_4_i32()
// CHECK-NEXT:    util.global.load @weights
// CHECK:       util.initializer
// CHECK-NEXT:    func.call @initializer_dispatch_0_global_load_4_i32()

util.func public @main(%a: tensor<4xi32>) -> tensor<4xi32> {
  %r = flow.dispatch.region -> (tensor<4xi32>) {
    %0 = flow.tensor.clone %a : tensor<4xi32>
    flow.return %0 : tensor<4xi32>
  }
  util.return %r : tensor<4xi32>
}
// CHECK-LABEL: func.func private @main_dispatch_0_tensor_clone_4_i32(
// CHECK-NEXT:    flow.tensor.clone
// CHECK:       util.func public @main(
// CHECK-NEXT:    func.call @main_dispatch_0_tensor_clone_4_i32(%arg0)
