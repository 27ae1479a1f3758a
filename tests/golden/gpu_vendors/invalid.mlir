// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @f(%m: memref<4xf32, 3>, %i: i32) {
  // expected-error @below {{Buffer ops must operate on a memref in global memory}}
  %x = amdgpu.raw_buffer_load %m[%i] : memref<4xf32, 3>, i32 -> f32
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: i32) {
  // expected-error @below {{Expected 2 indices to memref}}
  %x = amdgpu.raw_buffer_load %m[%i] : memref<4x4xf32>, i32 -> f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{Attribute value must be between 1 and 15}}
  %y = amdgpu.dpp %x %x row_shl(16 : i32) : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{Attribute 'row_shl' value not specified}}
  %y = amdgpu.dpp %x %x row_shl : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{quad_perm attribute must have exactly 4 elements}}
  %y = amdgpu.dpp %x %x quad_perm([1 : i32, 2 : i32]) : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{row_length attribute must either be 16 or 32.}}
  %y = amdgpu.permlane_swap %x 8 : i32
  return
}

// -----

func.func @f(%a: vector<8xf16>, %c: vector<8xi32>) {
  // expected-error @below {{expected int sources with int destination}}
  %d = amdgpu.wmma 16x16x16 %a * %a + %c : vector<8xf16>, vector<8xf16>, vector<8xi32>
  return
}

// -----

func.func @f(%a: vector<4xf16>, %b: vector<4xbf16>, %c: vector<4xf32>) {
  // expected-error @below {{expected both non-small-float source operand types to match exactly}}
  %d = amdgpu.mfma 16x16x16 %a * %b + %c blgp = none : vector<4xf16>, vector<4xbf16>, vector<4xf32>
  return
}

// -----

// expected-error @below {{element type must be 1, 2, 4, or 8 bytes wide but type 'i4' is 0 bytes wide.}}
func.func private @f(!amdgpu.tdm_gather_base<i4, i16>)

// -----

// expected-error @below {{index type must be i16 or i32 but index type is 'i8'.}}
func.func private @f(!amdgpu.tdm_gather_base<i8, i8>)

// -----

!shared = memref<64x64xf16, 3>
func.func @f(%s: !shared, %g: memref<64x64xf16>, %i: index) {
  // expected-error @below {{bypassL1 does not satify alignment for 'memref<64x64xf16, 3>' with destination element 4. Unset bypassL1, or set destination element to 8}}
  %t = nvgpu.device_async_copy %g[%i, %i], %s[%i, %i], 4 {bypassL1} : memref<64x64xf16> to !shared
  return
}

// -----

!shared = memref<64x64xf16, 3>
func.func @f(%s: !shared, %g: memref<64x64xf16>, %i: index) {
  // expected-error @below {{destination memref must have a memory space attribute of IntegerAttr(3) or gpu::AddressSpaceAttr(Workgroup)}}
  %t = nvgpu.device_async_copy %s[%i, %i], %g[%i, %i], 4 : !shared to memref<64x64xf16>
  return
}

// -----

func.func @f(%a: vector<4x2xi16>) {
  // expected-error @below {{expected input data type (i4,i8,f16,bf16,tf32,f64) supported by nvgpu.mma.sync}}
  %d = nvgpu.mma.sync(%a, %a, %a) {mmaShape = [16, 8, 16]} : (vector<4x2xi16>, vector<4x2xi16>, vector<4x2xi16>) -> vector<4x2xi16>
  return
}

// -----

func.func @f() {
  // expected-error @below {{has type 'vector<32x64xf32>'. It does not fit into warp-group level (wgmma) matrix multiplication instruction (or not supported yet)}}
  %c = nvgpu.warpgroup.mma.init.accumulator -> !nvgpu.warpgroup.accumulator<fragmented = vector<32x64xf32>>
  return
}

// -----

func.func @f(%c: !nvgpu.warpgroup.accumulator<fragmented = vector<64x32xf32>>, %s: memref<64x64xf32, 3>) {
  // expected-error @below {{results ['vector<64x32xf32>'][32] values. However, destination memref[64][64]  does not have same size as results}}
  nvgpu.warpgroup.mma.store %c, %s : !nvgpu.warpgroup.accumulator<fragmented = vector<64x32xf32>> to memref<64x64xf32, 3>
  return
}

