//! Values that many definitions refer to: encoded once, and decoded once, when the first of them is.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A reference that is encoded as a position in the library's pool.
pub struct Shared<T: 'static>(&'static T);

impl<T> Shared<T> {
    /// The value is never freed: definitions live as long as the process.
    pub fn new(value: T) -> Self {
        Self(Box::leak(Box::new(value)))
    }

    #[inline]
    pub fn get(self) -> &'static T {
        self.0
    }
}

impl<T> From<&'static T> for Shared<T> {
    fn from(value: &'static T) -> Self {
        Self(value)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<T> {}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

// Serde hands no context to a nested value, so the pool in use is a property of the thread.
thread_local! {
    static WRITING: RefCell<PoolWriter> = RefCell::default();
    static READING: Cell<Option<&'static Pool>> = const { Cell::new(None) };
}

#[derive(Default)]
struct PoolWriter {
    entries: IndexSet<(TypeId, Vec<u8>), FxBuildHasher>,
    by_address: FxHashMap<(TypeId, usize), u32>,
}

/// Adds a value to this thread's pool, unless an equal one is there, and returns its position.
pub(crate) fn pool_index<T: Serialize>(value: &'static T) -> u32 {
    let key = (TypeId::of::<T>(), std::ptr::from_ref(value).addr());
    if let Some(index) = WRITING.with_borrow(|writer| writer.by_address.get(&key).copied()) {
        return index;
    }
    let bytes = postcard::to_stdvec(value).expect("every specification can be encoded");
    WRITING.with_borrow_mut(|writer| {
        let index = writer.entries.insert_full((key.0, bytes)).0 as u32;
        writer.by_address.insert(key, index);
        index
    })
}

/// The encoded values of this thread's pool, which is then empty again.
pub(crate) fn take_pool() -> Vec<Vec<u8>> {
    WRITING.take().entries.into_iter().map(|(_, bytes)| bytes).collect()
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(pool_index(self.0))
    }
}

impl<'de, T: Deserialize<'static> + Send + Sync> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pool = READING.get().ok_or_else(|| serde::de::Error::custom("a shared value outside a library"))?;
        Ok(Self(pool.get(u32::deserialize(deserializer)?)))
    }
}

/// Byte strings laid end to end, which are read without decoding the others.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Blobs<'a> {
    /// The end of each, in four little-endian bytes.
    pub ends: &'a [u8],
    pub bytes: &'a [u8],
}

impl<'a> Blobs<'a> {
    pub(crate) fn len(&self) -> usize {
        self.ends.len() / 4
    }

    pub(crate) fn get(&self, index: usize) -> &'a [u8] {
        let start = index.checked_sub(1).map_or(0, |previous| word(self.ends, previous));
        &self.bytes[start as usize..word(self.ends, index) as usize]
    }
}

pub(crate) fn word(words: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(words.as_chunks().0[index])
}

type Slot = OnceLock<Box<dyn Any + Send + Sync>>;

/// Slots come in pages, so that a run that needs a few definitions touches little memory.
const PAGE: usize = 32;

pub(crate) struct Pool {
    encoded: Blobs<'static>,
    pages: Box<[OnceLock<Box<[Slot; PAGE]>>]>,
}

impl Pool {
    pub(crate) fn new(encoded: Blobs<'static>) -> Self {
        Self { encoded, pages: (0..encoded.len().div_ceil(PAGE)).map(|_| OnceLock::new()).collect() }
    }

    pub(crate) fn get<T: Deserialize<'static> + Send + Sync + 'static>(&'static self, index: u32) -> &'static T {
        let index = index as usize;
        let page = self.pages[index / PAGE].get_or_init(Box::default);
        let value = page[index % PAGE].get_or_init(|| {
            let outer = READING.replace(Some(self));
            let value: T = postcard::from_bytes(self.encoded.get(index)).expect("this version encoded the library");
            READING.set(outer);
            Box::new(value)
        });
        value.downcast_ref().expect("a pool entry has one type")
    }
}
