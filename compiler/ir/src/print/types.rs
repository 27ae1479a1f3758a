//! Printing types.

use super::aliases::Aliased;
use super::{AttrPrinter, Print};
use crate::{Attr, AttrKind, Signedness, Type, TypeKind};

/// Whether the type is always spelled the same: nothing in it could have an alias, or is a name that refers back.
fn is_plain(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int(..) | TypeKind::Index | TypeKind::Float(_) | TypeKind::None | TypeKind::Complex(_) => true,
        TypeKind::Dialect(instance) => instance.def.hooks.alias.is_none() && instance.params.iter().all(is_plain_attr),
        _ => {
            ty.is_shaped()
                && [ty.encoding(), ty.layout(), ty.memory_space()].into_iter().flatten().all(is_plain_attr)
                && is_plain(ty.element())
        }
    }
}

fn is_plain_attr(attr: &Attr) -> bool {
    match attr.kind() {
        AttrKind::Int(..) | AttrKind::Strided { .. } | AttrKind::Absent => true,
        AttrKind::Type(ty) => is_plain(*ty),
        AttrKind::Array(items) => items.iter().all(is_plain_attr),
        _ => false,
    }
}

impl AttrPrinter {
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty.spelling().get() {
            Some(spelling) => self.str(spelling),
            None => self.ty_with(ty, |p| p.type_body(ty)),
        }
    }

    /// A dialect's type without `!dialect.mnemonic`, where the format implies it.
    pub fn stripped_type(&mut self, ty: Type) {
        let before = self.text.plain.len();
        match ty.instance().filter(|_| self.type_alias(ty).is_none()) {
            Some(instance) => self.unaliased(|p| (instance.def.print)(p, instance)),
            None => return self.ty(ty),
        }
        if self.text.plain.len() == before {
            self.ty(ty);
        }
    }

    fn type_alias(&self, ty: Type) -> Option<String> {
        self.aliases.as_ref()?;
        match ty.kind() {
            TypeKind::Tuple(types) if types.len() > 16 => Some("tuple".to_owned()),
            TypeKind::Dialect(instance) => instance.def.hooks.alias?(instance),
            _ => None,
        }
    }

    fn ty_with(&mut self, ty: Type, print: impl FnOnce(&mut AttrPrinter)) {
        if is_plain(ty) {
            self.str(ty.spelling().get_or_init(|| AttrPrinter::render(print).into()));
        } else if let Some(stem) = self.type_alias(ty) {
            self.aliased(Aliased::Type(ty), &stem, print);
        } else {
            self.unaliased(print);
        }
    }

    /// The types with `, ` between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.list(types, AttrPrinter::ty);
    }

    /// `(inputs) -> results`.
    pub fn functional_type(&mut self, inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>) {
        self.delimited("(", inputs, ")", AttrPrinter::ty);
        self.arrow_types(results);
    }

    /// ` -> type` or ` -> (types)`.
    pub fn arrow_types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.str(" -> ");
        match &types.into_iter().collect::<smallvec::SmallVec<[Type; 4]>>()[..] {
            [only] if only.signature().is_none() => self.ty(*only),
            types => self.delimited("(", types.iter().copied(), ")", AttrPrinter::ty),
        }
    }

    /// [`AttrPrinter::arrow_types`], or nothing if there are none.
    pub fn optional_arrow_types(&mut self, types: impl ExactSizeIterator<Item = Type>) {
        if types.len() > 0 {
            self.arrow_types(types);
        }
    }

    /// `2x?x4`.
    pub fn dimensions(&mut self, shape: &[i64]) {
        self.separated("x", shape, |p, &size| p.size(size));
    }

    fn type_body(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Int(width, Signedness::Signless) => write!(self, "i{width}"),
            TypeKind::Int(width, Signedness::Signed) => write!(self, "si{width}"),
            TypeKind::Int(width, Signedness::Unsigned) => write!(self, "ui{width}"),
            TypeKind::Index => self.str("index"),
            TypeKind::Float(kind) => self.str(kind.name()),
            TypeKind::None => self.str("none"),
            TypeKind::Wildcard => self.str("?"),
            TypeKind::Complex(part) => self.delimited("complex<", [*part], ">", AttrPrinter::ty),
            TypeKind::Tuple(types) => self.delimited("tuple<", types.iter().copied(), ">", AttrPrinter::ty),
            TypeKind::Function { inputs, results } => {
                self.functional_type(inputs.iter().copied(), results.iter().copied())
            }
            TypeKind::Vector { .. } => self.shaped("vector<", ty),
            TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. } => self.shaped("tensor<", ty),
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => self.shaped("memref<", ty),
            TypeKind::Opaque { dialect, body } => self.dialect_symbol("!", dialect, |p| p.str(body)),
            TypeKind::Dialect(instance) => self.dialect_symbol("!", instance.def.dialect(), |p| {
                p.str(instance.def.mnemonic());
                (instance.def.print)(p, instance);
            }),
        }
    }

    fn shaped(&mut self, opening: &str, ty: Type) {
        self.str(opening);
        if !ty.has_rank() {
            self.str("*x");
        }
        for (dim, &size) in ty.shape().iter().enumerate() {
            if ty.scalable_dims().get(dim) == Some(&true) {
                write!(self, "[{size}]")
            } else {
                self.size(size)
            }
            self.str("x");
        }
        self.ty(ty.element());
        let mut parameter = |attr: Option<&Attr>, print: fn(&mut AttrPrinter, &Attr)| {
            attr.into_iter().for_each(|attr| self.delimited(", ", [attr], "", print));
        };
        parameter(ty.encoding(), AttrPrinter::attr);
        parameter(ty.layout(), AttrPrinter::nested_attr);
        parameter(ty.memory_space(), AttrPrinter::nested_attr);
        self.str(">");
    }
}
