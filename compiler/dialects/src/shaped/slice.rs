//! Offsets, sizes and strides, each of which is either a number or an operand.

use rilm_ir::{Attr, DYNAMIC, Op, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    Static(i64),
    Dynamic(ValueId),
}

impl Mixed {
    /// The number, or [`DYNAMIC`].
    pub fn or_dynamic(self) -> i64 {
        if let Mixed::Static(number) = self { number } else { DYNAMIC }
    }

    pub fn value(self) -> Option<ValueId> {
        if let Mixed::Dynamic(value) = self { Some(value) } else { None }
    }
}

/// The attribute `statics`, with each of its dynamic entries taken from the operands `dynamics`.
pub fn mixed_list(op: Op<'_>, statics: &str, dynamics: &str) -> Vec<Mixed> {
    let mut values = op.values(dynamics).ids().iter();
    let entry = |&number: &i64| match number {
        DYNAMIC => values.next().map_or(Mixed::Static(DYNAMIC), |&value| Mixed::Dynamic(value)),
        _ => Mixed::Static(number),
    };
    op.attr(statics).and_then(Attr::as_dense_array).unwrap_or_default().iter().map(entry).collect()
}

/// The attribute and the operands in which an op holds this list.
pub fn split_mixed(list: &[Mixed]) -> (Attr, Vec<ValueId>) {
    (
        Attr::i64_array(list.iter().map(|entry| entry.or_dynamic())),
        list.iter().filter_map(|entry| entry.value()).collect(),
    )
}

/// What `memref.subview`, `tensor.extract_slice` and their kin select. There is one entry a dimension of the whole,
/// except that `memref.reinterpret_cast` has a single offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    pub offsets: Vec<Mixed>,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

impl Slice {
    pub fn of(op: Op<'_>) -> Slice {
        Slice {
            offsets: mixed_list(op, "static_offsets", "offsets"),
            sizes: mixed_list(op, "static_sizes", "sizes"),
            strides: mixed_list(op, "static_strides", "strides"),
        }
    }

    /// The shape of the part before any dimension is dropped.
    pub fn shape(&self) -> Vec<i64> {
        self.sizes.iter().map(|size| size.or_dynamic()).collect()
    }
}

/// Which dimensions of size one must go from `full` to leave `reduced`. Of a run of ones, the first are kept.
pub fn dropped_dims(full: &[i64], reduced: &[i64]) -> Option<Vec<bool>> {
    let mut kept = reduced.iter().peekable();
    let drops = |size: &i64| if kept.next_if_eq(&size).is_some() { Some(false) } else { (*size == 1).then_some(true) };
    let dropped: Option<Vec<_>> = full.iter().map(drops).collect();
    dropped.filter(|_| kept.peek().is_none())
}
