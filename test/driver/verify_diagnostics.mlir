// RUN: iree-dispatch-opt --split-input-file --verify-diagnostics %s | FileCheck %s
// RUN: iree-dispatch-opt --split-input-file --verify-diagnostics < %s | FileCheck %s

// expected-note @below {{see existing symbol definition here}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func @missing_result() -> f32 {
  return // expected-error-re {{has {{[0-9]+}} operands}}
}

// -----

// CHECK: func.func private @after_the_errors
func.func private @after_the_errors()
