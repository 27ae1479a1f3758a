//! The `irdl` dialect.

use rilm_ir::{Attr, Code, Op, Result, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Parser, Print, Printer, RegionStyle, TokenKind};
use rustc_hash::FxHashMap;

use crate::shared::enum_case;
use crate::shared::query::{ancestor, items, text};
use crate::shared::syntax::{parse_named_operands, print_named_operands};

pub(crate) fn register(hooks: &mut Hooks) {
    let attributes = Directive::new(parse_named_operands, |p, parts| print_named_operands(p, parts, "{"));
    hooks.directive("AttributesOp", attributes);
    hooks.directive("NamedValueList", Directive::new(parse_values, print_values));
    hooks.directive("NamedValueListWithVariadicity", Directive::new(parse_values, print_values));
    hooks.directive("SingleBlockRegion", Directive::new(parse_body, print_body));
    hooks.ops(&["attribute", "dialect", "operation", "type"], |op| op.verify(verify_definition));
    hooks.ops(&["operands", "parameters", "regions", "results"], |op| op.verify(verify_values));
    hooks.op("operation").verify_regions(verify_distinct_names);
    hooks.op("attributes").verify(verify_attributes);
    hooks.op("base").verify(verify_base).verify_symbols(|op| verify_reference(op, "base_ref"));
    hooks.op("parametric").verify_symbols(|op| verify_reference(op, "base_type"));
    hooks.op("region").verify(verify_region);
}

fn parse_body(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let region = slots.region(p, 0);
    if p.at(TokenKind::LBrace) {
        p.region_into(region, &[])?;
    }
    p.ensure_block(region);
    Ok(())
}

fn print_body(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.region(0).ops().next().is_some() {
        p.region(parts.region(0), RegionStyle::FULL);
    }
}

/// `(name: %constraint, ...)`. Given a third slot, `optional` or `variadic` may stand before a constraint.
fn parse_values(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let (has_counts, mut counts) = (slots.kinds.len() > 2, Vec::new());
    let names = p.list(Delimiter::Paren, |p| {
        let name = Attr::string(p.keyword()?);
        p.expect(TokenKind::Colon)?;
        if has_counts {
            let keyword = p.optional_keyword_of(&["single", "optional", "variadic"]).unwrap_or("single");
            counts.extend(enum_case(p.registry, "irdl.variadicity", keyword));
        }
        slots.add_operands(0, [p.operand()?]);
        Ok(name)
    })?;
    slots.set_attr(1, Attr::array(names));
    if has_counts {
        slots.set_attr(2, p.registry.make_attr("irdl.variadicity_array", vec![Attr::array(counts)]));
    }
    Ok(())
}

fn variadicities(op: Op<'_>) -> Option<&[Attr]> {
    Some(items(op.attr("variadicity").filter(|_| op.is_inherent("variadicity"))?.instance()?.params.first()))
}

fn names(op: Op<'_>) -> impl Iterator<Item = &str> {
    items(op.attr("names")).iter().filter_map(Attr::as_str)
}

fn print_values(p: &mut Printer<'_>, parts: Parts<'_>) {
    let counts = variadicities(parts.op).unwrap_or_default();
    p.delimited("(", names(parts.op).zip(parts.values(0).iter()).enumerate(), ")", |p, (index, (name, value))| {
        write!(p, "{name}: ");
        if let Some(count) = counts.get(index).and_then(Attr::enum_keyword).filter(|&count| count != "single") {
            write!(p, "{count} ");
        }
        p.value(value);
    });
}

fn verify_name(op: Op<'_>, name: &str, of: &str) -> Verdict {
    ensure_plain!(op, !name.is_empty(), "name of {of} is empty");
    let mut previous = '_';
    for character in name.chars() {
        ensure_plain!(
            op,
            character != '_' || previous != '_',
            "name of {of} should not contain leading or double underscores"
        );
        ensure_plain!(
            op,
            character == '_' || character.is_ascii_alphanumeric(),
            "name of {of} must contain only lowercase letters, digits and underscores"
        );
        ensure_plain!(op, !character.is_ascii_uppercase(), "name of {of} should not contain uppercase letters");
        previous = character;
    }
    Ok(())
}

