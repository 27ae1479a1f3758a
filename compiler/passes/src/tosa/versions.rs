//! Two versions of a function whose arguments may be broadcast against each other. Strides that are known only at run
//! time are slow and seldom needed, so one version is for arguments whose sizes agree.

use std::cell::RefCell;

use itertools::Itertools;
use rilm_ir::{BlockId, Builder, Module, Op, OpId, Result, ValueId, ValueMap};

use super::lower_within;
use crate::build::{self, Index};
use crate::rewrite::operands;
use crate::size::Size;

/// Pairs of sizes that the quick version takes to be equal.
#[derive(Default)]
pub(super) struct Assumptions(RefCell<Vec<(Size, Size)>>);

impl Assumptions {
    /// Assumes that these sizes are equal, if the function can test that before it starts.
    pub(crate) fn equate(&self, module: &Module, sizes: &[Index]) -> bool {
        let sizes = sizes.iter().map(|&size| Size::of(module, size));
        let can_test = sizes.clone().all(|size| size.as_const().is_some() || size.function(module).is_some());
        self.0.borrow_mut().extend(sizes.tuple_windows::<(_, _)>().filter(|_| can_test));
        can_test
    }

    fn test(self, b: &mut Builder<'_>) -> Option<ValueId> {
        let mut all = None;
        for (first, second) in self.0.into_inner().into_iter().unique() {
            let [first, second] = [first, second].map(|size| {
                let size = match size {
                    Size::Known(size) => size,
                    Size::Dim(argument, dim) => build::dim(b, argument, dim),
                };
                build::index(b, size)
            });
            let holds = build::cmpi(b, "eq", first, second);
            all = Some(all.map_or(holds, |others| build::binary(b, "arith.andi", others, holds)));
        }
        all
    }
}

pub(super) fn may_need_versions(op: Op<'_>) -> bool {
    op.is("func.func")
        && op.region(0).blocks().len() == 1
        && op.region(0).args().types().any(|ty| ty.dynamic_dim_count() > 0)
        && op.children().any(|child| child.def().dialect() == "tosa")
        && op.body().and_then(|body| body.last()).is_some_and(|last| last.is("func.return"))
}

/// Lowers the quick version. The general one, if there is any need of it, is left to be lowered.
pub(super) fn lower_quick_version(module: &mut Module, function: OpId) -> Result {
    let entry = |module: &Module, region| module.region(region).entry().expect("one block").id();
    let body = module.op(function).region(0).id();
    let original = module.copy_region(body, &mut ValueMap::default());
    let assumptions = Assumptions::default();
    lower_within(module, function, Some(&assumptions))?;
    choose(module, entry(module, body), entry(module, original), assumptions);
    let old = entry(module, original);
    module.erase_blocks(module.block(old).region().expect("it is the entry").id(), |block| block == old);
    Ok(())
}

fn choose(module: &mut Module, body: BlockId, original: BlockId, assumptions: Assumptions) {
    let mut quick: Vec<_> = module.block(body).ops().map(Op::id).collect();
    let (exit, arguments) = (quick.pop().expect("a terminator"), module.block(body).args().ids().to_vec());
    let (returned, types) = (operands(module, exit), Vec::from_iter(module.op(exit).operands().types()));
    let b = &mut Builder::before(module, exit);
    if let Some(holds) = assumptions.test(b) {
        let moved = |b: &mut Builder<'_>| {
            quick.into_iter().for_each(|op| b.module.insert(b.at, op));
            returned
        };
        let general = |b: &mut Builder<'_>| b.inline_block(original, &arguments, &mut ValueMap::default());
        let results = build::if_else(b, holds, &types, moved, general);
        module.set_operands(exit, &results);
    }
}
