// RUN: rilm opt %s | FileCheck %s

// Inside an LLVM type, the others lose their prefix.
llvm.func @short(!llvm.struct<packed (!llvm.ptr<1>, !llvm.array<2 x !llvm.struct<()>>)>, !llvm.array<2 x vector<2x!llvm.ptr>>)

// A type that LLVM lacks keeps the prefix on all that holds it.
func.func private @long(!llvm.struct<(array<1 x index>, ppc_fp128)>, !llvm.struct<"odd", (struct<"odd">, index)>)

func.func private @others(!llvm.func<void (ptr, ...)>, !llvm.target<"spirv.Image", ptr, 1, 2>, !llvm.struct<"hidden", opaque>, !llvm.token)

// The member of a recursive struct is whole again, and is the type that is written on its own.
llvm.func @recursive(%list: !llvm.struct<"list", (i32, struct<"link", (struct<"list">)>)>) -> !llvm.struct<"link", (struct<"list", (i32, struct<"link">)>)> {
  %0 = llvm.extractvalue %list[1] : !llvm.struct<"list", (i32, struct<"link", (struct<"list">)>)>
  %1 = llvm.extractvalue %list[1, 0, 0] : !llvm.struct<"list", (i32, struct<"link", (struct<"list">)>)>
  llvm.return %0 : !llvm.struct<"link", (struct<"list", (i32, struct<"link">)>)>
}

func.func private @targets(!amx.tile<16 x 32 x bf16>, !ptr.ptr<#llvm.address_space<3>>)

// CHECK: llvm.func @short(!llvm.struct<packed (ptr<1>, array<2 x struct<()>>)>, !llvm.array<2 x vector<2x!llvm.ptr>>)
// CHECK: func.func private @long(!llvm.struct<(!llvm.array<1 x index>, !llvm.ppc_fp128)>, !llvm.struct<"odd", (!llvm.struct<"odd">, index)>)
// CHECK: func.func private @others(!llvm.func<void (ptr, ...)>, !llvm.target<"spirv.Image", !llvm.ptr, 1, 2>, !llvm.struct<"hidden", opaque>, !llvm.token)
// CHECK: llvm.func @recursive(%arg0: !llvm.struct<"list", (i32, struct<"link", (struct<"list">)>)>) -> !llvm.struct<"link", (struct<"list", (i32, struct<"link">)>)> {
// CHECK: %0 = llvm.extractvalue %arg0[1] : !llvm.struct<"list", (i32, struct<"link", (struct<"list">)>)>
// CHECK: %1 = llvm.extractvalue %arg0[1, 0, 0] : !llvm.struct<"list", (i32, struct<"link", (struct<"list">)>)>
// CHECK: llvm.return %0 : !llvm.struct<"link", (struct<"list", (i32, struct<"link">)>)>
// CHECK: func.func private @targets(!amx.tile<16x32xbf16>, !ptr.ptr<#llvm.address_space<3>>)
