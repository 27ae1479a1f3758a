//! The verifiers of compute constructs, data constructs and executable directives.

use itertools::Itertools;
use rilm_ir::{Op, Verdict, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::devices;
use crate::shared::query::{is_opaque, items, numbers};
use crate::shared::region_branch;
use crate::shared::tables::verifiers;

const DATA: &str = "dataClauseOperands";
const MAPPED: &str = "attach copyin copyout create delete detach deviceptr getdeviceptr nocreate present";
const DECLARED: &str = "copyin copyout create deviceptr getdeviceptr present declare_device_resident declare_link";
const NOT_MAPPED: &str = "expect data entry/exit operation or acc.getdeviceptr as defining op";
const NOT_ENTERED: &str = "expect data entry operation as defining op";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["kernels", "parallel", "serial"], |op| op.verify(compute));
    hooks.ops(&["declare", "declare_enter", "declare_exit"], |op| op.verify(declare));
    hooks.op("kernel_environment").interface(region_branch::INTERFACE, region_branch::verify_alternatives);
    hooks.ops(&["init", "shutdown"], |op| op.verify(on_host));
    verifiers(
        hooks,
        &[
            ("data", data),
            ("enter_data", |op| {
                transfer(op, "enter").and_then(|()| defined_by(op, "attach copyin create", NOT_ENTERED))
            }),
            ("exit_data", |op| transfer(op, "exit")),
            ("host_data", host_data),
            ("set", set),
            ("update", update),
            ("wait", standalone_waits),
        ],
    );
}

fn has(op: Op<'_>, operands: &str) -> bool {
    !op.values(operands).is_empty()
}

/// That each data operand comes from one of these ops.
fn defined_by(op: Op<'_>, ops: &str, message: &str) -> Verdict {
    let is_listed =
        |it: Op<'_>| is_opaque(it) || ops.split(' ').any(|name| it.name().strip_prefix("acc.") == Some(name));
    let mut operands = op.values(DATA).iter();
    ensure_plain!(op, operands.all(|it| it.is_placeholder() || it.defining_op().is_some_and(is_listed)), "{message}");
    Ok(())
}

/// That the operands of `clause` have a device type each, in the attribute named after them.
pub(super) fn one_per_device(op: Op<'_>, clause: &str, operands: &str) -> Verdict {
    let (count, devices) = (op.values(operands).len(), items(op.attr(&format!("{operands}DeviceType"))).len());
    ensure!(op, count == 0 || count == devices, "{clause} operands count must match {clause} device_type count");
    Ok(())
}

/// That the operands of `clause` come in groups of at most `most`, which have a device type each.
pub(super) fn grouped(op: Op<'_>, clause: &str, operands: &str, most: i64) -> Verdict {
    let (sizes, devices) = (numbers(op, &format!("{operands}Segments")), op.attr(&format!("{operands}DeviceType")));
    ensure!(op, sizes.iter().all(|&size| size <= most), "{clause} expects a maximum of {most} values per segment");
    ensure!(
        op,
        sizes.iter().sum::<i64>() == op.values(operands).len() as i64 && (devices.is_some() || !has(op, operands)),
        "{clause} operand count does not match count in segments"
    );
    ensure!(
        op,
        devices.is_none() || items(devices).len() == sizes.len(),
        "{clause} segment count does not match device_type count"
    );
    Ok(())
}

/// That each privatized operand comes from its clause's op, once.
pub(super) fn privatized(op: Op<'_>) -> Verdict {
    for clause in ["private", "firstprivate", "reduction"] {
        let operands = op.values(&format!("{clause}Operands"));
        let is_clause = |it: Op<'_>| is_opaque(it) || it.name().strip_prefix("acc.") == Some(clause);
        ensure!(
            op,
            operands.iter().all(|it| it.is_placeholder() || it.defining_op().is_some_and(is_clause)),
            "expected {clause} as defining op"
        );
        ensure!(op, operands.ids().iter().all_unique(), "{clause} operand appears more than once");
    }
    Ok(())
}

fn waits(op: Op<'_>) -> Verdict {
    let clash = |bare, listed| devices(op.attr(bare)).unique().any(|device| devices(op.attr(listed)).contains(&device));
    ensure_plain!(
        op,
        !clash("asyncOnly", "asyncOperandsDeviceType"),
        "asyncOnly attribute cannot appear with asyncOperand"
    );
    ensure_plain!(op, !clash("waitOnly", "waitOperandsDeviceType"), "wait attribute cannot appear with waitOperands");
    Ok(())
}

fn counted_waits(op: Op<'_>) -> Verdict {
    grouped(op, "wait", "waitOperands", i64::MAX)?;
    one_per_device(op, "async", "asyncOperands")?;
    waits(op)
}

fn compute(op: Op<'_>) -> Verdict {
    if !op.is("acc.kernels") {
        privatized(op)?;
    }
    grouped(op, "num_gangs", "numGangs", 3)?;
    one_per_device(op, "num_workers", "numWorkers")?;
    one_per_device(op, "vector_length", "vectorLength")?;
    counted_waits(op)?;
    defined_by(op, MAPPED, NOT_MAPPED)
}

fn data(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        !op.operands().is_empty() || op.attr("defaultAttr").is_some(),
        "at least one operand or the default attribute must appear on the data operation"
    );
    defined_by(op, MAPPED, NOT_MAPPED)?;
    waits(op)
}

fn host_data(op: Op<'_>) -> Verdict {
    ensure_plain!(op, has(op, DATA), "at least one operand must appear on the host_data operation");
    defined_by(op, "use_device", NOT_ENTERED)
}

fn standalone_waits(op: Op<'_>) -> Verdict {
    let clash = |flag, operands| op.is_inherent(flag) && op.attr(flag).is_some() && has(op, operands);
    ensure_plain!(op, !clash("async", "asyncOperand"), "async attribute cannot appear with asyncOperand");
    ensure_plain!(op, !clash("wait", "waitOperands"), "wait attribute cannot appear with waitOperands");
    ensure_plain!(
        op,
        !has(op, "waitDevnum") || has(op, "waitOperands"),
        "wait_devnum cannot appear without waitOperands"
    );
    Ok(())
}

fn transfer(op: Op<'_>, direction: &str) -> Verdict {
    ensure_plain!(
        op,
        has(op, DATA),
        "at least one operand must be present in dataOperands on the {direction} data operation"
    );
    standalone_waits(op)
}

fn declare(op: Op<'_>) -> Verdict {
    ensure_plain!(op, !op.operands().is_empty(), "at least one operand must appear on the declare operation");
    defined_by(op, DECLARED, "expect valid declare data entry operation or acc.getdeviceptr as defining op")
}

fn update(op: Op<'_>) -> Verdict {
    ensure_plain!(op, has(op, DATA), "at least one value must be present in dataOperands");
    counted_waits(op)?;
    defined_by(op, "update_device update_host getdeviceptr", NOT_MAPPED)
}

fn on_host(op: Op<'_>) -> Verdict {
    let is_compute = |it: Op<'_>| matches!(it.name(), "acc.parallel" | "acc.kernels" | "acc.serial" | "acc.loop");
    ensure!(op, !op.ancestors().any(is_compute), "cannot be nested in a compute operation");
    Ok(())
}

fn set(op: Op<'_>) -> Verdict {
    on_host(op)?;
    ensure!(
        op,
        op.attr("device_type").is_some() || has(op, "defaultAsync") || has(op, "deviceNum"),
        "at least one default_async, device_num, or device_type operand must appear"
    );
    Ok(())
}
