//! Whether two operands share memory.

use rilm_ir::{Builder, Type, Value, ValueId, storage_bytes};

use crate::build::{self, Index};
use crate::nest::buffers::{may_overlap, root_of};
use crate::rewrite::results;

pub(super) enum Overlap {
    Never,
    /// They are views of one memref.
    Likely,
    Unknown,
}

impl Overlap {
    pub(crate) fn of(first: Value<'_>, second: Value<'_>) -> Overlap {
        if !first.ty().is_memref() || !second.ty().is_memref() {
            return Overlap::Never;
        }
        let (module, first, second) = (first.module(), root_of(first).id(), root_of(second).id());
        match may_overlap(module, first, second) {
            _ if first == second => Overlap::Likely,
            true => Overlap::Unknown,
            false => Overlap::Never,
        }
    }
}

/// Whether the ranges of addresses of two strided memrefs meet, found when the program runs.
pub(super) fn test(b: &mut Builder<'_>, first: ValueId, second: ValueId) -> ValueId {
    let (first, second) = (addresses(b, first), addresses(b, second));
    let [before, after] = [(first[0], second[1]), (second[0], first[1])].map(|(x, y)| build::cmpi(b, "ule", x, y));
    build::binary(b, "arith.andi", before, after)
}

/// The addresses of the lowest and the highest byte.
fn addresses(b: &mut Builder<'_>, memref: ValueId) -> [ValueId; 2] {
    let ty = b.ty(memref);
    let mut types = vec![Type::index(); 2 + 2 * ty.rank()];
    types[0] = Type::memref_with(&[], ty.element(), None, ty.memory_space().cloned());
    let metadata = b.op("memref.extract_strided_metadata").operand(memref).results(&types).insert();
    let metadata = results(b.module, metadata);
    let (mut lowest, mut highest) = (Index::from(metadata[1]), Index::from(metadata[1]));
    for (&size, &stride) in metadata[2..].iter().zip(&metadata[2 + ty.rank()..]) {
        let last = build::sub(b, size, 1);
        let span = build::mul(b, last, stride);
        let (back, forth) = (build::min(b, span, 0), build::max(b, span, 0));
        (lowest, highest) = (build::add(b, lowest, back), build::add(b, highest, forth));
    }
    let lanes = ty.element().element_count().unwrap_or(1) as usize;
    let bytes = (lanes * storage_bytes(ty.element().element()).unwrap_or(8)).next_power_of_two() as i64;
    let base = b.value("memref.extract_aligned_pointer_as_index", &[memref], Type::index());
    [(lowest, 0), (highest, bytes - 1)].map(|(element, byte)| {
        let start = build::mul(b, element, bytes);
        let offset = build::add(b, start, byte);
        let address = build::add(b, base, offset);
        build::index(b, address)
    })
}
