//! The clauses that bind operands to the arguments of an op's region: `private(@p %x -> %arg : type) { ... }`.
//!
//! One directive serves every op. It finds the op's clauses by the names that ODS gives their parts.

use rilm_ir::spec::OpSpec;
use rilm_ir::{Attr, AttrKind, Op, Result, Type, Values, Verdict, ensure};
use rilm_ods::format::Group;
use rilm_syntax::format::{Directive, Parts, Slot, Slots};
use rilm_syntax::{Argument, Delimiter, Hooks, Parser, Print, Printer, RegionStyle, TokenKind};

use crate::shared::query::items;
use crate::shared::syntax::{parenthesized, parse_symbol_ref};

/// Each keyword with the stem of its names in ODS, in the order of the text and of the region's arguments.
const CLAUSES: [(&str, &str); 9] = [
    ("has_device_addr", "has_device_addr"),
    ("host_eval", "host_eval"),
    ("in_reduction", "in_reduction"),
    ("map_entries", "map"),
    ("private", "private"),
    ("reduction", "reduction"),
    ("task_reduction", "task_reduction"),
    ("use_device_addr", "use_device_addr"),
    ("use_device_ptr", "use_device_ptr"),
];

const DIRECTIVES: [&str; 7] = [
    "InReductionPrivateReductionRegion",
    "InReductionPrivateRegion",
    "PrivateReductionRegion",
    "PrivateRegion",
    "TargetOpRegion",
    "TaskReductionRegion",
    "UseDeviceAddrUseDevicePtrRegion",
];

const NO_MAP: i64 = -1;

pub(super) fn register(hooks: &mut Hooks) {
    DIRECTIVES.into_iter().for_each(|name| hooks.directive(name, Directive::new(parse, print)));
    hooks.interface("BlockArgOpenMPOpInterface").verify(verify_arguments);
}

/// The slots of one clause. That of the types follows `values`.
#[derive(Clone, Copy)]
struct Clause {
    values: usize,
    symbols: Option<usize>,
    by_reference: Option<usize>,
    modifier: Option<usize>,
    maps: Option<usize>,
    barrier: Option<usize>,
}

impl Clause {
    fn find(spec: &OpSpec, kinds: &[Slot], stem: &str) -> Option<Clause> {
        let name = |kind: &Slot| match *kind {
            Slot::Operands(Group::One(index)) => spec.operands[usize::from(index)].name,
            Slot::Attr(index) => spec.attributes[usize::from(index)].name,
            _ => "",
        };
        let slot = |suffix| kinds.iter().position(|kind| name(kind).strip_prefix(stem) == Some(suffix));
        Some(Clause {
            values: slot("_vars")?,
            symbols: slot("_syms"),
            by_reference: slot("_byref"),
            modifier: slot("_mod"),
            maps: slot("_maps"),
            barrier: slot("_needs_barrier"),
        })
    }

