//! Code for rare arguments, which runs only when some lane has one.

use rilm_ir::{Attr, Type};

use super::UNLIKELY;
use super::emit::Lanes;
use crate::build;

/// A longer vector is worked on in pieces of this size.
const REGISTER_BITS: i64 = 256;

impl<'e> Lanes<'e> {
    /// `usual`, but what `rare` makes of the inputs in the lanes where this integer is negative. Signs are cheaper to
    /// gather than flags, which a vector unit would first have to pack.
    pub(crate) fn rarely<const I: usize, const N: usize>(
        self,
        usual: [Lanes<'e>; N],
        inputs: [Lanes<'e>; I],
        rare: impl FnOnce([Lanes<'e>; I]) -> [Lanes<'e>; N],
    ) -> [Lanes<'e>; N] {
        let any = self.any_negative();
        let then = self.region(&[], |_| {
            let is_rare = self.compare("slt", 0);
            usual
                .iter()
                .zip(self.piece_by_piece(usual, inputs, rare))
                .map(|(usual, rare)| usual.unless(is_rare, rare))
                .collect()
        });
        let otherwise = self.region(&[], |_| usual.to_vec());
        let op = self.build(|b| {
            let op = b.op("scf.if").operand(any.id).attr(UNLIKELY, Attr::unit()).region(then).region(otherwise);
            op.results(&usual.map(|value| value.ty)).insert()
        });
        std::array::from_fn(|index| self.make(|b| b.module.op(op).result(index).id()))
    }

    /// A function with a shorter form for positive normal floats. A GPU gains nothing from that.
    pub(crate) fn with_shortcut(
        self,
        short: impl FnOnce() -> Lanes<'e>,
        general: impl FnOnce(Lanes<'e>) -> Lanes<'e>,
    ) -> Lanes<'e> {
        if self.is_portable() {
            general(self)
        } else {
            self.irregular().rarely([short()], [self], |[x]| [general(x)])[0]
        }
    }

    /// The lanes in a piece and in the whole, if this vector is several pieces long.
    fn pieces(self) -> Option<(i64, i64)> {
        let (&[count], piece) = (self.ty.shape(), REGISTER_BITS / self.width()) else { return None };
        (count > piece && count % piece == 0 && !self.ty.is_scalable()).then_some((piece, count))
    }

    /// One copy of long code in a loop compiles much faster than a copy for each register. Each trip takes the first
    /// piece of the inputs and appends a piece to the outputs, which begin as `like`.
    fn piece_by_piece<const I: usize, const N: usize>(
        self,
        like: [Lanes<'e>; N],
        inputs: [Lanes<'e>; I],
        function: impl FnOnce([Lanes<'e>; I]) -> [Lanes<'e>; N],
    ) -> Vec<Lanes<'e>> {
        let Some((piece, count)) = self.pieces() else { return function(inputs).to_vec() };
        let carried = self.repeat(count / piece, &[&inputs[..], &like[..]].concat(), |carried| {
            let firsts = std::array::from_fn(|at| carried[at].shuffle(carried[at], 0..piece));
            let appended = firsts.into_iter().chain(function(firsts));
            carried.iter().zip(appended).map(|(whole, last)| whole.shuffle(last, piece..count + piece)).collect()
        });
        carried[I..].to_vec()
    }

    fn any_negative(self) -> Lanes<'e> {
        let Some(count) = self.ty.element_count() else { return self.compare("slt", 0) };
        let row = match self.pieces() {
            Some((piece, _)) => {
                let part = |at: i64| self.shuffle(self, at * piece..(at + 1) * piece);
                (1..count / piece).fold(part(0), |all, at| all | part(at))
            }
            None if self.ty.rank() == 1 => self,
            None => self.make(|b| b.value("vector.shape_cast", &[self.id], Type::vector(&[count], self.ty.element()))),
        };
        let flags = row.compare("slt", 0);
        self.make(|b| {
            let kind = build::dialect_enum(b.module, "vector.kind", "or");
            b.op("vector.reduction").operand(flags.id).attr("kind", kind).value(Type::i1())
        })
    }
}
