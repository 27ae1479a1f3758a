// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error@below {{'func.func' op symbol declaration cannot have public visibility}}
func.func @public_declaration(i32)

// -----

// expected-error@below {{custom op 'func.func' expected SSA identifier}}
func.func private @mixed(%a: i32, f32)

// -----

// expected-error@below {{custom op 'func.func' expected type instead of SSA identifier}}
func.func private @mixed(i32, %b: f32)

// -----

// expected-error@below {{custom op 'func.func' expected non-empty function body}}
func.func @empty() {}

// -----

// expected-error@below {{'func.func' op arguments may only have dialect attributes}}
func.func private @plain_attribute(i32 {flag})

// -----

// expected-error@below {{custom op 'func.func' 'sym_name' is an inferred attribute and should not be specified in the explicit attribute dictionary}}
func.func private @named_twice() attributes {sym_name = "other"}

// -----

"func.func"() <{function_type = (i32) -> (), sym_name = "entry"}> ({
^entry(%a: f32):
  // expected-error@below {{custom op 'return' is unknown (tried 'builtin.return' as well)}}
  return
}) : () -> ()

// -----

func.func @too_few() -> i32 {
  // expected-error@below {{'func.return' op has 0 operands, but enclosing function (@too_few) returns 1}}
  return
}

// -----

func.func @wrong_type(%a: f32) -> i32 {
  // expected-error@below {{type of return operand 0 ('f32') doesn't match function result type ('i32') in function @wrong_type}}
  return %a : f32
}

// -----

func.func @missing_callee() {
  // expected-error@below {{'func.call' op 'nowhere' does not reference a valid function}}
  call @nowhere() : () -> ()
  return
}

// -----

func.func @wrong_argument(%a: f32, %b: i32) {
  // expected-error@below {{'func.call' op operand type mismatch: expected operand type 'i32', but provided 'f32' for operand number 1}}
  call @wrong_argument(%a, %a) : (f32, f32) -> ()
  return
}

// -----

func.func @wrong_result() -> i32 {
  // expected-error@below {{'func.call' op result type mismatch at index 0}}
  // expected-note@below {{op result types: 'i64'}}
  // expected-note@below {{function result types: 'i32'}}
  %0 = call @wrong_result() : () -> i64
  %1 = arith.trunci %0 : i64 to i32
  return %1 : i32
}

// -----

func.func @reference() {
  // expected-error@below {{'func.constant' op reference to function with mismatched type}}
  %0 = func.constant @reference : (i32) -> ()
  return
}

// -----

func.func @outer() {
  // expected-error@below {{'func.func' op symbol's parent must have the SymbolTable trait}}
  func.func private @inner()
  return
}
