//! A kernel's body as a tensor expression, which knows what each op does with an absent entry.

use rilm_ir::{Attr, Module, Op, OpId, Value, ValueId};
use rustc_hash::FxHashMap;

use super::lattice::{Lattice, Operands};
use crate::linalg::Kernel;

/// When an op's result is absent. Of the children that a rule does not name, an absent one counts as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// If either of two is.
    Product,
    /// If the first is.
    First,
    /// If both of two are; if one is, it is the other.
    Sum,
    /// Like a sum, but the second alone is negated.
    Difference,
    /// If both of two are.
    Union,
    /// If the second and the third are.
    Choice,
    /// Never.
    Dense,
    /// `sparse_tensor.reduce`, which is like a sum.
    Reduce,
    /// `sparse_tensor.select`: if the first is, or fails a test.
    Filter,
    /// `sparse_tensor.unary` and `binary`, with the cases that have a value.
    Unary {
        present: bool,
        absent: bool,
    },
    Binary {
        overlap: bool,
        left: bool,
        right: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// The element of a shaped operand.
    Operand(usize),
    Index(usize),
    /// A value from outside the kernel.
    Invariant(ValueId),
    Zero,
    /// The children are the op's operands, and then what its regions take from the body.
    Op {
        op: OpId,
        rule: Rule,
        children: Vec<usize>,
    },
}

/// Children come before their parents, and the root is last.
#[derive(Default)]
pub(crate) struct Expression {
    pub nodes: Vec<Node>,
    /// The value in the body that each node stands for.
    pub values: Vec<ValueId>,
}

impl Expression {
    pub(crate) fn of(module: &Module, kernel: &Kernel) -> Expression {
        let mut expression = Expression::default();
        expression.add(kernel, module.value(kernel.yielded(module)[0]), &mut FxHashMap::default());
        expression
    }

    fn add(&mut self, kernel: &Kernel, value: Value<'_>, known: &mut FxHashMap<ValueId, usize>) -> usize {
        if let Some(&node) = known.get(&value.id()) {
            return node;
        }
        let node = match value.defining_op() {
            _ if is_zero(value) => Node::Zero,
            _ if !is_inside(kernel, value) => Node::Invariant(value.id()),
            None => match value.module().op(kernel.op).operand(value.index()) {
                operand if operand.ty().is_shaped() => Node::Operand(value.index()),
                operand if is_zero(operand) => Node::Zero,
                operand => Node::Invariant(operand.id()),
            },
            Some(op) if op.is("linalg.index") => Node::Index(op.int_attr("dim").unwrap_or(0) as usize),
            Some(op) => {
                let mut inputs: Vec<_> = op.operands().iter().collect();
                for child in op.children() {
                    child.walk(&mut |inner| inputs.extend(inner.operands().iter().filter(|&it| is_inside(kernel, it))));
                }
                let children = inputs.into_iter().map(|input| self.add(kernel, input, known)).collect();
                Node::Op { op: op.id(), rule: rule_of(op), children }
            }
        };
        known.insert(value.id(), self.nodes.len());
        self.nodes.push(node);
        self.values.push(value.id());
        self.root()
    }

    pub(crate) fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    pub(crate) fn op(&self, node: usize) -> Option<(OpId, Rule, &[usize])> {
        if let Node::Op { op, rule, children } = &self.nodes[node] { Some((*op, *rule, children)) } else { None }
    }

    /// A fact about each node, from the facts about the nodes before it.
    pub(crate) fn each<T>(&self, mut fact: impl FnMut(&Node, &[T]) -> T) -> Vec<T> {
        let mut facts = Vec::new();
        for node in &self.nodes {
            let next = fact(node, &facts);
            facts.push(next);
        }
        facts
    }

    /// Whether each node depends on one of the operands.
    pub(crate) fn reads(&self, operands: Operands) -> Vec<bool> {
        self.each(|node, reads: &[bool]| match node {
            Node::Operand(operand) => operands >> operand & 1 == 1,
            Node::Op { children, .. } => children.iter().any(|&child| reads[child]),
            _ => false,
        })
    }

    /// Whether the result is the operand itself wherever all else is absent.
    pub(crate) fn updates(&self, operand: usize) -> bool {
        let (reads, mut node) = (self.reads(1 << operand), self.root());
        loop {
            node = match self.op(node) {
                Some((_, Rule::Sum | Rule::Reduce | Rule::Difference, &[x, y, ..])) if reads[x] && !reads[y] => x,
                Some((_, Rule::Sum | Rule::Reduce, &[x, y, ..])) if reads[y] && !reads[x] => y,
                Some(_) => return false,
                None => return reads[node],
            };
        }
    }

