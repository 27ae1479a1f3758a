//! How values are held, and the instructions that apply to any of them.

use rilm_ir::{Attr, FloatKind, Type};
use rspirv::spirv::{Op as Opcode, Word};

use super::Generator;
use crate::assembly::{ids, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    /// Zero-extended from this width to 32 or 64 bits.
    Int(u32),
    Float(u32),
    /// An `f16` or a `bf16`, held in an `f32`.
    Small(FloatKind),
}

/// A complex number is two lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub scalar: Scalar,
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    pub id: Word,
    pub kind: Kind,
}

impl Kind {
    pub(crate) const WORD: Kind = Kind { scalar: Scalar::Int(32), lanes: 1 };

    pub(crate) fn of(ty: Type, index_bits: u32, has_half: bool) -> Option<Kind> {
        let (element, lanes) = match (ty.complex_part(), ty.shape()) {
            (Some(part), _) => (part, 2),
            (None, [] | [1..=4 | 8 | 16]) if ty.is_vector() && !ty.is_scalable() => (ty.element(), ty.element_count()?),
            _ => (ty, 1),
        };
        let scalar = match (element.float_kind(), element.width()) {
            _ if element.is_index() => Scalar::Int(index_bits),
            (None, Some(1)) => Scalar::Bool,
            (None, Some(width @ 2..=64)) => Scalar::Int(width),
            (Some(FloatKind::F16), _) if has_half => Scalar::Float(16),
            (Some(small @ (FloatKind::F16 | FloatKind::BF16)), _) => Scalar::Small(small),
            (Some(FloatKind::F32 | FloatKind::F64), Some(width)) => Scalar::Float(width),
            _ => return None,
        };
        Some(Kind { scalar, lanes: lanes as u32 })
    }

    pub(crate) fn with(self, scalar: Scalar) -> Kind {
        Kind { scalar, ..self }
    }

    pub(crate) fn lane(self) -> Kind {
        Kind { lanes: 1, ..self }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float(_) | Scalar::Small(_))
    }

    pub(crate) fn width(self) -> u32 {
        match self.scalar {
            Scalar::Bool => 1,
            Scalar::Int(width) | Scalar::Float(width) => width,
            Scalar::Small(_) => 16,
        }
    }

    /// The kind that SPIR-V sees.
    pub(crate) fn container(self) -> Kind {
        self.with(match self.scalar {
            Scalar::Int(width) => Scalar::Int(width.next_multiple_of(32)),
            Scalar::Small(_) => Scalar::Float(32),
            other => other,
        })
    }
}

impl Number {
    /// The same id, read as another kind with the same container.
    pub(crate) fn cast(self, kind: Kind) -> Number {
        Number { kind, ..self }
    }
}

