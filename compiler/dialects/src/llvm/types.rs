//! What LLVM's types are, and which other types have a counterpart in LLVM IR.

use std::cell::RefCell;

use rilm_ir::check::Function;
use rilm_ir::{Attr, FloatKind, Instance, Type, TypeKind};
use rilm_syntax::Hooks;
use rustc_hash::FxHashMap;

use super::structure::reference_name;
pub(crate) use super::structure::{literal_struct, members};
use crate::shared::query::type_implements;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.checks.functions.extend([
        ("isCompatibleOuterType", Function::TypeTest(is_outwardly_compatible)),
        ("isCompatibleType", Function::TypeTest(is_compatible)),
        ("isCompatibleFloatingPointType", Function::TypeTest(is_float)),
        ("isCompatibleVectorType", Function::TypeTest(is_vector)),
        ("isScalableVectorType", Function::TypeTest(Type::is_scalable)),
        ("isLoadableType", Function::TypeTest(is_loadable)),
        ("isOpaque", Function::TypeTest(is_opaque_struct)),
        ("supportsMemOps", Function::TypeTest(|ty| !is_register_only(ty))),
        ("LLVMVoidType", Function::TypeTest(is_void)),
        ("LLVMTokenType", Function::TypeTest(|ty| mnemonic(ty) == "token")),
        ("PointerElementTypeInterface", Function::TypeTest(is_foreign_pointee)),
    ]);
}

/// The name of one of the dialect's types without `!llvm.`; empty for any other type.
pub(crate) fn mnemonic(ty: Type) -> &'static str {
    ty.instance().and_then(|it| it.def.name.strip_prefix("llvm.")).unwrap_or_default()
}

pub(super) fn is_void(ty: Type) -> bool {
    mnemonic(ty) == "void"
}

pub(super) fn is_pointer(ty: Type) -> bool {
    mnemonic(ty) == "ptr"
}

/// The address space of a pointer.
pub(crate) fn address_space(ty: Type) -> Option<i64> {
    Some(ty.instance_of("llvm.ptr")?.params.first().and_then(Attr::as_int).unwrap_or(0))
}

/// The element type and the length of an array.
pub(super) fn array(ty: Type) -> Option<(Type, u64)> {
    let [element, length] = ty.instance_of("llvm.array")?.params.as_slice() else { return None };
    Some((element.as_type()?, length.as_int()? as u64))
}

/// Whether the type is an array of exactly this many bytes.
pub(super) fn holds_string(ty: Type, text: &[u8]) -> bool {
    array(ty)
        .is_some_and(|(element, length)| element.is_int() && element.width() == Some(8) && length == text.len() as u64)
}

/// The types in a parameter that lists some.
pub(super) fn listed(list: &Attr) -> impl Iterator<Item = Type> + Clone {
    list.as_array().unwrap_or_default().iter().filter_map(Attr::as_type)
}

pub(super) struct FunctionType {
    /// `void` where there is none.
    pub result: Type,
    inputs: &'static [Attr],
    pub variadic: bool,
}

impl FunctionType {
    pub(super) fn of(ty: Type) -> Option<FunctionType> {
        let [result, inputs, variadic] = ty.instance_of("llvm.func")?.params.as_slice() else { return None };
        Some(FunctionType { result: result.as_type()?, inputs: inputs.as_array()?, variadic: variadic.as_bool()? })
    }

    pub(super) fn inputs(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        self.inputs.iter().map(|input| input.as_type().unwrap_or_else(Type::wildcard))
    }

    pub(super) fn input(&self, index: usize) -> Option<Type> {
        self.inputs.get(index)?.as_type()
    }

    pub(super) fn results(&self) -> &[Type] {
        if is_void(self.result) { &[] } else { std::slice::from_ref(&self.result) }
    }
}

/// The name of a target's own type.
pub(super) fn target_name(ty: Type) -> Option<&'static [u8]> {
    ty.instance_of("llvm.target")?.params.first()?.as_bytes()
}

/// Whether this is a target's type other than one of SPIR-V's, which are values like any other, and than `exception`.
fn is_restricted(ty: Type, exception: Option<&str>) -> bool {
    target_name(ty).is_some_and(|name| !name.starts_with(b"spirv.") && exception.map(str::as_bytes) != Some(name))
}

