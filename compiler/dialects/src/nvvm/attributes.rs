//! The target, the attributes of kernels, and the ranges of special registers.

use rilm_ir::{Attr, AttrKind, Instance, NamedAttr, Op, Type, Verdict, ensure, ensure_plain, find_attr};
use rilm_ods::traits::TraitSpec;
use rilm_syntax::Hooks;

use crate::shared::query::{dict_at, items};
use crate::shared::{Refusal, require};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.attr("target").verify(verify_target);
    hooks.checks.op_attr = Some(verify_on_op);
    hooks.checks.argument_attr = Some(verify_on_argument);
    hooks.each_op(|name, op| {
        if name.starts_with("nvvm.read.ptx.sreg.") {
            op.verify(verify_range);
        }
    });
}

fn verify_target(it: &Instance) -> Refusal {
    let level = it.param("O").and_then(Attr::as_int).unwrap_or(0);
    require!((0..=3).contains(&level), "The optimization level must be a number between 0 and 3.");
    for name in ["triple", "chip"] {
        require!(it.param(name).and_then(Attr::as_bytes) != Some(b""), "The target {name} cannot be empty.");
    }
    let files = it.param("link").and_then(Attr::as_array).unwrap_or_default();
    require!(
        files.iter().all(|file| file.as_bytes().is_some()),
        "All the elements in the `link` array must be strings."
    );
    Ok(())
}

fn verify_range(op: Op<'_>) -> Verdict {
    let bound = |name| op.attr("range")?.instance()?.param(name);
    let Some(lower) = bound("lower").filter(|&lower| Some(lower) == bound("upper")) else { return Ok(()) };
    let most = lower.ty().and_then(|ty| Attr::int(-1, ty).as_bits()).unwrap_or(0);
    ensure!(
        op,
        lower.as_bits().is_none_or(|bits| bits == 0 || bits == most),
        "invalid range attribute: Lower == Upper, but they aren't min (0) or max ({most}) value! This is an invalid \
         constant range."
    );
    Ok(())
}

fn verify_on_op(op: Op<'_>, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    match name.trim_start_matches("nvvm.") {
        "kernel" => ensure_plain!(op, op.is("llvm.func"), "'{name}' attribute attached to unexpected op"),
        "maxntid" | "reqntid" | "cluster_dim" => ensure_plain!(
            op,
            matches!(value.kind(), AttrKind::DenseArray(ty, sizes) if *ty == Type::i32() && (1..=3).contains(&sizes.len())),
            "'\"{name}\"' attribute must be integer array with maximum 3 index"
        ),
        "minctasm" | "maxnreg" | "cluster_max_blocks" => {
            ensure_plain!(op, value.as_int().is_some(), "'\"{name}\"' attribute must be integer constant")
        }
        "blocksareclusters" => ensure_plain!(
            op,
            op.attr("nvvm.reqntid").and(op.attr("nvvm.cluster_dim")).is_some(),
            "'\"{name}\"' attribute must be used along with 'nvvm.reqntid' and 'nvvm.cluster_dim'"
        ),
        _ => {}
    }
    Ok(())
}

fn verify_on_argument(op: Op<'_>, index: usize, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    if *name != "nvvm.grid_constant" {
        return Ok(());
    }
    ensure_plain!(
        op,
        op.attr("nvvm.kernel").is_some(),
        "'\"{name}\"' attribute must be present only on kernel arguments"
    );
    ensure_plain!(op, *value == Attr::unit(), "'\"{name}\"' must be a unit attribute");
    let by_value = find_attr(dict_at(op, "arg_attrs", index), "llvm.byval");
    ensure_plain!(
        op,
        by_value.is_some(),
        "'\"{name}\"' attribute requires the argument to also have attribute 'llvm.byval'"
    );
    Ok(())
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// That the chip of each `#nvvm.target` of a `gpu.module` has all the ops in it.
pub(crate) fn verify_module(module: Op<'_>) -> Verdict {
    let targets = items(module.attr("targets"));
    for target in targets.iter().filter_map(|target| target.instance_of("nvvm.target")) {
        if target.param("verifyTarget").and_then(Attr::as_int) == Some(0) {
            continue;
        }
        let chip = target.param("chip").and_then(Attr::as_str).unwrap_or("sm_75");
        let Some(version) = numbers(chip).next() else { continue };
        ensure_plain!(module, version >= 20, "Minimum NVVM target SM version is sm_20");
        let is_met = |requirement: &TraitSpec| match *requirement {
            TraitSpec::Foreign { name: "NVVMRequiresSM", parameters } => {
                numbers(parameters).all(|least| version >= least)
            }
            TraitSpec::Foreign { name: "NVVMRequiresSMa", parameters } => {
                chip.ends_with('a') && numbers(parameters).any(|exact| version == exact)
            }
            _ => true,
        };
        module.try_walk(&mut |op| -> Verdict {
            ensure!(op, op.def().spec.traits.iter().all(is_met), "is not supported on {chip}");
            Ok(())
        })?;
    }
    Ok(())
}
