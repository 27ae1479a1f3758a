// RUN: rilm opt -split-input-file -verify-diagnostics %s

llvm.func @f(%a: i32) {
  // expected-error @below {{'less' is an incorrect value of the 'predicate' attribute}}
  %0 = llvm.icmp "less" %a, %a : i32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{expected attribute value}}
  %0 = llvm.icmp slt %a, %a : i32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{invalid kind of attribute specified}}
  %0 = llvm.icmp 1 %a, %a : i32
  llvm.return
}

// -----

// expected-note @below {{prior use here}}
llvm.func @f(%a: i32) {
  // expected-error @below {{use of value '%a' expects different type than prior uses: 'index' vs 'i32'}}
  %0 = llvm.icmp "eq" %a, %a : index
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{integer width of the output type is smaller or equal to the integer width of the input type}}
  %0 = llvm.sext %a : i32 to i16
  llvm.return
}

// -----

llvm.func @f(%a: vector<2xi8>) {
  // expected-error @below {{input type is a vector but output type is an integer}}
  %0 = llvm.zext %a : vector<2xi8> to i32
  llvm.return
}

// -----

llvm.func @f(%a: vector<2xi8>) {
  // expected-error @below {{input and output vectors are of incompatible shape}}
  %0 = llvm.zext %a : vector<2xi8> to vector<[2]xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{can only cast pointers from and to pointers}}
  %0 = llvm.bitcast %p : !llvm.ptr to i64
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead}}
  %0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<3>
  llvm.return
}

// -----

llvm.func @f(%a: f32) {
  // expected-error @below {{expected result type to be an homogeneous struct with two elements matching the operand}}
  %0 = llvm.intr.sincos(%a) : (f32) -> !llvm.struct<(f32, f64)>
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i8, array<2 x f32>)>) {
  %0 = llvm.extractvalue %s[1, 2] : !llvm.struct<(i8, array<2 x f32>)>
  // expected-error @below {{position out of bounds: 2}}
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i8)>) {
  %0 = llvm.extractvalue %s[0, 0] : !llvm.struct<(i8)>
  // expected-error @below {{expected LLVM IR structure/array type, got: 'i8'}}
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i8)>, %x: f32) {
  // expected-error @below {{Type mismatch: cannot insert 'f32' into '!llvm.struct<(i8)>'}}
  %0 = "llvm.insertvalue"(%s, %x) <{position = array<i64: 0>}> : (!llvm.struct<(i8)>, f32) -> !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%v: vector<[2]xi8>) {
  // expected-error @below {{expected a splat operation for scalable vectors}}
  %0 = llvm.shufflevector %v, %v [0, 1] : vector<[2]xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<20000xi8>) {
  // expected-error @below {{failed to verify that vectors are not bigger than 2^17 bits.}}
  %0 = llvm.intr.vector.extract %v[0] : vector<4xi8> from vector<20000xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<8xi8>) {
  // expected-error @below {{failed to verify that it is not extracting scalable from fixed-length vectors.}}
  %0 = llvm.intr.vector.extract %v[0] : vector<[4]xi8> from vector<8xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<8xi8>, %w: vector<[4]xi8>) {
  // expected-error @below {{failed to verify that it is not inserting scalable into fixed-length vectors.}}
  %0 = llvm.intr.vector.insert %w, %v[0] : vector<[4]xi8> into vector<8xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi8>) {
  // expected-error @below {{failed to verify that result has twice as many elements as 'vec1'}}
  %0 = "llvm.intr.vector.interleave2"(%v, %v) : (vector<2xi8>, vector<2xi8>) -> vector<6xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi8>) {
  // expected-error @below {{failed to verify that result has twice as many elements as 'vec1'}}
  %0 = "llvm.intr.vector.interleave2"(%v, %v) : (vector<2xi8>, vector<2xi8>) -> vector<[4]xi8>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{expected index 1 indexing a struct to be constant}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{index 1 indexing a struct is out of bounds}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{type 'f32' cannot be indexed (index #1)}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // expected-error @below {{this target extension type cannot be used in alloca}}
  %0 = llvm.alloca %n x !llvm.target<"reg"> : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // expected-error @below {{requires attribute 'elem_type'}}
  %0 = llvm.alloca %n x i8 : (i32) -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{unsupported ordering 'release'}}
  %0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected alignment for atomic access}}
  %0 = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{unsupported type 'i24' for atomic access}}
  %0 = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i24
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{result #0 must be LLVM type with size, but got '!llvm.struct<"o", opaque>'}}
  %0 = llvm.load %p : !llvm.ptr -> !llvm.struct<"o", opaque>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected op to return a single LLVM pointer type}}
  %0 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected syncscope to be null for non-atomic access}}
  llvm.store %p, %p {syncscope = "agent"} : !llvm.ptr, !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i32) {
  // expected-error @below {{expected LLVM IR floating point type}}
  %0 = llvm.atomicrmw fmax %p, %x monotonic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i32) {
  // expected-error @below {{expected at least 'monotonic' ordering}}
  %0 = llvm.atomicrmw add %p, %x unordered : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i32) {
  // expected-error @below {{failure ordering cannot be 'release' or 'acq_rel'}}
  %0 = llvm.cmpxchg %p, %x, %x seq_cst release : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i32) {
  // expected-error @below {{failed to verify that result #0 has an LLVM struct type consisting of the type of operand}}
  %0 = "llvm.cmpxchg"(%p, %x, %x) <{success_ordering = 2, failure_ordering = 2}> : (!llvm.ptr, i32, i32) -> !llvm.struct<(i32, i8)>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{can be given only acquire, release, acq_rel, and seq_cst orderings}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f(%p: vector<2x!llvm.ptr>, %m: vector<4xi1>) {
  // expected-error @below {{expected operand #1 type to be 'vector<4x!llvm.ptr>'}}
  %0 = llvm.intr.masked.gather %p, %m {alignment = 1 : i32} : (vector<2x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected array type of 3 i8 elements for the string constant}}
  %0 = llvm.mlir.constant("abc") : !llvm.array<4 x i8>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected integer type}}
  %0 = llvm.mlir.constant(1 : i32) : f32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{attribute and type have different float semantics}}
  %0 = llvm.mlir.constant(1.0 : f32) : f64
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected integer type of width 16}}
  %0 = llvm.mlir.constant(1.0 : f16) : i8
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{struct element at index 0 is of wrong type}}
  %0 = llvm.mlir.constant([1 : i32]) : !llvm.struct<(i64)>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected array attribute of size 1}}
  %0 = llvm.mlir.constant([1, 2]) : !llvm.struct<(i64)>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{type and attribute have a different number of elements: 4 vs. 3}}
  %0 = llvm.mlir.constant(dense<1> : vector<3xi8>) : !llvm.array<2 x vector<2xi8>>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{scalable vector type requires a splat attribute}}
  %0 = llvm.mlir.constant(dense<[1, 2]> : vector<2xi8>) : vector<[2]xi8>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected integer element type for integer elements attribute}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<2xf32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{nested array attribute size for struct element at index 1 must match struct size: 2 vs. 1}}
  %0 = llvm.mlir.constant([[1], [1, 2]]) : !llvm.array<2 x struct<(i64)>>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{for array with an array attribute must have a struct element type}}
  %0 = llvm.mlir.constant([1, 2]) : !llvm.array<2 x i64>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{nested attribute for sub-array in dimension 0 at index 1 must be a zero, or undef, or array}}
  %0 = llvm.mlir.constant([[], 1]) : !llvm.array<2 x array<0 x struct<()>>>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{only supports integer, float, string or elements attributes}}
  %0 = llvm.mlir.constant(unit) : i1
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{target extension type does not support zero-initializer}}
  %0 = llvm.mlir.zero : !llvm.target<"reg">
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{target extension type does not support zero-initializer}}
  %0 = llvm.mlir.zero : !llvm.target<"amdgcn.named.barrier", 0>
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // expected-error @below {{this target extension type cannot be used in alloca}}
  %0 = llvm.alloca %n x !llvm.target<"amdgcn.named.barrier", 0> : (i32) -> !llvm.ptr
  llvm.return
}

