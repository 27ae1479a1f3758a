// RUN: rilm opt -split-input-file -verify-diagnostics %s

module attributes {transform.with_named_sequence} {
  // expected-error @+1 {{argument #0 is consumed in the body but is not marked as such}}
  transform.named_sequence @peek(%op: !transform.any_op {transform.readonly}) {
    %generic = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @+1 {{recursion not allowed in named sequences}}
  transform.named_sequence @again() {
    transform.include @again failures(propagate) () : () -> ()
    transform.yield
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @+1 {{expected number of loops to tile (2) to match number of `loops` results (1)}}
  %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [4, 0, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
}

// -----

pdl.pattern : benefit(1) {
  // expected-error @+1 {{expected a bindable user when defined in the matcher body of a `pdl.pattern`}}
  %unused = operand
  %root = operation "arith.addi"
  rewrite %root with "fold"
}
