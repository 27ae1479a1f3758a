//! The pass that makes a function of each kernel, so that equal kernels compile once and others in parallel.

use indexmap::IndexSet;
use rilm_ir::{Attr, Builder, Flag, InsertPoint, Module, Op, OpId, Result, Type, ValueId};
use rustc_hash::FxHashMap;

use super::KERNEL;
use crate::nest::region::{Token, capture, describe, substitute};
use crate::rewrite::{find_ops, operands, results};
use crate::symbols::unused_name;

pub(crate) fn outline_kernels(module: &mut Module) -> Result {
    let mut outliner = Outliner::new("kernel", KERNEL);
    let mut names: FxHashMap<(Option<OpId>, Vec<Token>), String> = FxHashMap::default();
    for op in find_ops(module, |op| op.is("scf.execute_region") && op.attr(KERNEL).is_some()) {
        let (captured, mut tokens) = (capture(module, op), Vec::new());
        describe(module.op(op).region(0), &mut IndexSet::new(), &mut tokens);
        let table = module.op(op).symbol_table().map(Op::id);
        let name = names.entry((table, tokens)).or_insert_with(|| outliner.define(module, op, &captured));
        replace_by_call(module, op, name, &captured);
    }
    outliner.finish(module);
    Ok(())
}

pub(super) fn replace_by_call(module: &mut Module, op: OpId, callee: &str, arguments: &[ValueId]) {
    let types: Vec<_> = module.op(op).results().types().collect();
    let b = &mut Builder::before(module, op);
    let call = b.op("func.call").attr("callee", Attr::symbol_ref(callee)).operands(arguments).results(&types).insert();
    module.replace_op(op, &results(module, call));
}

/// Makes functions of `scf.execute_region`s. They join the module at the end, so that its symbols are indexed once.
pub(super) struct Outliner {
    stem: &'static str,
    /// The unit attribute that each function gets.
    mark: &'static str,
    /// Each function, with the one that it was taken out of.
    made: Vec<(OpId, OpId)>,
}

impl Outliner {
    pub(super) fn new(stem: &'static str, mark: &'static str) -> Outliner {
        Outliner { stem, mark, made: Vec::new() }
    }

    /// Moves the op's body to a new function, and returns its name.
    pub(super) fn define(&mut self, module: &mut Module, op: OpId, captured: &[ValueId]) -> String {
        let (view, inputs) = (module.op(op), captured.iter().map(|&value| module.ty(value)).collect::<Vec<_>>());
        let is_symbol = |op: &Op<'_>| op.parent().is_some_and(|parent| parent.has(Flag::SymbolTable));
        let owner = view.ancestors().find(is_symbol).unwrap_or(view);
        let name = unused_name(owner, &format!("{}_{}", self.stem, self.made.len()));
        let (owner, region, body) = (owner.id(), view.region(0).id(), view.body().expect("the op has a body"));
        let (body, terminator) = (body.id(), body.last().expect("a block has a terminator").id());
        let ty = Type::function(inputs.clone(), view.results().types().collect::<Vec<_>>());
        let parameters =
            captured.iter().zip(inputs).map(|(&value, ty)| (value, module.add_argument(body, ty))).collect();
        substitute(module, op, &parameters);
        let yielded = operands(module, terminator);
        Builder::before(module, terminator).op("func.return").operands(&yielded).insert();
        module.erase(terminator);
        let region = module.take_region(region);
        let function = Builder::before(module, op)
            .op("func.func")
            .attr("sym_name", Attr::string(&name))
            .attr("sym_visibility", Attr::string("private"))
            .attr("function_type", Attr::of_type(ty))
            .attr(self.mark, Attr::unit())
            .region(region)
            .insert();
        module.detach(function);
        self.made.push((function, owner));
        name
    }

    pub(super) fn finish(self, module: &mut Module) {
        self.made.into_iter().for_each(|(function, owner)| module.insert(InsertPoint::Before(owner), function));
    }
}
