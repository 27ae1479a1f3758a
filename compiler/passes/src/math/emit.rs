//! Writing formulas as IR: [`Lanes`] stands for a scalar or a vector, and its operators insert ops.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use rilm_ir::{Attr, Builder, InsertPoint, RegionId, Type, ValueId};

use super::MathOptions;
use crate::build;

/// Numbers for f32 and for f64.
pub(crate) struct Table {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

pub(super) struct Emitter<'e> {
    builder: RefCell<Builder<'e>>,
    pub options: MathOptions,
}

impl<'e> Emitter<'e> {
    pub(crate) fn new(builder: Builder<'e>, options: MathOptions) -> Emitter<'e> {
        Emitter { builder: RefCell::new(builder), options }
    }
}

/// Hides the lifetime of the module, so that a value has only that of its emitter.
pub(super) trait Emit {
    fn with_builder(&self, build: &mut dyn FnMut(&mut Builder<'_>));
    fn options(&self) -> MathOptions;
}

impl Emit for Emitter<'_> {
    fn with_builder(&self, build: &mut dyn FnMut(&mut Builder<'_>)) {
        build(&mut self.builder.borrow_mut());
    }

    fn options(&self) -> MathOptions {
        self.options
    }
}

/// Floats, integers or flags. An `f64` or an `i64` on the right of an operator is a constant of the same type.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'e> {
    emitter: &'e dyn Emit,
    pub id: ValueId,
    pub ty: Type,
}

/// What can stand beside a value as another operand.
pub(super) trait Operand<'e> {
    fn like(self, other: Lanes<'e>) -> Lanes<'e>;
}

impl<'e> Operand<'e> for Lanes<'e> {
    fn like(self, _: Lanes<'e>) -> Lanes<'e> {
        self
    }
}

impl<'e> Operand<'e> for f64 {
    fn like(self, other: Lanes<'e>) -> Lanes<'e> {
        other.make(|b| build::float(b, self, other.ty))
    }
}

impl<'e> Operand<'e> for i64 {
    fn like(self, other: Lanes<'e>) -> Lanes<'e> {
        other.make(|b| build::int(b, self, other.ty))
    }
}

impl<'e> Lanes<'e> {
    pub(crate) fn new(emitter: &'e dyn Emit, id: ValueId, ty: Type) -> Lanes<'e> {
        Lanes { emitter, id, ty }
    }

    pub(crate) fn build<T>(self, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        let (mut build, mut built) = (Some(build), None);
        self.emitter.with_builder(&mut |b| built = build.take().map(|build| build(b)));
        built.expect("the emitter calls back once")
    }

    /// The value that `make` inserts.
    pub(crate) fn make(self, make: impl FnOnce(&mut Builder<'_>) -> ValueId) -> Lanes<'e> {
        self.build(|b| {
            let id = make(b);
            Lanes { id, ty: b.ty(id), ..self }
        })
    }

    pub(crate) fn options(self) -> MathOptions {
        self.emitter.options()
    }

    pub(crate) fn constant(self, value: impl Operand<'e>) -> Lanes<'e> {
        value.like(self)
    }

    pub(crate) fn apply(self, name: &str) -> Lanes<'e> {
        self.make(|b| build::unary(b, name, self.id))
    }

    pub(crate) fn with(self, name: &str, other: impl Operand<'e>) -> Lanes<'e> {
        let other = other.like(self);
        self.make(|b| build::binary(b, name, self.id, other.id))
    }

    pub(crate) fn convert(self, name: &str, element: Type) -> Lanes<'e> {
        self.make(|b| b.value(name, &[self.id], self.ty.with_element(element)))
    }

    /// `predicate` is one of `arith.cmpf` for floats and of `arith.cmpi` for integers.
    pub(crate) fn compare(self, predicate: &str, other: impl Operand<'e>) -> Lanes<'e> {
        let (other, compare) = (other.like(self), if self.is_float() { build::cmpf } else { build::cmpi });
        self.make(|b| compare(b, predicate, self.id, other.id))
    }

    /// This value, but `then` where the condition holds.
    pub(crate) fn unless(self, condition: Lanes<'e>, then: impl Operand<'e>) -> Lanes<'e> {
        let then = then.like(self);
        self.make(|b| build::select(b, condition.id, then.id, self.id))
    }

    pub(crate) fn is_float(self) -> bool {
        self.ty.element().is_float()
    }

    pub(crate) fn width(self) -> i64 {
        self.ty.element().scalar_width().unwrap_or(0).into()
    }

    /// The first for f32 and the second for f64.
    pub(crate) fn by_width<T>(self, single: T, double: T) -> T {
        if self.width() == 32 { single } else { double }
    }

    pub(crate) fn table(self, table: &Table) -> &'static [f64] {
        self.by_width(table.single, table.double)
    }

    /// A region of one block that yields what `fill` returns.
    pub(crate) fn region(self, types: &[Type], fill: impl FnOnce(&[Lanes<'e>]) -> Vec<Lanes<'e>>) -> RegionId {
        let (region, arguments, outside) = self.build(|b| {
            let (region, block) = b.module.create_body(types);
            let arguments: Vec<_> =
                b.module.block(block).args().iter().map(|arg| Lanes { id: arg.id(), ty: arg.ty(), ..self }).collect();
            (region, arguments, std::mem::replace(&mut b.at, InsertPoint::End(block)))
        });
        let yielded: Vec<_> = fill(&arguments).iter().map(|value| value.id).collect();
        self.build(|b| {
            b.op("scf.yield").operands(&yielded).insert();
            b.at = outside;
        });
        region
    }

    /// An `scf.for` that runs `count` times. `step` gets the carried values and returns their next ones.
    pub(crate) fn repeat(
        self,
        count: i64,
        inits: &[Lanes<'e>],
        step: impl FnOnce(&[Lanes<'e>]) -> Vec<Lanes<'e>>,
    ) -> Vec<Lanes<'e>> {
        let (ids, types): (Vec<_>, Vec<_>) = inits.iter().map(|init| (init.id, init.ty)).unzip();
        let body = self.region(&[&[Type::index()], &types[..]].concat(), |arguments| step(&arguments[1..]));
        self.build(|b| {
            let range = [0, count, 1].map(|bound| build::index(b, bound));
            let op = b.op("scf.for").operands(&range).operands(&ids).results(&types).region(body).insert();
            b.module.op(op).results().iter().map(|result| Lanes { id: result.id(), ty: result.ty(), ..self }).collect()
        })
    }

    /// The lanes of this vector and then of the other at these positions.
    pub(crate) fn shuffle(self, other: Lanes<'e>, positions: impl IntoIterator<Item = i64>) -> Lanes<'e> {
        let positions: Vec<_> = positions.into_iter().collect();
        let ty = Type::vector(&[positions.len() as i64], self.ty.element());
        self.make(|b| {
            b.op("vector.shuffle").operands(&[self.id, other.id]).attr("mask", Attr::i64_array(positions)).value(ty)
        })
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $float:literal $int:literal;)*) => {$(
        impl<'e, T: Operand<'e>> $operator<T> for Lanes<'e> {
            type Output = Lanes<'e>;

            fn $method(self, other: T) -> Lanes<'e> {
                self.with(if self.is_float() { $float } else { $int }, other)
            }
        }
    )*};
}

operators! {
    Add add "arith.addf" "arith.addi";
    Sub sub "arith.subf" "arith.subi";
    Mul mul "arith.mulf" "arith.muli";
    Div div "arith.divf" "arith.divsi";
    BitAnd bitand "" "arith.andi";
    BitOr bitor "" "arith.ori";
    BitXor bitxor "" "arith.xori";
    Shl shl "" "arith.shli";
    Shr shr "" "arith.shrsi";
}

impl<'e> Neg for Lanes<'e> {
    type Output = Lanes<'e>;

    fn neg(self) -> Lanes<'e> {
        if self.is_float() { self.apply("arith.negf") } else { self.constant(0) - self }
    }
}

impl<'e> Not for Lanes<'e> {
    type Output = Lanes<'e>;

    fn not(self) -> Lanes<'e> {
        self ^ -1
    }
}
