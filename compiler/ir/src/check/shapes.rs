//! When shapes agree.

use crate::{DYNAMIC, Type, compatible_shapes};

/// Neither type is shaped, or both are and their shapes may be the same at run time.
pub fn compatible_types(a: Type, b: Type) -> bool {
    match (a.ranked_shape(), b.ranked_shape()) {
        (Some(a), Some(b)) => compatible_shapes(a, b),
        _ => a.is_shaped() == b.is_shaped(),
    }
}

/// [`compatible_types`] for several at once, of which all or none must be scalable.
pub fn compatible_shaped_types(types: impl Iterator<Item = Type> + Clone) -> bool {
    let mut rest = types;
    while let Some(ty) = rest.next() {
        if !rest.clone().all(|other| compatible_types(ty, other) && ty.is_scalable() == other.is_scalable()) {
            return false;
        }
        if ty.has_static_shape() || !ty.is_shaped() {
            break;
        }
    }
    true
}

/// The shape of the two together under numpy's rules.
pub fn broadcast_shapes(a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = long.to_vec();
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        *size = match (*size, other) {
            (1, only) | (only, 1) => only,
            (DYNAMIC, 0) | (0, DYNAMIC) => DYNAMIC,
            (DYNAMIC, only) | (only, DYNAMIC) => only,
            (size, other) => (size == other).then_some(size)?,
        };
    }
    Some(shape)
}
