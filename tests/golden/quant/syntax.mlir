// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

func.func private @stored(!quant.any<u4>, !quant.any<i8<-5:5>:f32>, !quant.calibrated<f32<-0.25:2.0>>)
func.func private @uniform(!quant.uniform<ui8<0:255>:f16, 0.5:128>, !quant.uniform<si8:f32:1, {0.25:3, 2.0:0}>)
func.func @blocks(%x: tensor<2x4xf32>) {
  %0 = quant.qcast %x : tensor<2x4xf32> to tensor<2x4x!quant.uniform<i8:f32:{0:1,1:2}, {{0.1:1,2.0},{3.0,4.0:-4}}>>
  return
}

// CHECK: module {
// CHECK-NEXT: func.func private @stored(!quant.any<u4>, !quant.any<i8<-5:5>:f32>, !quant.calibrated<f32<-2.500000e-01:2.000000e+00>>)
// CHECK-NEXT: func.func private @uniform(!quant.uniform<u8:f16, 5.000000e-01:128>, !quant.uniform<i8:f32:1, {2.500000e-01:3,2.000000e+00}>)
// CHECK-NEXT: func.func @blocks(%arg0: tensor<2x4xf32>) {
// CHECK-NEXT{LITERAL}: %0 = quant.qcast %arg0 : tensor<2x4xf32> to tensor<2x4x!quant.uniform<i8:f32:{0:1, 1:2}, {{1.000000e-01:1, 2.000000e+00}, {3.000000e+00, 4.000000e+00:-4}}>>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
