//! The types that transformers gave lately. A file applies each to the same few types over and over.

use std::cell::Cell;
use std::hash::BuildHasher;

use rilm_ir::Type;
use rilm_ods::traits::Transformer;
use rustc_hash::FxBuildHasher;

const SLOTS: usize = 128;

/// A transformer's address and its argument. Neither definitions nor types are ever freed.
type Key = (usize, Type);

thread_local! {
    static RESULTS: [Cell<Option<(Key, Type)>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] };
}

#[inline]
fn key_and_slot(transformer: &Transformer, from: Type) -> (Key, usize) {
    let key = (std::ptr::from_ref(transformer).addr(), from);
    (key, FxBuildHasher.hash_one(key) as usize % SLOTS)
}

#[inline]
pub(super) fn recall(transformer: &Transformer, from: Type) -> Option<Type> {
    let (key, slot) = key_and_slot(transformer, from);
    RESULTS.with(|results| results[slot].get()).filter(|(known, _)| *known == key).map(|(_, ty)| ty)
}

pub(super) fn remember(transformer: &'static Transformer, from: Type, to: Type) {
    let (key, slot) = key_and_slot(transformer, from);
    RESULTS.with(|results| results[slot].set(Some((key, to))));
}
