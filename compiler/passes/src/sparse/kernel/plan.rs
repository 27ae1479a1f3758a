//! What is decided about a kernel before any code is written: what it must visit, and in which order.

use itertools::Itertools;
use rilm_dialects::sparse_tensor::Encoding;
use rilm_ir::{AffineExpr, AffineMap, Module, Op, Type};

use super::expression::{Expression, Node};
use super::lattice::{Lattice, Operands};
use crate::linalg::Kernel;
use crate::sparse::storage::is_sparse;

/// How the loops go through a sparse operand.
pub(crate) struct Walk {
    /// The dimension of each level, and whether it has coordinates.
    pub levels: Vec<(usize, bool)>,
    /// Whether those are the levels of a copy, all compressed, since the operand's own do not suit.
    pub is_copy: bool,
}

impl Walk {
    fn of(ty: Type) -> Walk {
        let encoding = Encoding::or_dense(ty);
        let is_plain = encoding.dim_to_level.is_permutation()
            && encoding.levels.iter().all(|level| level.unique && level.ordered && !level.is_singleton());
        let dims =
            encoding.dim_to_level.results.iter().filter_map(|expr| (0..ty.rank()).find(|&dim| expr.uses_dim(dim)));
        let stored = encoding.levels.iter().map(|level| level.has_coordinates() || !is_plain);
        Walk { levels: dims.unique().zip(stored).collect(), is_copy: !is_plain }
    }

    /// The pairs of loops that must nest in this order for each stored level to be walked rather than searched.
    fn nestings(&self, map: &AffineMap) -> Vec<(usize, usize)> {
        let (mut outer, mut pairs) = (Vec::new(), Vec::new());
        for &(dim, is_stored) in &self.levels {
            let subscript = &map.results[dim];
            if let Some(inner) = subscript.as_dim().filter(|inner| is_stored && !outer.contains(inner)) {
                pairs.extend(outer.iter().map(|&outer| (outer, inner)));
            }
            outer.extend((0..map.dims).filter(|&each| subscript.uses_dim(each)));
        }
        pairs
    }
}

pub(crate) struct Plan {
    pub kernel: Kernel,
    pub expression: Expression,
    /// Whether an element of the result is visited more than once, or keeps its old value where it is not visited.
    pub accumulates: bool,
    /// Whether the accumulated result stays as it is where the rest of the expression is absent.
    pub updates: bool,
    /// For each operand that is sparse and read.
    pub walks: Vec<Option<Walk>>,
    /// The loops, from the outermost.
    pub order: Vec<usize>,
}

/// Whether the op makes a tensor with nothing in it.
pub(crate) fn is_blank(op: Op<'_>) -> bool {
    op.is("tensor.empty") || (op.is("bufferization.alloc_tensor") && op.values("copy").is_empty())
}

/// Whether the kernel does more than to compute each element of its result once.
pub(crate) fn revisits(kernel: &Kernel) -> bool {
    !kernel.outputs[0].1.is_permutation()
}

impl Plan {
    /// The kernel has one output.
    pub(crate) fn of(module: &Module, kernel: Kernel) -> Plan {
        let (expression, output) = (Expression::of(module, &kernel), kernel.inputs.len());
        let init = module.value(kernel.outputs[0].0);
        let accumulates = revisits(&kernel) || (!is_sparse(init.ty()) && expression.updates(output));
        let is_walked = |operand: usize| {
            let holds_entries = operand < output || !(accumulates || init.defining_op().is_some_and(is_blank));
            holds_entries && expression.reads(1 << operand)[expression.root()]
        };
        let types = kernel.accesses().map(|(value, _)| module.ty(*value)).enumerate();
        let walks = types.map(|(operand, ty)| (is_sparse(ty) && is_walked(operand)).then(|| Walk::of(ty))).collect();
        let updates = accumulates && expression.updates(output);
        let mut plan = Plan { kernel, expression, accumulates, updates, walks, order: Vec::new() };
        plan.choose_order(init.ty());
        plan
    }

    pub(crate) fn output(&self) -> usize {
        self.kernel.inputs.len()
    }

    pub(crate) fn map(&self, operand: usize) -> &AffineMap {
        &self.kernel.accesses().nth(operand).expect("an operand").1
    }

    pub(crate) fn sparse(&self) -> Operands {
        self.walks.iter().positions(Option::is_some).map(|operand| 1 << operand).sum()
    }

    pub(crate) fn is_output_loop(&self, dim: usize) -> bool {
        self.map(self.output()).results.iter().any(|subscript| subscript.uses_dim(dim))
    }

    pub(crate) fn is_sparse_loop(&self, dim: usize) -> bool {
        (0..self.walks.len()).any(|it| self.subscripts(it).any(|(at, _)| at.uses_dim(dim)))
    }

