// RUN: rilm opt -split-input-file -verify-diagnostics %s | FileCheck %s

// CHECK: emitc.include <"math.h">
emitc.include <"math.h">
// CHECK: emitc.global static @table : !emitc.array<2xi8> = dense<[1, 2]>
emitc.global static @table : !emitc.array<2xi8> = dense<[1, 2]>

// CHECK-LABEL: emitc.func @square
emitc.func @square(%x: i32, %n: !emitc.size_t) -> i32 {
  // CHECK: for %arg2 = %arg1 to %arg1 step %arg1 : !emitc.size_t {
  for %i = %n to %n step %n : !emitc.size_t {
    verbatim "use({});" args %i : !emitc.size_t
  }
  // CHECK: expression %arg0 : (i32) -> i32 {
  // CHECK-NEXT: mul %arg0, %arg0
  %result = expression %x : (i32) -> i32 {
    %product = mul %x, %x : (i32, i32) -> i32
    yield %product : i32
  }
  return %result : i32
}

// -----

func.func @two_pointers(%p: !emitc.ptr<i8>) {
  // expected-error @+1 {{requires that at most one operand is a pointer}}
  %sum = emitc.add %p, %p : (!emitc.ptr<i8>, !emitc.ptr<i8>) -> !emitc.ptr<i8>
  return
}

// -----

// expected-error @+1 {{!emitc.lvalue must wrap supported emitc type, but got 'i24'}}
func.func private @odd_width(!emitc.lvalue<i24>)
