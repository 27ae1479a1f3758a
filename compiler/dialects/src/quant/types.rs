//! Reading a quantized type.

use rilm_ir::{Attr, Instance, Signedness, Type, TypeKind};

/// The positions of the parameters. Every quantized type has them all, and leaves out those that it has no use for.
#[derive(Clone, Copy)]
pub(super) enum Parameter {
    Storage,
    IsSigned,
    /// The least and greatest stored integer or, as floats, expressed value of a calibrated type.
    Min,
    Max,
    Expressed,
    /// One dimension, or an array of dimensions that alternate with their block sizes.
    Axes,
    /// The bits of doubles.
    Scales,
    ZeroPoints,
    ScalesShape,
}

pub(super) const PARAMETERS: usize = Parameter::ScalesShape as usize + 1;

/// Which elements share a scale.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Granularity<'a> {
    PerTensor,
    PerAxis(i64),
    /// Dimensions, each with the size of its blocks.
    Blocks(&'a [[i64; 2]]),
}

#[derive(Clone, Copy)]
pub struct Quantized<'a>(pub(super) &'a Instance);

impl<'a> Quantized<'a> {
    pub fn of(ty: Type) -> Option<Quantized<'static>> {
        ty.instance().filter(|instance| instance.def.dialect() == "quant").map(Quantized)
    }

    pub(super) fn get(self, parameter: Parameter) -> Option<&'a Attr> {
        self.0.params.get(parameter as usize)?.present()
    }

    pub(super) fn numbers(self, parameter: Parameter) -> &'a [i64] {
        self.get(parameter).and_then(Attr::as_dense_array).unwrap_or_default()
    }

    /// A calibrated type has none.
    pub fn storage(self) -> Option<Type> {
        self.get(Parameter::Storage)?.as_type()
    }

    pub fn is_signed(self) -> bool {
        self.get(Parameter::IsSigned).and_then(Attr::as_bool) == Some(true)
    }

    /// The storage type, made an unsigned one if that is how it is read.
    pub fn signed_storage(self) -> Option<Type> {
        let storage = self.storage()?;
        Some(if self.is_signed() { storage } else { Type::new(TypeKind::Int(storage.width()?, Signedness::Unsigned)) })
    }

    pub(super) fn expressed(self) -> Option<Type> {
        self.get(Parameter::Expressed)?.as_type()
    }

    /// `None` unless the type is uniform.
    pub(super) fn granularity(self) -> Option<Granularity<'a>> {
        (self.0.def.name == "quant.uniform").then(|| match self.get(Parameter::Axes) {
            None => Granularity::PerTensor,
            Some(axes) => match axes.as_int() {
                Some(axis) => Granularity::PerAxis(axis),
                None => Granularity::Blocks(self.numbers(Parameter::Axes).as_chunks().0),
            },
        })
    }

    pub(crate) fn is_per_tensor(self) -> bool {
        self.granularity() == Some(Granularity::PerTensor)
    }
}

/// The least and greatest integers of a storage type.
pub(super) fn full_range(width: u32, signed: bool) -> (i64, i64) {
    if signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
}
