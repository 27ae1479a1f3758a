//! Prints types and attributes as MLIR does. Ops are the syntax crate's to print.

mod affine;
mod aliases;
mod attrs;
mod elements;
mod text;
mod types;

use std::fmt::{self, Write};

pub use aliases::Aliases;
use indexmap::IndexSet;
use itertools::Itertools;
pub use text::Text;

use crate::{AffineExpr, AffineMap, Attr, DYNAMIC, IntegerSet, Op, PROPERTIES, Type};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrOptions {
    /// Elements attributes with more elements are printed as `dense_resource<__elided__>`.
    pub elide_elements_above: Option<usize>,
    /// Where dense attributes turn to hex, if not above 100 elements.
    pub hex_above: Option<usize>,
}

#[derive(Default)]
pub struct AttrPrinter {
    pub text: Text,
    /// `None` prints everything in place.
    pub aliases: Option<Aliases>,
    pub options: AttrOptions,
    /// The `dense_resource` names printed so far.
    pub resources: IndexSet<String>,
}

impl Write for AttrPrinter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.str(text);
        Ok(())
    }
}

/// Printing a list; a trait so that the op printer has it too.
pub trait Print: Sized {
    fn attr_printer(&mut self) -> &mut AttrPrinter;

    fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.attr_printer().str(separator);
            }
            each(self, item);
        }
    }

    /// The items with `, ` between them.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, each: impl FnMut(&mut Self, T)) {
        self.separated(", ", items, each);
    }

    /// A list between `open` and `close`.
    fn delimited<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        each: impl FnMut(&mut Self, T),
    ) {
        self.attr_printer().str(open);
        self.list(items, each);
        self.attr_printer().str(close);
    }
}

impl Print for AttrPrinter {
    fn attr_printer(&mut self) -> &mut AttrPrinter {
        self
    }
}

impl AttrPrinter {
    /// What `print` prints, with no aliases.
    pub fn render(print: impl FnOnce(&mut AttrPrinter)) -> String {
        let mut printer = AttrPrinter::default();
        print(&mut printer);
        printer.text.into_string()
    }

    #[inline]
    pub fn str(&mut self, text: &str) {
        self.text.plain.push_str(text);
    }

    pub fn int(&mut self, value: impl itoa::Integer) {
        self.str(itoa::Buffer::new().format(value));
    }

    /// Lets `write!` be used without a result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        fmt::write(self, arguments).expect("writing to a string succeeds");
    }

    /// A number, or `?`.
    pub fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.str("?") } else { self.int(size) }
    }

    /// `[1, 2, 3]`.
    pub fn int_list(&mut self, values: &[i64]) {
        self.delimited("[", values, "]", |p, &value| p.int(value));
    }

    /// In quotes, with escapes.
    pub fn string(&mut self, text: impl AsRef<[u8]>) {
        self.str("\"");
        for &byte in text.as_ref() {
            match byte {
                b'\\' => self.str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.text.plain.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.str("\"");
    }

    pub fn keyword_or_string(&mut self, text: impl AsRef<[u8]>) {
        match str::from_utf8(text.as_ref()) {
            Ok(text) if is_bare_identifier(text) => self.str(text),
            _ => self.string(text),
        }
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: impl AsRef<[u8]>) {
        self.str("@");
        if name.as_ref().is_empty() { self.str("<<INVALID EMPTY SYMBOL>>") } else { self.keyword_or_string(name) }
    }

    /// `#dialect.body`, or `#dialect<body>` for a body that could not be read back in that form.
    fn dialect_symbol(&mut self, sigil: &str, dialect: &str, body: impl FnOnce(&mut AttrPrinter)) {
        self.str(sigil);
        self.str(dialect);
        let dot = self.text.plain.len();
        self.str(".");
        body(self);
        let printed = &self.text.plain[dot + 1..];
        let rest = printed.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let is_pretty = printed.starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')));
        if !is_pretty {
            self.text.plain.replace_range(dot..=dot, "<");
            self.str(">");
        }
    }
}

pub fn is_bare_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte))
}

/// `'a', 'b'`: a list of types or attributes as MLIR's diagnostics quote it.
pub fn quoted<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("'{item}'")).join(", ")
}

/// One line that shows an op in the generic form, for a message. Its values and regions are not spelled out.
pub fn op_summary(op: Op<'_>) -> String {
    AttrPrinter::render(|p| {
        p.options.elide_elements_above = Some(16);
        p.string(op.name());
        p.delimited("(", op.operands().iter(), ")", |p, _| p.str("%_"));
        if op.attrs().iter().any(|attr| attr.name != PROPERTIES) {
            p.delimited(" <{", op.attrs().iter().filter(|attr| attr.name != PROPERTIES), "}>", AttrPrinter::named_attr);
        }
        p.str(" : ");
        p.functional_type(op.operands().types(), op.results().types());
    })
}

macro_rules! display_with_printer {
    ($($ty:ty: $print:expr;)*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let print: fn(&mut AttrPrinter, &$ty) = $print;
                f.write_str(&AttrPrinter::render(|p| print(p, self)))
            }
        }
    )*};
}

display_with_printer! {
    Type: |p, ty| p.ty(*ty);
    Attr: |p, attr| p.attr(attr);
    AffineExpr: |p, expr| p.affine_expr(expr);
    AffineMap: |p, map| p.affine_map(map);
    IntegerSet: |p, set| p.integer_set(set);
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
