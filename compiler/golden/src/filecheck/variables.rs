//! String and numeric variables: what is known of them while parsing, and their values while matching.

use bstr::ByteSlice;
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numeric::Format;
use super::{Parsed, SyntaxError, error_at};

pub(super) struct NumericDeclaration {
    pub format: Format,
    /// The line of its first definition.
    pub line: Option<usize>,
}

#[derive(Default)]
pub(super) struct Variables<'a> {
    pub declared_strings: FxHashSet<&'a [u8]>,
    pub declared_numbers: FxHashMap<&'a [u8], NumericDeclaration>,
    pub strings: FxHashMap<&'a [u8], &'a [u8]>,
    pub numbers: FxHashMap<&'a [u8], BigInt>,
}

impl<'a> Variables<'a> {
    pub(super) fn declare_string(&mut self, name: &'a [u8]) -> Parsed<'a, ()> {
        if self.declared_numbers.contains_key(name) {
            return Err(error_at(name, format!("numeric variable with name '{}' already exists", name.as_bstr())));
        }
        self.declared_strings.insert(name);
        Ok(())
    }

    pub(super) fn forget_locals(&mut self) {
        self.strings.retain(|name, _| name.starts_with(b"$"));
        self.numbers.retain(|name, _| name.starts_with(b"$"));
    }
}

pub(super) fn undefined(name: &[u8]) -> SyntaxError<'_> {
    error_at(name, format!("undefined variable: {}", name.as_bstr()))
}

/// Takes a name, with its `$` or `@`, from the front of `text`.
pub(crate) fn read_name<'a>(text: &mut &'a [u8]) -> Parsed<'a, &'a [u8]> {
    let sigil = usize::from(matches!(text.first(), Some(b'$' | b'@')));
    match text[..] {
        [] => return Err(error_at(text, "empty variable name")),
        [b'$'] => return Err(error_at(&text[1..], "empty global variable name")),
        [b'@'] => return Err(error_at(&text[1..], "empty pseudo variable name")),
        _ if !text[sigil].is_ascii_alphabetic() && text[sigil] != b'_' => {
            return Err(error_at(text, "invalid variable name"));
        }
        _ => {}
    }
    let length = text[sigil..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let name;
    (name, *text) = text.split_at(sigil + length);
    Ok(name)
}

pub(crate) fn is_pseudo(name: &[u8]) -> bool {
    name.starts_with(b"@")
}