pub(super) fn lacks_zero(ty: Type) -> bool {
    is_restricted(ty, None)
}

/// No global may have this type.
pub(super) fn is_local_only(ty: Type) -> bool {
    is_restricted(ty, Some("amdgcn.named.barrier"))
}

/// It cannot be allocated, loaded or stored.
pub(super) fn is_register_only(ty: Type) -> bool {
    is_restricted(ty, Some("aarch64.svcount"))
}

fn is_opaque_struct(ty: Type) -> bool {
    ty.instance_of("llvm.struct").is_some_and(|it| it.param("body").is_none())
}

/// Another dialect's type that says that it can be in LLVM's memory.
pub(super) fn is_foreign_pointee(ty: Type) -> bool {
    type_implements(ty, "PointerElementTypeInterface")
}

/// A `!ptr.ptr` into one of LLVM's address spaces.
fn is_foreign_pointer(ty: Type) -> bool {
    let space = ty.instance_of("ptr.ptr").and_then(|it| it.params.first()?.instance());
    space.is_some_and(|space| space.def.implements("LLVMAddrSpaceAttrInterface"))
}

pub(super) fn is_float(ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_kind(), Some(BF16 | F16 | F32 | F64 | F80 | F128)) || mnemonic(ty) == "ppc_fp128"
}

pub(super) fn is_vector(ty: Type) -> bool {
    let element = ty.element();
    ty.is_vector()
        && ty.rank() == 1
        && (element.is_signless_int() || is_float(element) || is_pointer(element) || is_foreign_pointer(element))
}

/// [`is_compatible`], whatever the type holds.
pub(super) fn is_outwardly_compatible(ty: Type) -> bool {
    ty.is_signless_int()
        || !mnemonic(ty).is_empty()
        || is_float(ty)
        || (ty.is_vector() && ty.rank() == 1)
        || is_foreign_pointer(ty)
}

/// What is true of a type and all that it holds.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    is_compatible: bool,
    /// It holds a struct that mentions itself, or is such a mention.
    pub has_reference: bool,
}

pub(super) fn contents(ty: Type) -> Contents {
    thread_local! {
        /// Aliases can make a type far larger than its text.
        static KNOWN: RefCell<FxHashMap<Type, Contents>> = RefCell::default();
    }
    let Some(it) = ty.instance() else {
        let is_compatible = is_outwardly_compatible(ty) && (!ty.is_vector() || is_compatible(ty.element()));
        return Contents { is_compatible, has_reference: false };
    };
    KNOWN.with_borrow(|known| known.get(&ty).copied()).unwrap_or_else(|| {
        let mut whole =
            Contents { is_compatible: is_outwardly_compatible(ty), has_reference: reference_name(ty).is_some() };
        for part in inner_types(it).map(contents) {
            whole.is_compatible &= part.is_compatible;
            whole.has_reference |= part.has_reference;
        }
        KNOWN.with_borrow_mut(|known| known.insert(ty, whole));
        whole
    })
}

/// The types that are directly in a type.
pub(super) fn inner_types(it: &Instance) -> impl Iterator<Item = Type> {
    it.params.iter().flat_map(|param| param.as_type().into_iter().chain(listed(param)))
}

/// Whether LLVM IR has this type.
pub(crate) fn is_compatible(ty: Type) -> bool {
    contents(ty).is_compatible
}

pub(crate) fn is_loadable(ty: Type) -> bool {
    is_outwardly_compatible(ty)
        && !matches!(mnemonic(ty), "void" | "func")
        && !is_opaque_struct(ty)
        && !is_register_only(ty)
}

/// Whether an array or a struct may hold it.
pub(super) fn is_element(ty: Type) -> bool {
    !matches!(mnemonic(ty), "void" | "label" | "metadata" | "func" | "token")
}

/// A vector of `length` elements that is scalable if `model` is.
pub(super) fn vector_like(model: Type, length: i64, element: Type) -> Type {
    Type::new(TypeKind::Vector { shape: vec![length], scalable: vec![model.is_scalable()], element })
}
