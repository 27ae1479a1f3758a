//! Attributes that are written as a keyword before an op's symbol, and the attributes that go without saying.

use rilm_ir::{Attr, Catalog, NamedAttr, Op};
use rilm_syntax::{OpState, Parser, Printer};

use crate::shared::enum_case;

/// An enum attribute of an op. It has its default where no keyword is written.
#[derive(Clone, Copy)]
pub(super) struct Keyword {
    pub attr: &'static str,
    /// The dialect attribute that holds it, unless an integer does.
    holder: Option<&'static str>,
    default: &'static str,
}

pub(super) const LINKAGE: Keyword = Keyword { attr: "linkage", holder: Some("llvm.linkage"), default: "external" };
pub(super) const CONVENTION: Keyword = Keyword { attr: "CConv", holder: Some("llvm.cconv"), default: "ccc" };
pub(super) const TAIL_CALL: Keyword =
    Keyword { attr: "TailCallKind", holder: Some("llvm.tailcallkind"), default: "none" };
pub(super) const VISIBILITY: Keyword = Keyword { attr: "visibility_", holder: None, default: "" };
pub(super) const UNNAMED_ADDRESS: Keyword = Keyword { attr: "unnamed_addr", holder: None, default: "" };

impl Keyword {
    pub(super) fn parse(self, p: &mut Parser<'_>, state: &OpState) -> Option<Attr> {
        let cases = match self.holder {
            Some(holder) => p.registry.attr_def(holder)?.spec?.enumeration()?,
            None => state.def.spec.attribute(self.attr)?.enumeration()?,
        };
        let case = cases.cases.iter().find(|case| p.eat_keyword(case.keyword));
        match self.holder {
            Some(holder) => enum_case(p.registry, holder, case.map_or(self.default, |case| case.keyword)),
            None => Some(Attr::i64(case.map_or(0, |case| case.value as i64))),
        }
    }

    pub(super) fn of(self, op: Op<'_>) -> &'static str {
        match op.attr(self.attr) {
            Some(attr) if self.holder.is_some() => attr.enum_keyword(),
            Some(attr) if attr.as_int() != Some(0) => op.enum_attr(self.attr),
            _ => None,
        }
        .unwrap_or(self.default)
    }
}

pub(super) fn parse(p: &mut Parser<'_>, state: &mut OpState, keywords: &[Keyword]) {
    for keyword in keywords {
        let value = keyword.parse(p, state);
        state.attrs.extend(value.map(|value| NamedAttr::new(keyword.attr, value)));
    }
}

/// Each that is not the default, after a space.
pub(super) fn print(p: &mut Printer<'_>, op: Op<'_>, keywords: &[Keyword]) {
    for keyword in keywords.iter().filter(|keyword| keyword.of(op) != keyword.default) {
        write!(p, " {}", keyword.of(op));
    }
}

/// The op's attributes other than `elided` and empty fast-math flags.
pub(super) fn print_attr_dict(p: &mut Printer<'_>, op: Op<'_>, elided: &[&str]) {
    let is_strict = |attr: &NamedAttr| attr.name == "fastmathFlags" && attr.value.enum_value() == Some(0);
    p.optional_dict(op.attrs().iter().filter(|attr| !elided.contains(&attr.name) && !is_strict(attr)));
}
