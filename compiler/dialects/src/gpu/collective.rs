//! The ops that the threads of a subgroup or a workgroup run together.

use rilm_ir::{Attr, Block, Op, Result, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use crate::shared::control_syntax::{parse_terminated_body, print_result_list};
use crate::shared::enum_case;
use crate::shared::query::last_op;

const WARP_SIZE: &str = "warp_size";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("AllReduceOperation", Directive::new(parse_operation, print_operation));
    hooks.op("all_reduce").verify_regions(all_reduce);
    hooks.op("subgroup_reduce").verify(subgroup_reduce);
    hooks.op("subgroup_broadcast").verify(broadcast);
    hooks.op("rotate").verify(rotate);
    hooks.op("warp_execute_on_lane_0").syntax(parse_lane_0, print_lane_0).verify(lane_0);
}

fn parse_operation(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let Some(keyword) = p.optional_keyword() else { return Ok(()) };
    slots.set_attr(0, enum_case(p.registry, "gpu.all_reduce_op", keyword).ok_or_else(|| p.error("invalid op kind"))?);
    Ok(())
}

fn print_operation(p: &mut Printer<'_>, parts: Parts<'_>) {
    parts.attr(0).and_then(Attr::enum_keyword).into_iter().for_each(|keyword| write!(p, " {keyword}"));
}

fn operation_fits(op: Op<'_>) -> Verdict {
    let (ty, Some(operation)) = (op.result(0).ty(), op.enum_attr("op")) else { return Ok(()) };
    let fits = match operation {
        "add" | "mul" => true,
        _ if operation.ends_with('f') => ty.element().is_float(),
        _ => ty.element().is_int(),
    };
    ensure_plain!(op, fits, "`{operation}` reduction operation is not compatible with type '{ty}'");
    Ok(())
}

fn all_reduce(op: Op<'_>) -> Verdict {
    let (body, ty) = (op.region(0), op.result(0).ty());
    ensure_plain!(
        op,
        body.is_empty() == op.attr("op").is_some(),
        "expected either an op attribute or a non-empty body"
    );
    if body.is_empty() {
        return operation_fits(op);
    }
    ensure_plain!(op, body.args().len() == 2, "expected two region arguments");
    ensure_plain!(op, body.args().types().eq([ty; 2]), "incorrect region argument type");
    let yields = || body.blocks().filter_map(Block::last).filter(|last| last.is("gpu.yield"));
    for last in yields() {
        ensure_plain!(op, last.operands().len() == 1, "expected one gpu.yield operand");
        ensure_plain!(op, last.operand(0).ty() == ty, "incorrect gpu.yield type");
    }
    ensure_plain!(op, yields().next().is_some(), "expected gpu.yield op in region");
    Ok(())
}

fn subgroup_reduce(op: Op<'_>) -> Verdict {
    ensure!(op, !op.result(0).ty().is_scalable(), "is not compatible with scalable vector types");
    operation_fits(op)?;
    let size = op.int_attr("cluster_size").map(|size| size as u32);
    let stride = op.int_attr("cluster_stride").unwrap_or(1) as u32;
    match size {
        Some(size) => ensure!(op, size.is_power_of_two(), "cluster size {size} is not a power of two"),
        None => ensure!(op, stride == 1, "cluster stride can only be specified if cluster size is specified"),
    }
    ensure!(op, stride.is_power_of_two(), "cluster stride {stride} is not a power of two");
    Ok(())
}

fn broadcast(op: Op<'_>) -> Verdict {
    match (op.enum_attr("broadcast_type") == Some("specific_lane"), op.values("lane").is_empty()) {
        (false, false) => bail!(op, "lane can only be specified for `specific_lane` broadcast"),
        (true, true) => bail!(op, "lane must be specified for `specific_lane` broadcast"),
        _ => Ok(()),
    }
}

fn rotate(op: Op<'_>) -> Verdict {
    let [offset, width] = ["offset", "width"].map(|name| op.int_attr(name).unwrap_or(0) as u32);
    ensure!(op, offset < width, "offset must be in the range [0, {width})");
    Ok(())
}

fn parse_lane_0(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    p.expect(TokenKind::LParen)?;
    state.operand(p.operand()?, Type::index());
    p.expect(TokenKind::RParen)?;
    p.expect(TokenKind::LSquare)?;
    state.set_attr(WARP_SIZE, Attr::i64(p.integer()?));
    p.expect(TokenKind::RSquare)?;
    if p.eat_keyword("args") {
        p.expect(TokenKind::LParen)?;
        let (start, operands, types) = (p.span(), p.operand_list(Delimiter::None)?, p.colon_type_list()?);
        p.expect(TokenKind::RParen)?;
        p.resolve(state, &operands, &types, start)?;
    }
    state.result_types = p.optional_arrow_type_list()?;
    parse_terminated_body(p, state, &[])
}

fn print_lane_0(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited("(", [op.operand(0)], ")", Printer::value);
    write!(p, "[{}]", op.int_attr(WARP_SIZE).unwrap_or(0));
    if !op.values("args").is_empty() {
        p.delimited(" args(", [op.values("args")], ")", Printer::values_with_types);
    }
    print_result_list(p, op);
    p.str(" ");
    p.region(op.region(0), RegionStyle::FULL.with_terminators(!op.results().is_empty()));
    p.attr_dict(op, &[WARP_SIZE]);
}

fn lane_0(op: Op<'_>) -> Verdict {
    let (passed, arguments) = (op.values("args"), op.region(0).args());
    ensure!(op, passed.len() == arguments.len(), "expected same number op arguments and block arguments.");
    let Some(last) = last_op(op, 0).filter(|last| last.is("gpu.yield")) else { return Ok(()) };
    ensure!(
        op,
        last.operands().len() == op.results().len(),
        "expected same number of yield operands and return values."
    );
    let mut pairs = arguments.types().zip(passed.types()).chain(last.operands().types().zip(op.results().types()));
    pairs.try_for_each(|(whole, share)| distributes(op, whole, share))
}

/// Each lane of the warp holds a `share` of the `whole`.
fn distributes(op: Op<'_>, whole: Type, share: Type) -> Verdict {
    if whole == share || whole.is_wildcard() {
        return Ok(());
    }
    ensure!(op, whole.is_vector() && share.is_vector(), "expected vector type for distributed operands.");
    let is_alike = whole.rank() == share.rank() && whole.element() == share.element();
    ensure!(op, is_alike, "expected distributed vectors to have same rank and element type.");
    let (mut lanes, warp) = (1_i64, op.int_attr(WARP_SIZE).unwrap_or(0));
    for (dim, (&size, &part)) in whole.shape().iter().zip(share.shape()).enumerate() {
        ensure!(
            op,
            size.checked_rem(part) == Some(0),
            "expected expanded vector dimension #{dim} ({size}) to be a multipler of the distributed vector dimension \
             ({part})"
        );
        lanes = lanes.saturating_mul(size / part);
    }
    ensure!(
        op,
        lanes == warp,
        "incompatible distribution dimensions from '{whole}' to '{share}' with warp size = {warp}"
    );
    Ok(())
}
