//! Offloading: target regions, mapped data, and memory on devices.

use rilm_ir::{Attr, Code, OPERAND_SEGMENTS, Op, Result, Type, Value, Verdict, ensure, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};
use rustc_hash::FxHashMap;

use super::bindings::arguments_of;
use super::clause_syntax::map_words;
use super::{clauses, has};
use crate::shared::query::{ancestor, holds_op, is_opaque, numbers};
use crate::shared::syntax::{parenthesized, print_typed, trailing_operands};

const MAP: &str = "omp.map.info";
const ALLOCATED: &str = "in_type";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["declare_mapper.info", "target_enter_data", "target_exit_data", "target_update"], |op| op.verify(maps));
    hooks.op("target").verify(target).verify_regions(target_region);
    hooks.op("target_data").verify(target_data);
    hooks.op("target_allocmem").syntax(parse_allocation, print_allocation).verified_by_traits();
    hooks.op("map.info").verify(map_info);
    hooks.op("map.bounds").verify(|op| {
        ensure_plain!(op, has(op, "extent") || has(op, "upper_bound"), "expected extent or upperbound.");
        Ok(())
    });
}

/// `%device : type, allocated`, any `(%parameters : types)`, and any `, %sizes`.
fn parse_allocation(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.operand(p.operand()?, p.colon_type()?);
    p.expect(TokenKind::Comma)?;
    state.set_attr(ALLOCATED, Attr::of_type(p.ty()?));
    if p.at(TokenKind::LParen) {
        let (parameters, types) = parenthesized(p, |p| Ok((p.operand_list(Delimiter::None)?, p.colon_type_list()?)))?;
        p.resolve(state, &parameters, &types, state.name_span)?;
    }
    let sizes = trailing_operands(p)?;
    state.set_segment_sizes(&[1, state.operands.len() - 1, sizes.len()]);
    state.operands_of(&sizes, Type::index());
    state.result_types.push(Type::i64());
    p.optional_dict(&mut state.attrs)
}

fn print_allocation(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", [op.operand(0)], ", ", print_typed);
    p.list(op.attr(ALLOCATED), |p, ty| p.attr(ty));
    if !op.operand_group(1).is_empty() {
        p.delimited("(", [op.operand_group(1)], ")", Printer::values_with_types);
    }
    op.operand_group(2).iter().for_each(|size| p.delimited(", ", [size], "", Printer::value));
    p.attr_dict(op, &[ALLOCATED, OPERAND_SEGMENTS]);
}

/// Whether the value is known not to come from an `omp.map.info`.
fn is_unmapped(value: Value<'_>) -> bool {
    !value.is_placeholder() && value.defining_op().is_none_or(|op| !op.is(MAP) && !is_opaque(op))
}

fn all_mapped(op: Op<'_>, clause: &str, operands: &str) -> Verdict {
    ensure!(op, !op.values(operands).iter().any(is_unmapped), "'{clause}' arguments must be defined by '{MAP}' ops");
    Ok(())
}

fn map_info(op: Op<'_>) -> Verdict {
    if op.attr("mapper_id").is_some_and(|id| !op.lookup_symbol(id).is_some_and(|it| it.is("omp.declare_mapper"))) {
        return Err(op.plain_error("invalid mapper id").with_code(Code::Symbol));
    }
    all_mapped(op, "members", "members")
}

fn maps(op: Op<'_>) -> Verdict {
    clauses::common(op)?;
    let mut directions = FxHashMap::default();
    for value in op.values("map_vars").iter().filter(|value| !value.is_placeholder()) {
        let map = value.defining_op().ok_or_else(|| op.plain_error("missing map operation"))?;
        if !map.is(MAP) {
            let is_allowed = is_opaque(map) || op.is("omp.declare_mapper.info");
            ensure_plain!(op, is_allowed, "map argument is not a map entry operation");
            continue;
        }
        let words = map_words(map);
        let any = |wanted: &[&str]| wanted.iter().any(|word| words.contains(word));
        let (to, from, delete) = (any(&["to", "tofrom"]), any(&["from", "tofrom"]), any(&["delete"]));
        let mut is_reversed = || *directions.entry(map.operands().ids().first()).or_insert(to) != to;
        let message = match op.name() {
            "omp.target" | "omp.target_data" if delete => "to, from, tofrom and alloc map types are permitted",
            "omp.target_enter_data" if from || delete => "to and alloc map types are permitted",
            "omp.target_exit_data" if to => "from, release and delete map types are permitted",
            "omp.target_update" if delete || !(to || from) => {
                "at least one of to or from map types must be specified, other map types are not permitted"
            }
            "omp.target_update" if (to && from) || is_reversed() => {
                "either to or from map types can be specified, not both"
            }
            "omp.target_update" if any(&["always", "close", "implicit"]) => {
                "present, mapper and iterator map type modifiers are permitted"
            }
            _ => continue,
        };
        return Err(op.plain_error(message));
    }
    Ok(())
}

fn target_data(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        ["map_vars", "use_device_ptr_vars", "use_device_addr_vars"].iter().any(|name| has(op, name)),
        "At least one of map, use_device_ptr_vars, or use_device_addr_vars operand must be present"
    );
    all_mapped(op, "use_device_ptr", "use_device_ptr_vars")?;
    all_mapped(op, "use_device_addr", "use_device_addr_vars")?;
    maps(op)
}

fn target(op: Op<'_>) -> Verdict {
    maps(op)?;
    all_mapped(op, "has_device_addr", "has_device_addr_vars")?;
    ensure_plain!(
        op,
        !has(op, "private_maps") || numbers(op, "private_maps").len() == op.values("private_vars").len(),
        "sizes of `private` operand range and `private_maps` attribute mismatch"
    );
    Ok(())
}

/// What the host evaluates may only say how the kernel is launched.
fn target_region(op: Op<'_>) -> Verdict {
    let teams = op.children().filter(|child| child.is("omp.teams")).count();
    ensure_plain!(op, teams <= 1, "target containing multiple 'omp.teams' nested ops");
    for argument in arguments_of(op, "host_eval").iter() {
        for user in argument.users().filter(|&user| !is_opaque(user)) {
            let is_among = |names: &[&str]| names.iter().any(|name| user.values(name).ids().contains(&argument.id()));
            let is_distributed = || ancestor(user, "omp.distribute").or_else(|| ancestor(user, "omp.loop")).is_some();
            let (is_legal, role) = match user.name() {
                "omp.teams" => (
                    is_among(&["num_teams_lower", "num_teams_upper", "thread_limit"]),
                    "'num_teams' and 'thread_limit' in 'omp.teams'",
                ),
                "omp.parallel" => (
                    is_among(&["num_threads"]) && holds_op(user, |inner| inner.is("omp.loop_nest")),
                    "'num_threads' in 'omp.parallel' when representing target SPMD",
                ),
                "omp.loop_nest" => (
                    teams == 1 && is_distributed(),
                    "loop bounds and steps in 'omp.loop_nest' when trip count must be evaluated in the host",
                ),
                other => return Err(op.error(format!("host_eval argument illegal use in '{other}' operation"))),
            };
            ensure!(op, is_legal, "host_eval argument only legal as {role}");
        }
    }
    Ok(())
}
