// What random kernels share: numbers from -2 to 1, and a function that does nothing.
memref.global "private" @state : memref<i32> = dense<0>

func.func private @seed(%seed: index) {
  %state = memref.get_global @state : memref<i32>
  %value = arith.index_cast %seed : index to i32
  memref.store %value, %state[] : memref<i32>
  return
}

func.func private @next() -> i64 attributes {no_inline} {
  %state = memref.get_global @state : memref<i32>
  %factor = arith.constant 1664525 : i32
  %increment = arith.constant 1013904223 : i32
  %shift = arith.constant 30 : i32
  %old = memref.load %state[] : memref<i32>
  %product = arith.muli %old, %factor : i32
  %new = arith.addi %product, %increment : i32
  memref.store %new, %state[] : memref<i32>
  %small = arith.shrsi %new, %shift : i32
  %wide = arith.extsi %small : i32 to i64
  return %wide : i64
}

func.func private @in_order() {
  return
}
