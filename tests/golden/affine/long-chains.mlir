// RUN: rilm opt -verify-diagnostics %s

// Past 32 links, all the values of a scope are judged at once.
func.func @chain(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %0 = arith.addi %n, %n : index
    %1 = arith.addi %0, %n : index
    %2 = arith.addi %1, %n : index
    %3 = arith.addi %2, %n : index
    %4 = arith.addi %3, %n : index
    %5 = arith.addi %4, %n : index
    %6 = arith.addi %5, %n : index
    %7 = arith.addi %6, %n : index
    %8 = arith.addi %7, %n : index
    %9 = arith.addi %8, %n : index
    %10 = arith.addi %9, %n : index
    %11 = arith.addi %10, %n : index
    %12 = arith.addi %11, %n : index
    %13 = arith.addi %12, %n : index
    %14 = arith.addi %13, %n : index
    %15 = arith.addi %14, %n : index
    %16 = arith.addi %15, %n : index
    %17 = arith.addi %16, %n : index
    %18 = arith.addi %17, %n : index
    %19 = arith.addi %18, %n : index
    %20 = arith.addi %19, %n : index
    %21 = arith.addi %20, %n : index
    %22 = arith.addi %21, %n : index
    %23 = arith.addi %22, %n : index
    %24 = arith.addi %23, %n : index
    %25 = arith.addi %24, %n : index
    %26 = arith.addi %25, %n : index
    %27 = arith.addi %26, %n : index
    %28 = arith.addi %27, %n : index
    %29 = arith.addi %28, %n : index
    %30 = arith.addi %29, %n : index
    %31 = arith.addi %30, %n : index
    %32 = arith.addi %31, %n : index
    %33 = arith.addi %32, %n : index
    %34 = arith.addi %33, %n : index
    %35 = arith.addi %34, %n : index
    %36 = arith.addi %35, %n : index
    %symbol = affine.load %m[symbol(%36)] : memref<?xf32>
    %varies = arith.addi %i, %36 : index
    %also = arith.addi %36, %varies : index
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %also {
    }
  }
  return
}
