// A program of ours, as mlir-opt 13 prints it.
module  {
  llvm.mlir.global private  constant @table(opaque<"_", "0xDEADBEEF"> : tensor<6xf32>) : !llvm.array<6 x f32>
  llvm.func @malloc(i64) -> !llvm.ptr<i8>
  llvm.func @next(%arg0: !llvm.ptr<struct<"node", (i64, ptr<struct<"node">>)>>, %arg1: !llvm.ptr<f32, 3>, %arg2: i64, %arg3: !llvm.vec<4 x ptr<f32>>) -> !llvm.ptr<struct<"node", (i64, ptr<struct<"node">>)>> {
    %0 = llvm.mlir.constant(0 : i32) : i32
    %1 = llvm.mlir.constant(1 : i32) : i32
    %2 = llvm.getelementptr %arg0[%0, %1] : (!llvm.ptr<struct<"node", (i64, ptr<struct<"node">>)>>, i32, i32) -> !llvm.ptr<ptr<struct<"node", (i64, ptr<struct<"node">>)>>>
    %3 = llvm.load volatile %2 {alignment = 8 : i64} : !llvm.ptr<ptr<struct<"node", (i64, ptr<struct<"node">>)>>>
    %4 = llvm.mlir.addressof @table : !llvm.ptr<array<6 x f32>>
    %5 = llvm.getelementptr %4[%0, %arg2] : (!llvm.ptr<array<6 x f32>>, i32, i64) -> !llvm.ptr<f32>
    %6 = llvm.load %5 : !llvm.ptr<f32>
    llvm.store %6, %arg1 : !llvm.ptr<f32, 3>
    %7 = llvm.alloca %arg2 x !llvm.ptr<i8> : (i64) -> !llvm.ptr<ptr<i8>>
    %8 = llvm.mlir.null : !llvm.ptr<i8>
    llvm.store %8, %7 : !llvm.ptr<ptr<i8>>
    %9 = llvm.call @malloc(%arg2) : (i64) -> !llvm.ptr<i8>
    %10 = llvm.bitcast %9 : !llvm.ptr<i8> to !llvm.ptr<func<void (i32)>>
    llvm.return %3 : !llvm.ptr<struct<"node", (i64, ptr<struct<"node">>)>>
  }
  memref.global "private" constant @weights : memref<6xf32> = opaque<"_", "0xDEADBEEF">
}

