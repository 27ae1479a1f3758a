// RUN: rilm run --checks %s
// RUN: rilm opt --lower-to-buffers %s -o %t
// RUN: rilm run --checks --device interp %t

func.func @softmax_of_large_numbers() {
  %x = util.unfoldable_constant dense<[[1000.0, 1000.0], [0.0, -1000.0]]> : tensor<2x2xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const(%y, dense<[[0.5, 0.5], [1.0, 0.0]]> : tensor<2x2xf32>) : tensor<2x2xf32>
  return
}

func.func @pack_and_unpack() {
  %x = util.unfoldable_constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %pad = arith.constant 9 : i32
  %blank = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %x padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %blank : tensor<2x3xi32> -> tensor<2x2x2xi32>
  check.expect_eq_const(%packed, dense<[[[1, 2], [4, 5]], [[3, 9], [6, 9]]]> : tensor<2x2x2xi32>) : tensor<2x2x2xi32>
  %y = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %x : tensor<2x2x2xi32> -> tensor<2x3xi32>
  check.expect_eq(%y, %x) : tensor<2x3xi32>
  return
}

func.func @a_window_of_one_on_a_longer_input() {
  %x = util.unfoldable_constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %w = util.unfoldable_constant dense<[10]> : tensor<1xi32>
  %start = util.unfoldable_constant dense<[1, 1]> : tensor<2xi32>
  %y = linalg.conv_1d ins(%x, %w : tensor<4xi32>, tensor<1xi32>) outs(%start : tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq_const(%y, dense<[11, 21]> : tensor<2xi32>) : tensor<2xi32>
  return
}

func.func @padding_that_depends_on_its_place() {
  %x_known = arith.constant dense<[7, 8]> : tensor<2xindex>
  %x_cast = tensor.cast %x_known : tensor<2xindex> to tensor<?xindex>
  %x = util.optimization_barrier %x_cast : tensor<?xindex>
  %y = tensor.pad %x low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex> to tensor<?xindex>
  %y_known = tensor.cast %y : tensor<?xindex> to tensor<5xindex>
  check.expect_eq_const(%y_known, dense<[0, 1, 7, 8, 4]> : tensor<5xindex>) : tensor<5xindex>
  return
}

func.func @a_large_padding_fills_only_its_borders() {
  %x = util.unfoldable_constant dense<1> : tensor<300x300xi32>
  %zero = util.unfoldable_constant dense<0> : tensor<i32>
  %two = arith.constant 2 : i32
  %y = tensor.pad %x low[1, 0] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %two : i32
  } : tensor<300x300xi32> to tensor<303x303xi32>
  %sum = linalg.reduce { arith.addi } ins(%y : tensor<303x303xi32>) outs(%zero : tensor<i32>) dimensions = [0, 1]
  check.expect_eq_const(%sum, dense<93618> : tensor<i32>) : tensor<i32>
  return
}

