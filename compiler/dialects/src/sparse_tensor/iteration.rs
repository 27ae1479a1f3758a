//! Iteration spaces, iterators, and the loops over them.

use itertools::{Itertools, izip};
use rilm_ir::{Attr, Block, Op, OpInputs, Region, Result, Span, Type, Values, Verdict, ensure};
use rilm_syntax::format::{Directive, ParamDirective, ParamSlots, Slots};
use rilm_syntax::{Argument, AttrPrinter, Delimiter, Hooks, OpState, Operand, Parser, Print, Printer, TokenKind};

use super::Encoding;
use crate::shared::control_syntax::{print_initializers, print_yielding};
use crate::shared::types::dialect_type;
use crate::shared::{loop_like, region_branch};

const SPACE: &str = "sparse_tensor.iter_space";
const ITERATOR: &str = "sparse_tensor.iterator";
/// A bit for each level whose coordinate the body takes.
const USED_LEVELS: &str = "crdUsedLvls";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("LevelRange", Directive::new(parse_op_range, |p, it| print_range(p, it.attr(0), it.attr(1))));
    hooks.param_directive(
        "LevelRange",
        ParamDirective::new(parse_type_range, |p, it| print_range(p, it.get(0), it.get(1))),
    );
    hooks.op("extract_iteration_space").verify(extract_space).infer(infer_space);
    hooks.op("extract_value").verify(extract_value);
    hooks
        .op("iterate")
        .syntax(parse_iterate, print_iterate)
        .verify(verify_counts)
        .interface(loop_like::INTERFACE, |op| {
            let arguments = Arguments::of(op, op.region(0), 1).carried;
            loop_like::Carried { arguments, ..loop_like::Carried::of(op, op.values("initArgs"), 0) }.verify(op)
        })
        .interface(region_branch::INTERFACE, |op| {
            region_branch::verify_loop(op, op.values("initArgs"), Arguments::of(op, op.region(0), 1).carried)
        })
        .verify_regions(verify_body);
    hooks.op("coiterate").syntax(parse_coiterate, print_coiterate).verify(verify_counts).verify_regions(verify_cases);
}

/// The parameters of an iteration space or an iterator.
#[derive(PartialEq)]
struct Levels {
    encoding: &'static Attr,
    low: i64,
    high: i64,
}

impl Levels {
    fn of(ty: Type) -> Option<Levels> {
        let [encoding, low, high] = ty.instance()?.params.as_slice() else { return None };
        Some(Levels { encoding, low: low.as_int()?, high: high.as_int()? })
    }
}

/// `low`, or `low to high`.
fn parse_range(p: &mut Parser<'_>, name: Span) -> Result<[i64; 2]> {
    let low: i64 = p.integer()?;
    let high = if p.eat_keyword("to") { p.integer()? } else { low.saturating_add(1) };
    if high as u64 <= low as u64 {
        return Err(p.error_at(name, "expect larger level upper bound than lower bound"));
    }
    Ok([low, high])
}

fn parse_op_range(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let range = parse_range(p, slots.name_span())?;
    (0..2).for_each(|slot| slots.set_attr(slot, Attr::index(range[slot])));
    Ok(())
}

fn parse_type_range(p: &mut Parser<'_>, slots: &mut ParamSlots<'_>) -> Result {
    let range = parse_range(p, p.span())?;
    (0..2).for_each(|slot| slots.set(slot, Attr::i64(range[slot])));
    Ok(())
}

fn print_range(p: &mut AttrPrinter, low: Option<&Attr>, high: Option<&Attr>) {
    let [low, high] = [low, high].map(|level| level.and_then(Attr::as_int).unwrap_or(0) as u64);
    p.int(low);
    if high != low.wrapping_add(1) {
        write!(p, " to {high}");
    }
}

