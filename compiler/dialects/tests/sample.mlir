#rows = affine_map<(i, j) -> (i, j)>
!grid = tensor<3x5xf32>
#here = loc("model.py":3:4)

func.func private @sink(!grid, i32)

func.func @kernel(%x: !grid, %n: i32 loc(#here)) -> !grid {
  %half = arith.constant 0.5 : f32
  %init = tensor.empty() : !grid
  %scaled = linalg.generic {indexing_maps = [#rows, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%x : !grid) outs(%init : !grid) {
  ^bb0(%in: f32, %out: f32):
    %product = arith.mulf %in, %half : f32 loc(#later)
    linalg.yield %product : f32
  } -> !grid
  %flipped = tosa.reverse %scaled {axis = 1 : i32} : (!grid) -> !grid
  call @sink(%flipped, %n) : (!grid, i32) -> ()
  return %flipped : !grid
}

// A loop that carries two values.
func.func @loops(%buffer: memref<8xf32>, %flag: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %r:2 = scf.for %i = %c0 to %c8 step %c8 iter_args(%a = %zero, %b = %zero) -> (f32, f32) {
    %v = memref.load %buffer[%i] : memref<8xf32>
    %w = scf.if %flag -> f32 {
      scf.yield %v : f32
    } else {
      scf.yield %b : f32
    }
    scf.yield %w, %a : f32, f32
  }
  affine.for %k = 0 to %c8 {
    affine.store %r#1, %buffer[%k] : memref<8xf32>
  }
  cf.cond_br %flag, ^left, ^done(%r#0 : f32)
^left:
  %sum = addf %r#0, %r#1 : f32
  cf.br ^done(%sum : f32)
^done(%result: f32):
  return %result : f32
}

board.module @top(in %clock: i1, out q: i32) {
  %wire, %other = board.latch %clock, %late {id = distinct[0]<1>} : i32
  %late = "arith.addi"(%wire, %wire) : (i32, i32) -> i32
  board.output %late : i32
}

#later = loc(callsite(#here at "main.py":1:1))
