//! Small questions about IR that many dialects ask.

use std::hash::Hash;

use rilm_ir::{Attr, AttrKind, Block, NamedAttr, Op, OpKind, Type};
use rustc_hash::FxHashSet;

/// The elements of an array attribute; none if it is absent.
pub(crate) fn items(array: Option<&Attr>) -> &[Attr] {
    array.and_then(Attr::as_array).unwrap_or_default()
}

/// A dense array attribute; empty if it is absent.
pub(crate) fn numbers<'m>(op: Op<'m>, name: &str) -> &'m [i64] {
    op.attr(name).and_then(Attr::as_dense_array).unwrap_or_default()
}

/// The bytes of a string attribute, as text; empty if it is absent.
pub(crate) fn text<'m>(op: Op<'m>, name: &str) -> std::borrow::Cow<'m, str> {
    String::from_utf8_lossy(op.attr(name).and_then(Attr::as_bytes).unwrap_or_default())
}

pub(crate) fn type_attr(op: Op<'_>, name: &str) -> Option<Type> {
    op.attr(name)?.as_type()
}

/// Whether it is the dialect type with this full name.
pub(crate) fn is_a(ty: Type, name: &str) -> bool {
    ty.instance_of(name).is_some()
}

/// `T`, for the type `!name<T>`.
pub(crate) fn wrapped(ty: Type, name: &str) -> Option<Type> {
    ty.instance_of(name)?.params.first()?.as_type()
}

/// Whether two lists of types are the same, as far as they are known.
pub(crate) fn same_types(
    left: impl ExactSizeIterator<Item = Type>,
    right: impl ExactSizeIterator<Item = Type>,
) -> bool {
    left.len() == right.len() && super::first_mismatch(left, right).is_none()
}

/// The last op of a region's entry block.
pub(crate) fn last_op(op: Op<'_>, region: usize) -> Option<Op<'_>> {
    (region < op.regions().len()).then(|| op.region(region).entry())?.and_then(Block::last)
}

pub(crate) fn is_opaque(op: Op<'_>) -> bool {
    op.def().kind == OpKind::Opaque
}

pub(crate) fn has_parent(op: Op<'_>, name: &str) -> bool {
    op.parent().is_some_and(|parent| parent.is(name))
}

/// The nearest op of this name around `op`.
pub(crate) fn ancestor<'m>(op: Op<'m>, name: &str) -> Option<Op<'m>> {
    op.ancestors().find(|around| around.is(name))
}

/// Whether the op or any op in it passes the test.
pub(crate) fn holds_op<'m>(op: Op<'m>, test: impl Fn(Op<'m>) -> bool) -> bool {
    op.try_walk(&mut |inner| if test(inner) { Err(()) } else { Ok(()) }).is_err()
}

/// One dictionary in an array of them, such as the attributes of a function's arguments.
pub(crate) fn dict_at<'m>(op: Op<'m>, name: &str, index: usize) -> &'m [NamedAttr] {
    items(op.attr(name)).get(index).and_then(Attr::as_dict).unwrap_or_default()
}

/// An integer or a float.
pub(crate) fn is_number(attr: &Attr) -> bool {
    matches!(attr.kind(), AttrKind::Int(..) | AttrKind::WideInt(..) | AttrKind::Float(..))
}

/// Whether it is a dialect's type that has the interface.
pub(crate) fn type_implements(ty: Type, interface: &str) -> bool {
    ty.instance().is_some_and(|it| it.def.implements(interface))
}

pub(crate) fn attr_implements(attr: &Attr, interface: &str) -> bool {
    attr.instance().is_some_and(|it| it.def.implements(interface))
}

/// `root` and all that it leads to, depth first and each once: aliases can make a value far larger than its text.
pub(crate) fn reachable<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    root: T,
    mut parts: impl FnMut(T) -> I,
) -> impl Iterator<Item = T> {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    std::iter::successors(Some(root), move |&node| {
        let first = pending.len();
        pending.extend(parts(node));
        pending[first..].reverse();
        std::iter::from_fn(|| pending.pop()).find(|&next| next != root && seen.insert(next))
    })
}