fn infer_space(inputs: OpInputs<'_>) -> std::result::Result<Vec<Type>, String> {
    let params = || {
        let level = |name| Some(Attr::i64(inputs.attr(name)?.as_int()?));
        Some(vec![Encoding::attr_of(*inputs.operands.first()?)?.clone(), level("loLvl")?, level("hiLvl")?])
    };
    Ok(vec![params().and_then(|params| dialect_type(inputs.catalog, SPACE, params)).ok_or("")?])
}

fn extract_space(op: Op<'_>) -> Verdict {
    let [low, high] = ["loLvl", "hiLvl"].map(|name| op.int_attr(name).unwrap_or(0));
    ensure!(op, (low as u64) < high as u64, "expected smaller level low than level high");
    let parent = op.operands().get(1).and_then(|parent| Levels::of(parent.ty()));
    ensure!(op, parent.is_some() == (low != 0), "parent iterator should be specified iff level lower bound equals 0");
    if let Some((parent, space)) = parent.zip(Levels::of(op.result(0).ty())) {
        ensure!(
            op,
            parent.encoding == space.encoding,
            "mismatch in parent iterator encoding and iteration space encoding."
        );
        ensure!(
            op,
            parent.high == space.low,
            "parent iterator should be used to extract an iteration space from a consecutive level."
        );
    }
    Ok(())
}

fn extract_value(op: Op<'_>) -> Verdict {
    let (tensor, Some(iterator)) = (op.operand(0).ty(), Levels::of(op.operand(1).ty())) else { return Ok(()) };
    ensure!(op, tensor.encoding() == Some(iterator.encoding), "mismatch in tensor encoding and iterator encoding.");
    let is_last = Encoding::or_dense(tensor).levels.len() as i64 == iterator.high;
    ensure!(op, is_last, "must use last-level iterator to extract values. ");
    Ok(())
}

/// `%a, _, %b`: the arguments, and a bit for the position of each.
fn parse_defined(p: &mut Parser<'_>, name: Span, delimiter: Delimiter, most: usize) -> Result<(Vec<Argument>, i64)> {
    let (mut arguments, mut bits, mut count) = (Vec::new(), 0, 0);
    let read = p.each_in_list(delimiter, "", |p| {
        if !p.eat_keyword("_") {
            arguments.push(p.argument(false, false)?);
            bits |= 1_i64.unbounded_shl(count);
        }
        count += 1;
        Ok(())
    });
    read.map_err(|error| p.followed_by(error, p.error_at(name, "expecting SSA value or \"_\" for level coordinates")))?;
    if count as usize > most {
        return Err(p.error_at(name, "parsed more value than expected."));
    }
    Ok((arguments, bits))
}

fn print_defined(p: &mut Printer<'_>, count: usize, bits: i64, arguments: Values<'_>) {
    let mut arguments = arguments.iter();
    p.list(0..if bits == 0 { 0 } else { count.min(64) }, |p, position| {
        match (bits >> position & 1 == 1).then(|| arguments.next()).flatten() {
            Some(argument) => p.value(argument),
            None => p.str("_"),
        }
    });
}

/// What follows the spaces, up to the first region. Returns the leading arguments of a region, and the spaces' types.
fn parse_header(p: &mut Parser<'_>, state: &mut OpState, spaces: &[Operand]) -> Result<(Vec<Argument>, Vec<Type>)> {
    let (name, is_single) = (state.name_span, state.def.name == "sparse_tensor.iterate");
    let at = p.eat_keyword("at").then(|| parse_defined(p, name, Delimiter::Paren, 64)).transpose()?;
    let (mut coordinates, used) = at.unwrap_or_default();
    coordinates.iter_mut().for_each(|coordinate| coordinate.ty = Type::index());
    state.set_attr(USED_LEVELS, Attr::i64(used));
    let carried = p.eat_keyword("iter_args").then(|| p.assignment_list()).transpose()?;
    p.expect(TokenKind::Colon)?;
    let types = if is_single { p.type_list()? } else { p.list(Delimiter::Paren, Parser::ty)? };
    if types.len() != spaces.len() {
        return Err(p.error_at(name, "mismatch in number of iteration space operands and iteration space types"));
    }
    if types.iter().any(|ty| ty.instance_of(SPACE).is_none()) {
        return Err(p.error_at(name, "expected sparse_tensor.iter_space type for iteration space operands"));
    }
    p.resolve(state, spaces, &types, name)?;
    let Some((mut arguments, inits)) = carried else { return Ok((coordinates, types)) };
    let results = p.arrow_type_list()?;
    if inits.len() != results.len() {
        return Err(p.error_at(name, "mismatch in number of iteration arguments and return values"));
    }
    p.resolve(state, &inits, &results, name)?;
    arguments.iter_mut().zip(&results).for_each(|(argument, &ty)| argument.ty = ty);
    state.result_types = results;
    Ok(([arguments, coordinates].concat(), types))
}

