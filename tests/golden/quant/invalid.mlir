// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error@below {{illegal storage type size: 64}}
!wide = !quant.any<i64>

// -----

// expected-error@below {{illegal storage type prefix}}
!signed = !quant.any<s8>

// -----

// expected-error@below {{illegal storage type maximum: 16}}
!beyond = !quant.uniform<u4<0:16>:f32, 1.0>

// -----

// expected-error@below {{illegal storage min and storage max: (3:3)}}
!empty = !quant.uniform<i8<3:3>:f32, 1.0>

// -----

// expected-error@below {{scale 1.000000e+05 out of expressed type range [5.960464e-08, 6.550400e+04]}}
!huge = !quant.uniform<i8:f16, 1.0e+5>

// -----

// expected-error@below {{tensor literal is invalid; ranks are not consistent between elements}}
!ragged = !quant.uniform<i8:f32:{0:1}, {{1.0}, {1.0, 2.0}}>

// -----

// expected-error@below {{illegal min and max: (2.000000e+00:1.000000e+00)}}
!backward = !quant.calibrated<f32<2.0:1.0>>

// -----

// expected-error@below {{unknown quantized type affine}}
!unknown = !quant.affine<i8>

// -----

func.func @expressed(%x: f16) {
  // expected-error@below {{expressed type in quantized type expected to match float type}}
  %0 = quant.qcast %x : f16 to !quant.uniform<i8:f32, 1.0>
  return
}

// -----

func.func @storage(%x: i16) {
  // expected-error@below {{storage type in quantized type expected to match integer type}}
  %0 = quant.scast %x : i16 to !quant.uniform<i8:f32, 1.0>
  return
}

// -----

func.func @axis(%x: tensor<2xf32>) {
  // expected-error@below {{quantized dimension must be less than tensor rank}}
  %0 = quant.qcast %x : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32:1, {1.0, 2.0}>>
  return
}

// -----

func.func @block(%x: tensor<5xf32>) {
  // expected-error@below {{tensor dimension size 5 at axis 0 must be divisible by the corresponding block size 2}}
  %0 = quant.qcast %x : tensor<5xf32> to tensor<5x!quant.uniform<i8:f32:{0:2}, {1.0, 2.0}>>
  return
}
