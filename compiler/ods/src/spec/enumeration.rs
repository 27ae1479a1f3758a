//! Enums, plain and of bits.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct EnumSpec {
    /// The C++ class, unqualified.
    pub name: &'static str,
    /// The C++ class as the definition qualifies it, and as diagnostics quote it.
    pub cpp_type: &'static str,
    pub summary: &'static str,
    pub cases: Vec<EnumCase>,
    pub width: u32,
    pub is_bit: bool,
    /// What stands between the cases of a bit enum.
    pub separator: &'static str,
    /// A case that names several bits is written in place of them.
    pub(crate) prefers_groups: bool,
    /// Outside an attribute, several bits are written as one string.
    pub quotes_bits: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct EnumCase {
    pub keyword: &'static str,
    /// The name in C++.
    pub symbol: &'static str,
    pub value: u64,
}

impl EnumSpec {
    /// The case with exactly this value. [`Self::spell`] also combines bits.
    pub fn keyword_of(&self, value: u64) -> Option<&'static str> {
        self.cases.iter().find(|case| case.value == value).map(|case| case.keyword)
    }

    /// The value of a keyword or, for a bit enum, of several with separators between them.
    pub fn value_of(&self, text: &str) -> Option<u64> {
        let case = |keyword: &str| self.cases.iter().find(|case| case.keyword == keyword).map(|case| case.value);
        if !self.is_bit {
            return case(text);
        }
        case(text).or_else(|| {
            text.split(self.separator.trim())
                .try_fold(0, |bits, keyword| Some(bits | case(keyword.trim()).filter(|&value| value != 0)?))
        })
    }

    /// The text of a value, which is empty where no case has it.
    pub fn spell(&self, value: u64) -> Cow<'static, str> {
        if !self.is_bit || value.count_ones() <= 1 {
            return Cow::Borrowed(self.keyword_of(value).unwrap_or_default());
        }
        let mut keywords = Vec::new();
        let mut rest = value;
        if self.prefers_groups {
            for group in self.cases.iter().rev().filter(|case| case.value.count_ones() > 1) {
                if rest & group.value == group.value {
                    keywords.push(group.keyword);
                    rest &= !group.value;
                }
            }
        }
        let bits = self.cases.iter().filter(|case| case.value.is_power_of_two() && rest & case.value != 0);
        keywords.extend(bits.map(|case| case.keyword));
        Cow::Owned(keywords.join(self.separator))
    }
}
