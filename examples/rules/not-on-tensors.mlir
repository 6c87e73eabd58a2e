// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// A matmul on buffers stays where it is.
// CHECK: dispatches: 0,
// CHECK: linalg.matmul is in no dispatch [not-on-tensors]

func.func @f(%buffer: memref<8x8xf32>, %result: memref<8x8xf32>) {
  linalg.matmul ins(%buffer, %buffer : memref<8x8xf32>, memref<8x8xf32>)
                outs(%result : memref<8x8xf32>)
  return
}
