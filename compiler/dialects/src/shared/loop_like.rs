//! `LoopLikeOpInterface`: the values that a loop carries.

use rilm_ir::{Code, Op, Values, Verdict};

use super::first_mismatch;
use super::query::last_op;

pub(crate) const INTERFACE: &str = "LoopLikeOpInterface";

pub(crate) struct Carried<'m> {
    pub inits: Values<'m>,
    /// The arguments of the body that hold them.
    pub arguments: Values<'m>,
    /// The operands of the body's terminator; none if it does not pass them on.
    pub yielded: Values<'m>,
    pub results: Option<Values<'m>>,
}

impl<'m> Carried<'m> {
    /// A loop with one block, whose first `counters` arguments are induction variables.
    pub(crate) fn of(op: Op<'m>, inits: Values<'m>, counters: usize) -> Carried<'m> {
        Carried {
            inits,
            arguments: op.region(0).args().slice(counters..),
            yielded: last_op(op, 0).map_or(inits.slice(..0), Op::operands),
            results: Some(op.results()),
        }
    }

    pub(crate) fn verify(&self, op: Op<'_>) -> Verdict {
        self.fault().map_or(Ok(()), |message| Err(op.error(message).with_code(Code::TypeMismatch)))
    }

    fn fault(&self) -> Option<String> {
        let Carried { inits, arguments, yielded, results } = *self;
        let counts = |left: Values<'_>, right: Values<'_>, what: &str| {
            (left.len() != right.len())
                .then(|| format!("different number of {what}: {} != {}", left.len(), right.len()))
        };
        let types = |left: Values<'_>, right: Values<'_>, one: &str, other: &str| {
            let (i, left, right) = first_mismatch(left.types(), right.types())?;
            Some((i, format!("{i}-th {one} and {i}-th {other} have different type: '{left}' != '{right}'")))
        };
        counts(inits, arguments, "inits and region iter_args")
            .or_else(|| {
                counts(arguments, yielded, "region iter_args and yielded values").filter(|_| !yielded.is_empty())
            })
            .or_else(|| counts(results?, arguments, "loop results and region iter_args"))
            .or_else(|| {
                let on_entry = types(inits, arguments, "init", "region iter_arg");
                let on_exit = types(arguments, yielded, "region iter_arg", "yielded value");
                let first = on_entry.into_iter().chain(on_exit).min_by_key(|(index, _)| *index);
                first.or_else(|| types(arguments, results?, "region iter_arg", "loop result")).map(|(_, fault)| fault)
            })
    }
}
