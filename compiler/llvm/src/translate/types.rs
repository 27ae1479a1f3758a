//! How values are held. Each is a list of LLVM values, its *parts*:
//!
//! - A scalar is one part; `f16` and `bf16` are held as their bits. A vector of any rank is one flat vector.
//! - A complex number is its two parts, and a memref is the fields of its descriptor.

use inkwell::types::{BasicType, FunctionType, VectorType};
use inkwell::values::InstructionOpcode;
use rilm_ir::{Attr, Dense, FloatKind, Type, TypeKind, storage_bytes};

use super::code::{Code, T, V, element_of, int_width, shaped_like, vector_of};

const WIDEST_INT: u32 = 128;
const LONGEST_VECTOR: i64 = 1 << 16;

/// The bytes that an element of a memref takes. Each scalar of a vector takes whole bytes, as it does on its own.
pub(crate) fn element_bytes(element: Type) -> usize {
    storage_bytes(element.element()).unwrap_or(0) * element.element_count().unwrap_or(1) as usize
}

pub(crate) fn is_supported(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int(width, _) => (1..=WIDEST_INT).contains(width),
        TypeKind::Index => true,
        TypeKind::Float(kind) => matches!(kind, FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64),
        TypeKind::Complex(part) => is_supported(*part),
        TypeKind::Vector { element, .. } => {
            is_supported(*element) && !ty.is_scalable() && ty.element_count() <= Some(LONGEST_VECTOR)
        }
        TypeKind::MemRef { element, layout, .. } => {
            is_element(*element) && (layout.is_none() || ty.strides_and_offset().is_some())
        }
        TypeKind::UnrankedMemRef { element, .. } => is_element(*element),
        TypeKind::Function { inputs, results } => inputs.iter().chain(results).all(|&ty| is_supported(ty)),
        _ => false,
    }
}

fn is_element(ty: Type) -> bool {
    is_supported(ty) && !ty.is_memref() && ty.signature().is_none()
}

pub(crate) fn part_count(ty: Type) -> usize {
    match ty.kind() {
        TypeKind::MemRef { shape, .. } => 3 + 2 * shape.len(),
        TypeKind::UnrankedMemRef { .. } | TypeKind::Complex(_) => 2,
        _ => 1,
    }
}

/// Cuts the parts of several values into those of each.
pub(crate) fn split_parts<'p, P>(types: &[Type], mut parts: &'p [P]) -> Vec<&'p [P]> {
    types.iter().map(|&ty| parts.split_off(..part_count(ty)).expect("there are parts for each value")).collect()
}

