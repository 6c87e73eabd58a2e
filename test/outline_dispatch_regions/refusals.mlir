// REQUIRES: upstream
// RUN: iree-dispatch-opt %s --split-input-file --verify-diagnostics \
// RUN:   --iree-dispatch-py-outline-dispatch-regions

"util.func"() <{sym_name = "f", function_type = () -> ()}> ({
  // expected-error @+1 {{a call inside 'util.func', which these bindings do not know, is not valid}}
  "flow.dispatch.region"() ({ "flow.return"() : () -> () }, {}) : () -> ()
  "util.return"() : () -> ()
}) : () -> ()

// -----

// expected-error @+1 {{it is not in a function}}
"flow.dispatch.region"() ({ "flow.return"() : () -> () }, {}) : () -> ()

// -----

func.func @nested() {
  "flow.dispatch.region"() ({
    // expected-error @+1 {{it is inside another}}
    "flow.dispatch.region"() ({ "flow.return"() : () -> () }, {}) : () -> ()
    "flow.return"() : () -> ()
  }, {}) : () -> ()
  return
}

// -----

func.func @no_body() {
  // expected-error @+1 {{it has no body}}
  "flow.dispatch.region"() ({}, {}) : () -> ()
  return
}

// -----

func.func @arguments() {
  // expected-error @+1 {{its body has block arguments}}
  "flow.dispatch.region"() ({
  ^bb0(%x: index):
    "flow.return"() : () -> ()
  }, {}) : () -> ()
  return
}

// -----

func.func @wrong_type(%a: tensor<4xf32>) {
  // expected-error @+1 {{its body is not valid}}
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    // expected-error @+1 {{doesn't match function result type}}
    "flow.return"(%a) : (tensor<4xf32>) -> ()
  }, {}) : () -> tensor<5xf32>
  return
}
