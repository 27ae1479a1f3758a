//! Values that live as long as the process: types, and the names of ops and attributes.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A table of leaked values, each found by a key that it contains.
pub struct Interner<K: ?Sized + 'static, V: ?Sized + 'static>(RwLock<FxHashMap<&'static K, &'static V>>);

impl<K: ?Sized + Eq + Hash, V: ?Sized + Borrow<K>> Interner<K, V> {
    pub const fn new() -> Self {
        Interner(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn get(&self, key: &K) -> Option<&'static V> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).copied()
    }

    /// Keeps `value`, unless another thread was first with its key.
    pub fn insert(&self, value: Box<V>) -> &'static V {
        let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = table.get((*value).borrow()) {
            return found;
        }
        let value: &'static V = Box::leak(value);
        table.insert(value.borrow(), value);
        value
    }
}

impl<K: ?Sized + Eq + Hash, V: ?Sized + Borrow<K>> Default for Interner<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

pub fn intern(name: &str) -> &'static str {
    static NAMES: Interner<str, str> = Interner::new();
    NAMES.get(name).unwrap_or_else(|| NAMES.insert(name.into()))
}
