// RUN: iree-dispatch-opt %s --iree-dispatch-py-outline-dispatch-regions \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

!vec = tensor<4xf32>
func.func @f() -> !vec {
  %a = tensor.empty() : !vec loc("source")
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %0 = linalg.copy ins(%a : !vec) outs(%a : !vec) -> !vec loc("first op")
    "flow.return"(%0) : (!vec) -> () loc("first end")
  }, {}) : () -> !vec loc("first region")
  %s = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %0 = linalg.copy ins(%r : !vec) outs(%r : !vec) -> !vec loc("second op")
    "flow.return"(%0) : (!vec) -> () loc("second end")
  }, {}) : () -> !vec loc("second region")
  return %s : !vec
}
// CHECK:      func.func private @f_dispatch_0_copy_4_f32(%arg0: tensor<4xf32> loc("source"))
// CHECK-NEXT:   linalg.copy {{.+}} loc("first op")
// CHECK-NEXT:   return {{.+}} loc("first end")
// CHECK-NEXT: } loc("first region")
// CHECK-NEXT: func.func @f(
// CHECK:        call @f_dispatch_0_copy_4_f32({{.+}} loc("first region")
// CHECK-NEXT:   call @f_dispatch_0_copy_4_f32({{.+}} loc("second region")
