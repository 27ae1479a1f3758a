// RUN: rilm opt -split-input-file -verify-diagnostics %s
// With each annotation's words changed, every diagnostic is a surprise and every annotation is left over.
// RUN: sed 's/undeclared/declared/' %s | not rilm opt -split-input-file -verify-diagnostics 2>&1 | FileCheck %s

// CHECK: :[[@LINE+4]]:{{[0-9]+}}: error: unexpected error: use of {{.*}} SSA value name
// CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: expected error "use of declared SSA" was not produced
func.func @below() -> i32 {
  // expected-error @below {{use of undeclared SSA}}
  return %absent : i32
}

// -----

// CHECK: error: expected error "{{.*}} declared {{.*}} name" was not produced
func.func @above_with_a_regex() -> i32 {
  return %absent : i32
  // expected-error-re @above {{{{use|mention}} of undeclared {{[A-Z]+}} value name}}
}
