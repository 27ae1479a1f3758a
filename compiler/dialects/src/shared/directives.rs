//! The `custom<>` directives that the formats of several dialects use.

use rilm_ir::{Attr, AttrKind, DYNAMIC, Result, Span, Type, Values};
use rilm_syntax::format::{Directive, Parts, Slot, Slots};
use rilm_syntax::{Delimiter, Hooks, Operand, Parser, Print, Printer, TokenKind};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive(
        "DynamicIndexList",
        Directive::new(parse_index_list_slots, print_index_list_parts)
            .public(|kinds| matches!(kinds, [Slot::Operands(_), Slot::Attr(_), ..])),
    );
    hooks.directive(
        "DimensionList",
        Directive::new(parse_dimension_list, print_dimension_list).public(|kinds| matches!(kinds, [Slot::Attr(_)])),
    );
    hooks.directive("Tolerances", Directive::new(parse_tolerances, print_tolerances));
}

/// `[1, %n, [4]]`: constants and values, of which those in brackets are scalable.
#[derive(Default)]
pub(crate) struct IndexList {
    /// [`DYNAMIC`] where a value stands.
    pub constants: Vec<i64>,
    pub operands: Vec<Operand>,
    /// Those of the operands, if they are written.
    pub types: Vec<Type>,
    pub scalable: Vec<bool>,
}

impl IndexList {
    const EXPECTED: &str = "expected SSA value or integer";

    /// `op_name` is the span of the op's name, where MLIR reports a second error.
    pub(crate) fn parse(
        p: &mut Parser<'_>,
        op_name: Span,
        delimiter: Delimiter,
        with_types: bool,
    ) -> Result<IndexList> {
        let mut list = IndexList::default();
        let read = p.each_in_list(delimiter, " in dynamic index list", |p| list.parse_item(p, op_name, with_types));
        read.map(|()| list).map_err(|error| {
            let second = p.error_at(op_name, Self::EXPECTED);
            if error == second { error } else { p.followed_by(error, second) }
        })
    }

    fn parse_item(&mut self, p: &mut Parser<'_>, op_name: Span, with_types: bool) -> Result {
        // MLIR looks for the bracket after the value, so it accepts only a constant in brackets.
        let (operand, is_scalable) = (p.optional_operand()?, p.eat(TokenKind::LSquare));
        self.scalable.push(is_scalable);
        if let Some(operand) = operand {
            self.operands.push(operand);
            self.constants.push(DYNAMIC);
            self.types.extend(with_types.then(|| p.colon_type()).transpose()?);
        } else {
            self.constants.push(p.integer()?);
        }
        if is_scalable && !p.eat(TokenKind::RSquare) { Err(p.error_at(op_name, Self::EXPECTED)) } else { Ok(()) }
    }
}

/// Prints the items of an [`IndexList`], without the brackets around them. `scalable` may be empty.
pub(crate) fn print_indices(
    p: &mut Printer<'_>,
    constants: &[i64],
    values: Values<'_>,
    scalable: &[i64],
    with_types: bool,
) {
    let mut values = values.iter();
    p.list(constants.iter().enumerate(), |p, (position, &constant)| {
        let is_scalable = scalable.get(position).is_some_and(|&flag| flag != 0);
        p.str(if is_scalable { "[" } else { "" });
        match (constant == DYNAMIC).then(|| values.next()).flatten() {
            Some(value) => {
                p.value(value);
                if with_types {
                    p.str(" : ");
                    p.ty(value.ty());
                }
            }
            None => p.int(constant),
        }
        p.str(if is_scalable { "]" } else { "" });
    });
}

/// What a format passes after the operands and the constants.
struct Extras {
    scalable: Option<usize>,
    types: Option<usize>,
    in_parentheses: bool,
}

impl Extras {
    fn of(kinds: &[Slot]) -> Extras {
        let find = |test: fn(&Slot) -> bool| (2..kinds.len()).find(|&slot| test(&kinds[slot]));
        Extras {
            scalable: find(|kind| matches!(kind, Slot::Attr(_))),
            types: find(|kind| matches!(kind, Slot::Types(_))),
            in_parentheses: find(|kind| matches!(kind, Slot::Text(text) if text.ends_with("Paren"))).is_some(),
        }
    }
}

/// `custom<DynamicIndexList>`, for directives that build on it.
pub(crate) fn parse_index_list_slots(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let extras = Extras::of(slots.kinds);
    let delimiter = if extras.in_parentheses { Delimiter::Paren } else { Delimiter::Square };
    let list = IndexList::parse(p, slots.name_span(), delimiter, extras.types.is_some())?;
    slots.add_operands(0, list.operands);
    slots.set_attr(1, Attr::i64_array(list.constants));
    if let Some(slot) = extras.scalable {
        let flags = list.scalable.into_iter().map(i64::from).collect();
        slots.set_attr(slot, Attr::new(AttrKind::DenseArray(Type::i1(), flags)));
    }
    if let Some(slot) = extras.types {
        slots.add_types(slot, list.types);
    }
    Ok(())
}

pub(crate) fn print_index_list_parts(p: &mut Printer<'_>, parts: Parts<'_>) {
    let extras = Extras::of(parts.kinds);
    let array = |slot: Option<usize>| slot.and_then(|slot| parts.attr(slot)?.as_dense_array()).unwrap_or_default();
    p.str(if extras.in_parentheses { "(" } else { "[" });
    print_indices(p, array(Some(1)), parts.values(0), array(extras.scalable), extras.types.is_some());
    p.str(if extras.in_parentheses { ")" } else { "]" });
}

/// `2x?x4`, or `[]` for no dimensions.
fn parse_dimension_list(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    const FAILED: &str = "Failed parsing dimension list.";
    let sizes = if p.eat(TokenKind::LSquare) {
        if !p.eat(TokenKind::RSquare) {
            return Err(p.error(FAILED));
        }
        Vec::new()
    } else {
        let sizes = p.dimensions(true, false).map_err(|error| {
            let second = p.error(FAILED);
            p.followed_by(error, second)
        })?;
        if sizes.is_empty() {
            return Err(p.error(format!("{FAILED} Did you mean an empty list? It must be denoted by \"[]\".")));
        }
        sizes
    };
    slots.set_attr(0, Attr::i64_array(sizes));
    Ok(())
}

fn print_dimension_list(p: &mut Printer<'_>, parts: Parts<'_>) {
    match parts.attr(0).and_then(Attr::as_dense_array).unwrap_or_default() {
        [] => p.str("[]"),
        sizes => p.dimensions(sizes),
    }
}

const TOLERANCES: [&str; 2] = ["atol", "rtol"];

/// `, atol 0.01, rtol 0.1`, where either may be left out.
fn parse_tolerances(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    for (slot, name) in TOLERANCES.into_iter().enumerate() {
        if p.at(TokenKind::Comma) && p.peek().is_word(name) {
            p.seek(p.peek().end());
            slots.set_attr(slot, p.attr_of_type(Some(Type::f32()))?);
        }
    }
    Ok(())
}

fn print_tolerances(p: &mut Printer<'_>, parts: Parts<'_>) {
    for (slot, name) in TOLERANCES.into_iter().enumerate() {
        if let Some(tolerance) = parts.attr(slot) {
            write!(p, ", {name} ");
            p.untyped_attr(tolerance);
        }
    }
}
