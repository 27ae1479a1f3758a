// RUN: rilm run %s --device interp | FileCheck %s --match-full-lines
// RUN: rilm run %s --device cpu | FileCheck %s --match-full-lines
// RUN: rilm opt %s --canonicalize --cse | rilm run - --device interp | FileCheck %s --match-full-lines

func.func private @fibonacci(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %is_first = arith.cmpi sle, %n, %c1 : i32
  cf.cond_br %is_first, ^done(%n : i32), ^recur
^recur:
  %m = arith.subi %n, %c1 : i32
  %a = call @fibonacci(%m) : (i32) -> i32
  %l = arith.subi %m, %c1 : i32
  %b = call @fibonacci(%l) : (i32) -> i32
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
^done(%result: i32):
  return %result : i32
}

func.func private @pick(%flag: i32, %a: i32, %b: i32) -> i32 {
  cf.switch %flag : i32, [default: ^out(%flag : i32), -1: ^out(%a : i32), 7: ^out(%b : i32)]
^out(%picked: i32):
  return %picked : i32
}

func.func private @cbrtf(f32) -> f32

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %ten = arith.constant 10 : i32
  %seven = arith.constant 7 : i32

  // CHECK: 55
  %fibonacci = call @fibonacci(%ten) : (i32) -> i32
  vector.print %fibonacci : i32
  // CHECK-NEXT: 10
  %picked = call @pick(%seven, %fibonacci, %ten) : (i32, i32, i32) -> i32
  vector.print %picked : i32

  // A loop that updates a tensor leaves the first one as it was.
  // CHECK-NEXT: ( 0, 1, 4, 9 )
  // CHECK-NEXT: ( 5, 5, 5, 5 )
  %fives = arith.constant dense<5> : tensor<4xindex>
  %squares = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %fives) -> tensor<4xindex> {
    %square = arith.muli %i, %i : index
    %next = tensor.insert %square into %so_far[%i] : tensor<4xindex>
    scf.yield %next : tensor<4xindex>
  }
  %new = vector.transfer_read %squares[%c0], %c0 : tensor<4xindex>, vector<4xindex>
  %old = vector.transfer_read %fives[%c0], %c0 : tensor<4xindex>, vector<4xindex>
  vector.print %new : vector<4xindex>
  vector.print %old : vector<4xindex>

  // CHECK-NEXT: 14
  %total = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c0) -> index {
    %square = tensor.extract %squares[%i] : tensor<4xindex>
    scf.reduce(%square : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  vector.print %total : index

  // CHECK-NEXT: 16
  %power = scf.while (%x = %c1) : (index) -> index {
    %is_small = arith.cmpi ult, %x, %total : index
    scf.condition(%is_small) %x : index
  } do {
  ^bb0(%x: index):
    %doubled = arith.addi %x, %x : index
    scf.yield %doubled : index
  }
  vector.print %power : index

  // 1 + 4 + 7, since the lesser bound is 10.
  // CHECK-NEXT: 12
  %steps = affine.for %i = 1 to min affine_map<()[s] -> (s, 10)>()[%power] step 3 iter_args(%sum = %c0) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  vector.print %steps : index

  // CHECK-NEXT: 3
  %cube = arith.constant 27.0 : f32
  %root = call @cbrtf(%cube) : (f32) -> f32
  vector.print %root : f32
  return
}
