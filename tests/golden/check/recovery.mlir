// RUN: not rilm check --format gnu %s 2>&1 | FileCheck %s --implicit-check-not=error:
// Every independent error is reported, and none that follows from another.

func.func @one_error_an_op(%x: f32, %n: i32) -> f32 {
  // CHECK: :[[@LINE+1]]:22: error: expected SSA operand
  %a = arith.addf %x, : f32
  // CHECK: :[[@LINE+1]]:23: error: use of undeclared SSA value name; did you mean '%a'?
  %b = arith.mulf %a, %aa : f32
  // CHECK: :[[@LINE+1]]:19: error: 'arith.addf' op operand #0 must be floating-point-like
  %c = arith.addf %n, %n : i32
  %d = arith.negf %c : f32
  // CHECK: :[[@LINE+1]]:8: error: custom op 'arith.mullf' is unknown; did you mean 'arith.mulf'?
  %e = arith.mullf %d, %b : f32
  return %e : f32
}

// -----

func.func @a_wrong_type_is_blamed_once(%x: f32) -> f32 {
  // CHECK: :[[@LINE+1]]:19: error: use of value '%x' expects different type than prior uses: 'i32' vs 'f32'
  %a = arith.addf %x, %x : i32
  return %a : f32
}

// -----

// CHECK: :[[@LINE+1]]:41: error: expected non-function type
func.func @broken_signature(%x: f32, %y: f33x) {
  %a = arith.addf %x, %y : f32
  // CHECK: :[[@LINE+1]]:19: error: use of undeclared SSA value name
  %b = arith.negf %nothing : f32
  return
}

func.func @caller() {
  call @broken_signature() : () -> ()
  // CHECK: :[[@LINE+1]]:3: error: 'func.call' op 'absent' does not reference a valid function
  call @absent() : () -> ()
  return
}

// -----

func.func @missing_brace(%n: index, %m: memref<?xindex>) {
  scf.for %i = %n to %n step %n {
    // CHECK: :[[@LINE+1]]:46: error: expected '}' to end the region
    memref.store %i, %m[%i] : memref<?xindex>
  return
}

func.func @after_it(%n: index) {
  return
}

// -----

func.func @an_unindented_line_is_not_blamed(%n: index, %m: memref<?xindex>) {
  %a = arith.addi %n, %n : index
%b = arith.addi %a, %n : index
  %c = arith.addi %a, %b : index
  scf.for %i = %a to %b step %c {
    // CHECK: :[[@LINE+1]]:46: error: expected '}' to end the region
    memref.store %i, %m[%i] : memref<?xindex>
  return
}

// -----

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected '>' in tensor type
!broken = tensor<4xf32
func.func @uses_a_broken_alias(%t: !broken) -> !broken {
  return %t : !broken
}

// -----

func.func @blocks(%c: i1) {
  // CHECK: :[[@LINE+1]]:18: error: reference to an undefined block; did you mean '^left'?
  cf.cond_br %c, ^lefd(%c : i1), ^right
  // CHECK: :[[@LINE+1]]:10: error: expected non-function type
^left(%a: , %b: i1):
  cf.assert %b, "b"
  return
^right:
  // CHECK: :[[@LINE+1]]:19: error: operand #0 does not dominate this use
  %x = arith.xori %y, %c : i1
  %y = arith.xori %c, %c : i1
  return
}

// -----

func.func @undefined_names_are_still_the_same_value(%v: memref<i32>) {
  acc.atomic.capture {
    // CHECK: :[[@LINE+1]]:26: error: use of undeclared SSA value name
    acc.atomic.read %v = %gone : memref<i32>, memref<i32>, i32
    acc.atomic.update %gone : memref<i32> {
    ^bb0(%old: i32):
      acc.yield %old : i32
    }
  }
  return
}

// -----

func.func @"two words"() {
  // CHECK: :[[@LINE+1]]:3: error: {{.*}}does not reference a valid function; did you mean '@"two words"'?
  call @"two wrds"() : () -> ()
  return
}
