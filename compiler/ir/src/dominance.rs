//! Checks in one walk that each use is dominated by its definition, within an isolated op.

use rustc_hash::FxHashMap;

use crate::{Block, Code, Error, Flag, Focus, Op, OpKind, Region, Value, Values};

/// Kept from one op to the next, so that no table has to be cleared.
#[derive(Default)]
pub(crate) struct Dominance {
    /// The scope in which each value was last defined.
    scope_of: Vec<u32>,
    /// Whether each scope is still open. Scope 0 never is.
    open: Vec<bool>,
    errors: Vec<Error>,
    met_placeholder: bool,
}

impl Dominance {
    /// The faults in `root`, apart from isolated ops in it, and whether all of its uses were resolved.
    pub(crate) fn check(&mut self, root: Op<'_>) -> (Vec<Error>, bool) {
        self.scope_of.resize(root.module.value_capacity(), 0);
        self.open.push(false);
        self.met_placeholder = false;
        self.regions(root, root);
        self.errors.sort_by_key(|error| (error.code == Code::Dominance, error.span));
        (std::mem::take(&mut self.errors), !self.met_placeholder)
    }

    fn open_scope(&mut self) -> u32 {
        self.open.push(true);
        self.open.len() as u32 - 1
    }

    fn define(&mut self, values: Values<'_>, scope: u32) {
        values.ids().iter().for_each(|value| self.scope_of[value.index()] = scope);
    }

    fn regions(&mut self, op: Op<'_>, root: Op<'_>) {
        for region in op.regions() {
            let is_graph = match op.def().kind {
                OpKind::Registered => op.has(Flag::GraphRegion) && region.blocks().len() == 1,
                OpKind::Unregistered => region.blocks().len() == 1,
                OpKind::Opaque => true,
            };
            match region.entry() {
                None => {}
                Some(_) if is_graph => self.unordered(region, region.blocks(), root),
                Some(entry) if region.blocks().len() == 1 => {
                    let scope = self.block(entry, root);
                    self.open[scope as usize] = false;
                }
                Some(_) => self.control_flow(region, root),
            }
        }
    }

    /// Returns the block's scope, still open.
    fn block(&mut self, block: Block<'_>, root: Op<'_>) -> u32 {
        let scope = self.open_scope();
        self.define(block.args(), scope);
        for op in block.ops() {
            self.op(op, root);
            self.define(op.results(), scope);
        }
        scope
    }

    /// In these blocks, every value of the region may be used.
    fn unordered<'m>(&mut self, region: Region<'m>, blocks: impl Iterator<Item = Block<'m>>, root: Op<'_>) {
        let scope = self.open_scope();
        for block in region.blocks() {
            self.define(block.args(), scope);
            block.ops().for_each(|op| self.define(op.results(), scope));
        }
        blocks.flat_map(Block::ops).for_each(|op| self.op(op, root));
        self.open[scope as usize] = false;
    }

    fn control_flow(&mut self, region: Region<'_>, root: Op<'_>) {
        enum Step {
            Enter(usize),
            Close(u32),
        }
        let blocks: Vec<_> = region.blocks().collect();
        let dominators = immediate_dominators(&blocks);
        let mut dominated = vec![Vec::new(); blocks.len()];
        for (block, dominator) in dominators.iter().enumerate().skip(1) {
            dominator.iter().for_each(|&dominator| dominated[dominator].push(block));
        }
        let mut steps = vec![Step::Enter(0)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(block) => {
                    steps.push(Step::Close(self.block(blocks[block], root)));
                    steps.extend(dominated[block].iter().map(|&block| Step::Enter(block)));
                }
                Step::Close(scope) => self.open[scope as usize] = false,
            }
        }
        let unreachable = blocks.iter().zip(&dominators).filter(|(_, dominator)| dominator.is_none());
        self.unordered(region, unreachable.map(|(&block, _)| block), root);
    }

    fn op(&mut self, op: Op<'_>, root: Op<'_>) {
        for (index, value) in op.operands().iter().enumerate() {
            if self.open[self.scope_of[value.id.index()] as usize] {
            } else if value.is_placeholder() {
                self.met_placeholder = true;
            } else {
                self.errors.push(misuse(op, index, value, root).with_focus(Focus::Operand(index)));
            }
        }
        if op.regions().len() > 0 && !op.has(Flag::IsolatedFromAbove) {
            self.regions(op, root);
        }
    }
}

#[cold]
fn misuse<'m>(op: Op<'m>, index: usize, value: Value<'m>, root: Op<'m>) -> Error {
    if !root.regions().any(|region| region.defines(value)) {
        let error = op.error("using value defined outside the region").with_code(Code::Structure);
        return error.with_note(root.span(), "required by region isolation constraints");
    }
    let error = op.plain_error(format!("operand #{index} does not dominate this use")).with_code(Code::Dominance);
    let (used_in, defined_in) = (op.block(), value.block());
    let region = defined_in.and_then(Block::region);
    let relation = if used_in == defined_in {
        "the same block"
    } else if used_in.and_then(Block::region) == region {
        "the same region"
    } else if op.ancestors().any(|around| around.block().and_then(Block::region) == region) {
        "a parent region"
    } else {
        "a child region"
    };
    if let Some(definition) = value.defining_op() {
        return error.with_note(definition.span(), format!("operand defined here (op in {relation})"));
    }
    let number = region.and_then(|region| region.blocks().position(|block| Some(block) == defined_in)).unwrap_or(0);
    let span = defined_in.and_then(Block::parent_op).unwrap_or(root).span();
    error.with_note(span, format!("operand defined as a block argument (block #{number} in {relation})"))
}

/// By position in `blocks`, and `None` for an unreachable one. The algorithm is Semi-NCA, on depth-first numbers.
fn immediate_dominators(blocks: &[Block<'_>]) -> Vec<Option<usize>> {
    let position: FxHashMap<_, _> = blocks.iter().enumerate().map(|(index, block)| (block.id, index)).collect();
    let (mut number, mut order, mut parent) = (vec![None; blocks.len()], Vec::new(), Vec::new());
    let (mut predecessors, mut stack) = (vec![Vec::new(); blocks.len()], vec![(0, 0)]);
    while let Some((block, from)) = stack.pop() {
        predecessors[block].push(from);
        if number[block].is_none() {
            let own = order.len();
            number[block] = Some(own);
            order.push(block);
            parent.push(from);
            stack.extend(blocks[block].successors().filter_map(|next| Some((*position.get(&next.id)?, own))));
        }
    }
    let mut semi: Vec<_> = (0..order.len()).collect();
    let (mut least, mut ancestor, mut path) = (semi.clone(), parent.clone(), Vec::new());
    for node in (1..order.len()).rev() {
        for &from in &predecessors[order[node]] {
            // Finds the least semidominator on the path to `from` through the nodes that are done, and shortens it.
            path.extend(
                std::iter::successors(Some(from), |&at| Some(ancestor[at])).take_while(|&at| ancestor[at] > node),
            );
            while let Some(at) = path.pop() {
                (least[at], ancestor[at]) = (least[at].min(least[ancestor[at]]), ancestor[ancestor[at]]);
            }
            semi[node] = semi[node].min(if from <= node { from } else { least[from] });
        }
        least[node] = semi[node];
    }
    for node in 1..order.len() {
        while parent[node] > semi[node] {
            parent[node] = parent[parent[node]];
        }
    }
    number.into_iter().map(|number| Some(order[parent[number?]])).collect()
}
