//! The named types around the one that is being read, to which it may refer.

use std::cell::RefCell;

thread_local! {
    static NAMES: RefCell<Vec<(&'static str, Vec<u8>)>> = const { RefCell::new(Vec::new()) };
}

/// Whether the body of the type of this kind and name is being read.
pub(crate) fn includes(kind: &str, name: &[u8]) -> bool {
    NAMES.with_borrow(|names| names.iter().any(|each| each.0 == kind && each.1 == name))
}

/// Runs `read` on the body of the type of this kind and name.
pub(crate) fn inside<T>(kind: &'static str, name: &[u8], read: impl FnOnce() -> T) -> T {
    NAMES.with_borrow_mut(|names| names.push((kind, name.to_vec())));
    let body = read();
    NAMES.with_borrow_mut(Vec::pop);
    body
}
