// RUN: rilm opt %s | FileCheck %s

func.func @amd(%a: vector<4xf16>, %c: vector<4xf32>, %resource: vector<4xi32>, %i: i32) {
  %d = amdgpu.mfma 16x16x16 %a * %a + %c blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
  %x = rocdl.raw.buffer.load %resource, %i, %i, %i : f32
  rocdl.raw.buffer.atomic.fadd %x, %resource, %i, %i, %i : f32
  return
}

func.func @intel(%m: memref<24x32xf16>, %i: index, %local: !xegpu.mem_desc<16x64xf16, #xegpu.mem_layout<stride = [1, 16], block = [8, 8]>>) {
  %plain = xegpu.create_nd_tdesc %m : memref<24x32xf16> -> !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 1 : i64>>
  %packed = xegpu.load_nd %plain[%i, 16] <{packed}> : !xegpu.tensor_desc<8x16xf16> -> vector<4x16x2xf16>
  return
}

// CHECK: func.func @amd(%arg0: vector<4xf16>, %arg1: vector<4xf32>, %arg2: vector<4xi32>, %arg3: i32) {
// CHECK: %0 = amdgpu.mfma 16x16x16 %arg0 * %arg0 + %arg1 blgp =  none : vector<4xf16>, vector<4xf16>, vector<4xf32>
// CHECK: %1 = rocdl.raw.buffer.load %arg2, %arg3, %arg3, %arg3 : f32
// CHECK: rocdl.raw.buffer.atomic.fadd %1, %arg2, %arg3, %arg3, %arg3 : f32
// CHECK: func.func @intel(%arg0: memref<24x32xf16>, %arg1: index, %arg2: !xegpu.mem_desc<16x64xf16, #xegpu.mem_layout<block = [8, 8], stride = [1, 16]>>) {
// CHECK: %0 = xegpu.create_nd_tdesc %arg0 : memref<24x32xf16> -> !xegpu.tensor_desc<8x16xf16>
// CHECK: %1 = xegpu.load_nd %0[%arg1, 16] <{packed}> : !xegpu.tensor_desc<8x16xf16> -> vector<4x16x2xf16>
