//! Loops, branches, calls and checks.

use itertools::{Itertools, izip};
use rilm_ir::{Attr, Code, Op, Result, Values};
use smallvec::smallvec;

use super::{Step, tensor, terminator};
use crate::access::for_each_index;
use crate::machine::{AtOp, ValueList, fault};
use crate::value::make_mut;
use crate::{Machine, Value};

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "func.call" => Step::Call(op.lookup_symbol(op.attr("callee")?)?),
        "func.constant" => Step::Constant(Value::Function(op.lookup_symbol(op.attr("value")?)?.id())),
        "func.call_indirect" => Step::Values(call_indirect),
        "gpu.launch_func" => Step::Effect(|m, op| {
            let groups = ["gridSizeX", "gridSizeY", "gridSizeZ"].map(|name| m.int(op.value(name)));
            let arguments: Vec<_> = op.values("kernelOperands").iter().map(|value| m.get(value).clone()).collect();
            arguments.iter().filter_map(Value::as_memref).try_for_each(|memref| memref.check_live(op))?;
            m.device.launch(op, groups, &arguments)
        }),
        "cf.assert" => Step::Effect(assert),
        "cf.br" => Step::Branch(|_, op| (0, op.operands())),
        "cf.cond_br" => Step::Branch(|m, op| {
            let successor = usize::from(m.int(op.operand(0)) == 0);
            (successor, op.operand_group(1 + successor))
        }),
        "cf.switch" => Step::Branch(switch),
        "scf.execute_region" => Step::Values(|m, op| m.run_region(op.region(0), ValueList::new())),
        "scf.if" => {
            Step::Values(|m, op| m.run_region(op.region(usize::from(m.int(op.operand(0)) == 0)), ValueList::new()))
        }
        "scf.index_switch" => Step::Values(|m, op| {
            let case = op.ints_attr("cases").iter().position(|&case| case == m.int(op.operand(0)));
            m.run_region(op.region(case.map_or(0, |case| case + 1)), ValueList::new())
        }),
        "scf.for" => Step::Values(for_loop),
        "scf.while" => Step::Values(while_loop),
        "scf.parallel" => Step::Values(parallel),
        "scf.forall" => Step::Values(forall),
        "ub.unreachable" => Step::Effect(|_, op| Err(fault(op, "was reached"))),
        "util.optimization_barrier" => Step::Values(|m, op| Ok(m.take_all(op, op.operands()))),
        name if name.starts_with("check.expect_") => Step::Effect(|m, op| {
            let operands: Vec<_> = op.operands().iter().map(|operand| m.elements(op, operand)).try_collect()?;
            rilm_runtime::judge(op, &operands.iter().map(|operand| &**operand).collect_vec())
        }),
        _ => return None,
    })
}

fn call_indirect<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let mut arguments = m.take_all(op, op.operands());
    let Value::Function(callee) = arguments.remove(0) else { return Err(fault(op, "calls what is not a function")) };
    m.call(op, m.module.op(callee), arguments)
}

fn assert(m: &mut Machine<'_>, op: Op<'_>) -> Result {
    if m.int(op.operand(0)) != 0 {
        return Ok(());
    }
    let message = String::from_utf8_lossy(op.attr("msg").and_then(Attr::as_bytes).unwrap_or_default());
    Err(op.plain_error(format!("assertion failed: {message}")).with_code(Code::Runtime))
}

fn switch<'m>(m: &Machine<'m>, op: Op<'m>) -> (usize, Values<'m>) {
    let case = op.ints_attr("case_values").iter().position(|&case| case == m.int(op.operand(0)));
    let successor = case.map_or(0, |case| case + 1);
    (successor, rilm_passes::rewrite::passed_to(op, successor))
}

/// How often a loop over this range runs.
pub(super) fn trip_count(op: Op<'_>, start: i128, end: i128, step: i128) -> Result<i64> {
    if start >= end {
        return Ok(0);
    }
    if step <= 0 {
        return Err(fault(op, format!("has the step {step}, which is not positive")));
    }
    Ok(end.abs_diff(start).div_ceil(step as u128).try_into().unwrap_or(i64::MAX))
}

/// Runs the op's body once for each index, passing on what it yields.
pub(super) fn iterate<'m>(
    m: &mut Machine<'m>,
    op: Op<'m>,
    [start, end, step]: [i128; 3],
    mut carried: ValueList,
) -> Result<ValueList> {
    let width = op.region(0).args().at(0).ty().scalar_width().unwrap_or(64).clamp(1, 128);
    for trip in 0..trip_count(op, start, end, step)? {
        carried.insert(0, Value::Scalar((start + i128::from(trip) * step) as u128 & u128::MAX >> (128 - width)));
        carried = m.run_region(op.region(0), carried)?;
    }
    Ok(carried)
}

fn for_loop<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let is_unsigned = op.attr("unsignedCmp").is_some();
    let bound = |value| if is_unsigned { m.get(value).bits() as i128 } else { m.int(value).into() };
    let range = [0, 1, 2].map(|operand| bound(op.operand(operand)));
    let inits = m.take_all(op, op.operands().slice(3..));
    iterate(m, op, range, inits)
}

fn while_loop<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let mut carried = m.take_all(op, op.operands());
    loop {
        carried = m.run_region(op.region(0), carried)?;
        if carried.remove(0).bits() == 0 {
            return Ok(carried);
        }
        carried = m.run_region(op.region(1), carried)?;
    }
}

/// Calls `visit` with the indices of each point between the starts and the ends, in row-major order.
pub(super) fn for_each_point(
    op: Op<'_>,
    [starts, ends, steps]: &[Vec<i64>; 3],
    mut visit: impl FnMut(ValueList) -> Result,
) -> Result {
    let trips =
        izip!(starts, ends, steps).map(|(&start, &end, &step)| trip_count(op, start.into(), end.into(), step.into()));
    for_each_index(&trips.collect::<Result<Vec<_>>>()?, |trip| {
        visit(izip!(starts, trip, steps).map(|(start, trip, step)| Value::index(start + trip * step)).collect())
    })
}

fn parallel<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let ranges = [0, 1, 2].map(|group| m.ints(op.operand_group(group)));
    let mut totals = m.take_all(op, op.operand_group(3));
    for_each_point(op, &ranges, |index| {
        let parts = m.run_region(op.region(0), index)?;
        for (total, part, combiner) in izip!(&mut totals, parts, terminator(op).regions()) {
            *total = m.run_region(combiner, smallvec![std::mem::take(total), part])?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

fn forall<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let ranges = ["LowerBound", "UpperBound", "Step"]
        .map(|name| m.mixed(op, &format!("static{name}"), &format!("dynamic{name}")));
    let inits = m.take_all(op, op.values("outputs"));
    let mut outputs = inits.clone();
    for_each_point(op, &ranges, |mut arguments| {
        arguments.extend(inits.iter().cloned());
        m.run_region(op.region(0), arguments)?;
        terminator(op).children().try_for_each(|insert| {
            let output = insert.values("dest").first().and_then(|dest| dest.index().checked_sub(ranges[0].len()));
            match output.and_then(|output| outputs.get_mut(output)) {
                Some(Value::Array(output)) => {
                    tensor::window(m, insert).write(insert, make_mut(output).at(insert)?, &m.array(insert.operand(0)))
                }
                _ => Err(super::unsupported(insert)),
            }
        })
    })?;
    Ok(outputs)
}
