// DEFINE: %{wrap} = iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups \
// DEFINE:   --allow-unregistered-dialect --split-input-file --verify-diagnostics
// RUN: %{wrap}
// RUN: %{wrap} --policy=iree-3.14

!t = tensor<8x8xf32>
func.func @two_roots(%a: !t) -> !t {
  %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  // expected-error @below {{group 0 has two roots; the other is linalg.matmul at}}
  %n = linalg.matmul {__root_op__ = 0} ins(%m, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @no_root(%a: !t) -> !t {
  // expected-error @below {{group 4 has no root}}
  %n = linalg.matmul {__fused_op__ = [4]} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @cycle_through_an_outsider(%a: !t) -> !t {
  // expected-error @below {{which would run before it}}
  %m = linalg.matmul {__fused_op__ = [0]} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  %between = linalg.matmul ins(%m, %a : !t, !t) outs(%a : !t) -> !t
  %n = linalg.matmul {__root_op__ = 0} ins(%between, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @cycle_behind_the_root(%a: !t) -> !t {
  %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  %between = linalg.matmul ins(%m, %a : !t, !t) outs(%a : !t) -> !t
  // expected-error @below {{which needs the dispatch it would join}}
  %n = linalg.matmul {__fused_op__ = [0]} ins(%between, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @cycle_of_two_groups(%a: !t) -> (!t, !t) {
  %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  %other = linalg.matmul {__root_op__ = 1} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  %n = linalg.matmul {__fused_op__ = [0]} ins(%other, %a : !t, !t) outs(%a : !t) -> !t
  // expected-error @below {{cannot wrap the group of}}
  %k = linalg.matmul {__fused_op__ = [1]} ins(%m, %a : !t, !t) outs(%a : !t) -> !t
  return %n, %k : !t, !t
}

// -----

!t = tensor<8x8xf32>
func.func @member_in_a_branch(%a: !t, %flag: i1) -> !t {
  %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  %n = scf.if %flag -> !t {
    // expected-error @below {{cannot move to the block of linalg.matmul}}
    %k = linalg.matmul {__fused_op__ = [0]} ins(%m, %a : !t, !t) outs(%a : !t) -> !t
    scf.yield %k : !t
  } else {
    scf.yield %a : !t
  }
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @member_that_a_branch_would_hide(%a: !t, %b: !t, %flag: i1) -> !t {
  // expected-error @below {{cannot wrap}}
  %m = linalg.matmul {__fused_op__ = [0]} ins(%a, %a : !t, !t) outs(%b : !t) -> !t
  %n = scf.if %flag -> !t {
    %k = linalg.copy {__root_op__ = 0} ins(%m : !t) outs(%a : !t) -> !t
    scf.yield %k : !t
  } else {
    scf.yield %m : !t
  }
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @member_in_a_region(%a: !t) -> !t {
  %n = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    // expected-error @below {{is inside flow.dispatch.region}}
    %m = linalg.matmul {__root_op__ = 0} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
    "flow.return"(%m) : (!t) -> ()
  }, {}) : () -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @scalar_member(%a: !t, %s: f32) -> f32 {
  // expected-error @below {{does not take and give ranked tensors}}
  %n = arith.negf %s {__root_op__ = 0} : f32
  return %n : f32
}

// -----

!t = tensor<8x8xf32>
func.func @effects_in_the_way(%a: !t) -> !t {
  // expected-error @below {{would reorder effects}}
  %m = "unknown.read"() {__fused_op__ = [0]} : () -> !t
  "unknown.write"() : () -> ()
  %n = linalg.matmul {__root_op__ = 0} ins(%m, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @size_only_known_afterwards(%a: !t) -> tensor<?xf32> {
  // expected-error @below {{is not known before it has run}}
  %n = "unknown.make"() {__root_op__ = 0} : () -> tensor<?xf32>
  return %n : tensor<?xf32>
}

// -----

!t = tensor<8x8xf32>
func.func @both_tags(%a: !t) -> !t {
  // expected-error @below {{has both __root_op__ and __fused_op__}}
  %n = linalg.matmul {__root_op__ = 0, __fused_op__ = [0]} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @root_tag_of_text(%a: !t) -> !t {
  // expected-error @below {{__root_op__ needs an integer}}
  %n = linalg.matmul {__root_op__ = "0"} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @member_tag_without_a_list(%a: !t) -> !t {
  // expected-error @below {{__fused_op__ needs a list of one group}}
  %n = linalg.matmul {__fused_op__ = 0} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @member_of_two_groups(%a: !t) -> !t {
  // expected-error @below {{__fused_op__ needs a list of one group}}
  %n = linalg.matmul {__fused_op__ = [0, 1]} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}

// -----

!t = tensor<8x8xf32>
func.func @member_tag_of_text(%a: !t) -> !t {
  // expected-error @below {{__fused_op__ needs an integer}}
  %n = linalg.matmul {__fused_op__ = ["0"]} ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %n : !t
}
