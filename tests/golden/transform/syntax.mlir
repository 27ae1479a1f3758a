// RUN: rilm opt %s | rilm opt | FileCheck %s

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_wide(%op: !op {transform.readonly}) -> !op {
    // CHECK: transform.match.structured %arg0 : (!transform.any_op) -> !transform.any_op {
    %found = transform.match.structured %op : (!op) -> !op {
    ^bb0(%it: !op):
      // CHECK: transform.match.structured.dim %arg1[except(0, -1)] {parallel} : !transform.any_op
      transform.match.structured.dim %it[except(0, -1)] {parallel} : !op
      // CHECK: transform.match.structured.input %arg1[all] : !transform.any_op
      transform.match.structured.input %it[all] : !op
      transform.match.structured.yield %it : !op
    }
    transform.yield %found : !op
  }

  transform.named_sequence @cut(%op: !op {transform.consumed}) {
    %size = transform.param.constant 4 : i64 -> !transform.param<i64>
    // CHECK: transform.structured.split %arg0 after %0 {dimension = 1 : i64} : !transform.any_op, !transform.param<i64>
    %halves = transform.structured.split %op after %size {dimension = 1} : !op, !transform.param<i64>
    // CHECK: transform.structured.tile_using_forall %1 tile_sizes *(%0) :
    %tiled, %loop = transform.structured.tile_using_forall %halves tile_sizes *(%size) : (!op, !transform.param<i64>) -> (!op, !op)
    // CHECK: with options = {"depth" = [1 : i64, %0], "top-down" = true} to
    %clean = transform.apply_registered_pass "canonicalize" with options = {"top-down" = true, depth = [1, %size]} to %loop
        : (!op, !transform.param<i64>) -> !op
    transform.yield
  }

  transform.named_sequence @main(%root: !op {transform.consumed}) {
    // CHECK: %updated_root = transform.foreach_match in %arg0
    // CHECK-NEXT: @is_wide -> @cut :
    %new = transform.foreach_match in %root @is_wide -> @cut : (!op) -> !op
    // CHECK: transform.sequence %updated_root, %updated_root : (!transform.any_op, !transform.any_op) failures(suppress) {
    transform.sequence %new, %new : !op, !op failures(suppress) {
    ^bb0(%a: !op, %b: !op):
      // CHECK: {{^ *}}foreach %arg1
      transform.foreach %a : !op {
      ^bb0(%each: !op):
        // CHECK: transform.print %arg3
        transform.print %each : !op
      }
    }
    transform.yield
  }
}