    /// Whether an op tells an absent entry from a zero.
    pub(crate) fn has_semiring_op(&self) -> bool {
        let is_semiring = |rule| matches!(rule, Rule::Reduce | Rule::Filter | Rule::Unary { .. } | Rule::Binary { .. });
        (0..self.nodes.len()).filter_map(|node| self.op(node)).any(|(_, rule, _)| is_semiring(rule))
    }

    /// Whether each node is absent at a point where these operands are, and the others are not.
    pub(crate) fn absences(&self, absent: Operands) -> Vec<bool> {
        self.each(|node, absences: &[bool]| {
            let (rule, children) = match node {
                Node::Operand(operand) => return absent >> operand & 1 == 1,
                Node::Op { rule, children, .. } => (*rule, children),
                _ => return matches!(node, Node::Zero),
            };
            let lacks = |child: usize| absences[children[child]];
            match rule {
                Rule::Product => lacks(0) || lacks(1),
                Rule::First | Rule::Filter => lacks(0),
                Rule::Sum | Rule::Difference | Rule::Union | Rule::Reduce => lacks(0) && lacks(1),
                Rule::Choice => lacks(1) && lacks(2),
                Rule::Dense => false,
                Rule::Unary { present, absent } => !(if lacks(0) { absent } else { present }),
                Rule::Binary { overlap, left, right } => match (lacks(0), lacks(1)) {
                    (false, false) => !overlap,
                    (false, true) => !left,
                    (true, false) => !right,
                    (true, true) => true,
                },
            }
        })
    }

    /// The lattice of a loop that walks the stored coordinates of the `walked` operands.
    pub(crate) fn lattice(&self, walked: Operands, absent: Operands) -> Lattice {
        let mut lattices = self.each(|node, lattices: &[Lattice]| {
            let (rule, children) = match node {
                Node::Zero => return Lattice::default(),
                Node::Operand(operand) if absent >> operand & 1 == 1 => return Lattice::default(),
                Node::Operand(operand) => return Lattice::point(walked & (1 << *operand)),
                Node::Index(_) | Node::Invariant(_) => return Lattice::everywhere(),
                Node::Op { rule, children, .. } => (*rule, children),
            };
            let of = |child: usize| &lattices[children[child]];
            let (own, named) = match rule {
                Rule::Product => (of(0).and(of(1)), 0..2),
                Rule::First | Rule::Filter | Rule::Unary { absent: false, .. } => (of(0).clone(), 0..1),
                Rule::Sum | Rule::Difference | Rule::Union | Rule::Reduce => (of(0).or(of(1)), 0..2),
                Rule::Choice => (of(1).or(of(2)), 1..3),
                Rule::Dense | Rule::Unary { .. } => (Lattice::everywhere(), 0..0),
                Rule::Binary { left, right, .. } => {
                    let alone = [left, right].into_iter().enumerate().filter(|&(_, counts)| counts);
                    (alone.fold(of(0).and(of(1)), |lattice, (side, _)| lattice.with(of(side))), 0..2)
                }
            };
            let others = (0..children.len()).filter(|child| !named.contains(child));
            others.fold(own, |lattice, child| lattice.and(&of(child).completed()))
        });
        lattices.pop().expect("a root")
    }
}

fn is_inside(kernel: &Kernel, value: Value<'_>) -> bool {
    value.block().is_some_and(|block| block.id() == kernel.body)
}

fn is_zero(value: Value<'_>) -> bool {
    value.constant().and_then(Attr::as_bits) == Some(0)
}

/// A constant by which zero divides to zero.
fn is_safe_divisor(value: Value<'_>) -> bool {
    let is_nonzero = |number: &Attr| match number.as_float() {
        Some(number) => number != 0.0 && !number.is_nan(),
        None => number.as_int().is_some_and(|number| number != 0),
    };
    value
        .constant()
        .is_some_and(|it| it.as_array().map_or_else(|| is_nonzero(it), |parts| parts.iter().any(is_nonzero)))
}

