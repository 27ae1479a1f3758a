//! The `async` dialect.

use rilm_ir::{Attr, OPERAND_SEGMENTS, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::format::{Directive, Slots};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle};

use crate::shared::query::{is_a, last_op, same_types, wrapped};
use crate::shared::region_branch::{self, Target};
use crate::shared::{call, function, signature};

const TOKEN: &str = "async.token";
const FUNCTION: &str = "async.func";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ty("value").syntax(
        |p| Ok(vec![Attr::of_type(p.enclosed("", |p| p.ty())?)]),
        |p, value| p.delimited("<", &value.params, ">", |p, ty| p.attr(ty)),
    );
    hooks.directive("AwaitResultType", Directive::new(parse_awaited, |p, parts| p.types(parts.types(0))));
    hooks.op("await").verify(verify_await);
    hooks.op("call").verify_symbols(verify_call);
    hooks
        .op("execute")
        .syntax(parse_execute, print_execute)
        .interface(region_branch::INTERFACE, verify_yield)
        .verify_regions(verify_execute);
    hooks.op("func").syntax(signature::parse_function, signature::print_function).verify(verify_function);
    hooks.op("return").verify(verify_return);
    hooks.op("runtime.num_worker_threads").infer(|_| Ok(vec![Type::index()]));
}

/// `T`, for `!async.value<T>`.
fn payload(ty: Type) -> Option<Type> {
    wrapped(ty, "async.value")
}

fn unwrapped(ty: Type) -> Type {
    payload(ty).unwrap_or(ty)
}

fn parse_awaited(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = p.ty()?;
    slots.add_types(0, [ty]);
    slots.add_types(1, payload(ty));
    Ok(())
}

fn verify_await(op: Op<'_>) -> Verdict {
    match (op.operand(0).ty(), op.results().types().next()) {
        (awaited, Some(_)) if is_a(awaited, TOKEN) => bail!(op, "awaiting on a token must have empty result"),
        (awaited, Some(result)) if let Some(held) = payload(awaited).filter(|&held| held != result) => {
            bail!(op, "result type '{result}' does not match async value type '{held}'")
        }
        _ => Ok(()),
    }
}

fn parse_execute(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (token, dependencies) = (p.registry.make_type(TOKEN, Vec::new()), p.operand_list(Delimiter::OptionalSquare)?);
    state.operands_of(&dependencies, token);
    let arguments = p.list(Delimiter::OptionalParen, |p| {
        let operand = p.operand()?;
        p.expect_keyword("as")?;
        let (mut argument, ty) = (p.argument(false, false)?, p.colon_type()?);
        state.operand(operand, ty);
        argument.ty = unwrapped(ty);
        Ok(argument)
    })?;
    state.set_segment_sizes(&[dependencies.len(), arguments.len()]);
    state.result_types = [vec![token], p.optional_arrow_type_list()?].concat();
    p.optional_dict_with_keyword(&mut state.attrs)?;
    p.region(state, &arguments).map(drop)
}

fn print_execute(p: &mut Printer<'_>, op: Op<'_>) {
    let (dependencies, operands) = (op.operand_group(0), op.operand_group(1));
    if !dependencies.is_empty() {
        p.delimited(" [", dependencies.iter(), "]", Printer::value);
    }
    if !operands.is_empty() {
        p.delimited(" (", operands.iter().zip(op.region(0).args().iter()), ")", |p, (operand, argument)| {
            p.separated(" as ", [operand, argument], Printer::value);
            p.str(": ");
            p.ty(operand.ty());
        });
    }
    p.optional_arrow_types(op.results().types().skip(1));
    p.attr_dict_with_keyword(op, &[OPERAND_SEGMENTS]);
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

fn verify_yield(op: Op<'_>) -> Verdict {
    let results = op.results().slice(1..);
    match last_op(op, 0).filter(|last| last.is("async.yield")) {
        Some(last) if !same_types(last.operands().types().map(unwrapped), results.types().map(unwrapped)) => {
            region_branch::verify_edges(op, last, last.operands(), &[Target { region: None, inputs: results }])
        }
        _ => Ok(()),
    }
}

fn verify_execute(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        same_types(op.region(0).args().types(), op.operand_group(1).types().map(unwrapped)),
        "async body region argument types do not match the execute operation arguments types"
    );
    Ok(())
}

fn verify_function(op: Op<'_>) -> Verdict {
    let results = function::signature(op).unwrap_or_default().1;
    ensure!(op, !results.is_empty(), "result is expected to be at least of size 1, but got 0");
    for (position, &ty) in (1..).zip(results).filter(|&(_, &ty)| payload(ty).is_none()) {
        ensure!(op, is_a(ty, TOKEN), "result type must be async value type or async token type, but got '{ty}'");
        ensure!(
            op,
            position == 1,
            " results' (optional) async token type is expected to appear as the 1st return value, but got {position}"
        );
    }
    Ok(())
}

fn verify_call(op: Op<'_>) -> Verdict {
    let missing = |name: &str| op.error(format!("'{name}' does not reference a valid async function"));
    call::resolve(op, "callee", FUNCTION, missing)?;
    call::verify(op, FUNCTION)
}

fn verify_return(op: Op<'_>) -> Verdict {
    let Some((_, results)) = op.parent().and_then(function::signature) else { return Ok(()) };
    let payloads: Vec<_> = results.iter().copied().filter_map(payload).collect();
    ensure!(
        op,
        same_types(op.operands().types(), payloads.into_iter()),
        "operand types do not match the types returned from the parent FuncOp"
    );
    Ok(())
}
