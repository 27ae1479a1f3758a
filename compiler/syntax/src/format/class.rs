//! Types and attributes at places where the format knows their C++ class.

use rilm_ir::check::Scope;
use rilm_ir::print::AttrPrinter;
use rilm_ir::spec::{Class, ShortForm};
use rilm_ir::{Attr, AttrKind, Catalog, FloatKind, ParamDef, Result, Span, Type, TypeKind};

use crate::{Delimiter, Parser, Registry, TokenKind};

pub(super) struct BoundClass {
    class: &'static Class,
    /// Its definition, if it can be written without its name.
    def: Option<&'static ParamDef>,
}

impl BoundClass {
    pub(super) fn of_type(registry: &'static Registry, class: &'static Class) -> BoundClass {
        BoundClass { class, def: full_name(class).and_then(|name| registry.type_def(&name)) }
    }

    pub(super) fn of_attr(registry: &'static Registry, class: &'static Class) -> BoundClass {
        BoundClass { class, def: full_name(class).and_then(|name| registry.attr_def(&name)) }
    }

    /// The token with which an attribute of the class must start to count as present where it is optional.
    pub(super) fn first_token(&self) -> Option<TokenKind> {
        match self.class.cpp {
            "mlir::ArrayAttr" => Some(TokenKind::LSquare),
            "mlir::StringAttr" => Some(TokenKind::String),
            "mlir::SymbolRefAttr" | "mlir::FlatSymbolRefAttr" => Some(TokenKind::At),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn parse_type(&self, p: &mut Parser<'_>, scope: Scope<'_>) -> Result<Type> {
        let start = p.span();
        let ty = match self.def {
            Some(def) => p.stripped_type_of(def)?,
            None => p.ty()?,
        };
        if self.accepts_type(scope, ty) {
            Ok(ty)
        } else {
            Err(p.wrong_type_class(start, self.class.name.unwrap_or_default(), ty))
        }
    }

    #[inline]
    pub(super) fn accepts_type(&self, scope: Scope<'_>, ty: Type) -> bool {
        scope.accepts_type(&self.class.test, ty) != Some(false)
    }

    pub(super) fn parse_attr(
        &self,
        p: &mut Parser<'_>,
        scope: Scope<'_>,
        ty: Option<Type>,
        stripped: bool,
    ) -> Result<Attr> {
        let start = p.span();
        let attr = match (self.def, self.class.short_form) {
            (Some(def), _) if stripped => p.stripped_attr_of(def, ty)?,
            (_, Some(ShortForm::DenseArray { width, float })) if stripped && !p.at(TokenKind::Hash) => {
                return dense_array(p, width, float);
            }
            _ => p.attr_of_type(ty)?,
        };
        if self.def.zip(attr.instance()).is_some_and(|(def, instance)| std::ptr::eq(def, instance.def)) {
            return Ok(attr);
        }
        match scope.accepts_attr(&self.class.test, &attr) {
            Some(false) => Err(wrong_attr_class(p, start)),
            _ => Ok(attr),
        }
    }

    #[inline]
    pub(super) fn print_type(&self, p: &mut AttrPrinter, ty: Type) {
        match (self.def, ty.kind()) {
            (Some(def), TypeKind::Dialect(instance)) if std::ptr::eq(instance.def, def) => p.stripped_type(ty),
            (Some(def), TypeKind::Opaque { body, .. }) if let Some(rest) = unread_body(def, body) => p.str(rest),
            _ => p.ty(ty),
        }
    }

    pub(super) fn print_attr(&self, p: &mut AttrPrinter, attr: &Attr) {
        match (self.def, attr.kind()) {
            (Some(def), AttrKind::Opaque { body, ty: None, .. }) if let Some(rest) = unread_body(def, body) => {
                p.str(rest)
            }
            _ if self.class.short_form.is_some() => p.stripped_attr(attr),
            _ => p.attr(attr),
        }
    }
}

/// The `<...>` after the mnemonic, in the text of a type or attribute whose syntax is unknown.
fn unread_body<'a>(def: &ParamDef, body: &'a str) -> Option<&'a str> {
    body.strip_prefix(def.mnemonic()).filter(|rest| rest.starts_with('<'))
}

fn full_name(class: &Class) -> Option<String> {
    match class.short_form? {
        ShortForm::Body { dialect, mnemonic } => Some(format!("{dialect}.{mnemonic}")),
        ShortForm::DenseArray { .. } => None,
    }
}

#[cold]
fn wrong_attr_class(p: &Parser<'_>, start: Span) -> rilm_ir::Error {
    p.error_at(p.span_from(start), "invalid kind of attribute specified")
}

/// `[1, 2]`.
pub(super) fn dense_array(p: &mut Parser<'_>, width: u32, float: bool) -> Result<Attr> {
    let kind = if width == 32 { FloatKind::F32 } else { FloatKind::F64 };
    let element = |p: &mut Parser<'_>| match width {
        _ if float => Ok(p.float_of(kind)? as i64),
        _ => Ok(rilm_ir::wrap_int(super::property::integer(p, width)?, Type::int(width)) as i64),
    };
    let ty = if float { Type::float(kind) } else { Type::int(width) };
    Ok(Attr::new(AttrKind::DenseArray(ty, p.list(Delimiter::Square, element)?)))
}
