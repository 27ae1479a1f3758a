//! Zeroed bytes on a cache line, whose allocation may fail without ending the process.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

/// The system refuses a mapping that it cannot back, where the allocator would promise any amount.
const MAPPED_FROM_BYTES: usize = 64 << 20;

/// One cache line, which is also the widest vector register.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Line([u8; 64]);

pub(crate) enum Storage {
    /// With the number of bytes in use.
    Lines(Vec<Line>, usize),
    Mapped(MmapMut),
}

impl Storage {
    pub(crate) fn zeros(bytes: usize) -> Option<Storage> {
        if bytes >= MAPPED_FROM_BYTES {
            return MmapMut::map_anon(bytes).ok().map(Storage::Mapped);
        }
        let (mut lines, count) = (Vec::new(), bytes.div_ceil(size_of::<Line>()));
        lines.try_reserve_exact(count).ok()?;
        lines.resize(count, Line([0; 64]));
        Some(Storage::Lines(lines, bytes))
    }
}

impl Deref for Storage {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            // SAFETY: the lines hold at least so many initialised bytes.
            Storage::Lines(lines, bytes) => unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), *bytes) },
            Storage::Mapped(mapped) => mapped,
        }
    }
}

impl DerefMut for Storage {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            // SAFETY: as in `deref`, and any bit pattern is a valid `Line`.
            Storage::Lines(lines, bytes) => unsafe {
                std::slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), *bytes)
            },
            Storage::Mapped(mapped) => mapped,
        }
    }
}
