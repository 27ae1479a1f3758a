//! Three-valued evaluation of predicates.

use std::cell::Cell;

use rilm_ods::predicate::{Arithmetic, Comparison, Predicate, Term, VARIABLES};
use rilm_ods::traits::Transformer;
use smallvec::SmallVec;

use super::Datum;
use crate::{Attr, Catalog, Op, OpDef, Type, Values};

/// `None` where a predicate calls C++ that nothing stands in for. That is never an error.
pub type Truth = Option<bool>;

/// A transformer gives no more types than this.
const LONGEST_LIST: usize = 1 << 24;
const REMEMBERED: usize = 2048;

/// The address of a predicate, a type, and the verdict.
type Remembered = Cell<(usize, Option<Type>, Truth)>;

thread_local! {
    // Types and definitions are never freed, so their addresses stay good keys.
    static VERDICTS: [Remembered; REMEMBERED] = const { [const { Cell::new((0, None, None)) }; REMEMBERED] };
}

/// What a transformer gives.
pub enum Derived {
    /// It holds for every value of a variadic.
    One(Type),
    List(SmallVec<[Type; 2]>),
}

/// Where the names in a predicate are looked up.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    catalog: &'static dyn Catalog,
    /// The full name of the op, type or attribute whose definition has the predicate.
    owner: &'a str,
}

impl<'a> Scope<'a> {
    /// `owner` is the full name of the definition that has the predicates, or just its dialect.
    pub fn new(catalog: &'static dyn Catalog, owner: &'a str) -> Scope<'a> {
        Scope { catalog, owner }
    }

    #[inline]
    pub(super) fn of(op: Op<'_>) -> Scope<'static> {
        let OpDef { name, .. } = op.def();
        Scope { catalog: op.module.catalog(), owner: name }
    }

    pub(super) fn catalog(self) -> &'static dyn Catalog {
        self.catalog
    }

    pub(super) fn dialect(self) -> &'a str {
        self.owner.split('.').next().unwrap_or_default()
    }

    #[inline]
    pub fn accepts_type(self, predicate: &'static Predicate, ty: Type) -> Truth {
        let address = std::ptr::from_ref(predicate).addr();
        let mixed = (address ^ std::ptr::from_ref(ty.kind()).addr().rotate_left(17)) as u64;
        let slot = (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % REMEMBERED;
        let (known_address, known_type, truth) = VERDICTS.with(|verdicts| verdicts[slot].get());
        if known_address == address && known_type == Some(ty) {
            return truth;
        }
        let truth = self.test(predicate, Datum::Type(ty), None);
        VERDICTS.with(|verdicts| verdicts[slot].set((address, Some(ty), truth)));
        truth
    }

    pub fn accepts_attr(self, predicate: &Predicate, attr: &Attr) -> Truth {
        match predicate {
            Predicate::Is(Term::Variable(0), class) => self.is(Datum::Attr(attr), *class),
            _ => self.test(predicate, Datum::Attr(attr), None),
        }
    }

    /// The types that a `TypesMatchWith` derives from `types`, which is one type unless the value is variadic.
    pub fn transform(self, transformer: &Transformer, types: &[Type]) -> Option<Derived> {
        let subject = if let [only] = types { Datum::Type(*only) } else { Datum::Types(types) };
        let mut evaluator = Evaluator::new(self, subject, None);
        match evaluator.term(&transformer.0) {
            Datum::Type(ty) => Some(Derived::One(ty)),
            list => {
                let size = list.size().filter(|&size| size <= LONGEST_LIST)?;
                (0..size).map(|index| evaluator.item(list, index).as_type()).collect::<Option<_>>().map(Derived::List)
            }
        }
    }

    pub(super) fn test<'b>(self, predicate: &'b Predicate, subject: Datum<'b>, op: Option<Op<'b>>) -> Truth {
        Evaluator::new(self, subject, op).holds(predicate)
    }
}

pub(super) struct Evaluator<'s, 'a> {
    pub scope: Scope<'s>,
    op: Option<Op<'a>>,
    variables: [Datum<'a>; VARIABLES],
}

/// A conjunction if `unit` is true, or else a disjunction.
fn combine(unit: bool, truths: impl Iterator<Item = Truth>) -> Truth {
    let mut combined = Some(unit);
    for truth in truths {
        match truth {
            Some(value) if value != unit => return truth,
            Some(_) => {}
            None => combined = None,
        }
    }
    combined
}

impl<'s, 'a> Evaluator<'s, 'a> {
    fn new(scope: Scope<'s>, subject: Datum<'a>, op: Option<Op<'a>>) -> Self {
        let mut variables = [Datum::Unknown; VARIABLES];
        variables[0] = subject;
        Evaluator { scope, op, variables }
    }

