// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SMALL,SCALARS
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SMALL,SCALARS
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   --iree-flow-inline-constants-max-byte-length=512 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LARGE,SCALARS
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   --iree-flow-inline-constants-max-byte-length=512 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LARGE,SCALARS
// RUN: iree-dispatch-opt %s --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   --iree-flow-inline-constants-max-byte-length=0 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NONE
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --allow-unregistered-dialect \
// RUN:   --iree-dispatch-creation-clone-producers-into-dispatch-regions \
// RUN:   --iree-flow-inline-constants-max-byte-length=0 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NONE

// Scalars, splats and constants of up to 256 bytes are cloned. A limit of 0 keeps all of them out.

!mat = tensor<8x8xf32>
!table = tensor<64x8xf32>

func.func @scalar(%out: !mat) -> !mat {
  %one = arith.constant 1.0 : f32
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %filled = linalg.fill ins(%one : f32) outs(%out : !mat) -> !mat
    "flow.return"(%filled) : (!mat) -> ()
  }, {}) : () -> !mat
  return %r : !mat
}
//  CHECK-LABEL: func.func @scalar(
//  SCALARS-NOT: arith.constant
//      SCALARS: flow.dispatch.region
// SCALARS-NEXT: arith.constant
// SCALARS-NEXT: linalg.fill
// SCALARS-NEXT: flow.return
//     NONE-NOT: flow.
//         NONE: arith.constant
//         NONE: flow.dispatch.region
//    NONE-NEXT: linalg.fill
//    NONE-NEXT: flow.return

func.func @complex_scalar(%waves: tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>> {
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %filled = linalg.fill ins(%unit : complex<f32>)
        outs(%waves : tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
    "flow.return"(%filled) : (tensor<8xcomplex<f32>>) -> ()
  }, {}) : () -> tensor<8xcomplex<f32>>
  return %r : tensor<8xcomplex<f32>>
}
//  CHECK-LABEL: func.func @complex_scalar(
//  SCALARS-NOT: complex.constant
//      SCALARS: flow.dispatch.region
// SCALARS-NEXT: complex.constant
// SCALARS-NEXT: linalg.fill
// SCALARS-NEXT: flow.return
//     NONE-NOT: flow.
//         NONE: complex.constant
//         NONE: flow.dispatch.region
//    NONE-NEXT: linalg.fill
//    NONE-NEXT: flow.return

func.func @complex_tensor(%pair: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %units = arith.constant dense<[(1.0, 0.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%units : tensor<2xcomplex<f32>>)
        outs(%pair : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
    "flow.return"(%copy) : (tensor<2xcomplex<f32>>) -> ()
  }, {}) : () -> tensor<2xcomplex<f32>>
  return %r : tensor<2xcomplex<f32>>
}
//  CHECK-LABEL: func.func @complex_tensor(
//  SCALARS-NOT: arith.constant
//      SCALARS: flow.dispatch.region
// SCALARS-NEXT: arith.constant
// SCALARS-NEXT: linalg.copy
// SCALARS-NEXT: flow.return
//     NONE-NOT: flow.
//         NONE: arith.constant
//         NONE: flow.dispatch.region
//    NONE-NEXT: linalg.copy
//    NONE-NEXT: flow.return

func.func @large_splat(%table: !table) -> !table {
  %ones = arith.constant dense<1.0> : !table
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%ones : !table) outs(%table : !table) -> !table
    "flow.return"(%copy) : (!table) -> ()
  }, {}) : () -> !table
  return %r : !table
}
//  CHECK-LABEL: func.func @large_splat(
//  SCALARS-NOT: arith.constant
//      SCALARS: flow.dispatch.region
// SCALARS-NEXT: arith.constant
// SCALARS-NEXT: linalg.copy
// SCALARS-NEXT: flow.return
//     NONE-NOT: flow.
//         NONE: arith.constant
//         NONE: flow.dispatch.region
//    NONE-NEXT: linalg.copy
//    NONE-NEXT: flow.return

func.func @at_the_limit(%words: tensor<32xi64>) -> tensor<32xi64> {
  %steps = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7,
      0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7]> : tensor<32xi64>
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%steps : tensor<32xi64>) outs(%words : tensor<32xi64>) -> tensor<32xi64>
    "flow.return"(%copy) : (tensor<32xi64>) -> ()
  }, {}) : () -> tensor<32xi64>
  return %r : tensor<32xi64>
}
//  CHECK-LABEL: func.func @at_the_limit(
//  SCALARS-NOT: arith.constant
//      SCALARS: flow.dispatch.region
// SCALARS-NEXT: arith.constant
// SCALARS-NEXT: linalg.copy
// SCALARS-NEXT: flow.return
//     NONE-NOT: flow.
//         NONE: arith.constant
//         NONE: flow.dispatch.region
//    NONE-NEXT: linalg.copy
//    NONE-NEXT: flow.return

func.func @no_clone_over_the_limit(%words: tensor<33xi64>) -> tensor<33xi64> {
  %steps = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7,
      0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7, 8]> : tensor<33xi64>
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %copy = linalg.copy ins(%steps : tensor<33xi64>) outs(%words : tensor<33xi64>) -> tensor<33xi64>
    "flow.return"(%copy) : (tensor<33xi64>) -> ()
  }, {}) : () -> tensor<33xi64>
  return %r : tensor<33xi64>
}
// CHECK-LABEL: func.func @no_clone_over_the_limit(
//   SMALL-NOT: flow.
//       SMALL: arith.constant
//       SMALL: flow.dispatch.region
//  SMALL-NEXT: linalg.copy
//  SMALL-NEXT: flow.return
//   LARGE-NOT: arith.constant
//       LARGE: flow.dispatch.region
//  LARGE-NEXT: arith.constant
//  LARGE-NEXT: linalg.copy
//  LARGE-NEXT: flow.return
//    NONE-NOT: flow.
//        NONE: arith.constant
//        NONE: flow.dispatch.region
//   NONE-NEXT: linalg.copy
//   NONE-NEXT: flow.return
