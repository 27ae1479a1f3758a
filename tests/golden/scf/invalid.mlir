// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @yield_type(%n: index, %x: f32) {
  // expected-error@below {{'scf.for' op 0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'index'}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    scf.yield %n : index
  }
  return
}

// -----

func.func @yields_nothing(%n: index, %x: f32) {
  // expected-error@below {{'scf.for' op along control flow edge from Operation scf.yield to Region #0: region branch point has 0 operands, but region successor needs 1 inputs}}
  // expected-note@below {{region branch point}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
  }
  return
}

// -----

func.func @no_else(%c: i1, %x: f32) {
  // expected-error@below {{'scf.if' op must have an else block if defining values}}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @else_type(%c: i1, %x: f32) {
  // expected-error@below {{'scf.if' op along control flow edge from Operation scf.yield to parent: successor operand type #0 'i1' should match successor input type #0 'f32'}}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    // expected-note@below {{region branch point}}
    scf.yield %c : i1
  }
  return
}

// -----

func.func @second_block_yields_nothing(%x: f32) {
  // expected-error@below {{'scf.execute_region' op along control flow edge from Operation scf.yield to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  %0 = scf.execute_region -> f32 {
    cf.br ^next
  ^next:
    // expected-note@below {{region branch point}}
    scf.yield
  }
  return
}

// -----

func.func @back_edge(%c: i1, %x: f32) {
  // expected-error@below {{'scf.while' op along control flow edge from Operation scf.yield to Region #0: successor operand type #0 'i1' should match successor input type #0 'f32'}}
  scf.while (%a = %x) : (f32) -> () {
    scf.condition(%c)
  } do {
    // expected-note@below {{region branch point}}
    scf.yield %c : i1
  }
  return
}

// -----

func.func @zero_step(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error@below {{'scf.parallel' op constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @reduction_type(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error@below {{'scf.reduce' op expects type of 0-th reduction operand: 'index' to be the same as the 0-th result type: 'f32'}}
    scf.reduce(%n : index) {
    ^combine(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  return
}

// -----

func.func @repeated_case(%n: index) {
  // expected-error@below {{'scf.index_switch' op has duplicate case value: 4}}
  scf.index_switch %n case 4 { scf.yield } case 4 { scf.yield } default {}
  return
}

// -----

func.func @bound_count() {
  // expected-error@below {{expected 2 upper bound values, got 1}}
  scf.forall (%i, %j) in (4) {}
  return
}

// -----

func.func @mapping_count() {
  // expected-error@below {{'scf.forall' op mapping attribute size must match op rank}}
  scf.forall (%i, %j) in (4, 4) {} {mapping = [#gpu.thread<x>]}
  return
}

// -----

func.func @not_shared(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error@below {{'tensor.parallel_insert_slice' op may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @not_combining(%x: f32) {
  scf.forall (%i) in (1) {
    // expected-error@below {{'scf.forall.in_parallel' op expected only ParallelCombiningOpInterface ops}}
    scf.forall.in_parallel {
      %0 = math.exp %x : f32
    }
  }
  return
}
