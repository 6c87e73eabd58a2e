// RUN: iree-dispatch-opt %s --iree-dispatch-py-pipeline | FileCheck %s --check-prefix=APART
// RUN: iree-dispatch-opt %s --iree-dispatch-py-pipeline=fuse-pad-with-consumers \
// RUN:   | FileCheck %s --check-prefix=FUSED
// RUN: iree-dispatch-opt %s --iree-dispatch-py-pipeline --explain -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN
// RUN: not iree-dispatch-opt %s --iree-dispatch-py-pipeline=fuse-mmt4d 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CLASSIC
// RUN: iree-dispatch-opt %s --iree-dispatch-py-pipeline=fuse-mmt4d --policy=iree-3.14 -o %t

// APART:      tensor.pad
// APART:      flow.dispatch.region
// APART-NEXT:   linalg.conv_1d
// FUSED:      flow.dispatch.region
// FUSED:        tensor.pad
// FUSED-NOT:  flow.dispatch.region
// FUSED:        linalg.conv_1d
// EXPLAIN:    options.mlir:{{[0-9]+}}:{{[0-9]+}}: remark: {{.*}}linalg.conv_1d
// CLASSIC:    error: {{.*}}mmt4d
func.func @f(%a: tensor<8xf32>, %w: tensor<3xf32>, %c: tensor<8xf32>, %zero: f32) -> tensor<8xf32> {
  %0 = tensor.pad %a low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<8xf32> to tensor<10xf32>
  %1 = linalg.conv_1d ins(%0, %w : tensor<10xf32>, tensor<3xf32>)
      outs(%c : tensor<8xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}
