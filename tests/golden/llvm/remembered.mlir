// RUN: rilm opt -split-input-file -verify-diagnostics %s

// What is worked out once for a function must serve each op that asks.

llvm.func @tagged() {
  %0 = llvm.blockaddress <function = @tagged, tag = <id = 1>> : !llvm.ptr
  // expected-error @below {{expects an existing block label target in the referenced function}}
  %1 = llvm.blockaddress <function = @other, tag = <id = 1>> : !llvm.ptr
  llvm.br ^next
^next:
  llvm.blocktag <id = 1>
  llvm.return
}

llvm.func @other() {
  llvm.blocktag <id = 2>
  llvm.return
}

// -----

// An array that is met twice is checked against each type.
#row = [[1 : i32]]
llvm.func @shared() {
  %0 = llvm.mlir.constant([#row, #row]) : !llvm.array<2 x array<1 x struct<(i32)>>>
  // expected-error @below {{array attribute size does not match array type size in dimension 2}}
  %1 = llvm.mlir.constant([#row, [#row]]) : !llvm.array<2 x array<1 x array<2 x struct<(i32)>>>>
  llvm.return
}
