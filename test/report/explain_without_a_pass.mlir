// RUN: iree-dispatch-opt %s --explain-top=1 2> %t | FileCheck %s --check-prefix=IR
// RUN: FileCheck %s < %t

// IR-NOT: flow.dispatch.region
// CHECK: kernels: 3, calls: 3
// CHECK: f_dispatch_0_matmul
// CHECK-NEXT: linalg.matmul at
// CHECK-NEXT: note: --explain-kernel=NAME gives
// CHECK-NOT: remark
func.func @f(%a: tensor<8x8xf32>, %v: tensor<8xf32>) -> tensor<8xf32> {
  %m = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%a : tensor<8x8xf32>) -> tensor<8x8xf32>
  %x = linalg.matvec ins(%m, %v : tensor<8x8xf32>, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %y = linalg.matvec ins(%a, %x : tensor<8x8xf32>, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