/// A region that takes `leading`, and then an iterator for each of the spaces.
fn parse_body(
    p: &mut Parser<'_>,
    state: &mut OpState,
    leading: &[Argument],
    mut iterators: Vec<Argument>,
    spaces: impl Iterator<Item = Type>,
) -> Result {
    for (iterator, space) in iterators.iter_mut().zip(spaces.filter_map(Type::instance)) {
        iterator.ty = p.registry.make_type(ITERATOR, space.params.clone());
    }
    let region = p.region(state, &[leading, &iterators].concat())?;
    p.ensure_terminator(state, region);
    Ok(())
}

fn parse_iterate(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let iterators = p.argument_list(Delimiter::None, false, false)?;
    p.expect_keyword("in")?;
    let spaces = p.operand_list(Delimiter::None)?;
    if iterators.len() != spaces.len() {
        return Err(p.error_at(state.name_span, "mismatch in number of sparse iterators and sparse spaces"));
    }
    let (leading, types) = parse_header(p, state, &spaces)?;
    if iterators.len() != 1 {
        return Err(p.error_at(state.name_span, "expected only one iterator/iteration space"));
    }
    parse_body(p, state, &leading, iterators, types.into_iter())?;
    p.optional_dict(&mut state.attrs)
}

fn parse_coiterate(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let spaces = p.operand_list(Delimiter::Paren)?;
    let ((leading, types), mut cases) = (parse_header(p, state, &spaces)?, Vec::new());
    state.set_segment_sizes(&[spaces.len(), state.result_types.len()]);
    while p.eat_keyword("case") {
        let (iterators, bits) = parse_defined(p, state.name_span, Delimiter::None, spaces.len().min(64))?;
        cases.push(Attr::i64(bits));
        let chosen = types.iter().take(64).enumerate().filter(|(position, _)| bits >> position & 1 == 1);
        parse_body(p, state, &leading, iterators, chosen.map(|(_, &ty)| ty))?;
    }
    state.set_attr("cases", Attr::array(cases));
    p.optional_dict(&mut state.attrs)
}

/// The arguments of a loop's region.
struct Arguments<'m> {
    carried: Values<'m>,
    coordinates: Values<'m>,
    iterators: Values<'m>,
}

impl<'m> Arguments<'m> {
    fn of(op: Op<'m>, region: Region<'m>, iterators: u32) -> Arguments<'m> {
        let all = region.args();
        let end = all.len().saturating_sub(iterators as usize);
        let start = end.saturating_sub(used_levels(op).count_ones() as usize);
        Arguments { carried: all.slice(..start), coordinates: all.slice(start..end), iterators: all.slice(end..) }
    }
}

fn used_levels(op: Op<'_>) -> i64 {
    op.int_attr(USED_LEVELS).unwrap_or(0)
}

/// How many levels the loop's spaces span.
fn depth(op: Op<'_>) -> usize {
    let space = op.operands().first().and_then(|space| Levels::of(space.ty()));
    space.map_or(0, |space| space.high.wrapping_sub(space.low) as usize)
}

