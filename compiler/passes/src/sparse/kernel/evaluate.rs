//! The code for an expression at one point, without the parts that are absent there.

use rilm_ir::{Builder, OpId, Type, ValueId, ValueMap};

use super::expression::{Expression, Node, Rule};
use super::lattice::Operands;
use crate::build;
use crate::sparse::emit;

/// Gives the value of an operand's element or of a loop's index.
pub(crate) type Leaves<'a> = dyn Fn(&mut Builder<'_>, &Node) -> ValueId + 'a;

pub(crate) struct Evaluator<'a> {
    expression: &'a Expression,
    leaves: &'a Leaves<'a>,
    absences: Vec<bool>,
    values: Vec<Option<ValueId>>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(expression: &'a Expression, absent: Operands, leaves: &'a Leaves<'a>) -> Evaluator<'a> {
        let values = vec![None; expression.nodes.len()];
        Evaluator { expression, leaves, absences: expression.absences(absent), values }
    }

    /// Zero for a node that is absent.
    pub(crate) fn value(&mut self, b: &mut Builder<'_>, node: usize) -> ValueId {
        if let Some(value) = self.values[node] {
            return value;
        }
        let expression = self.expression;
        let value = match &expression.nodes[node] {
            _ if self.absences[node] => emit::zero(b, b.ty(expression.values[node])),
            Node::Invariant(value) => *value,
            Node::Op { op, rule, children } => self.apply(b, node, *op, *rule, children),
            leaf => (self.leaves)(b, leaf),
        };
        self.values[node] = Some(value);
        value
    }

    /// Whether a `sparse_tensor.select` keeps its operand.
    pub(crate) fn passes(&mut self, b: &mut Builder<'_>, filter: usize) -> ValueId {
        let expression = self.expression;
        let (op, _, children) = expression.op(filter).expect("an op");
        self.region(b, op, 0, &children[..1], &children[1..])
    }

    fn apply(&mut self, b: &mut Builder<'_>, node: usize, op: OpId, rule: Rule, children: &[usize]) -> ValueId {
        let lacks = [0, 1].map(|side| children.get(side).is_some_and(|&child| self.absences[child]));
        match (rule, lacks) {
            (Rule::Sum | Rule::Difference | Rule::Reduce, [_, true]) => self.value(b, children[0]),
            (Rule::Sum | Rule::Reduce, [true, _]) => self.value(b, children[1]),
            (Rule::Difference, [true, _]) if !b.module.op(op).is("arith.subi") => {
                let value = self.value(b, children[1]);
                build::unary(b, if b.ty(value).element().is_float() { "arith.negf" } else { "complex.neg" }, value)
            }
            (Rule::Reduce, _) => self.region(b, op, 0, &children[..2], &children[3..]),
            (Rule::Filter, _) => {
                let (keeps, value) = (self.passes(b, node), self.value(b, children[0]));
                let zero = emit::zero(b, b.ty(value));
                build::select(b, keeps, value, zero)
            }
            (Rule::Unary { .. }, [false, _]) => self.region(b, op, 0, &children[..1], &children[1..]),
            (Rule::Unary { .. }, _) => self.region(b, op, 1, &[], &children[1..]),
            (Rule::Binary { .. }, [false, false]) => self.region(b, op, 0, &children[..2], &children[2..]),
            (Rule::Binary { .. }, [false, _]) => self.region(b, op, 1, &children[..1], &children[2..]),
            (Rule::Binary { .. }, _) => self.region(b, op, 2, &children[1..2], &children[2..]),
            _ => {
                let mut map = self.bindings(b, children);
                let lanes = map.values().map(|&value| b.ty(value)).find(|ty| ty.is_vector()).map(|ty| ty.shape()[0]);
                let (result, operands) = (self.expression.values[node], crate::rewrite::operands(b.module, op));
                // Where the leaves are vectors and the body's own values are not, the op is widened.
                let lanes = lanes.filter(|_| operands.iter().all(|&operand| !b.ty(operand).is_vector()));
                if let Some(lanes) = lanes {
                    for operand in operands {
                        map.insert(operand, emit::in_lanes(b, map[&operand], lanes));
                    }
                }
                b.clone_op(op, &mut map);
                if let Some(lanes) = lanes {
                    let ty = Type::vector(&[lanes], b.ty(result));
                    b.module.set_type(map[&result], ty);
                }
                map[&result]
            }
        }
    }

    fn bindings(&mut self, b: &mut Builder<'_>, nodes: &[usize]) -> ValueMap {
        nodes.iter().map(|&node| (self.expression.values[node], self.value(b, node))).collect()
    }

    /// An empty region is the identity.
    fn region(
        &mut self,
        b: &mut Builder<'_>,
        op: OpId,
        region: usize,
        arguments: &[usize],
        taken: &[usize],
    ) -> ValueId {
        let arguments: Vec<_> = arguments.iter().map(|&node| self.value(b, node)).collect();
        let Some(block) = b.module.op(op).region(region).entry().map(|block| block.id()) else { return arguments[0] };
        let mut map = self.bindings(b, taken);
        b.inline_block(block, &arguments, &mut map)[0]
    }
}
