//! The named types around the one that is being read or printed, to which it may refer.

use std::cell::RefCell;

thread_local! {
    static NAMES: RefCell<Vec<(&'static str, Vec<u8>)>> = const { RefCell::new(Vec::new()) };
}

/// Whether we are in the body of the type of this kind and name.
pub(crate) fn includes(kind: &str, name: &[u8]) -> bool {
    NAMES.with_borrow(|names| names.iter().any(|each| each.0 == kind && each.1 == name))
}

/// Runs `work` on the body of the type of this kind and name.
pub(crate) fn inside<T>(kind: &'static str, name: &[u8], work: impl FnOnce() -> T) -> T {
    NAMES.with_borrow_mut(|names| names.push((kind, name.to_vec())));
    let body = work();
    NAMES.with_borrow_mut(Vec::pop);
    body
}
