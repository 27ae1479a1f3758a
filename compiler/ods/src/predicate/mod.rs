//! Constraints' C++ conditions, read into a tree. What is not understood is unknown, which is never an error.

mod class;
mod cpp;
mod lower;
mod members;

use serde::{Deserialize, Serialize};

pub use self::class::{AttrClass, Class, Sign, TypeClass};
pub(crate) use self::lower::{Scope, parts};
pub use self::members::{Accessor, Builder};
use crate::records::Records;

/// How many variables a predicate has. The first is `$_self`, and the others are parameters of lambdas.
pub const VARIABLES: usize = 4;

/// Reads the condition of a type, attribute or region constraint. `records` define the classes that it names.
pub(crate) fn compile(condition: &str, records: &Records) -> Predicate {
    Scope::new(Some(records), None).compile_predicate(condition)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub enum Predicate {
    Constant(bool),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Is(Term, Class),
    Compare(Comparison, Term, Term),
    /// The term is neither zero nor null.
    Holds(Term),
    /// A list, and an item.
    Contains(Term, Term),
    /// No item of the list is less than the one before it.
    Sorted(Term),
    /// Two neighbours in the list are equal.
    Repeats(Term),
    /// The body holds with each item of the list in the variable.
    Each {
        list: Term,
        variable: u8,
        body: Box<Predicate>,
    },
}

impl Predicate {
    pub const UNKNOWN: Self = Self::Holds(Term::Unknown);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    Less,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
}

/// A number, string, type, attribute, value, region or op, or a list of them. Truth values are 0 and 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Term {
    Unknown,
    Null,
    Int(i64),
    Text(&'static str),
    Variable(u8),
    Op,
    /// The value of the op's operand or result group at this position, or null.
    Operand(u16),
    Result(u16),
    /// All values of a variadic group.
    Operands(u16),
    Results(u16),
    /// The op's attribute, or null.
    Attr(&'static str),
    List(Vec<Term>),
    /// A count, and the item.
    Repeat(Box<[Term; 2]>),
    /// A list, and a position.
    Item(Box<[Term; 2]>),
    Get(Accessor, Box<Term>),
    Arithmetic(Arithmetic, Box<[Term; 2]>),
    Select(Box<Predicate>, Box<[Term; 2]>),
    Build(Builder, Vec<Term>),
    /// `Class::get(...)` of a dialect's type.
    Construct(&'static str, Vec<Term>),
    /// A method of a dialect's class, on the first argument: the getter of a parameter, or a hook.
    Method(&'static str, Vec<Term>),
    /// A C++ function, which a dialect may supply as a hook.
    Function(&'static str, Vec<Term>),
}

impl Term {
    fn get(self, accessor: Accessor) -> Self {
        Self::Get(accessor, self.into())
    }

    fn item(self, position: Self) -> Self {
        Self::Item([self, position].into())
    }

    fn arithmetic(self, operator: Arithmetic, other: Self) -> Self {
        Self::Arithmetic(operator, [self, other].into())
    }
}

impl std::ops::Not for Predicate {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(other.into()),
        }
    }
}