// -----

!shared = memref<64x64xf16, 3>
func.func @f(%s: !shared, %d: !nvgpu.tensormap.descriptor<tensor = !shared, swizzle = none, l2promo = none, oob = zero, interleave = none>) {
  // expected-error @below {{supports only swizzle_128b is supported for the time being}}
  %w = nvgpu.warpgroup.generate.descriptor %s, %d : !shared, !nvgpu.tensormap.descriptor<tensor = !shared, swizzle = none, l2promo = none, oob = zero, interleave = none> -> !nvgpu.warpgroup.descriptor<tensor = !shared>
  return
}

// -----

func.func @f(%x: i32, %c: i1) {
  // expected-error @below {{vote.sync 'ballot' returns an i32}}
  %y = nvvm.vote.sync ballot %x, %c -> i1
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{'fmin' redux kind unsupported with 'i32' type. Only supported type is 'f32'.}}
  %y = nvvm.redux.sync fmin %x, %x : i32 -> i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{match.sync 'all' returns a two element struct with first element as i32 and second element as i1}}
  %y = nvvm.match.sync all %x, %x : i32 -> i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{mode 'f4e' requires 'hi' operand.}}
  %y = nvvm.prmt #nvvm.permute_mode<f4e> %x, %x : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{barrier id is missing, it should be set between 0 to 15}}
  nvvm.barrier number_of_threads = %x
  return
}

// -----

func.func @f() {
  // expected-error @below {{`id` must be between 0 and 15}}
  nvvm.pmevent id = 16
  return
}

// -----

func.func @f() {
  // expected-error @below {{new register size must be multiple of 8}}
  nvvm.setmaxregister increase 25
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{Only {rn,rz,rna} rounding modes supported for ConvertFloatToTF32Op.}}
  %y = nvvm.convert.float.to.tf32 %x
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{Only 'f6E2M3FN' and 'f6E3M2FN' types are supported for conversions from f32x2 to f6x2.}}
  %y = nvvm.convert.f32x2.to.f6x2 %x, %x : i16 (f8E5M2)
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{Only 'f8E4M3FN', 'f8E5M2', and 'f8E8M0FNU' types are supported for conversions from f32x2 to f8x2}}
  %y = nvvm.convert.f32x2.to.f8x2 %x, %x : i16 (f16)
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{random_bits is required for RS rounding mode.}}
  %y = nvvm.convert.f32x2.to.f16x2 %x, %x {rnd = #nvvm.fp_rnd_mode<rs>} : vector<2xf16>
  return
}

// -----

func.func @f(%p: !llvm.ptr<4>) {
  // expected-error @below {{prefetch to cache level requires a generic, global, or local pointer}}
  nvvm.prefetch level = L1, %p : !llvm.ptr<4>
  return
}

// -----

func.func @f(%p: !llvm.ptr<3>, %g: !llvm.ptr<1>) {
  // expected-error @below {{CG cache modifier is only support for 16 bytes copy.}}
  nvvm.cp.async.shared.global %p, %g, 8, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>
  return
}

// -----

func.func @f(%p: !llvm.ptr<7>) {
  // expected-error @below {{mbarrier in shared_cluster space cannot return any value}}
  %s = nvvm.mbarrier.arrive %p : !llvm.ptr<7> -> i64
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{to use im2col mode, the tensor has to be at least 3-dimensional}}
  nvvm.cp.async.bulk.tensor.prefetch %p, box[%i, %i] {mode = #nvvm.tma_load_mode<im2col>} : !llvm.ptr
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{im2col offsets expected 2 (provided 0)}}
  nvvm.cp.async.bulk.tensor.prefetch %p, box[%i, %i, %i] {mode = #nvvm.tma_load_mode<im2col_w>} : !llvm.ptr
  return
}

// -----