func.func @gather_and_scatter() {
  %x = util.unfoldable_constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %rows = util.unfoldable_constant dense<[[2], [0]]> : tensor<2x1xindex>
  %zeros = util.unfoldable_constant dense<0> : tensor<3x2xi32>
  %some = tensor.gather %x[%rows] gather_dims([0]) : (tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  check.expect_eq_const(%some, dense<[[5, 6], [1, 2]]> : tensor<2x2xi32>) : tensor<2x2xi32>
  %y = tensor.scatter %some into %zeros[%rows] scatter_dims([0]) unique
      : (tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<3x2xi32>
  check.expect_eq_const(%y, dense<[[1, 2], [0, 0], [5, 6]]> : tensor<3x2xi32>) : tensor<3x2xi32>
  return
}

func.func @reshape_of_a_strided_slice() {
  %x = util.unfoldable_constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %part = tensor.extract_slice %x[0, 2] [2, 2] [1, -2] : tensor<2x3xi8> to tensor<2x2xi8>
  %shape = tensor.from_elements %c4, %c1 : tensor<2xindex>
  %y = tensor.reshape %part(%shape) : (tensor<2x2xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  %y_known = tensor.cast %y : tensor<?x?xi8> to tensor<4x1xi8>
  check.expect_eq_const(%y_known, dense<[[3], [1], [6], [4]]> : tensor<4x1xi8>) : tensor<4x1xi8>
  return
}

func.func @forall() {
  %x = util.unfoldable_constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %y = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %x) -> tensor<4xi32> {
    %part = tensor.extract_slice %out[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %squares = arith.muli %part, %part : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squares into %out[%i] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  check.expect_eq_const(%y, dense<[1, 4, 9, 16]> : tensor<4xi32>) : tensor<4xi32>
  check.expect_eq_const(%x, dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>
  return
}

func.func @a_tensor_keeps_its_value_when_its_memref_changes() {
  %x = util.unfoldable_constant dense<[1, 2]> : tensor<2xi32>
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %memref = bufferization.to_buffer %x : tensor<2xi32> to memref<2xi32>
  %before = bufferization.to_tensor %memref : memref<2xi32> to tensor<2xi32>
  memref.store %nine, %memref[%c0] : memref<2xi32>
  %after = bufferization.to_tensor %memref : memref<2xi32> to tensor<2xi32>
  check.expect_eq_const(%before, dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
  check.expect_eq_const(%after, dense<[9, 2]> : tensor<2xi32>) : tensor<2xi32>
  return
}

func.func private @reverse(%in: memref<3xi32, strided<[1], offset: ?>>, %out: memref<3xi32, strided<[1], offset: ?>>) {
  linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>)
      ins(%in : memref<3xi32, strided<[1], offset: ?>>) outs(%out : memref<3xi32, strided<[1], offset: ?>>)
  return
}

func.func @a_reverse_whose_arguments_overlap() {
  %x = util.unfoldable_constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = bufferization.to_buffer %x : tensor<4xi32> to memref<4xi32>
  %in = memref.subview %all[%c0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: ?>>
  %out = memref.subview %all[%c1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: ?>>
  func.call @reverse(%in, %out) : (memref<3xi32, strided<[1], offset: ?>>, memref<3xi32, strided<[1], offset: ?>>) -> ()
  %y = bufferization.to_tensor %all : memref<4xi32> to tensor<4xi32>
  check.expect_eq_const(%y, dense<[1, 3, 2, 1]> : tensor<4xi32>) : tensor<4xi32>
  return
}

func.func @affine_loops() {
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : index
  %evens = affine.for %i = 0 to min affine_map<()[n] -> (n, 9)>()[%c7] iter_args(%sum = %zero) -> index {
    %term = affine.if affine_set<(i) : (i mod 2 == 0)>(%i) -> index {
      affine.yield %i : index
    } else {
      affine.yield %zero : index
    }
    %next = arith.addi %sum, %term : index
    affine.yield %next : index
  }
  %total = affine.parallel (%i, %j) = (1, 2) to (4, 6) reduce ("addi") -> i64 {
    %k = affine.apply affine_map<(i, j) -> ((i - 2 * j) floordiv 2)>(%i, %j)
    %wide = arith.index_cast %k : index to i64
    affine.yield %wide : i64
  }
  %narrow = arith.index_cast %total : i64 to index
  %row, %column = affine.delinearize_index %c7 into (3, 4) : index, index
  %back = affine.linearize_index [%column, %row] by (4, 3) : index
  %all = tensor.from_elements %evens, %narrow, %row, %column, %back : tensor<5xindex>
  check.expect_eq_const(%all, dense<[12, -34, 1, 3, 10]> : tensor<5xindex>) : tensor<5xindex>
  return
}

func.func @a_switch_passes_tensors() {
  %x = util.unfoldable_constant dense<[1, 2]> : tensor<2xi32>
  %which = util.unfoldable_constant 5 : i32
  %twice = arith.addi %x, %x : tensor<2xi32>
  %square = arith.muli %twice, %twice : tensor<2xi32>
  cf.switch %which : i32, [
    default: ^join(%x : tensor<2xi32>),
    4: ^join(%twice : tensor<2xi32>),
    5: ^join(%square : tensor<2xi32>)
  ]
^join(%chosen: tensor<2xi32>):
  %y = arith.subi %chosen, %twice : tensor<2xi32>
  check.expect_eq_const(%y, dense<[2, 12]> : tensor<2xi32>) : tensor<2xi32>
  return
}
