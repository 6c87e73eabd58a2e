// RUN: iree-dispatch-opt --split-input-file --iree-stream-specialize-dispatches %s | FileCheck %s

"stream.executable"() <{sym_name = "first"}> ({
  "stream.executable.export"() <{function_ref = @f, sym_name = "f"}> ({}) : () -> ()
  builtin.module {
    func.func @f(%a: i32) {
      return
    }
  }
  "stream.executable.end"() : () -> ()
}) : () -> ()
"stream.executable"() <{sym_name = "second"}> ({
  "stream.executable.export"() <{function_ref = @f, sym_name = "f"}> ({}) : () -> ()
  builtin.module {
    func.func @f(%a: i32) {
      return
    }
  }
  "stream.executable.end"() : () -> ()
}) : () -> ()

// Each export numbers its sites from zero. An execute op has one constant for each number.
// 
// CHECK-LABEL: func.func @shared_numbers
// CHECK-NEXT: arith.constant 5 : i32
// CHECK-NEXT: %[[SITE0:.+]] = arith.constant 0 : index
// CHECK-NEXT: %[[SITE1:.+]] = arith.constant 1 : index
// CHECK-NEXT: stream.cmd.execute
// CHECK: stream.cmd.dispatch{{.*}}(%[[SITE0]]{{[) ]}}
// CHECK: stream.cmd.concurrent
// CHECK: stream.cmd.dispatch{{.*}}(%[[SITE0]]{{[) ]}}
// CHECK: stream.cmd.dispatch{{.*}}(%[[SITE1]]{{[) ]}}
// CHECK: %[[SITE2:.+]] = arith.constant 2 : index
// CHECK-NEXT: %[[OWN_SITE1:.+]] = arith.constant 1 : index
// CHECK-NEXT: stream.cmd.execute
// CHECK: stream.cmd.dispatch{{.*}}(%[[SITE2]]{{[) ]}}
// CHECK: stream.cmd.dispatch{{.*}}(%[[OWN_SITE1]]{{[) ]}}
func.func @shared_numbers() {
  %five = arith.constant 5 : i32
  %done = "stream.cmd.execute"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    "stream.cmd.dispatch"(%five) <{entry_points = [@first::@f], operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>, resource_accesses = []}> : (i32) -> ()
    "stream.cmd.concurrent"() ({
      "stream.cmd.dispatch"(%five) <{entry_points = [@second::@f], operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>, resource_accesses = []}> : (i32) -> ()
      "stream.cmd.dispatch"(%five) <{entry_points = [@first::@f], operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>, resource_accesses = []}> : (i32) -> ()
      "stream.yield"() : () -> ()
    }) : () -> ()
    "stream.yield"() : () -> ()
  }) : () -> !stream.timepoint
  %later = "stream.cmd.execute"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    "stream.cmd.dispatch"(%five) <{entry_points = [@first::@f], operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>, resource_accesses = []}> : (i32) -> ()
    "stream.cmd.dispatch"(%five) <{entry_points = [@second::@f], operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>, resource_accesses = []}> : (i32) -> ()
    "stream.yield"() : () -> ()
  }) : () -> !stream.timepoint
  return
}
