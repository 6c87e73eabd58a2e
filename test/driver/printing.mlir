// RUN: iree-dispatch-opt %s | FileCheck %s
// RUN: iree-dispatch-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: iree-dispatch-opt %s -mlir-print-local-scope --mlir-print-debuginfo \
// RUN:   --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=LOCAL

// CHECK: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK: dense<[1, 2, 3]>
// GENERIC: "affine.apply"
// LOCAL: dense_resource<__elided__>
// LOCAL: affine.apply affine_map<(d0) -> (d0 + 1)>(%arg0) loc("model.py":7:1)
func.func @f(%i: index) {
  %weights = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i) loc("model.py":7:1)
  return
}