    /// What stands in the parentheses. Returns the arguments that it declares.
    fn parse(self, p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result<Vec<Argument>> {
        if let Some(slot) = self.modifier.filter(|_| p.eat_keyword("mod")) {
            p.expect(TokenKind::Colon)?;
            super::clause_syntax::parse_case(p, slots, slot)?;
            p.expect(TokenKind::Comma)?;
        }
        let (mut flags, mut symbols, mut maps) = (Vec::new(), Vec::new(), Vec::new());
        let mut arguments = p.list(Delimiter::None, |p| {
            flags.push(i64::from(self.by_reference.is_some() && p.eat_keyword("byref")));
            symbols.extend(self.symbols.map(|_| parse_symbol_ref(p)).transpose()?);
            slots.add_operands(self.values, [p.operand()?]);
            p.expect(TokenKind::Arrow)?;
            let argument = p.argument(false, false)?;
            maps.push(if self.maps.is_some() { parse_map_index(p)? } else { NO_MAP });
            Ok(argument)
        })?;
        let (start, types) = (p.span(), p.colon_type_list()?);
        if types.len() != arguments.len() {
            return Err(p.wrong_type_count(start, arguments.len(), types.len()));
        }
        arguments.iter_mut().zip(&types).for_each(|(argument, &ty)| argument.ty = ty);
        slots.add_types(self.values + 1, types);
        let flags = Attr::new(AttrKind::DenseArray(Type::i1(), flags));
        for (slot, value) in
            [(self.symbols, Attr::array(symbols)), (self.by_reference, flags), (self.maps, Attr::i64_array(maps))]
        {
            if let Some(slot) = slot {
                slots.set_attr(slot, value);
            }
        }
        Ok(arguments)
    }

    fn print(self, p: &mut Printer<'_>, parts: Parts<'_>, arguments: Values<'_>) {
        let attr = |slot: Option<usize>| parts.attr(slot?);
        let number = |slot, index: usize| attr(slot)?.as_dense_array()?.get(index).copied();
        if let Some(modifier) = attr(self.modifier).and_then(Attr::enum_keyword) {
            write!(p, "mod: {modifier}, ");
        }
        p.list(parts.values(self.values).iter().zip(arguments.iter()).enumerate(), |p, (index, (value, argument))| {
            p.str(if number(self.by_reference, index).is_some_and(|flag| flag != 0) { "byref " } else { "" });
            if let Some(symbol) = items(attr(self.symbols)).get(index) {
                write!(p, "{symbol} ");
            }
            p.separated(" -> ", [value, argument], Printer::value);
            if let Some(map) = number(self.maps, index).filter(|&map| map != NO_MAP) {
                write!(p, " [map_idx={map}]");
            }
        });
        p.delimited(" : ", parts.types(self.values), ") ", |p, ty| p.ty(ty));
        p.str(if attr(self.barrier).is_some() { "private_barrier " } else { "" });
    }
}

/// Any `[map_idx=N]`.
fn parse_map_index(p: &mut Parser<'_>) -> Result<i64> {
    if !p.eat(TokenKind::LSquare) {
        return Ok(NO_MAP);
    }
    p.expect_keyword("map_idx")?;
    p.expect(TokenKind::Equal)?;
    let index = p.integer()?;
    p.expect(TokenKind::RSquare).map(|()| index)
}

fn parse(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let mut arguments = Vec::new();
    for (keyword, stem) in CLAUSES {
        let Some(clause) = Clause::find(slots.state.def.spec, slots.kinds, stem) else {
            if p.token().is_word(keyword) {
                p.bump();
                return Err(p.error(format!("invalid `{keyword}` format")));
            }
            continue;
        };
        if p.eat_keyword(keyword) {
            arguments.extend(parenthesized(p, |p| clause.parse(p, slots))?);
            if let Some(slot) = clause.barrier.filter(|_| p.eat_keyword("private_barrier")) {
                slots.set_attr(slot, Attr::unit());
            }
        }
    }
    let body = slots.region(p, 0);
    p.region_into(body, &arguments)
}

fn print(p: &mut Printer<'_>, parts: Parts<'_>) {
    for (keyword, stem) in CLAUSES {
        let arguments = arguments_of(parts.op, stem);
        if let Some(clause) = Clause::find(parts.op.def().spec, parts.kinds, stem).filter(|_| !arguments.is_empty()) {
            write!(p, "{keyword}(");
            clause.print(p, parts, arguments);
        }
    }
    p.region(parts.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

/// How many of the region's arguments a clause binds. A section has those of the op around it.
fn bound_count(op: Op<'_>, stem: &str) -> usize {
    let owner = op.parent().filter(|_| op.is("omp.section")).unwrap_or(op);
    let is_bound = !(stem == "map" && op.is("omp.target_data"));
    let group = owner.def().spec.operands.iter().position(|it| it.name.strip_suffix("_vars") == Some(stem));
    group.filter(|_| is_bound).map_or(0, |group| owner.operand_group(group).len())
}

/// The arguments of the op's region that a clause binds.
pub(super) fn arguments_of<'m>(op: Op<'m>, stem: &str) -> Values<'m> {
    let before = CLAUSES.iter().take_while(|(_, other)| *other != stem);
    let start: usize = before.map(|(_, other)| bound_count(op, other)).sum();
    op.region(0).args().slice(start..start + bound_count(op, stem))
}

fn verify_arguments(op: Op<'_>) -> Verdict {
    let count: usize = CLAUSES.iter().map(|(_, stem)| bound_count(op, stem)).sum();
    ensure!(op, op.region(0).args().len() >= count, "expected at least {count} entry block argument(s)");
    Ok(())
}
