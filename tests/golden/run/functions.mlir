// The ops that are not plain functions of one float, on the evaluator and as their expansions.
// RUN: rilm run %s --device interp | FileCheck %s --match-full-lines
// RUN: rilm run %s --device cpu | FileCheck %s --match-full-lines

func.func private @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %pair = vector.from_elements %re, %im : vector<2xf32>
  vector.print %pair : vector<2xf32>
  return
}

func.func @main() {
  // CHECK: ( -27, 1024, 0, -1 )
  %bases = util.unfoldable_constant dense<[-3, 2, 5, -1]> : vector<4xi32>
  %powers = util.unfoldable_constant dense<[3, 10, -1, -3]> : vector<4xi32>
  %ipowi = math.ipowi %bases, %powers : vector<4xi32>
  vector.print %ipowi : vector<4xi32>

  // CHECK-NEXT: ( -27, 1024, 0.2, -1 )
  %floats = arith.sitofp %bases : vector<4xi32> to vector<4xf32>
  %fpowi = math.fpowi %floats, %powers : vector<4xf32>, vector<4xi32>
  vector.print %fpowi : vector<4xf32>

  // CHECK-NEXT: ( -24, 2048, 2.5, -0.125 )
  %ldexp = spirv.GL.Ldexp %floats : vector<4xf32>, %powers : vector<4xi32> -> vector<4xf32>
  vector.print %ldexp : vector<4xf32>

  // CHECK-NEXT: ( 1, 1, 2, -1 )
  %highest = spirv.GL.FindSMsb %bases : vector<4xi32>
  vector.print %highest : vector<4xi32>

  // CHECK-NEXT: ( -3, 6, -3 )
  %a = util.unfoldable_constant dense<[1.0, 2.0, 3.0]> : vector<3xf32>
  %b = util.unfoldable_constant dense<[4.0, 5.0, 6.0]> : vector<3xf32>
  %cross = spirv.GL.Cross %a, %b : vector<3xf32>
  vector.print %cross : vector<3xf32>

  // CHECK-NEXT: 2.71875
  %one = util.unfoldable_constant 1.0 : f16
  %e = math.exp %one : f16
  vector.print %e : f16

  // Squaring these parts would overflow.
  // CHECK-NEXT: 5e+30
  // CHECK-NEXT: ( 0.28, 0.96 )
  // CHECK-NEXT: ( 2e+15, 1e+15 )
  %huge = complex.constant [3.0e30 : f32, 4.0e30 : f32] : complex<f32>
  %size = complex.abs %huge : complex<f32>
  vector.print %size : f32
  %other = complex.constant [4.68e30 : f32, -1.76e30 : f32] : complex<f32>
  %quotient = complex.div %huge, %other : complex<f32>
  call @show(%quotient) : (complex<f32>) -> ()
  %root = complex.sqrt %huge : complex<f32>
  call @show(%root) : (complex<f32>) -> ()
  return
}