impl Generator<'_> {
    pub(super) fn ty(&mut self, kind: Kind) -> Word {
        let scalar = match kind.container().scalar {
            Scalar::Bool => self.out.bool_type(),
            Scalar::Int(width) => self.out.int_type(width, false),
            _ => self.out.float_type(kind.container().width()),
        };
        self.out.vector_type(scalar, kind.lanes)
    }

    pub(super) fn make(&mut self, opcode: Opcode, kind: Kind, operands: &[Number]) -> Number {
        let (ty, operands) = (self.ty(kind), operands.iter().map(|it| it.id).collect::<Vec<_>>());
        Number { id: self.out.value(opcode, ty, ids(&operands)), kind }
    }

    pub(super) fn binary(&mut self, opcode: Opcode, x: Number, y: Number) -> Number {
        self.make(opcode, x.kind, &[x, y])
    }

    /// `x` with a constant that has these bits.
    pub(super) fn with_bits(&mut self, opcode: Opcode, x: Number, bits: u64) -> Number {
        let y = self.splat(x.kind, bits);
        self.binary(opcode, x, y)
    }

    pub(super) fn test(&mut self, opcode: Opcode, x: Number, y: Number) -> Number {
        self.make(opcode, x.kind.with(Scalar::Bool), &[x, y])
    }

    pub(super) fn test_bits(&mut self, opcode: Opcode, x: Number, bits: u64) -> Number {
        let y = self.splat(x.kind, bits);
        self.test(opcode, x, y)
    }

    /// A constant whose container has these bits in every lane.
    pub(super) fn splat(&mut self, kind: Kind, bits: u64) -> Number {
        self.lanes_of_bits(kind, &vec![bits; kind.lanes as usize])
    }

    fn lanes_of_bits(&mut self, kind: Kind, lanes: &[u64]) -> Number {
        let (scalar, width) = (self.ty(kind.lane()), kind.container().width());
        let lane =
            |&bits: &u64| if width == 1 { self.out.bool(bits != 0) } else { self.out.number(scalar, width, bits) };
        let id = match lanes.iter().map(lane).collect::<Vec<_>>()[..] {
            [id] => id,
            ref parts => {
                let ty = self.ty(kind);
                self.out.unique(Opcode::ConstantComposite, Some(ty), ids(parts))
            }
        };
        Number { id, kind }
    }

    pub(super) fn constant(&mut self, value: &Attr, kind: Kind) -> Option<Number> {
        let lane = |lane: usize| {
            let scalar = match (value.as_dense(), value.as_array()) {
                (Some(dense), _) => dense.get(lane),
                (_, Some(parts)) => parts.get(lane)?.clone(),
                _ => value.clone(),
            };
            Some(match kind.scalar {
                Scalar::Small(_) => (scalar.as_float()? as f32).to_bits().into(),
                _ => scalar.as_bits()? as u64 & (u64::MAX >> (64 - kind.width())),
            })
        };
        let lanes: Vec<_> = (0..kind.lanes as usize).map(lane).collect::<Option<_>>()?;
        Some(self.lanes_of_bits(kind, &lanes))
    }

    /// Before version 1.4, vectors take a condition for each lane.
    pub(super) fn select(&mut self, condition: Number, then: Number, otherwise: Number) -> Number {
        let condition = match condition.kind.lanes == then.kind.lanes {
            true => condition,
            false => self.join(&vec![condition; then.kind.lanes as usize]),
        };
        self.make(Opcode::Select, then.kind, &[condition, then, otherwise])
    }

    pub(super) fn lane(&mut self, vector: Number, lane: u32) -> Number {
        if vector.kind.lanes == 1 {
            return vector;
        }
        let (kind, operands) = (vector.kind.lane(), [ids(&[vector.id]), vec![literal(lane)]].concat());
        let ty = self.ty(kind);
        Number { id: self.out.value(Opcode::CompositeExtract, ty, operands), kind }
    }

    pub(super) fn split(&mut self, vector: Number) -> Vec<Number> {
        (0..vector.kind.lanes).map(|lane| self.lane(vector, lane)).collect()
    }

    pub(super) fn join(&mut self, lanes: &[Number]) -> Number {
        match lanes {
            [scalar] => *scalar,
            _ => self.make(Opcode::CompositeConstruct, Kind { lanes: lanes.len() as u32, ..lanes[0].kind }, lanes),
        }
    }

    /// The bit pattern, as an integer of the number's width. That of a bool is a word.
    pub(super) fn bits_of(&mut self, x: Number) -> Number {
        match x.kind.scalar {
            Scalar::Bool => self.widen_bool(x, x.kind.with(Scalar::Int(32)), 1),
            Scalar::Int(_) => x,
            Scalar::Float(16) => {
                let wide = self.make(Opcode::FConvert, x.kind.with(Scalar::Float(32)), &[x]);
                self.encode(wide, FloatKind::F16)
            }
            Scalar::Float(width) => self.make(Opcode::Bitcast, x.kind.with(Scalar::Int(width)), &[x]),
            Scalar::Small(format) => self.encode(x, format),
        }
    }

    /// The inverse of [`Generator::bits_of`]. No bit beyond the kind's width is set.
    pub(super) fn of_bits(&mut self, bits: Number, kind: Kind) -> Number {
        match kind.scalar {
            Scalar::Bool => self.test_bits(Opcode::INotEqual, bits, 0),
            Scalar::Int(_) => bits.cast(kind),
            Scalar::Float(16) => {
                let wide = self.decode(bits, FloatKind::F16);
                self.make(Opcode::FConvert, kind, &[wide])
            }
            Scalar::Float(_) => self.make(Opcode::Bitcast, kind, &[bits]),
            Scalar::Small(format) => self.decode(bits, format),
        }
    }

    /// `set` for true, and zero for false.
    pub(super) fn widen_bool(&mut self, x: Number, kind: Kind, set: u64) -> Number {
        let (set, clear) = (self.splat(kind, set), self.splat(kind, 0));
        self.select(x, set, clear)
    }
}
