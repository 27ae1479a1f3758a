//! Printing attributes.

use std::borrow::Cow;

use super::aliases::Aliased;
use super::text::Hole;
use super::{AttrPrinter, Print};
use crate::{Attr, AttrKind, FloatKind, Location, NamedAttr, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    Always,
    /// `i64` and `f64` go without saying.
    UnlessDefault,
    Never,
}

impl AttrPrinter {
    pub fn attr(&mut self, attr: &Attr) {
        self.attr_typed(attr, Typing::Always);
    }

    /// Without its `: type`.
    pub fn untyped_attr(&mut self, attr: &Attr) {
        self.attr_typed(attr, Typing::Never);
    }

    /// As in an array: without `: i64` or `: f64`.
    pub(crate) fn nested_attr(&mut self, attr: &Attr) {
        self.attr_typed(attr, Typing::UnlessDefault);
    }

    /// Without `#dialect.mnemonic`, or `array<T: >` for `[]`, where the format implies it.
    pub fn stripped_attr(&mut self, attr: &Attr) {
        let before = (self.text.plain.len(), self.text.holes.len());
        match attr.kind() {
            _ if self.attr_alias(attr).is_some() => {}
            AttrKind::Dialect(instance) => self.unaliased(|p| (instance.def.print)(p, instance)),
            AttrKind::DenseArray(ty, values) => {
                self.delimited("[", values, "]", |p, &value| p.scalar(value as u128, *ty))
            }
            _ => {}
        }
        if (self.text.plain.len(), self.text.holes.len()) == before {
            self.attr(attr);
        }
    }

    /// `name = value`, or the name alone for a unit attribute.
    pub fn named_attr(&mut self, attr: &NamedAttr) {
        self.keyword_or_string(attr.name);
        if !matches!(attr.value.kind(), AttrKind::Unit) {
            self.str(" = ");
            self.attr(&attr.value);
        }
    }