fn rule_of(op: Op<'_>) -> Rule {
    let has = |region| !op.region(region).is_empty();
    let (dialect, name) = op.name().split_once('.').unwrap_or_default();
    match (dialect, name) {
        ("sparse_tensor", "reduce") => Rule::Reduce,
        ("sparse_tensor", "select") => Rule::Filter,
        ("sparse_tensor", "unary") => Rule::Unary { present: has(0), absent: has(1) },
        ("sparse_tensor", "binary") => Rule::Binary {
            overlap: has(0),
            left: has(1) || op.attr("left_identity").is_some(),
            right: has(2) || op.attr("right_identity").is_some(),
        },
        _ if !matches!(dialect, "arith" | "math" | "complex") => Rule::Dense,
        (_, "mulf" | "muli" | "mul" | "andi") => Rule::Product,
        (_, "addf" | "addi" | "add" | "ori" | "xori") => Rule::Sum,
        (_, "subf" | "subi" | "sub") => Rule::Difference,
        (_, "divf" | "divsi" | "divui" | "div" | "remf" | "remsi" | "remui") if is_safe_divisor(op.operand(1)) => {
            Rule::First
        }
        (_, "shli" | "shrsi" | "shrui" | "copysign") => Rule::First,
        (_, "absf" | "absi" | "abs" | "negf" | "neg" | "conj" | "re" | "im" | "sign" | "ctpop") => Rule::First,
        (_, "ceil" | "floor" | "round" | "roundeven" | "trunc" | "sqrt" | "cbrt" | "expm1" | "log1p") => Rule::First,
        (_, "sin" | "tan" | "asin" | "atan" | "sinh" | "tanh" | "asinh" | "atanh" | "erf") => Rule::First,
        (_, "extf" | "extsi" | "extui" | "truncf" | "trunci" | "index_cast" | "index_castui") => Rule::First,
        (_, "fptosi" | "fptoui" | "sitofp" | "uitofp" | "bitcast") => Rule::First,
        (_, "maximumf" | "minimumf" | "maxnumf" | "minnumf" | "maxsi" | "minsi" | "maxui" | "minui") => Rule::Union,
        (_, "create" | "neq") => Rule::Union,
        (_, "cmpf" | "cmpi") => match op.enum_attr("predicate").unwrap_or_default() {
            "ne" | "one" | "une" | "slt" | "ult" | "olt" | "sgt" | "ugt" | "ogt" | "uno" => Rule::Union,
            _ => Rule::Dense,
        },
        (_, "select") => Rule::Choice,
        _ => Rule::Dense,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: Operands = 1;
    const B: Operands = 2;
    const C: Operands = 4;

    /// The nodes 0, 1 and 2 are the operands, 3 is zero, and these ops follow.
    fn expression(ops: &[(Rule, &[usize])]) -> Expression {
        let ops =
            ops.iter().map(|&(rule, children)| Node::Op { op: OpId::from_index(0), rule, children: children.to_vec() });
        Expression { nodes: (0..3).map(Node::Operand).chain([Node::Zero]).chain(ops).collect(), values: Vec::new() }
    }

    #[test]
    fn a_product_visits_the_intersection_and_a_sum_the_union() {
        assert_eq!(expression(&[(Rule::Product, &[0, 1])]).lattice(A | B, 0).points(), [A | B]);
        assert_eq!(expression(&[(Rule::Sum, &[0, 1])]).lattice(A | B, 0).points(), [A | B, A, B]);
        let both = expression(&[(Rule::Product, &[0, 1]), (Rule::Sum, &[4, 2])]);
        assert_eq!(both.lattice(A | B | C, 0).points(), [A | B | C, A | B, C]);
        assert_eq!(both.lattice(A | C, B).points(), [C]);
    }

    #[test]
    fn a_dense_operand_adds_no_case_of_its_own() {
        assert_eq!(expression(&[(Rule::Product, &[0, 1])]).lattice(A, 0).points(), [A]);
        assert_eq!(expression(&[(Rule::Sum, &[0, 1]), (Rule::Sum, &[4, 2])]).lattice(A, 0).points(), [A, 0]);
    }

    #[test]
    fn only_an_op_that_keeps_zero_keeps_the_lattice() {
        assert_eq!(expression(&[(Rule::First, &[0])]).lattice(A, 0).points(), [A]);
        assert_eq!(expression(&[(Rule::Difference, &[3, 0])]).lattice(A, 0).points(), [A]);
        assert_eq!(expression(&[(Rule::Dense, &[0])]).lattice(A, 0).points(), [A, 0]);
        assert_eq!(expression(&[(Rule::Dense, &[0]), (Rule::Product, &[4, 1])]).lattice(A | B, 0).points(), [A | B, B]);
    }

    #[test]
    fn a_set_difference_still_visits_the_overlap() {
        let difference = expression(&[(Rule::Binary { overlap: false, left: true, right: false }, &[0, 1])]);
        assert_eq!(difference.lattice(A | B, 0).points(), [A | B, A]);
        assert_eq!([0, A, B].map(|absent| difference.absences(absent)[4]), [true, true, false]);
    }

    #[test]
    fn only_an_accumulator_that_is_added_to_is_updated() {
        assert!(expression(&[(Rule::Difference, &[2, 0])]).updates(2));
        assert!(!expression(&[(Rule::Difference, &[0, 2])]).updates(2));
        assert!(!expression(&[(Rule::Product, &[0, 2])]).updates(2));
        assert!(!expression(&[(Rule::Sum, &[2, 2])]).updates(2));
    }
}
