// RUN: not iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups 2>&1 | FileCheck %s

// A tag asks for a region inside a region.
// CHECK: error: cannot wrap group 0: linalg.matmul is inside flow.dispatch.region

!mat = tensor<8x8xf32>

func.func @f(%a: !mat, %b: !mat, %init: !mat) -> !mat {
  %0 = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %inner = linalg.matmul {__root_op__ = 0}
        ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
    "flow.return"(%inner) : (!mat) -> ()
  }, {}) : () -> !mat
  return %0 : !mat
}
