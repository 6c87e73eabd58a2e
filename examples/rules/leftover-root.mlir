// RUN: iree-dispatch-opt %s --policy=classic --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s
// RUN: iree-dispatch-opt %s --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions 2>&1 | FileCheck %s

// An elementwise op with no dispatch to join gets its own.
// CHECK: dispatches: 1,
// CHECK: elementwise(exp) starts dispatch_0 [leftover-root]

!mat = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

func.func @f(%a: !mat, %init: !mat) -> !mat {
  %0 = linalg.generic #unary ins(%a : !mat) outs(%init : !mat) {
  ^bb0(%x: f32, %out: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %0 : !mat
}
