#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    pub(super) const ALL: Self = Self([u64::MAX; 4]);
    pub(super) const ALL_BUT_NEWLINE: Self = Self([!(1 << b'\n'), u64::MAX, u64::MAX, u64::MAX]);

    pub(super) fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    pub(super) fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// How many bytes at the start of `text` are in the set.
    pub(super) fn span(&self, text: &[u8]) -> usize {
        let stop = match *self {
            Self::ALL_BUT_NEWLINE => memchr::memchr(b'\n', text),
            _ => text.iter().position(|&byte| !self.contains(byte)),
        };
        stop.unwrap_or(text.len())
    }
}

impl Extend<u8> for ByteSet {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        bytes.into_iter().for_each(|byte| self.insert(byte));
    }
}
