// RUN: iree-dispatch-opt %s --iree-dispatch-py-wrap-fusion-groups --verify-diagnostics

// A tag inside the body of an op is in the wrong place, and must not be passed over in silence.

!t = tensor<8x8xf32>
func.func @member_in_a_scalar_body(%a: !t, %s: f32) -> !t {
  %n = tensor.generate {
  ^bb0(%i: index, %j: index):
    // expected-error @below {{}}
    %x = arith.negf %s {__fused_op__ = [0]} : f32
    tensor.yield %x : f32
  } {__root_op__ = 0} : !t
  return %n : !t
}
