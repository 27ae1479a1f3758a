//! Fewer, larger kernels on tensors.
//!
//! [`simplify`] gives each kernel a normal form, and [`group`] moves producers into their consumers. Reshapes and
//! slices stand between kernels without being kernels: [`reshapes`] and [`slices`] move them out of the way.

mod cost;
mod group;
mod reshapes;
mod simplify;
mod slices;
mod views;

use rilm_ir::{Module, Result};

pub(crate) use cost::is_free;

use crate::rewrite::erase_unused;

/// Each round is linear in the program, and few programs gain from more than two.
const MOST_ROUNDS: usize = 6;

pub(crate) fn fuse_elementwise_ops(module: &mut Module) -> Result {
    for round in 1..=MOST_ROUNDS {
        tidy(module);
        let fused = group::fuse_producers(module);
        tidy(module);
        if round == MOST_ROUNDS || !(fused | slices::move_above_producers(module) | reshapes::split_loops(module)) {
            break;
        }
    }
    Ok(())
}

fn tidy(module: &mut Module) {
    simplify::simplify(module);
    views::merge_equal_reshapes(module);
    erase_unused(module, module.root().id());
}
