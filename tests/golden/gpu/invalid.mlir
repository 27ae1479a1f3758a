// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error @below {{unknown gpu type: stream}}
func.func private @f(!gpu.stream)

// -----

// expected-error @below {{MMAMatrixType must have exactly two dimensions}}
func.func private @f(!gpu.mma_matrix<16xf16, "AOp">)

// -----

// expected-error @below {{MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64}}
func.func private @f(!gpu.mma_matrix<16x16xi8, "AOp">)

// -----

// expected-error @below {{operand expected to be one of AOp, BOp or COp}}
func.func private @f(!gpu.mma_matrix<16x16xsi32, "DOp">)

// -----

!a = !gpu.mma_matrix<16x8xf16, "AOp">
!b = !gpu.mma_matrix<16x8xf16, "BOp">
!c = !gpu.mma_matrix<16x8xf16, "COp">
func.func @f(%a: !a, %b: !b, %c: !c) {
  // expected-error @below {{operand shapes do not satisfy matmul constraints}}
  %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @below {{arguments have incompatible shape}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<5xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<4xi32>) {
  // expected-error @below {{arguments have incompatible element type}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<4xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{symbol operand count does not equal memref symbol count}}
  %m = gpu.alloc () : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %m = gpu.alloc () : memref<?xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{expected two region arguments}}
  %y = gpu.all_reduce %x {
  ^bb0(%a: f32):
    gpu.yield %a : f32
  } : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{incorrect region argument type}}
  %y = gpu.all_reduce %x {
  ^bb0(%a: f32, %b: i32):
    gpu.yield %a : f32
  } : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  %y = gpu.all_reduce %x {
  ^bb0(%a: f32, %b: f32):
    // expected-error @below {{expects parent op 'gpu.launch'}}
    gpu.terminator
  } : (f32) -> f32
  return
}

// -----

func.func @f(%x: vector<2xf32>) {
  // expected-error @below {{`or` reduction operation is not compatible with type 'vector<2xf32>'}}
  %y = gpu.subgroup_reduce or %x : (vector<2xf32>) -> vector<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{lane must be specified for `specific_lane` broadcast}}
  %y = gpu.subgroup_broadcast %x, specific_lane : f32
  return
}

// -----

func.func @f(%x: f32, %i: i32) {
  // expected-error @below {{lane can only be specified for `specific_lane` broadcast}}
  %y = gpu.subgroup_broadcast %x, first_active_lane %i : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{offset must be in the range [0, 8)}}
  %y, %valid = gpu.rotate %x, 8, 8 : f32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected the closest surrounding module to have the 'gpu.container_module' attribute}}
  gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected memory space private in attribution}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) private(%m : memref<4xf32, #gpu.address_space<global>>) {
    gpu.terminator
  }
  return
}

// -----

func.func @f(%n: index, %v: vector<2xf32>) {
  // expected-error @below {{expected distributed vectors to have same rank and element type.}}
  gpu.warp_execute_on_lane_0(%n)[32] args(%v : vector<2xf32>) {
  ^bb0(%w: vector<64xi32>):
  }
  return
}

// -----

// expected-error @below {{expected 'gpu.container_module' attribute to be attached to 'builtin.module'}}
func.func private @f() attributes {gpu.container_module}

// -----

gpu.module @kernels {
  gpu.func @f(%x: i32) -> f32 {
    // expected-error @below {{unexpected type `'i32'' for operand #0}}
    gpu.return %x : i32
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%x: f32) kernel {
      gpu.return
    }
  }
  func.func @f(%n: index) {
    // expected-error @below {{type of function argument 0 does not match}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k() {
      gpu.return
    }
  }
  func.func @f(%n: index) {
    // expected-error @below {{kernel function is missing the 'gpu.kernel' attribute}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
  }
  func.func @f(%n: index) {
    // expected-error @below {{kernel function '@kernels::@k' is undefined}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

// expected-error @below {{attribute 'targets' failed to satisfy constraint: array of GPU target attributes with at least 1 elements}}
gpu.module @kernels [1] {
}

// -----

// expected-error @below {{attribute 'offloadingHandler' failed to satisfy constraint: any attribute with the `OffloadingTranslationAttrTrait` trait.}}
gpu.module @kernels <1> {
}

// -----

// expected-error @below {{the target attribute must implement or promise the `gpu::TargetAttrInterface`}}
gpu.binary @b [#gpu.object<1, "">]

// -----

// expected-error @below {{expected keyword for GPU object format}}
gpu.binary @b [#gpu.object<#nvvm.target, ptx = "">]

// -----

// expected-error @below {{the object index must be positive}}
gpu.binary @b <#gpu.select_object<-1>> [#gpu.object<#nvvm.target, "">]

// -----

// expected-error @below {{the kernel name can't be empty}}
module attributes {kernel.info = #gpu.kernel_metadata<"", () -> ()>} {
}

// -----

// expected-error @below {{expected all kernels to be uniquely named}}
module attributes {kernel.infos = #gpu.kernel_table<[#gpu.kernel_metadata<"k", () -> ()>, #gpu.kernel_metadata<"k", (i1) -> ()>]>} {
}
