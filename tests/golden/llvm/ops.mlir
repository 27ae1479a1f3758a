// RUN: rilm opt %s | FileCheck %s

llvm.comdat @table {
  llvm.comdat_selector @any any
}
llvm.mlir.global internal hidden thread_local unnamed_addr constant @text("ab") comdat(@table::@any)
llvm.mlir.global @address() : !llvm.ptr {
  %0 = llvm.mlir.addressof @text : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias private @other : i8 {
  %0 = llvm.mlir.addressof @text : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func external ccc @print(!llvm.ptr {llvm.nonnull}, ...) -> (i32 {llvm.noundef})

llvm.func internal fastcc @values(%n: i32, %p: !llvm.ptr, %v: vector<2xf32>) vscale_range(1, 4) {
  %0 = llvm.alloca inalloca %n x f32 {alignment = 0} : (i32) -> !llvm.ptr
  %1 = llvm.fcmp "olt" %v, %v {fastmathFlags = #llvm.fastmath<none>} : vector<2xf32>
  %2 = llvm.shufflevector %1, %1 [0, 3, -1] : vector<2xi1>
  %3 = llvm.bitcast %2 : vector<3xi1> to i3
  %4 = llvm.getelementptr inbounds %p[%n, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, f32)>
  %5 = llvm.cmpxchg %p, %n, %n acq_rel monotonic : !llvm.ptr, i32
  %6 = llvm.extractvalue %5[1] : !llvm.struct<(i32, i1)>
  llvm.intr.assume %6 ["align"(%p, %n : !llvm.ptr, i32)] : i1
  %7 = llvm.call tail @print(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) ["cold"()] : (!llvm.ptr {llvm.nonnull}, i32) -> i32
  llvm.call fastcc %p(%n) [] : !llvm.ptr, (i32) -> ()
  llvm.call_intrinsic "llvm.trap"() : () -> ()
  llvm.return
}

llvm.func @control(%n: i8, %p: !llvm.ptr) attributes {personality = @print} {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.switch %n : i8, ^jump [255: ^call, 2: ^done(%n : i8)]
^jump:
  llvm.indirectbr %p : !llvm.ptr, [^call, ^done(%n : i8)]
^call:
  llvm.invoke %p() to ^done(%n : i8) unwind ^catch : !llvm.ptr, () -> ()
^catch:
  %0 = llvm.landingpad cleanup (catch %null : !llvm.ptr) : i32
  llvm.resume %0 : i32
^done(%x: i8):
  llvm.return
}

// CHECK: llvm.comdat @table {
// CHECK: llvm.comdat_selector @any any
// CHECK: llvm.mlir.global internal hidden thread_local unnamed_addr constant @text("ab") comdat(@table::@any) {addr_space = 0 : i32}
// CHECK: llvm.mlir.global external @address() {addr_space = 0 : i32} : !llvm.ptr {
// CHECK: %0 = llvm.mlir.addressof @text : !llvm.ptr
// CHECK: llvm.return %0 : !llvm.ptr
// CHECK: llvm.mlir.alias private @other : i8 {
// CHECK: %0 = llvm.mlir.addressof @text : !llvm.ptr
// CHECK: llvm.return %0 : !llvm.ptr
// CHECK: llvm.func @print(!llvm.ptr {llvm.nonnull}, ...) -> (i32 {llvm.noundef})
// CHECK: llvm.func internal fastcc @values(%arg0: i32, %arg1: !llvm.ptr, %arg2: vector<2xf32>) vscale_range(1, 4) {
// CHECK: %0 = llvm.alloca inalloca %arg0 x f32 : (i32) -> !llvm.ptr
// CHECK: %1 = llvm.fcmp "olt" %arg2, %arg2 : vector<2xf32>
// CHECK: %2 = llvm.shufflevector %1, %1 [0, 3, -1] : vector<2xi1>
// CHECK: %3 = llvm.bitcast %2 : vector<3xi1> to i3
// CHECK: %4 = llvm.getelementptr inbounds %arg1[%arg0, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, f32)>
// CHECK: %5 = llvm.cmpxchg %arg1, %arg0, %arg0 acq_rel monotonic : !llvm.ptr, i32
// CHECK: %6 = llvm.extractvalue %5[1] : !llvm.struct<(i32, i1)>
// CHECK: llvm.intr.assume %6 ["align"(%arg1, %arg0 : !llvm.ptr, i32)] : i1
// CHECK: %7 = llvm.call tail @print(%arg1, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) ["cold"()] : (!llvm.ptr {llvm.nonnull}, i32) -> i32
// CHECK: llvm.call fastcc %arg1(%arg0) : !llvm.ptr, (i32) -> ()
// CHECK: llvm.call_intrinsic "llvm.trap"() : () -> ()
// CHECK: llvm.return
// CHECK: llvm.func @control(%arg0: i8, %arg1: !llvm.ptr) attributes {personality = @print} {
// CHECK: %0 = llvm.mlir.zero : !llvm.ptr
// CHECK: llvm.switch %arg0 : i8, ^bb1 [
// CHECK: -1: ^bb2,
// CHECK: 2: ^bb4(%arg0 : i8)
// CHECK: ]
// CHECK: ^bb1:  // pred: ^bb0
// CHECK: llvm.indirectbr %arg1 : !llvm.ptr, [
// CHECK: ^bb2,
// CHECK: ^bb4(%arg0 : i8)
// CHECK: ]
// CHECK: ^bb2:  // 2 preds: ^bb0, ^bb1
// CHECK: llvm.invoke %arg1() to ^bb4(%arg0 : i8) unwind ^bb3 : !llvm.ptr, () -> ()
// CHECK: ^bb3:  // pred: ^bb2
// CHECK: %1 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) : i32
// CHECK: llvm.resume %1 : i32
// CHECK: ^bb4(%2: i8):  // 3 preds: ^bb0, ^bb1, ^bb2
// CHECK: llvm.return
