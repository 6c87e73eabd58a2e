// RUN: iree-dispatch-opt --iree-stream-specialize-dispatches --mlir-print-debuginfo --mlir-print-local-scope %s | FileCheck %s

// A table has the locations of its constants, column by column and each once.
// 
// CHECK: arith.constant dense<{{.+}}> : tensor<2x2xi32> loc(fused["one", "three", "two"])
"stream.executable"() <{sym_name = "kernel"}> ({
  "stream.executable.export"() <{function_ref = @f, sym_name = "f"}> ({}) : () -> ()
  builtin.module {
    func.func @f(%a: i32, %b: i32) {
      return
    }
  }
  "stream.executable.end"() : () -> ()
}) : () -> ()
// CHECK: arith.constant 0 : index loc("first site")
// CHECK: arith.constant 1 : index loc("second site")
// CHECK: loc("first site")
// CHECK: loc("second site")
func.func @located() {
  %one = arith.constant 1 : i32 loc("one")
  %two = arith.constant 2 : i32 loc("two")
  %three = arith.constant 3 : i32 loc("three")
  %done = "stream.cmd.execute"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    "stream.cmd.dispatch"(%one, %two) <{entry_points = [@kernel::@f], operandSegmentSizes = array<i32: 0, 2, 0, 0, 0, 0>, resource_accesses = []}> : (i32, i32) -> () loc("first site")
    "stream.cmd.dispatch"(%three, %one) <{entry_points = [@kernel::@f], operandSegmentSizes = array<i32: 0, 2, 0, 0, 0, 0>, resource_accesses = []}> : (i32, i32) -> () loc("second site")
    "stream.yield"() : () -> ()
  }) : () -> !stream.timepoint
  return
}
