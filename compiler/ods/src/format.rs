//! Assembly formats, compiled: names are indices, and spacing, type inference and elision are decided.

use serde::{Deserialize, Serialize};

use crate::traits::Transformer;

/// A position among an op's operands, results, attributes, regions or successors, or a definition's parameters.
pub type Index = u16;

/// The syntax of an op after its name.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Format {
    pub steps: Vec<Step<Element>>,
    /// The format has `operands`, which takes them all as one list.
    pub all_operands: bool,
    /// Where each operand's type comes from. None where `type(operands)` gives them all.
    pub operand_types: Option<Vec<TypeSource>>,
    /// Where each result's type comes from. None where `type(results)` gives them all.
    pub result_types: Option<Vec<TypeSource>>,
    /// No result type is written, and C++ computes them. `result_types` then holds what is known without it.
    pub infers_results: bool,
    /// For each attribute, whether the dictionary leaves it out because the format has a place for it.
    pub elided: Vec<bool>,
    /// The format has `prop-dict`, so `attr-dict` holds no inherent attribute.
    pub has_prop_dict: bool,
    /// The names of its `custom<>` directives.
    pub directives: Vec<&'static str>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Step<E> {
    /// The printer puts a space before it.
    pub space: bool,
    pub element: E,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Literal {
    Keyword(&'static str),
    Punct(Punct),
}

impl Literal {
    pub fn text(self) -> &'static str {
        match self {
            Self::Keyword(keyword) => keyword,
            Self::Punct(punct) => Punct::ALL[punct as usize].1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Punct {
    Arrow,
    Colon,
    Comma,
    Equal,
    Less,
    Greater,
    LBrace,
    RBrace,
    LParen,
    RParen,
    LSquare,
    RSquare,
    Question,
    Plus,
    Minus,
    Star,
    Slash,
    Bar,
    Ellipsis,
}

impl Punct {
    /// In the order of the variants.
    pub(crate) const ALL: [(Self, &'static str); 19] = [
        (Self::Arrow, "->"),
        (Self::Colon, ":"),
        (Self::Comma, ","),
        (Self::Equal, "="),
        (Self::Less, "<"),
        (Self::Greater, ">"),
        (Self::LBrace, "{"),
        (Self::RBrace, "}"),
        (Self::LParen, "("),
        (Self::RParen, ")"),
        (Self::LSquare, "["),
        (Self::RSquare, "]"),
        (Self::Question, "?"),
        (Self::Plus, "+"),
        (Self::Minus, "-"),
        (Self::Star, "*"),
        (Self::Slash, "/"),
        (Self::Bar, "|"),
        (Self::Ellipsis, "..."),
    ];
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub enum Element {
    Literal(Literal),
    /// Nothing but the step's space.
    Space,
    Newline,
    Operands(Group),
    /// `optional` says that the text may leave it out at this place.
    Attr {
        index: Index,
        syntax: AttrSyntax,
        optional: bool,
    },
    /// A unit attribute that the text shows only through the group around it.
    Present(Index),
    Regions(Group),
    Successors(Group),
    /// `stripped` says that a dialect's type of the constraint's class is written without its name.
    Types {
        of: Typed,
        stripped: bool,
    },
    FunctionalType {
        inputs: Typed,
        results: Typed,
    },
    AttrDict {
        keyword: bool,
    },
    PropDict,
    /// `directive` is a position in [`Format::directives`].
    Custom {
        directive: Index,
        arguments: Vec<Argument>,
    },
    Optional(Box<Optional<Element, Argument>>),
    /// Clauses in any order, each at most once.
    Clauses(Vec<Clause>),
}

/// One named group of operands, results, regions or successors, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Group {
    One(Index),
    All,
}

/// The values whose types are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Typed {
    Operands(Group),
    Results(Group),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttrSyntax {
    /// Any attribute, in full.
    Full,
    /// A dialect's attribute of the constraint's class is written without its name.
    Stripped,
    /// Without the type, which the constraint fixes.
    Untyped,
    /// An integer, as the keyword of its case.
    Enum,
    /// A string, as `@name`.
    SymbolName,
    /// As [`crate::AttrSpec::property`] says.
    Property,
}

/// A part of the op, as a `custom<>` directive is handed it or as a condition asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    Operands(Group),
    Types(Typed),
    Attr(Index),
    Regions(Group),
    Successors(Group),
    AttrDict,
    PropDict,
    /// A C++ expression.
    Text(&'static str),
}

/// `(then)?` or `(then):(otherwise)?`. The parser chooses by the first element of `then` that is no white space.
#[derive(Debug, Serialize, Deserialize)]
pub struct Optional<E, A> {
    /// The printer chooses `then` where any of these is present and differs from its default.
    pub anchors: Vec<A>,
    /// The anchors choose `otherwise`.
    pub inverted: bool,
    pub then: Vec<Step<E>>,
    pub otherwise: Vec<Step<E>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Clause {
    pub keyword: Step<Literal>,
    /// It is printed where any of these is present and differs from its default.
    pub anchors: Vec<Argument>,
    pub steps: Vec<Step<Element>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub enum TypeSource {
    Written,
    /// The constraint's buildable type.
    Buildable,
    Same(TypeOrigin),
    Transformed(TypeOrigin, Box<Transformer>),
    /// The element type of a shaped type, once for each element.
    Elements(TypeOrigin),
    /// Only C++ knows.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeOrigin {
    Operand(Index),
    Result(Index),
    Attr(Index),
}

/// The syntax of a type or attribute after its mnemonic.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct ParamFormat {
    pub steps: Vec<Step<ParamElement>>,
    /// The names of its `custom<>` directives.
    pub directives: Vec<&'static str>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub enum ParamElement {
    Literal(Literal),
    /// Nothing but the step's space.
    Space,
    Newline,
    /// `qualified` says that a dialect's type or attribute is written with its name.
    Parameter {
        index: Index,
        qualified: bool,
    },
    /// Parameters with commas between them.
    List(Vec<ParamElement>),
    /// `name = value` pairs in any order. Each element is a parameter, or a directive that takes one.
    Struct(Vec<ParamElement>),
    /// `directive` is a position in [`ParamFormat::directives`].
    Custom {
        directive: Index,
        arguments: Vec<ParamArgument>,
    },
    Optional(Box<Optional<ParamElement, Index>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamArgument {
    /// The directive reads and writes it.
    Parameter(Index),
    /// It was read earlier.
    Ref(Index),
    /// A C++ expression.
    Text(&'static str),
}
