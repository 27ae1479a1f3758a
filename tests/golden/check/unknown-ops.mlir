// RUN: not rilm check --format gnu %s 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// RUN: not rilm opt %s 2>&1 | FileCheck %s --check-prefix=OPT

// OPT: :[[@LINE+2]]:1: error: Dialect `board' not found for custom op 'board.module'
// CHECK: :[[@LINE+1]]:1: warning: dialect 'board' is unknown
board.module @top(in %clock: !board.clock, in %a: i32,
                  out q: i32) attributes {layout = {rows = [1, 2]}} {
  %q, %ready = board.latch %clock, %later {id = 1} : i32
  %later = arith.addi %a, %q : i32
  // CHECK: :[[@LINE+1]]:21: error: 'arith.addf' op operand #0 must be floating-point-like
  %bad = arith.addf %a, %a : i32
  board.when %ready {
    // CHECK: :[[@LINE+1]]:21: error: use of undeclared SSA value name
    %x = arith.addi %nowhere, %a : i32
  } otherwise {
    wire %a
  }
  board.output %q : i32
}

func.func @around(%x: f32) -> i64 {
  %y = board.sample %x
      scale = 2.0 : f32 -> i64
  // CHECK: :[[@LINE+1]]:8: error: custom op 'arth.addi' is unknown; did you mean 'arith.addi'?
  %z = arth.addi %y, %y : i64
  %w = arith.addi %z, %y : i64
  // CHECK: :[[@LINE+1]]:3: warning: 'util.return' is not among the known ops of 'util'
  util.return %w : i64
}