impl<'c> Code<'c> {
    /// The type of a scalar, a vector or a function.
    pub(crate) fn ty(&self, ty: Type) -> T<'c> {
        match ty.kind() {
            TypeKind::Float(FloatKind::F32) => self.context.f32_type().into(),
            TypeKind::Float(FloatKind::F64) => self.context.f64_type().into(),
            TypeKind::Vector { element, .. } => vector_of(self.ty(*element), ty.element_count().unwrap_or(1) as usize),
            _ => ty.scalar_width().map_or(self.pointer_type(), |width| self.int_type(width).into()),
        }
    }

    pub(crate) fn part_types(&self, types: impl IntoIterator<Item = Type>) -> Vec<T<'c>> {
        let mut parts = Vec::new();
        for ty in types {
            match ty.kind() {
                TypeKind::MemRef { shape, .. } => {
                    parts.extend([self.pointer_type(); 2]);
                    parts.extend(std::iter::repeat_n(self.index_type(), 1 + 2 * shape.len()));
                }
                TypeKind::UnrankedMemRef { .. } => parts.extend([self.index_type(), self.pointer_type()]),
                TypeKind::Complex(part) => parts.extend([self.ty(*part); 2]),
                _ => parts.push(self.ty(ty)),
            }
        }
        parts
    }

    /// Every part is a parameter. Several parts are returned as a struct.
    pub(crate) fn signature(&self, function: Type) -> FunctionType<'c> {
        let (inputs, results) = function.signature().expect("a function type");
        let result = match &self.part_types(results.iter().copied())[..] {
            [] => None,
            [one] => Some(*one),
            several => Some(self.struct_type(several)),
        };
        self.function_type(&self.part_types(inputs.iter().copied()), result)
    }

    pub(crate) fn return_parts(&self, parts: &[V<'c>]) {
        self.finish(if parts.len() > 1 { Some(self.pack(parts)) } else { parts.first().copied() });
    }

    pub(crate) fn returned_parts(&self, result: Option<V<'c>>) -> Vec<V<'c>> {
        result.map_or(Vec::new(), |result| if result.is_struct_value() { self.unpack(result) } else { vec![result] })
    }

    pub(crate) fn scalar_constant(&self, ty: Type, bits: u128) -> V<'c> {
        let words = [bits as u64, (bits >> 64) as u64];
        let bits = self.int_type(ty.scalar_width().unwrap_or(64)).const_int_arbitrary_precision(&words);
        self.bitcast(bits.into(), self.ty(ty))
    }

    fn dense_constant(&self, dense: &Dense) -> V<'c> {
        let element = |index| self.scalar_constant(dense.ty().element(), dense.bits(index));
        if dense.is_splat() {
            return self.splat(element(0), dense.len());
        }
        VectorType::const_vector(&(0..dense.len()).map(element).collect::<Vec<_>>()).into()
    }

    pub(crate) fn constant(&self, ty: Type, value: &Attr) -> Option<Vec<V<'c>>> {
        if let Some(part) = ty.complex_part() {
            return value.as_array()?.iter().map(|value| Some(self.scalar_constant(part, value.as_bits()?))).collect();
        }
        let dense = value.as_dense().map(|dense| self.dense_constant(dense));
        Some(vec![dense.or_else(|| Some(self.scalar_constant(ty, value.as_bits()?)))?])
    }

    /// The type in memory: each integer is widened to whole bytes.
    pub(crate) fn stored_type(&self, ty: T<'c>) -> T<'c> {
        match element_of(ty) {
            T::IntType(int) => shaped_like(ty.const_zero(), self.int_type(int.get_bit_width().next_multiple_of(8))),
            _ => ty,
        }
    }

    pub(crate) fn to_stored(&self, value: V<'c>) -> V<'c> {
        self.cast(InstructionOpcode::ZExt, value, self.stored_type(value.get_type()))
    }

    /// Undoes [`Code::to_stored`] for a value of type `ty`.
    pub(crate) fn unstore(&self, stored: V<'c>, ty: T<'c>) -> V<'c> {
        if stored.get_type() == ty { stored } else { self.resize(stored, int_width(ty), false) }
    }

    pub(crate) fn load_part(&self, ty: T<'c>, pointer: V<'c>) -> V<'c> {
        self.unstore(self.load(self.stored_type(ty), pointer), ty)
    }

    pub(crate) fn load_value(&self, ty: Type, pointer: V<'c>) -> Vec<V<'c>> {
        let part = |(index, part)| self.load_part(part, self.part_address(ty, pointer, index));
        (0..).zip(self.part_types([ty])).map(part).collect()
    }

    pub(crate) fn store_value(&self, ty: Type, parts: &[V<'c>], pointer: V<'c>) {
        for (index, &part) in (0..).zip(parts) {
            self.store(self.to_stored(part), self.part_address(ty, pointer, index));
        }
    }

    fn part_address(&self, ty: Type, pointer: V<'c>, index: i64) -> V<'c> {
        let bytes = ty.complex_part().map_or(8, element_bytes);
        if index == 0 { pointer } else { self.offset(pointer, self.index(index), bytes) }
    }

    /// Room on the stack for [`Code::store_value`].
    pub(crate) fn slot_for(&self, ty: Type) -> V<'c> {
        self.slot(self.index_type().array_type(value_bytes(ty).div_ceil(8) as u32).into())
    }
}

/// The bytes that [`Code::store_value`] writes.
pub(crate) fn value_bytes(ty: Type) -> usize {
    if ty.is_memref() || ty.signature().is_some() { 8 * part_count(ty) } else { element_bytes(ty) }
}