    fn holds(&mut self, predicate: &'a Predicate) -> Truth {
        match predicate {
            Predicate::Constant(value) => Some(*value),
            Predicate::Not(inner) => self.holds(inner).map(|value| !value),
            Predicate::All(parts) => combine(true, parts.iter().map(|part| self.holds(part))),
            Predicate::Any(parts) => combine(false, parts.iter().map(|part| self.holds(part))),
            Predicate::Is(subject, class) => self.scope.is(self.term(subject), *class),
            Predicate::Holds(term) => self.term(term).truth(),
            Predicate::Compare(comparison, left, right) => {
                let (left, right) = (self.term(left), self.term(right));
                match comparison {
                    Comparison::Equal => self.equal(left, right),
                    Comparison::Less => Some(left.as_int()? < right.as_int()?),
                    Comparison::Greater => Some(left.as_int()? > right.as_int()?),
                }
            }
            Predicate::Contains(list, wanted) => {
                let (list, wanted) = (self.term(list), self.term(wanted));
                let is_wanted = |index| {
                    let item = self.item(list, index);
                    self.equal(item, wanted)
                };
                combine(false, (0..list.size()?).map(is_wanted))
            }
            Predicate::Sorted(list) => Some(self.ints(list)?.is_sorted()),
            Predicate::Repeats(list) => Some(self.ints(list)?.windows(2).any(|pair| pair[0] == pair[1])),
            Predicate::Each { list, variable, body } => {
                let list = self.term(list);
                let holds_at = |index| {
                    self.variables[usize::from(*variable)] = self.item(list, index);
                    self.holds(body)
                };
                combine(true, (0..list.size()?).map(holds_at))
            }
        }
    }

    fn equal(&mut self, left: Datum<'a>, right: Datum<'a>) -> Truth {
        match (left, right) {
            (Datum::Type(_), Datum::Type(_)) => Some(left.as_type()? == right.as_type()?),
            (Datum::Int(_), _) | (_, Datum::Int(_)) => Some(left.as_int()? == right.as_int()?),
            (Datum::Ints(left), Datum::Ints(right)) => Some(left == right),
            (Datum::Text(left), Datum::Text(right)) => Some(left == right),
            (Datum::Text(text), Datum::Attr(attr)) | (Datum::Attr(attr), Datum::Text(text)) => {
                Some(attr.as_bytes()? == text)
            }
            (Datum::Attr(left), Datum::Attr(right)) => Some(left == right),
            (Datum::Value(left), Datum::Value(right)) => Some(left == right),
            (Datum::Null, Datum::Attr(_) | Datum::Type(_)) | (Datum::Attr(_) | Datum::Type(_), Datum::Null) => {
                Some(false)
            }
            _ if left.size()? != right.size()? => Some(false),
            _ => {
                let equal_at = |index| {
                    let (left, right) = (self.item(left, index), self.item(right, index));
                    self.equal(left, right)
                };
                combine(true, (0..left.size()?).map(equal_at))
            }
        }
    }

    fn item(&mut self, list: Datum<'a>, index: usize) -> Datum<'a> {
        match list {
            Datum::Terms(items) => items.get(index).map(|item| self.term(item)).into(),
            _ => list.item(index).into(),
        }
    }

    pub(super) fn ints(&mut self, list: &'a Term) -> Option<Vec<i64>> {
        let list = self.term(list);
        (0..list.size()?).map(|index| self.item(list, index).as_int()).collect()
    }

    pub(super) fn term(&mut self, term: &'a Term) -> Datum<'a> {
        self.known(term).into()
    }

    fn known(&mut self, term: &'a Term) -> Option<Datum<'a>> {
        let single = |values: Values<'a>| values.first().map_or(Datum::Null, Datum::Value);
        Some(match term {
            Term::Unknown => return None,
            Term::Null => Datum::Null,
            Term::Int(value) => Datum::Int(*value),
            Term::Text(text) => Datum::Text(text.as_bytes()),
            Term::Variable(variable) => self.variables[usize::from(*variable)],
            Term::Op => Datum::Op(self.op?),
            Term::Operand(group) => single(self.op?.operand_group((*group).into())),
            Term::Result(group) => single(self.op?.result_group((*group).into())),
            Term::Operands(group) => Datum::Values(self.op?.operand_group((*group).into())),
            Term::Results(group) => Datum::Values(self.op?.result_group((*group).into())),
            Term::Attr(name) => self.op?.attr_or_default(name).map_or(Datum::Null, Datum::Attr),
            Term::List(items) => Datum::Terms(items),
            Term::Repeat(parts) => {
                Datum::Repeated(self.term(&parts[1]).as_type()?, self.term(&parts[0]).as_int()?.try_into().ok()?)
            }
            Term::Item(parts) => {
                let (list, index) = (self.term(&parts[0]), self.term(&parts[1]).as_int()?);
                self.item(list, index.try_into().ok()?)
            }
            Term::Get(accessor, receiver) => self.get(*accessor, receiver)?,
            Term::Arithmetic(operator, sides) => {
                Datum::Int(calculate(*operator, self.term(&sides[0]).as_int()?, self.term(&sides[1]).as_int()?)?)
            }
            Term::Select(condition, choices) => {
                let choice = usize::from(!self.holds(condition)?);
                self.term(&choices[choice])
            }
            Term::Build(builder, arguments) => Datum::Type(self.build(*builder, arguments)?),
            Term::Construct(class, arguments) => self.scope.construct(class, &self.arguments(arguments))?,
            Term::Method(name, arguments) => self.scope.method(name, &self.arguments(arguments))?,
            Term::Function(path, arguments) => self.scope.function(path)?.call(&self.arguments(arguments)),
        })
    }

    fn arguments(&mut self, arguments: &'a [Term]) -> SmallVec<[Datum<'a>; 3]> {
        arguments.iter().map(|argument| self.term(argument)).collect()
    }
}

fn calculate(operator: Arithmetic, left: i64, right: i64) -> Option<i64> {
    match operator {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        Arithmetic::Multiply => left.checked_mul(right),
        Arithmetic::Divide => left.checked_div(right),
        Arithmetic::Remainder => left.checked_rem(right),
        Arithmetic::And => Some(left & right),
        Arithmetic::Or => Some(left | right),
    }
}