    /// ` {a = 1, b}`, or nothing if there are none.
    pub fn optional_dict<'a>(&mut self, attrs: impl IntoIterator<Item = &'a NamedAttr>) {
        self.dict_after(" {", attrs);
    }

    /// The attributes between `opening` and `}`, or nothing if there are none.
    pub fn dict_after<'a>(&mut self, opening: &str, attrs: impl IntoIterator<Item = &'a NamedAttr>) {
        let mut attrs = attrs.into_iter().peekable();
        if attrs.peek().is_some() {
            self.delimited(opening, attrs, "}", AttrPrinter::named_attr);
        }
    }

    /// Returns whether it came out in decimal.
    pub fn float(&mut self, bits: u128, kind: FloatKind) -> bool {
        let decimal = kind.decimal(bits);
        match &decimal {
            Some(text) => self.str(text),
            None => write!(self, "0x{bits:X}"),
        }
        decimal.is_some()
    }

    fn attr_alias(&self, attr: &Attr) -> Option<Cow<'static, str>> {
        self.aliases.as_ref()?;
        match attr.kind() {
            AttrKind::AffineMap(_) => Some("map".into()),
            AttrKind::IntegerSet(_) => Some("set".into()),
            AttrKind::Location(_) => Some("loc".into()),
            AttrKind::Distinct(_, inner) if *inner.kind() != AttrKind::Unit => Some("distinct".into()),
            AttrKind::Dialect(instance) => instance.def.hooks.alias?(instance).map(Cow::Owned),
            _ => None,
        }
    }

    fn attr_typed(&mut self, attr: &Attr, typing: Typing) {
        match self.attr_alias(attr) {
            Some(stem) => self.aliased(Aliased::Attr(attr.clone()), &stem, |p| p.attr_body(attr, Typing::Always)),
            None => self.unaliased(|p| p.attr_body(attr, typing)),
        }
    }

    fn attr_body(&mut self, attr: &Attr, typing: Typing) {
        let mut shows_type = typing != Typing::Never;
        match attr.kind() {
            AttrKind::Unit => self.str("unit"),
            AttrKind::Absent => self.str("<<NULL ATTRIBUTE>>"),
            AttrKind::Int(value, ty) if *ty == Type::i1() => {
                return self.str(if *value == 0 { "false" } else { "true" });
            }
            AttrKind::Int(value, ty) => {
                self.int(*value);
                shows_type &= typing == Typing::Always || *ty != Type::i64();
            }
            AttrKind::WideInt(value, _) => write!(self, "{value}"),
            AttrKind::Float(bits, ty) => {
                let decimal = self.float(*bits, ty.float_kind().unwrap_or(FloatKind::F64));
                shows_type &= typing == Typing::Always || *ty != Type::f64() || !decimal;
            }
            AttrKind::String(bytes, _) => self.string(bytes),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(items) => self.delimited("[", items, "]", AttrPrinter::nested_attr),
            AttrKind::Dict(entries) => self.delimited("{", entries, "}", AttrPrinter::named_attr),
            AttrKind::SymbolRef(path) => {
                self.separated("::", path, |p, name| p.symbol_name(name.as_bytes().unwrap_or_default()))
            }
            AttrKind::AffineMap(map) => self.delimited("affine_map<", [map], ">", AttrPrinter::affine_map),
            AttrKind::IntegerSet(set) => self.delimited("affine_set<", [set], ">", AttrPrinter::integer_set),
            AttrKind::DenseArray(ty, values) => {
                write!(self, "array<{ty}{}", if values.is_empty() { "" } else { ": " });
                self.delimited("", values, ">", |p, &value| p.scalar(value as u128, *ty));
            }
            AttrKind::Dense(_) | AttrKind::DenseStrings(..) | AttrKind::Sparse { .. } => self.elements(attr),
            AttrKind::DenseResource(_, name) => {
                self.delimited("dense_resource<", [name], ">", AttrPrinter::keyword_or_string);
                self.resources.insert(name.clone());
            }
            AttrKind::Strided { strides, offset } => {
                self.delimited("strided<[", strides, "]", |p, &stride| p.size(stride));
                if *offset != 0 {
                    self.str(", offset: ");
                    self.size(*offset);
                }
                self.str(">");
            }
            AttrKind::Distinct(id, inner) => {
                self.str("distinct[");
                self.text.push_hole(Hole::Distinct(*id));
                self.delimited(
                    "]<",
                    Some(inner).filter(|inner| *inner.kind() != AttrKind::Unit),
                    ">",
                    AttrPrinter::attr,
                );
            }
            AttrKind::Location(location) => self.delimited("loc(", [location], ")", AttrPrinter::location_body),
            AttrKind::Opaque { dialect, body, .. } => self.dialect_symbol("#", dialect, |p| p.str(body)),
            AttrKind::Dialect(instance) => self.dialect_symbol("#", instance.def.dialect(), |p| {
                p.str(instance.def.mnemonic());
                (instance.def.print)(p, instance);
            }),
        }
        if shows_type && let Some(ty) = attr.ty().filter(|&ty| ty != Type::none()) {
            self.str(" : ");
            self.ty(ty);
        }
    }

    /// What stands inside `loc(...)`: an alias, if aliases are in use.
    pub fn location(&mut self, location: &Attr) {
        match location.as_location() {
            Some(body) if self.aliases.is_none() => self.location_body(body),
            _ => self.attr(location),
        }
    }

    pub(crate) fn location_body(&mut self, location: &Location) {
        match location {
            Location::Unknown => self.str("unknown"),
            Location::File { name, start, end } => {
                write!(self, "{name}:{}:{}", start.0, start.1);
                if start.0 != end.0 {
                    write!(self, " to {}:{}", end.0, end.1);
                } else if start != end {
                    write!(self, " to :{}", end.1);
                }
            }
            Location::Name { name, child } => {
                self.attr(name);
                child.iter().for_each(|child| self.delimited("(", [child], ")", AttrPrinter::location));
            }
            Location::CallSite { callee, caller } => {
                self.str("callsite(");
                self.separated(" at ", [callee, caller], AttrPrinter::location);
                self.str(")");
            }
            Location::Fused { locations, metadata } => {
                self.str("fused");
                metadata.iter().for_each(|metadata| self.delimited("<", [metadata], ">", AttrPrinter::attr));
                self.delimited("[", locations, "]", AttrPrinter::location);
            }
        }
    }
}
