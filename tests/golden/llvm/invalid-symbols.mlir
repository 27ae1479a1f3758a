// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error @below {{functions cannot have 'common' linkage}}
llvm.func common @f()

// -----

// expected-error @below {{external functions must have 'external' or 'extern_weak' linkage}}
llvm.func internal @f()

// -----

// expected-error @below {{failed to construct function type: expected LLVM type for function arguments}}
llvm.func @f(index)

// -----

// expected-error @below {{failed to construct function type: expected zero or one function result}}
llvm.func @f() -> (i8, i8)

// -----

// expected-error @below {{"llvm.nonnull" attribute attached to non-pointer LLVM type}}
llvm.func @f(i32 {llvm.nonnull})

// -----

// expected-error @below {{"llvm.byval" should be a type attribute}}
llvm.func @f(!llvm.ptr {llvm.byval = 1})

// -----

// expected-error @below {{"llvm.nofree" is not a valid result attribute}}
llvm.func @f() -> (!llvm.ptr {llvm.nofree})

// -----

// expected-error @below {{"llvm.signext" attribute attached to non-integer LLVM type}}
func.func private @f(f32 {llvm.signext})

// -----

// expected-error @below {{expected comdat symbol}}
llvm.func @f() comdat(@f)

// -----

// expected-error @below {{with optimize_none must also be no_inline}}
llvm.func @f() attributes {optimize_none} {
  llvm.return
}

// -----

// expected-error @below {{attribute 'linkage' occurs more than once in the attribute list}}
llvm.func @f() attributes {linkage = #llvm.linkage<weak>}

// -----

llvm.func @f() {
  llvm.blocktag <id = 3>
  // expected-error @below {{duplicate block tag '3' in the same function:}}
  llvm.blocktag <id = 3>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expects an existing block label target in the referenced function}}
  %0 = llvm.blockaddress <function = @f, tag = <id = 3>> : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expects an existing block label target in the referenced function}}
  %0 = llvm.blockaddress <function = @g, tag = <id = 3>> : !llvm.ptr
  llvm.return
}

// -----

// expected-error @below {{expects type to be a valid element type for an LLVM global}}
llvm.mlir.global @g() : !llvm.token

// -----

// expected-error @below {{type can only be omitted for string globals}}
llvm.mlir.global @g(1)

// -----

// expected-error @below {{requires an i8 array type of the length equal to that of the string attribute}}
llvm.mlir.global @g("abc") : !llvm.array<2 x i8>

// -----

// expected-error @below {{expected zero value for 'common' linkage}}
llvm.mlir.global common @g(dense<[0, 1]> : vector<2xi8>) : vector<2xi8>

// -----

// expected-error @below {{expected array type for 'appending' linkage}}
llvm.mlir.global appending @g() : i8

// -----

// expected-error @below {{alignment attribute is not a power of 2}}
llvm.mlir.global @g() {alignment = 6} : i8

// -----

// expected-error @below {{global with target extension type can only be initialized with zero-initializer}}
llvm.mlir.global @g(0) : !llvm.target<"spirv.Event">

// -----

// expected-error @below {{initializer region cannot return void}}
llvm.mlir.global @g() : i8 {
  llvm.return
}

// -----

// expected-error @below {{initializer region type '!llvm.ptr' does not match global type 'i8'}}
llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : !llvm.ptr
  // expected-error @below {{ops with side effects not allowed in global initializers}}
  %1 = llvm.load %0 : !llvm.ptr -> i8
  llvm.return %1 : i8
}

// -----

llvm.func @f() {
  // expected-error @below {{symbol's parent must have the SymbolTable trait}}
  llvm.mlir.global @g() : i8
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{must appear at the module level}}
  llvm.linker_options ["-lm"]
  llvm.return
}

// -----

// expected-error @below {{expected a module flag attribute}}
llvm.module_flags [1]

// -----

llvm.func @f() {
  // expected-error @below {{must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

llvm.mlir.global @g() {addr_space = 1 : i32} : i8
llvm.func @f() {
  // expected-error @below {{pointer address space must match address space of the referenced global or alias}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

llvm.func @g()
// expected-error @below {{'common' linkage not supported in aliases, available options: private, internal, linkonce,}}
llvm.mlir.alias common @a : i32 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.mlir.global @g() : i32
llvm.mlir.alias external @a : i32 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() {
  // expected-error @below {{must reference an alias to a function}}
  %0 = llvm.dso_local_equivalent @a : !llvm.ptr
  llvm.return
}

// -----

llvm.func @r() -> !llvm.ptr
// expected-error @below {{resolver must be a definition}}
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.func @r() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// expected-error @below {{resolver has incorrect type}}
llvm.mlir.ifunc @i : !llvm.func<void ()>, i8 @r

// -----

llvm.func @r() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// expected-error @below {{'available_externally' linkage not supported in ifuncs, available options: private,}}
llvm.mlir.ifunc available_externally @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.func @r() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// expected-error @below {{'extern_weak' linkage not supported in ifuncs, available options: private, internal,}}
llvm.mlir.ifunc extern_weak @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.mlir.global @r() : i8
// expected-error @below {{must have a function resolver}}
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.func @g()
// expected-error @below {{'g' does not have a definition}}
llvm.mlir.global_ctors ctors = [@g], priorities = [0 : i32], data = [#llvm.zero]

// -----

// expected-error @below {{dtors, priorities, and data must have the same number of elements}}
llvm.mlir.global_dtors dtors = [], priorities = [0 : i32], data = []

// -----

llvm.comdat @c {
  // expected-error @below {{only comdat selector symbols can appear in a comdat region}}
  llvm.func @f()
}