func.func @f(%p: !llvm.ptr<6>) {
  // expected-error @below {{invalid result type length 1 for shape shape_16x128b in tcgen05.ld Op}}
  %x = nvvm.tcgen05.ld %p {shape = #nvvm.tcgen05_ldst_shape<shape_16x128b>} : i32
  return
}

// -----

func.func @f(%p: !llvm.ptr<6>, %d: i64) {
  // expected-error @below {{Shape 32x128b requires multicast warpx4 for tcgen05.cp Op}}
  nvvm.tcgen05.cp %p, %d {shape = #nvvm.tcgen05_cp_shape<shape_32x128b>}
  return
}

// -----

func.func @f(%x: f64) {
  // expected-error @below {{result #0 must be LLVM structure type, but got 'f64'}}
  %y = nvvm.mma.sync A[%x] B[%x] C[%x] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 4>} : (f64, f64, f64) -> f64
  return
}

// -----

func.func @f(%x: f64) {
  // expected-error @below {{result #0 must be LLVM structure type, but got 'f64'}}
  %y = nvvm.mma.sync A[%x] B[%x] C[%x] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (f64, f64, f64) -> f64
  return
}

// -----

!block = !xegpu.tensor_desc<8x16xf16>
func.func @f(%d: !block) {
  // expected-error @below {{Invalid number of offsets.}}
  %e = xegpu.update_nd_offset %d, [1] : !block
  return
}

// -----

!block = !xegpu.tensor_desc<8x16xf16>
func.func @f(%d: !block) {
  // expected-error @below {{Result shape [16, 8] is not consistent with tensor descriptor '!xegpu.tensor_desc<8x16xf16>'}}
  %v = xegpu.load_nd %d : !block -> vector<16x8xf16>
  return
}

// -----

func.func @f(%m: memref<64xf32>, %o: vector<4xindex>) {
  // expected-error @below {{Incorrect TensorDesc shape. Expected is [4]}}
  %d = xegpu.create_tdesc %m, %o : memref<64xf32>, vector<4xindex> -> !xegpu.tensor_desc<8xf32, #xegpu.scatter_tdesc_attr<>>
  return
}

// -----

// expected-error @below {{cannot distribute [8, 16] using #xegpu.layout<inst_data = [3, 16]>}}
func.func private @f(!xegpu.tensor_desc<8x16xf16, #xegpu.layout<inst_data = [3, 16]>>)

// -----

// expected-error @below {{duplicate key 'block in mem layout attribute}}
func.func private @f(!xegpu.mem_desc<8x16xf16, #xegpu.mem_layout<block = [1], block = [2]>>)

// -----

func.func @f(%p: !llvm.ptr<1>, %i: i32) {
  // expected-error @below {{tile_width for 32 bit elements should be equal to 8 or 16}}
  xevm.blockprefetch2d %p, %i, %i, %i, %i, %i <{elem_size_in_bits = 32 : i32, tile_width = 4 : i32, tile_height = 8 : i32, v_blocks = 1 : i32}> : (!llvm.ptr<1>, i32, i32, i32, i32, i32)
  return
}

// -----

func.func @f(%p: !llvm.ptr<1>, %i: i32) {
  // expected-error @below {{transpose is only supported for 32 and 64 bit elements}}
  %v = xevm.blockload2d %p, %i, %i, %i, %i, %i <{elem_size_in_bits = 16 : i32, tile_width = 16 : i32, tile_height = 8 : i32, v_blocks = 1 : i32, transpose = true, pack_register = false}> : (!llvm.ptr<1>, i32, i32, i32, i32, i32) -> vector<8xi16>
  return
}

// -----

func.func @f(%p: !llvm.ptr<1>) {
  // expected-error @below {{vector size must be 2, 4 or 8 for element type > 8 bits}}
  %v = xevm.blockload %p : (!llvm.ptr<1>) -> vector<16xi16>
  return
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_70">] {
  // expected-error @below {{is not supported on sm_70}}
  %x = nvvm.read.ptx.sreg.clusterid.x : i32
}

// -----

// expected-error @below {{'"nvvm.maxntid"' attribute must be integer array with maximum 3 index}}
func.func private @f() attributes {nvvm.maxntid = 4}

// -----

// expected-error @below {{'"rocdl.kernel"' attribute attached to unexpected op}}
func.func private @f() attributes {rocdl.kernel}
