//! A kernel's plan in words, for the editor.

use itertools::Itertools;
use rilm_dialects::linalg::Structured;
use rilm_ir::{AffineExpr, AffineOp, Damage, Module, Op, check};

use super::expression::{Node, Rule};
use super::lattice::{Operands, members};
use super::plan::Plan;
use super::{MOST_SPARSE, is_expression, is_sparse_kernel};
use crate::linalg::Kernel;
use crate::sparse::storage::is_sparse;

/// A longer part of an expression is left out.
const LONGEST_TERM: usize = 400;

/// The inputs are `a`, `b` and so on, and the result is `out`.
pub struct Explanation {
    pub expression: String,
    /// From the outermost: each loop's name, and for each point of its lattice where it applies and what it computes.
    pub loops: Vec<(String, Vec<[String; 2]>)>,
    /// The op that makes the loops visit entries that are absent.
    pub densifier: Option<&'static str>,
    /// The operands that are copied into another format first.
    pub copied: Vec<String>,
}

/// `None` for an op that is not a well-formed kernel on sparse tensors, or that is lowered as a dense one.
pub fn explain(op: Op<'_>) -> Option<Explanation> {
    let is_whole = |op: Op<'_>| op.damage() == Damage::None && check::invariants(op).is_ok();
    if op.any(|op| !is_whole(op)) || !is_sparse_kernel(op) {
        return None;
    }
    let (maps, body) = (Structured::of(op)?.indexing_maps(), op.body()?);
    let loops = Structured::of(op)?.iterator_types().len();
    let is_well_formed = [maps.len(), body.args().len()] == [op.operands().len(); 2]
        && maps.iter().zip(op.operands().types()).all(|(map, ty)| map.dims == loops && map.results.len() == ty.rank())
        && body.last()?.operands().len() == 1
        && op.children().all(|inner| {
            let is_later = |defining: Op<'_>| defining.block() == Some(body) && defining.span() >= inner.span();
            inner.span() == op.span() || !inner.operands().iter().filter_map(|it| it.defining_op()).any(is_later)
        });
    let is_small = op.operands().types().filter(|&ty| is_sparse(ty)).count() <= MOST_SPARSE;
    (is_well_formed && is_small && is_expression(op))
        .then(|| Explainer { module: op.module(), plan: Plan::of(op.module(), Kernel::of(op)) }.explain())
}

struct Explainer<'m> {
    module: &'m Module,
    plan: Plan,
}

fn loop_name(dim: usize) -> String {
    "ijklmn".get(dim..=dim).map_or_else(|| format!("d{dim}"), str::to_owned)
}

fn subscript(expr: &AffineExpr) -> String {
    match expr {
        AffineExpr::Dim(dim) => loop_name(*dim),
        AffineExpr::Symbol(symbol) => format!("s{symbol}"),
        AffineExpr::Const(value) => value.to_string(),
        AffineExpr::Binary(op, sides) => {
            let (x, y) = (subscript(&sides.0), subscript(&sides.1));
            match op {
                AffineOp::Add => format!("{x} + {y}"),
                AffineOp::Mul if sides.0.as_dim().is_some() => format!("{y}*{x}"),
                _ => format!("{}({x}, {y})", format!("{op:?}").to_lowercase()),
            }
        }
    }
}

impl Explainer<'_> {
    fn name(&self, operand: usize) -> String {
        match "abcdefgh".get(operand..=operand) {
            _ if operand == self.plan.output() => "out".to_owned(),
            letter => letter.map_or_else(|| format!("in{operand}"), str::to_owned),
        }
    }

    fn element(&self, operand: usize) -> String {
        format!("{}[{}]", self.name(operand), self.plan.map(operand).results.iter().map(subscript).join(", "))
    }

    fn explain(&self) -> Explanation {
        let plan = &self.plan;
        let describe_loop = |&dim: &usize| {
            let walks = |&operand: &usize| {
                plan.subscripts(operand).any(|(at, is_stored)| is_stored && at.as_dim() == Some(dim))
            };
            let walked: Operands = members(plan.sparse()).filter(walks).map(|operand| 1 << operand).sum();
            let describe_point = |&point: &Operands| {
                let place = match point {
                    0 if walked == 0 => "everywhere".to_owned(),
                    0 => "elsewhere".to_owned(),
                    _ => members(point).map(|operand| self.name(operand)).join(" and "),
                };
                [place, self.term(walked & !point)]
            };
            (loop_name(dim), plan.lattice(walked, 0).points().iter().map(describe_point).collect())
        };
        let is_copied = |&operand: &usize| plan.walks[operand].as_ref().is_some_and(|walk| walk.is_copy);
        Explanation {
            expression: format!("{} = {}", self.element(plan.output()), self.term(0)),
            loops: plan.order.iter().map(describe_loop).collect(),
            densifier: self.densifier(),
            copied: members(plan.sparse()).filter(is_copied).map(|operand| self.name(operand)).collect(),
        }
    }

    /// The first op that makes something of an absent entry, on a path to the root.
    fn densifier(&self) -> Option<&'static str> {
        let (plan, sparse) = (&self.plan, self.plan.sparse());
        let (reads, absences) = (plan.expression.reads(sparse), plan.expression.absences(sparse));
        let mut found = plan.expression.op(plan.expression.root()).filter(|_| sparse != 0 && !plan.is_idle(sparse))?;
        while let Some(inner) =
            found.2.iter().find(|&&it| reads[it] && !absences[it]).and_then(|&it| plan.expression.op(it))
        {
            found = inner;
        }
        Some(self.module.op(found.0).name())
    }

    fn term(&self, absent: Operands) -> String {
        let absences = self.plan.expression.absences(absent);
        let mut terms = self.plan.expression.each(|node, terms: &[String]| match node {
            _ if absences[terms.len()] => "0".to_owned(),
            Node::Zero => "0".to_owned(),
            Node::Operand(operand) => self.element(*operand),
            Node::Index(dim) => loop_name(*dim),
            Node::Invariant(value) => number(self.module.value(*value)).unwrap_or_else(|| "invariant".to_owned()),
            Node::Op { op, rule, children } => {
                let op = self.module.op(*op);
                let parts: Vec<_> = children.iter().take(op.operands().len()).map(|&it| terms[it].as_str()).collect();
                let name = op.name().split_once('.').unwrap_or_default().1;
                let term = match (rule, &parts[..]) {
                    (Rule::Sum | Rule::Difference, [term, "0"]) | (Rule::Sum, ["0", term]) => (*term).to_owned(),
                    (Rule::Difference, ["0", term]) => format!("-{term}"),
                    (Rule::Difference, [x, y]) => format!("({x} - {y})"),
                    (Rule::Sum, [x, y]) if name.starts_with("add") => format!("({x} + {y})"),
                    (Rule::Product, [x, y]) if name.starts_with("mul") => format!("{x} * {y}"),
                    _ => number(op.result(0)).unwrap_or_else(|| format!("{name}({})", parts.join(", "))),
                };
                if term.len() > LONGEST_TERM { "…".to_owned() } else { term }
            }
        });
        let term = terms.pop().unwrap_or_default();
        let is_sum = matches!(self.plan.expression.op(terms.len()), Some((_, Rule::Sum | Rule::Difference, &[x, y])) if !absences[x] && !absences[y]);
        term.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).filter(|_| is_sum).unwrap_or(&term).to_owned()
    }
}

fn number(value: rilm_ir::Value<'_>) -> Option<String> {
    let constant = value.constant()?;
    constant.as_float().map(|number| number.to_string()).or_else(|| Some(constant.as_int()?.to_string()))
}
