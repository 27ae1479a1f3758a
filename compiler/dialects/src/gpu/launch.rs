//! `gpu.launch`: a kernel that is written in place.

use rilm_ir::{Block, OPERAND_SEGMENTS, Op, Result, Type, Values, Verdict, ensure};
use rilm_syntax::{Argument, Delimiter, Hooks, OpState, Operand, Parser, Print, Printer, RegionStyle, TokenKind};

use super::{attributions, parse_dependencies, print_dependencies, token_type};
use crate::shared::control_syntax::print_initializers;

const SHARED_SIZE: &str = "dynamic_shared_memory_size";
const SYMBOLS: [&str; 2] = ["module", "function"];
/// How many arguments hold identifiers and sizes, without clusters and with them.
const GRID_ARGUMENTS: usize = 12;
const CLUSTERED_ARGUMENTS: usize = 18;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("launch").syntax(parse, print).verify(verify).verify_regions(verify_body);
}

/// `(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c)`.
#[derive(Default)]
struct Extent {
    ids: Vec<Argument>,
    sizes: Vec<Argument>,
    operands: Vec<Operand>,
}

impl Extent {
    fn parse(p: &mut Parser<'_>) -> Result<Extent> {
        let index = |name| Argument::new(name, Type::index());
        let ids = p.operand_list_of(3, Delimiter::Paren)?.into_iter().map(index).collect();
        let mut extent = Extent { ids, ..Extent::default() };
        p.expect_keyword("in")?;
        for before in [TokenKind::LParen, TokenKind::Comma, TokenKind::Comma] {
            p.expect(before)?;
            extent.sizes.push(index(p.operand()?));
            p.expect(TokenKind::Equal)?;
            extent.operands.push(p.operand()?);
        }
        p.expect(TokenKind::RParen).map(|()| extent)
    }
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (is_async, tokens) = parse_dependencies(p, state)?;
    state.operands_of(&tokens, token_type(p));
    state.result_types.extend(is_async.then(|| token_type(p)));
    let clusters = if p.eat_keyword("clusters") { Extent::parse(p)? } else { Extent::default() };
    let blocks = p.expect_keyword("blocks").and_then(|()| Extent::parse(p))?;
    let threads = p.expect_keyword("threads").and_then(|()| Extent::parse(p))?;
    [&blocks, &threads, &clusters].into_iter().for_each(|extent| state.operands_of(&extent.operands, Type::index()));
    let shared = p.eat_keyword(SHARED_SIZE).then(|| p.operand()).transpose()?;
    state.operands_of(shared.as_slice(), Type::i32());
    let clustered = clusters.operands.len() / 3;
    state.set_segment_sizes(&[tokens.len(), 1, 1, 1, 1, 1, 1, clustered, clustered, clustered, shared.iter().len()]);
    for name in SYMBOLS {
        if p.eat_keyword(name) {
            p.expect(TokenKind::LParen)?;
            state.set_attr(name, p.attr()?);
            p.expect(TokenKind::RParen)?;
        }
    }
    let mut arguments = [blocks.ids, threads.ids, blocks.sizes, threads.sizes, clusters.ids, clusters.sizes].concat();
    attributions::parse(p, state, &mut arguments)?;
    p.region(state, &arguments)?;
    p.optional_dict(&mut state.attrs)
}

fn cluster_sizes(op: Op<'_>) -> usize {
    ["clusterSizeX", "clusterSizeY", "clusterSizeZ"].into_iter().map(|name| op.values(name).len()).sum()
}

fn index_arguments(op: Op<'_>) -> usize {
    if cluster_sizes(op) == 0 { GRID_ARGUMENTS } else { CLUSTERED_ARGUMENTS }
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    let (tokens, arguments) = (op.values("asyncDependencies"), op.region(0).args());
    if !op.results().is_empty() {
        p.str(" ");
        print_dependencies(p, true, tokens);
    }
    let operands = op.operands().slice(tokens.len()..);
    // Where the identifiers, the sizes and the operands of each start.
    let extents = [("clusters", 12, 15, 6), ("blocks", 0, 6, 0), ("threads", 3, 9, 3)];
    for &(keyword, ids, sizes, first) in &extents[usize::from(cluster_sizes(op) == 0)..] {
        p.delimited(&format!(" {keyword}("), three(arguments, ids).iter(), ")", Printer::value);
        print_initializers(p, " in ", three(arguments, sizes), three(operands, first));
    }
    if let Some(size) = op.values("dynamicSharedMemorySize").first() {
        write!(p, " {SHARED_SIZE} ");
        p.value(size);
    }
    for (name, symbol) in SYMBOLS.into_iter().filter_map(|name| Some((name, op.attr(name)?))) {
        p.delimited(&format!(" {name}("), [symbol], ")", |p, symbol| p.attr(symbol));
    }
    attributions::print(p, op, index_arguments(op));
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op, &[OPERAND_SEGMENTS, attributions::COUNT, SYMBOLS[0], SYMBOLS[1]]);
}

fn three(values: Values<'_>, first: usize) -> Values<'_> {
    values.slice(first..first + 3)
}

fn verify(op: Op<'_>) -> Verdict {
    ensure!(op, matches!(cluster_sizes(op), 0 | 3), "cluster size must be all present");
    Ok(())
}

fn verify_body(op: Op<'_>) -> Verdict {
    let least = GRID_ARGUMENTS + attributions::workgroup_count(op);
    ensure!(op, op.body().is_none_or(|body| body.args().len() >= least), "unexpected number of region arguments");
    attributions::verify(op, index_arguments(op))?;
    let mut exits = op.region(0).blocks().filter_map(Block::last).filter(|last| last.successors().len() == 0);
    match exits.find(|last| !last.is("gpu.terminator")) {
        Some(last) => Err(last
            .plain_error("expected 'gpu.terminator' or a terminator with successors")
            .with_note(op.span(), "in 'gpu.launch' body region")),
        None => Ok(()),
    }
}
