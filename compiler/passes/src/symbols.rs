//! Which functions and globals name which others. Nothing here recurses, so a chain of calls may have any length.

use std::hash::Hash;

use rilm_ir::{Attr, Op, OpId};
use rustc_hash::FxHashSet;

pub fn is_public(symbol: Op<'_>) -> bool {
    symbol.attr("sym_visibility").and_then(Attr::as_str).is_none_or(|visibility| visibility == "public")
}

/// `stem`, with as many underscores as it takes to be new in the symbol table around the op.
pub(crate) fn unused_name(near: Op<'_>, stem: &str) -> String {
    let mut name = stem.to_owned();
    while near.lookup_symbol(&Attr::symbol_ref(&name)).is_some() {
        name.push('_');
    }
    name
}

/// Each op inside `symbol` that names another symbol, with that symbol.
pub fn references(symbol: Op<'_>) -> Vec<(Op<'_>, Op<'_>)> {
    let mut found = Vec::new();
    symbol.walk(&mut |op| {
        let names = op.attrs().iter().filter(|attr| attr.value.as_symbol_path().is_some());
        found.extend(names.filter_map(|attr| Some((op, op.lookup_symbol(&attr.value)?))));
    });
    found
}

/// The ops, and the symbols that they name, however indirectly. But for cycles, each comes after all that it names.
pub fn needed_symbols<'m>(roots: &[Op<'m>]) -> Vec<Op<'m>> {
    post_order(roots.iter().copied(), Op::id, |symbol| references(symbol).into_iter().map(|(_, named)| named))
}

/// At least one op on each cycle of references that the roots reach.
pub fn recursive_references(roots: &[Op<'_>]) -> FxHashSet<OpId> {
    let (mut finished, mut found) = (FxHashSet::default(), FxHashSet::default());
    for symbol in needed_symbols(roots) {
        let open = references(symbol).into_iter().filter(|(_, named)| !finished.contains(&named.id()));
        found.extend(open.map(|(user, _)| user.id()));
        finished.insert(symbol.id());
    }
    found
}

/// The nodes of a graph that the roots reach, each after its successors unless they lead back to it.
pub fn post_order<N: Copy, K: Hash + Eq, I: Iterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    key: impl Fn(N) -> K,
    successors: impl Fn(N) -> I,
) -> Vec<N> {
    let (mut order, mut seen, mut path) = (Vec::new(), FxHashSet::default(), Vec::new());
    for root in roots {
        path.extend(seen.insert(key(root)).then(|| (root, successors(root))));
        while let Some((_, rest)) = path.last_mut() {
            match rest.find(|&next| seen.insert(key(next))) {
                Some(next) => path.push((next, successors(next))),
                None => order.extend(path.pop().map(|(node, _)| node)),
            }
        }
    }
    order
}
