// REQUIRES: upstream
// RUN: iree-dispatch-opt --iree-stream-specialize-dispatches %s 2>&1 | FileCheck %s

// IREE's verifier rejects this site. Upstream's does not know the op.

// CHECK: remark: @short::@f is not specialized: a site's operands do not match
// CHECK: func.func @f(%{{[a-z0-9]+}}: i32, %{{[a-z0-9]+}}: i32) {
"stream.executable"() <{sym_name = "short"}> ({
  "stream.executable.export"() <{function_ref = @f, sym_name = "f"}> ({}) : () -> ()
  builtin.module {
    func.func @f(%a: i32, %b: i32) {
      return
    }
  }
  "stream.executable.end"() : () -> ()
}) : () -> ()
func.func @too_few_operands() {
  %five = arith.constant 5 : i32
  %done = "stream.cmd.execute"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    "stream.cmd.dispatch"(%five) <{entry_points = [@short::@f], operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>, resource_accesses = []}> : (i32) -> ()
    "stream.yield"() : () -> ()
  }) : () -> !stream.timepoint
  return
}
