// RUN: rilm opt %s
#rows = affine_map<(i, j) -> (i floordiv 2, j)>
!image = tensor<4x?xf32>

// Adds up the first column.
func.func @total(%image: !image, %count: index) -> f32 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %total = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %zero) -> (f32) {
    %pixel = tensor.extract %image[%i, %c0] : !image
    %next = "arith.addf"(%sum, %pixel) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    scf.yield %next : f32
  }
  cf.br ^exit(%total : f32)
^exit(%result: f32):
  return %result : f32
}
