// Type aliases, as mlir-opt 13 reads them.
!bytes = type !llvm.ptr<i8>
!text = type !bytes
llvm.func @first(%text: !text) -> i8 {
  %0 = llvm.load %text : !text
  llvm.return %0 : i8
}
