// RUN: rilm build %s --target vulkan -o %t.spv && spirv-val %t.spv
// RUN: rilm build %s --target opencl -o %t.spv && spirv-val %t.spv
// RUN: rilm build %s --target vulkan --emit spvasm -o - | FileCheck %s --check-prefixes=CHECK,GL --implicit-check-not=Float64
// RUN: rilm build %s --target opencl --emit spvasm -o - | FileCheck %s --check-prefixes=CHECK,CL
// RUN: rilm build %s --target cuda -o - | FileCheck %s --check-prefix=PTX

// CHECK: Version: 1.0
// GL: OpCapability Shader
// CL: OpCapability Kernel
// CHECK: OpCapability Linkage
// GL: OpExtInstImport "GLSL.std.450"
// CL: OpExtInstImport "OpenCL.std"
// CHECK: LinkageAttributes "wave" Export
// CHECK: LinkageAttributes "narrow" Export
// CHECK: LinkageAttributes "steps" Export
// CHECK-NOT: "helper" Export
// GL: OpExtInst {{.*}} Normalize
// CL: OpExtInst {{.*}} expm1
// PTX: .visible .func {{.*}} wave(
func.func @wave(%v: vector<3xf32>, %scale: f32) -> (vector<3xf32>, f32) {
  %unit = spirv.GL.Normalize %v : vector<3xf32>
  %grown = math.expm1 %unit : vector<3xf32>
  %first = vector.extract %grown[0] : f32 from vector<3xf32>
  %scaled = call @helper(%first, %scale) : (f32, f32) -> f32
  return %grown, %scaled : vector<3xf32>, f32
}

func.func private @helper(%x: f32, %y: f32) -> f32 {
  %product = arith.mulf %x, %y : f32
  return %product : f32
}

func.func @narrow(%x: i8, %h: vector<2xf16>) -> (i16, vector<2xf16>) {
  %wide = arith.extsi %x : i8 to i16
  %sum = arith.addf %h, %h : vector<2xf16>
  return %wide, %sum : i16, vector<2xf16>
}

func.func @steps(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %last = scf.while (%x = %n) : (i32) -> i32 {
    %more = arith.cmpi sgt, %x, %one : i32
    scf.condition(%more) %x : i32
  } do {
  ^bb0(%x: i32):
    %half = arith.shrsi %x, %one : i32
    scf.yield %half : i32
  }
  return %last : i32
}