fn mnemonic(op: Op<'_>) -> &'static str {
    op.name().trim_start_matches("irdl.")
}

fn verify_definition(op: Op<'_>) -> Verdict {
    let name = text(op, "sym_name");
    let sigil = match mnemonic(op) {
        "type" => "!",
        "attribute" => "#",
        _ => "",
    };
    verify_name(op, name.strip_prefix(sigil).unwrap_or(&name), mnemonic(op))
}

fn verify_values(op: Op<'_>) -> Verdict {
    let (kind, count) = (mnemonic(op).trim_end_matches('s'), op.operands().len());
    if let Some(counts) = variadicities(op).map(<[_]>::len).filter(|&counts| counts != count) {
        bail!(
            op,
            "the number of {kind}s and their variadicities must be the same, but got {count} and {counts} respectively"
        );
    }
    let named = items(op.attr("names")).len();
    ensure!(
        op,
        named == count,
        "the number of {kind}s and their names must be the same, but got {count} and {named} respectively"
    );
    let mut firsts = FxHashMap::default();
    for (index, name) in names(op).enumerate() {
        verify_name(op, name, &format!("{kind} #{index}"))?;
        if let Some(first) = firsts.insert(name, index) {
            bail!(op, "name of {kind} #{index} is a duplicate of the name of {kind} #{first}");
        }
    }
    Ok(())
}

fn verify_distinct_names(op: Op<'_>) -> Verdict {
    let lists = op.children().filter(|&child| matches!(mnemonic(child), "operands" | "results" | "regions"));
    let mut owners = FxHashMap::default();
    for (name, other) in lists.flat_map(|list| names(list).map(move |name| (name, list))) {
        if let Some(one) = owners.insert(name, other).filter(|&one| one != other) {
            bail!(op, "contains a value named '{name}' for both its {} and {}", mnemonic(one), mnemonic(other));
        }
    }
    Ok(())
}

fn verify_attributes(op: Op<'_>) -> Verdict {
    let (names, values) = (items(op.attr("attributeValueNames")).len(), op.operands().len());
    ensure!(
        op,
        names == values,
        "the number of attribute names and their constraints must be the same but got {names} and {values} respectively"
    );
    Ok(())
}

fn verify_base(op: Op<'_>) -> Verdict {
    let is_named = op.attr("base_name").is_some();
    ensure!(
        op,
        is_named != op.attr("base_ref").is_some(),
        "the base type or attribute should be specified by either a name or a reference"
    );
    ensure!(
        op,
        !is_named || text(op, "base_name").starts_with(['!', '#']),
        "the base type or attribute name should start with '!' or '#'"
    );
    Ok(())
}

/// Symbols are looked up from outside the dialect that the op is in.
fn verify_reference(op: Op<'_>, attr: &str) -> Verdict {
    let outside = ancestor(op, "irdl.dialect").and_then(Op::parent);
    let (Some(symbol), Some(outside)) = (op.attr(attr), outside) else { return Ok(()) };
    let found = outside.lookup_symbol(symbol);
    let found = found.ok_or_else(|| op.error(format!("symbol '{symbol}' not found")).with_code(Code::Symbol))?;
    ensure!(
        op,
        matches!(found.name(), "irdl.type" | "irdl.attribute"),
        "symbol '{symbol}' does not refer to a type or attribute definition (refers to '{}')",
        found.name()
    );
    Ok(())
}

fn verify_region(op: Op<'_>) -> Verdict {
    match op.int_attr("numberOfBlocks") {
        Some(count @ ..=0) => bail!(op, "the number of blocks is expected to be >= 1 but got {count}"),
        _ => Ok(()),
    }
}
