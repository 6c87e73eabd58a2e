// RUN: iree-dispatch-opt %s --split-input-file --iree-dispatch-py-outline-dispatch-regions -o %t
// RUN: FileCheck %s < %t
// RUN: not grep flow %t
// RUN: iree-dispatch-opt %t --split-input-file --iree-dispatch-py-outline-dispatch-regions \
// RUN:   | diff %t -

!vec = tensor<4xf32>
func.func @captures(%a: !vec, %init: !vec, %scale: f32) -> (!vec, !vec) {
  %r:2 = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %0 = linalg.generic {
        indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
        iterator_types = ["parallel"]} ins(%a, %a : !vec, !vec) outs(%init : !vec) {
    ^bb0(%x: f32, %y: f32, %out: f32):
      %p = arith.mulf %x, %scale : f32
      %q = arith.addf %p, %y : f32
      linalg.yield %q : f32
    } -> !vec
    "flow.return"(%0, %a) : (!vec, !vec) -> ()
  }, {}) {user.note = 7 : i32} : () -> (!vec, !vec)
  %s = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %0 = linalg.copy ins(%r#0 : !vec) outs(%init : !vec) -> !vec
    "flow.return"(%0) : (!vec) -> ()
  }, {}) : () -> !vec
  return %s, %r#1 : !vec, !vec
}
// CHECK-LABEL: func.func private @captures_dispatch_0_elementwise_4_f32(
// CHECK-SAME:    %arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: f32)
// CHECK-NEXT:    %[[SUM:.+]] = linalg.generic {{.+}} ins(%arg0, %arg0 : {{.+}}) outs(%arg1 :
// CHECK:           arith.mulf %{{.+}}, %arg2
// CHECK:         return %[[SUM]], %arg0
// CHECK-LABEL: func.func @captures(
// CHECK-NEXT:    %[[R:.+]]:2 = call @captures_dispatch_0_{{.+}}(%arg0, %arg1, %arg2) {user.note = 7 : i32}
// CHECK-NEXT:    %[[S:.+]] = call @captures_dispatch_1_copy_4_f32(%[[R]]#0, %arg1)
// CHECK-NEXT:    return %[[S]], %[[R]]#1

// -----

!vec = tensor<?xf32>
func.func private @has_effects() -> index
func.func @sizes_and_workload(%a: !vec, %n: index) -> (!vec, index) {
  %c0 = arith.constant 0 : index
  %unrelated = arith.constant 9 : index
  %size = tensor.dim %a, %c0 : !vec
  %twice = arith.addi %size, %size : index
  %shared = arith.muli %n, %n : index
  %effect = func.call @has_effects() : () -> index
  %r = "flow.dispatch.region"(%size, %twice, %shared, %effect)
      <{operandSegmentSizes = array<i32: 1, 3>}> ({
    %0 = linalg.copy ins(%a : !vec) outs(%a : !vec) -> !vec
    "flow.return"(%0) : (!vec) -> ()
  }, {
  ^bb0(%x: index, %y: index, %z: index):
    %sum = arith.subi %x, %y : index
    "flow.return"(%sum, %y, %z) : (index, index, index) -> ()
  }) : (index, index, index, index) -> !vec
  return %r, %shared : !vec, index
}
// CHECK-LABEL: func.func private @sizes_and_workload_dispatch_0_copy_D_f32(%arg0: tensor<?xf32>)
// CHECK-NOT:     arith.subi
// CHECK-LABEL: func.func @sizes_and_workload(
// CHECK-NEXT:    arith.constant 9
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    call @has_effects
// CHECK-NEXT:    call @sizes_and_workload_dispatch_0_copy_D_f32(%arg0)
// CHECK-NEXT:    return

// -----

func.func @no_results(%ok: i1) {
  "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    cf.assert %ok, "checked"
    "flow.return"() : () -> ()
  }, {}) : () -> ()
  return
}
// CHECK-LABEL: func.func private @no_results_dispatch_0(%arg0: i1) {
// CHECK-NEXT:    cf.assert %arg0
// CHECK-NEXT:    return
// CHECK-LABEL: func.func @no_results(
// CHECK-NEXT:    call @no_results_dispatch_0(%arg0) : (i1) -> ()

// -----

!vec = tensor<4xf32>
func.func @blocks(%a: !vec, %b: !vec, %which: i1) -> !vec {
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    cf.cond_br %which, ^one(%a : !vec), ^other
  ^one(%x: !vec):
    "flow.return"(%x) : (!vec) -> ()
  ^other:
    "flow.return"(%b) : (!vec) -> ()
  }, {}) : () -> !vec
  return %r : !vec
}
// CHECK-LABEL: func.func private @blocks_dispatch_0(
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1(%arg1 : tensor<4xf32>), ^bb2
// CHECK-NEXT:  ^bb1(%[[X:.+]]: tensor<4xf32>):
// CHECK-NEXT:    return %[[X]]
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    return %arg2
// CHECK:         call @blocks_dispatch_0(%arg2, %arg0, %arg1)

// -----

!vec = tensor<4xf32>
func.func @loop(%a: !vec, %n: index) -> !vec {
  %r = scf.for %i = %n to %n step %n iter_args(%x = %a) -> !vec {
    %s = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      %0 = linalg.copy ins(%x : !vec) outs(%a : !vec) -> !vec
      "flow.return"(%0) : (!vec) -> ()
    }, {}) : () -> !vec
    scf.yield %s : !vec
  }
  return %r : !vec
}
// CHECK-LABEL: func.func @loop(
// CHECK-NEXT:    scf.for {{.+}} iter_args(%[[X:.+]] = %arg0)
// CHECK-NEXT:      %[[S:.+]] = func.call @loop_dispatch_0_copy_4_f32(%[[X]], %arg0)
// CHECK-NEXT:      scf.yield %[[S]]

// -----

func.func private @f_dispatch_0()
func.func @f() {
  "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    func.call @f_dispatch_0() : () -> ()
    "flow.return"() : () -> ()
  }, {}) : () -> ()
  return
}
module @inner {
  func.func private @f_dispatch_0()
  func.func private @f_dispatch_0_1()
  func.func @f() {
    "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      func.call @f_dispatch_0() : () -> ()
      "flow.return"() : () -> ()
    }, {}) : () -> ()
    return
  }
}
// CHECK-LABEL: func.func private @f_dispatch_0_1() {
// CHECK-NEXT:    call @f_dispatch_0()
// CHECK:       func.func @f()
// CHECK-NEXT:    call @f_dispatch_0_1()
// CHECK-LABEL: module @inner
// CHECK:         func.func private @f_dispatch_0_2() {
// CHECK:         func.func @f()
// CHECK-NEXT:      call @f_dispatch_0_2()