    /// The sparse operands whose first level is dense and goes by this loop.
    pub(crate) fn starting_with(&self, dim: usize) -> Operands {
        let starts = |&it: &usize| self.subscripts(it).next() == Some((&AffineExpr::Dim(dim), false));
        (0..self.walks.len()).filter(starts).map(|operand| 1 << operand).sum()
    }

    /// The loop of a sparse result that is inside a reduction, and so needs a workspace.
    pub(crate) fn workspace_loop(&self) -> Option<usize> {
        self.order.iter().copied().skip_while(|&dim| self.is_output_loop(dim)).find(|&dim| self.is_output_loop(dim))
    }

    /// The subscript of each level of a sparse operand, and whether the level has coordinates.
    pub(crate) fn subscripts(&self, operand: usize) -> impl Iterator<Item = (&AffineExpr, bool)> {
        let levels = self.walks[operand].iter().flat_map(|walk| &walk.levels);
        levels.map(move |&(dim, is_stored)| (&self.map(operand).results[dim], is_stored))
    }

    /// With the accumulator counted as absent if only what is added to it matters.
    fn ignoring_accumulator(&self, absent: Operands) -> Operands {
        absent | (Operands::from(self.updates) << self.output())
    }

    pub(crate) fn lattice(&self, walked: Operands, absent: Operands) -> Lattice {
        let lattice = self.expression.lattice(walked, self.ignoring_accumulator(absent));
        if self.accumulates && !self.updates { lattice.completed() } else { lattice }
    }

    /// Whether there is nothing to do at a point where just these operands are absent.
    pub(crate) fn is_idle(&self, absent: Operands) -> bool {
        (self.updates || !self.accumulates)
            && self.expression.absences(self.ignoring_accumulator(absent))[self.expression.root()]
    }

    /// Whether the order of the reductions is of no account.
    pub(crate) fn commutes(&self) -> bool {
        let is_output = |&node: &usize| matches!(self.expression.nodes[node], Node::Operand(it) if it == self.output());
        self.updates
            && self.expression.op(self.expression.root()).is_none_or(|(_, _, children)| children.iter().any(is_output))
    }

    /// The nestings that the result needs come first. An operand whose own disagree with those so far is copied.
    fn choose_order(&mut self, result: Type) {
        let (loops, result_map) = (self.kernel.loops(), self.map(self.output()));
        let result_loops: Vec<_> =
            Walk::of(result).levels.iter().filter_map(|&(dim, _)| result_map.results[dim].as_dim()).collect();
        let reductions: Vec<_> = (0..loops).filter(|dim| !result_loops.contains(dim)).collect();
        let mut nestings: Vec<(usize, usize)> = Vec::new();
        if !self.commutes() {
            nestings.extend(reductions.iter().copied().tuple_windows::<(_, _)>());
        }
        if is_sparse(result) {
            // The workspace has room for one level.
            nestings.extend(result_loops.iter().rev().skip(1).copied().cartesian_product(reductions.iter().copied()));
        }
        let preference = |dim: usize| {
            (!self.is_sparse_loop(dim), result_loops.iter().position(|&other| other == dim).unwrap_or(loops))
        };
        let preferred: Vec<_> = (0..loops).sorted_by_key(|&dim| preference(dim)).collect();
        let mut refused = Vec::new();
        for (operand, walk) in self.walks.iter().enumerate() {
            let with_own =
                [nestings.clone(), walk.iter().flat_map(|it| it.nestings(self.map(operand))).collect()].concat();
            match nest(&preferred, &with_own) {
                Some(_) => nestings = with_own,
                None => refused.push(operand),
            }
        }
        self.order = nest(&preferred, &nestings).expect("no cycle was let in");
        for operand in refused {
            let subscripts = &self.map(operand).results;
            let depth = |dim: &usize| self.order.iter().rposition(|&each| subscripts[*dim].uses_dim(each));
            let levels = (0..subscripts.len()).sorted_by_key(depth).map(|dim| (dim, true)).collect();
            self.walks[operand] = Some(Walk { levels, is_copy: true });
        }
    }
}

/// The loops in an order that has each pair's first outside its second, and otherwise is the preferred one.
fn nest(preferred: &[usize], nestings: &[(usize, usize)]) -> Option<Vec<usize>> {
    let mut order = Vec::new();
    while order.len() < preferred.len() {
        let is_ready = |dim: &usize| {
            !order.contains(dim) && nestings.iter().all(|(outer, inner)| inner != dim || order.contains(outer))
        };
        let next = preferred.iter().copied().find(is_ready)?;
        order.push(next);
    }
    Some(order)
}
