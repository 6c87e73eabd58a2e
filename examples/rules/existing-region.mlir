// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// The region of the input is left as it is.
// CHECK: dispatches: 2,
// CHECK: flow.dispatch.region starts dispatch_0 [existing-region]

!mat = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

func.func @f(%a: !mat, %b: !mat, %init: !mat) -> !mat {
  %0 = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %inner = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
    "flow.return"(%inner) : (!mat) -> ()
  }, {}) : () -> !mat
  %1 = linalg.generic #unary ins(%0 : !mat) outs(%init : !mat) {
  ^bb0(%x: f32, %out: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %1 : !mat
}
