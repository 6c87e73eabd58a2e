// REQUIRES: upstream
// RUN: iree-dispatch-opt %s | iree-dispatch-opt | FileCheck %s
// RUN: not iree-dispatch-opt %s --emit-bytecode -o %t 2>&1 | FileCheck %s --check-prefix=BYTECODE

// MLIR keeps IREE's attributes as text here, so it does not know that they use aliases.
// CHECK: #features = "+avx2"
// CHECK-NEXT: #cpu = #hal.executable.target<"llvm-cpu", "elf", {cpu_features = #features}>
// CHECK-NEXT: module attributes {hal.device.targets = [#hal.device.target<"local", [#cpu]>], my.map = affine_map<(d0) -> (d0)>}
// BYTECODE: error: {{.*}} write the input with --mlir-print-local-scope
#features = "+avx2"
#seen = affine_map<(i) -> (i)>
#cpu = #hal.executable.target<"llvm-cpu", "elf", {cpu_features = #features}>
module attributes {hal.device.targets = [#hal.device.target<"local", [#cpu]>], my.map = #seen} {
}
