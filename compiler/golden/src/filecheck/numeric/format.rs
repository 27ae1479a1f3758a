//! How a number is written: `%u`, `%d`, `%#.8x`.

use std::fmt;

use num_bigint::{BigInt, Sign};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    /// One of `u`, `d`, `x` and `X`.
    pub(super) conversion: u8,
    /// The least number of digits.
    pub(super) precision: u16,
    pub(super) has_0x: bool,
}

impl Format {
    pub(super) const UNSIGNED: Self = Self { conversion: b'u', precision: 0, has_0x: false };

    fn radix(self) -> u32 {
        if self.conversion.eq_ignore_ascii_case(&b'x') { 16 } else { 10 }
    }

    fn radix_mark(self) -> &'static str {
        if self.has_0x { "0x" } else { "" }
    }

    /// A regular expression for any number in this format.
    pub(crate) fn wildcard(self) -> String {
        let (lead, letters) = match self.conversion {
            b'd' => ("-?", ""),
            b'x' => (self.radix_mark(), "a-f"),
            b'X' => (self.radix_mark(), "A-F"),
            _ => ("", ""),
        };
        match self.precision {
            0 => format!("{lead}[0-9{letters}]+"),
            digits => format!("{lead}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}"),
        }
    }

    /// `None` for a negative number in a format without signs.
    pub(super) fn render(self, value: &BigInt) -> Option<String> {
        let sign = match value.sign() {
            Sign::Minus if self.conversion != b'd' => return None,
            Sign::Minus => "-",
            _ => "",
        };
        let mut digits = value.magnitude().to_str_radix(self.radix());
        if self.conversion == b'X' {
            digits.make_ascii_uppercase();
        }
        Some(format!("{sign}{}{digits:0>width$}", self.radix_mark(), width = usize::from(self.precision)))
    }

    /// The value of text that matched this format.
    pub(crate) fn read(self, text: &[u8]) -> Option<BigInt> {
        BigInt::parse_bytes(text.get(self.radix_mark().len()..)?, self.radix())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", char::from(self.conversion))
    }
}
