//! The page of an op, for hover and `rilm explain`.

use itertools::Itertools;
use rilm_ir::OpDef;
use rilm_ir::spec::{Arity, AttrSpec, ValueSpec};
use rilm_ods::traits::TraitSpec;
use rilm_syntax::Support;

use crate::markdown::{code, code_block, dedented, escaped, paragraphs};

/// Beyond this many, the cases of an enum are not listed.
const MOST_CASES: usize = 24;

fn section(title: &str, items: impl Iterator<Item = String>) -> String {
    let items = items.map(|item| format!("- {item}")).join("\n");
    if items.is_empty() { items } else { format!("**{title}**\n{items}") }
}

fn value_item(value: &ValueSpec) -> String {
    let name = if value.name.is_empty() { "(unnamed)".to_owned() } else { code(value.name) };
    format!(
        "{name}{}: {}",
        if value.arity == Arity::Optional { " (optional)" } else { "" },
        escaped(value.constraint.summary)
    )
}

pub(crate) fn attr_item(attr: &AttrSpec) -> String {
    let presence = match attr.default {
        Some(default) => format!(" (default {})", code(default)),
        None => if attr.optional { " (optional)" } else { "" }.to_owned(),
    };
    let cases = attr.enumeration().filter(|cases| cases.cases.len() <= MOST_CASES);
    let cases = cases.map(|cases| format!(": {}", cases.cases.iter().map(|case| code(case.keyword)).join(", ")));
    format!("{}{presence}: {}{}", code(attr.name), escaped(attr.constraint.summary), cases.unwrap_or_default())
}

/// The op's name and summary, then `facts`, then all that its definition says. It is markdown.
pub fn op_page(def: &'static OpDef, facts: &[String]) -> String {
    let spec = def.spec;
    let conditions = spec.traits.iter().filter_map(|spec| match spec {
        TraitSpec::Condition { summary, .. } => Some(escaped(summary)),
        _ => None,
    });
    let support = match Support::of(def) {
        Support::Exact => "Exact: rilm checks all that MLIR does.",
        Support::Partial => "Partial: rilm checks its declared constraints, but not all that MLIR does.",
        Support::Opaque => "Opaque: rilm does not know its syntax, and checks only what is around and inside it.",
    };
    let summary = if spec.summary.trim().is_empty() { String::new() } else { format!(": {}", escaped(spec.summary)) };
    let details = [
        spec.format_text
            .map(|format| code_block("", &format!("{} {}", def.name, format.split_whitespace().join(" "))))
            .unwrap_or_default(),
        section("Operands", spec.operands.iter().map(value_item)),
        section("Attributes", spec.attributes.iter().map(attr_item)),
        section("Results", spec.results.iter().map(value_item)),
        section("Constraints", conditions),
        section(
            "Traits",
            (!spec.trait_names.is_empty())
                .then(|| spec.trait_names.iter().unique().map(|name| code(name)).join(", "))
                .into_iter(),
        ),
        dedented(spec.description),
        format!("*{support}*"),
    ];
    paragraphs([format!("**{}**{summary}", code(def.name))].into_iter().chain(facts.iter().cloned()).chain(details))
}