// -----

// expected-note @below {{when returning from function}}
llvm.func @f(%x: i32) {
  // expected-error @below {{expected no operands}}
  llvm.return %x : i32
}

// -----

// expected-note @below {{when returning from function}}
llvm.func @f(%x: i32) -> i64 {
  // expected-error @below {{mismatching result types}}
  llvm.return %x : i32
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @below {{expects number of case values to match number of case destinations}}
  "llvm.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{branch has 0 operands for successor #0, but target block has 1}}
  llvm.indirectbr %p : !llvm.ptr, [^a]
^a(%x: i32):
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{llvm.landingpad needs to be in a function with a personality}}
  %0 = llvm.landingpad cleanup : i32
  llvm.return
}

// -----

llvm.func @g()
llvm.func @f(%p: !llvm.ptr) attributes {personality = @g} {
  // expected-error @below {{clause #0 is not a known constant - null, addressof, bitcast}}
  %0 = llvm.landingpad (catch %p : !llvm.ptr) : i32
  llvm.return
}

// -----

llvm.func @g()
// expected-error @below {{'llvm.resume' should have a consistent input type inside a function}}
llvm.func @f(%p: !llvm.ptr) attributes {personality = @g} {
  %0 = llvm.landingpad cleanup : i32
  llvm.resume %p : !llvm.ptr
}

// -----

llvm.func @g()
llvm.func @f(%p: !llvm.ptr) attributes {personality = @g} {
  // expected-error @below {{first operation in unwind destination should be a llvm.landingpad operation}}
  llvm.invoke @g() to ^a unwind ^a : () -> ()
^a:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{'g' does not reference a symbol in the current scope}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @below {{incorrect number of operands (0) for callee (expecting: 1)}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i32, ...) {
  // expected-error @below {{missing var_callee_type attribute for vararg call}}
  llvm.call @f(%x) : (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @below {{calling function with void result must not produce values}}
  %0 = llvm.call @f(%x) : (i32) -> i32
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @below {{indirect call expects a pointer as callee: 'i32'}}
  llvm.call %x() : i32, () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected indirect call to have 2 trailing types}}
  llvm.call %p() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected direct call to have 1 trailing types}}
  llvm.call @f(%p) : (!llvm.ptr)
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected '('}}
  // expected-error @below {{expected direct call to have 1 trailing types}}
  llvm.call @f(%p) : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected non-function type}}
  llvm.call (%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{invalid kind of attribute specified}}
  llvm.call 1(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{number of operands and types do not match: got 1 operands and 0 types}}
  llvm.call @f(%p) : () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected string}}
  // expected-error @below {{expect operand bundle tag}}
  llvm.call @f(%p) [tag()] : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{var_callee_type parameter type mismatch: 'i8' != '!llvm.ptr'}}
  llvm.call %p(%p) vararg(!llvm.func<void (i8, ...)>) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.return
}

// -----

func.func private @g()
llvm.func @f() {
  // expected-error @below {{'g' does not reference a valid LLVM function or IFunc}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{intrinsic name must start with 'llvm.'}}
  llvm.call_intrinsic "trap"() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{tail call kind 'musttail' is not supported by this operation}}
  llvm.inline_asm tail_call_kind = <musttail> "nop", "" : () -> ()
  llvm.return
}