fn cases(op: Op<'_>) -> impl Iterator<Item = (i64, Region<'_>, Arguments<'_>)> {
    let cases = op.ints_attr("cases").into_iter().zip(op.regions());
    cases.map(move |(bits, region)| (bits, region, Arguments::of(op, region, bits.count_ones())))
}

fn print_carried(p: &mut Printer<'_>, op: Op<'_>, arguments: &Arguments<'_>) {
    if used_levels(op) != 0 {
        p.str(" at(");
        print_defined(p, depth(op), used_levels(op), arguments.coordinates);
        p.str(")");
    }
    print_initializers(p, " iter_args", arguments.carried, op.values("initArgs"));
}

fn print_iterate(p: &mut Printer<'_>, op: Op<'_>) {
    let arguments = Arguments::of(op, op.region(0), 1);
    p.delimited(" ", arguments.iterators.iter(), " in ", Printer::value);
    p.value(op.operand(0));
    print_carried(p, op, &arguments);
    p.delimited(" : ", [op.operand(0).ty()], " ", |p, ty| p.ty(ty));
    p.optional_arrow_types(op.results().types());
    print_yielding(p, op, op.region(0));
}

fn print_coiterate(p: &mut Printer<'_>, op: Op<'_>) {
    let spaces = op.values("iterSpaces");
    p.delimited(" (", spaces.iter(), ")", Printer::value);
    cases(op).take(1).for_each(|(.., arguments)| print_carried(p, op, &arguments));
    p.delimited(" : (", spaces.types(), ")", |p, ty| p.ty(ty));
    p.optional_arrow_types(op.results().types());
    for (bits, region, arguments) in cases(op) {
        p.newline();
        p.str("case ");
        print_defined(p, spaces.len(), bits, arguments.iterators);
        print_yielding(p, op, region);
    }
}

fn verify_counts(op: Op<'_>) -> Verdict {
    let agree = op.values("initArgs").len() == op.results().len();
    ensure!(op, agree, "mismatch in number of loop-carried values and defined values");
    let needed = i64::BITS - used_levels(op).leading_zeros();
    ensure!(op, needed as usize <= depth(op), "required out-of-bound coordinates");
    Ok(())
}

fn verify_body(op: Op<'_>) -> Verdict {
    let arguments = Arguments::of(op, op.region(0), 1);
    let iterator = arguments.iterators.types().find(|ty| ty.instance_of(ITERATOR).is_some()).and_then(Levels::of);
    ensure!(op, iterator == Levels::of(op.operand(0).ty()), "mismatch in iterator and iteration space type");
    verify_carried(op, op.region(0), arguments.carried, None)
}

fn verify_cases(op: Op<'_>) -> Verdict {
    for (index, (_, region, arguments)) in cases(op).enumerate() {
        verify_carried(op, region, arguments.carried, Some(index))?;
    }
    ensure!(op, op.ints_attr("cases").iter().unique().count() == op.regions().len(), "contains duplicated cases.");
    Ok(())
}

fn verify_carried(op: Op<'_>, region: Region<'_>, carried: Values<'_>, case: Option<usize>) -> Verdict {
    let Some(last) = region.entry().and_then(Block::last) else { return Ok(()) };
    let (inits, yielded, results) = (op.values("initArgs"), last.operands(), op.results());
    let place = |otherwise: &str| case.map_or(otherwise.to_owned(), |case| format!(" on {case}th region"));
    ensure!(op, carried.len() == results.len(), "mismatch in number of basic block args and defined values");
    ensure!(op, yielded.len() == results.len(), "number mismatch between iter args and results{}", place("."));
    for (index, (init, argument, yielded, result)) in
        izip!(inits.types(), carried.types(), yielded.types(), results.types()).enumerate()
    {
        for (ty, what) in [(init, "iter operand"), (argument, "iter region arg"), (yielded, "yield value")] {
            ensure!(op, ty == result, "types mismatch between {index}th {what} and defined value{}", place(""));
        }
    }
    Ok(())
}
