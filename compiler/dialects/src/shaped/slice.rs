//! Offsets, sizes and strides, each of which is either a number or an operand.

use rilm_ir::{DYNAMIC, Module, Op, Type, ValueId};

use crate::shared::query::numbers;

/// A size, offset, stride or position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    Const(i64),
    Value(ValueId),
}

impl From<i64> for Index {
    fn from(value: i64) -> Index {
        Index::Const(value)
    }
}

impl From<ValueId> for Index {
    fn from(value: ValueId) -> Index {
        Index::Value(value)
    }
}

impl Index {
    pub fn as_const(self) -> Option<i64> {
        if let Index::Const(value) = self { Some(value) } else { None }
    }

    pub fn as_value(self) -> Option<ValueId> {
        if let Index::Value(value) = self { Some(value) } else { None }
    }

    /// As a type holds it.
    pub fn or_dynamic(self) -> i64 {
        self.as_const().unwrap_or(DYNAMIC)
    }

    /// A constant, if a constant op defines the value.
    pub fn folded(self, module: &Module) -> Index {
        self.as_value().and_then(|value| module.value(value).constant_int()).map_or(self, Index::Const)
    }
}

/// The attribute `statics`, with each of its dynamic entries taken from the operands `dynamics`.
pub fn mixed_list(op: Op<'_>, statics: &str, dynamics: &str) -> Vec<Index> {
    let mut values = op.values(dynamics).ids().iter();
    let entry = |&number: &i64| match number {
        DYNAMIC => values.next().map_or(Index::Const(DYNAMIC), |&value| Index::Value(value)),
        _ => Index::Const(number),
    };
    numbers(op, statics).iter().map(entry).collect()
}

/// What `memref.subview`, `tensor.extract_slice` and their kin select. There is one entry a dimension of the whole,
/// except that `memref.reinterpret_cast` has a single offset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub offsets: Vec<Index>,
    pub sizes: Vec<Index>,
    pub strides: Vec<Index>,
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

    /// The part that starts at the origin and has these sizes.
    pub fn leading(sizes: &[Index]) -> Slice {
        Slice { offsets: vec![0.into(); sizes.len()], sizes: sizes.to_vec(), strides: vec![1.into(); sizes.len()] }
    }

    pub fn lists(&self) -> [&[Index]; 3] {
        [&self.offsets, &self.sizes, &self.strides]
    }

    /// The dimensions that a part of this type lacks.
    pub fn dropped_for(&self, part: Type) -> Vec<usize> {
        let dropped = dropped_dims(&self.shape(), part.shape()).unwrap_or_default();
        (0..dropped.len()).filter(|&dim| dropped[dim]).collect()
    }
}

/// Which dimensions of size one must go from `full` to leave `reduced`. Of a run of ones, the first are kept.
pub fn dropped_dims(full: &[i64], reduced: &[i64]) -> Option<Vec<bool>> {
    let mut kept = reduced.iter().peekable();
    let drops = |size: &i64| if kept.next_if_eq(&size).is_some() { Some(false) } else { (*size == 1).then_some(true) };
    let dropped: Option<Vec<_>> = full.iter().map(drops).collect();
    dropped.filter(|_| kept.peek().is_none())
}
