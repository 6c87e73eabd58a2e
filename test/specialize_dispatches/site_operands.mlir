// RUN: iree-dispatch-opt --iree-stream-specialize-dispatches --mlir-print-op-generic %s | FileCheck %s

"stream.executable"() <{sym_name = "kernel"}> ({
  "stream.executable.export"() <{function_ref = @f, sym_name = "f"}> ({}) : () -> ()
  builtin.module {
    func.func @f(%data: !stream.binding, %a: i32, %b: i32, %c: i32) {
      return
    }
  }
  "stream.executable.end"() : () -> ()
}) : () -> ()

// A site keeps its workload, its resources and its attributes.
// 
// CHECK: ^bb0(%{{.+}}: !stream.resource<transient>, %[[SIZE:.+]]: index, %[[GRID:.+]]: index, %[[N:.+]]: i32):
// CHECK: %[[OFFSET:.+]] = "arith.constant"() <{value = 8 : index}>
// CHECK-NEXT: %[[SITE:.+]] = "arith.constant"() <{value = 0 : index}>
// CHECK: ^bb0(%[[DATA:.+]]: !stream.resource<transient>):
// CHECK-NEXT: "stream.cmd.dispatch"(%[[GRID]], %[[N]], %[[SITE]], %[[DATA]], %[[SIZE]], %[[OFFSET]], %[[SIZE]])
// CHECK-SAME: entry_points = [@kernel::@f]
// CHECK-SAME: operandSegmentSizes = array<i32: 1, 2, 1, 1, 1, 1>
// CHECK-SAME: resource_accesses = [3 : i32]
// CHECK-SAME: user.note = 1
func.func @whole_site(%buffer: !stream.resource<transient>, %size: index, %grid: index, %n: i32) {
  %five = arith.constant 5 : i32
  %offset = arith.constant 8 : index
  %done = "stream.cmd.execute"(%buffer, %size) <{operandSegmentSizes = array<i32: 1, 1, 0>}> ({
  ^bb0(%data: !stream.resource<transient>):
    "stream.cmd.dispatch"(%grid, %five, %n, %five, %data, %size, %offset, %size)
        <{entry_points = [@kernel::@f], operandSegmentSizes = array<i32: 1, 3, 1, 1, 1, 1>, resource_accesses = [3 : i32]}>
        {user.note = 1} : (index, i32, i32, i32, !stream.resource<transient>, index, index, index) -> ()
    "stream.yield"() : () -> ()
  }) : (!stream.resource<transient>, index) -> !stream.timepoint
  return
}
