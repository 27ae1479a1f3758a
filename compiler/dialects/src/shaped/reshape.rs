//! Reassociations: which dimensions of an expanded shape make up each dimension of a collapsed one.

use std::ops::Range;

use rilm_ir::{Attr, DYNAMIC, Op, static_product};

use crate::shared::query::items;

/// The groups of a valid `expand_shape` or `collapse_shape`. There are none if the collapsed side has rank 0.
pub fn reassociation(op: Op<'_>) -> Vec<Range<usize>> {
    let mut end = 0;
    let range = |group: &Attr| {
        let start = end;
        end += group.as_array().map_or(0, <[Attr]>::len);
        start..end
    };
    items(op.attr("reassociation")).iter().map(range).collect()
}

pub fn reassociation_attr(groups: &[Range<usize>]) -> Attr {
    Attr::array(groups.iter().map(|group| Attr::array(group.clone().map(|dim| Attr::i64(dim as i64)))))
}

pub fn collapsed_shape(expanded: &[i64], groups: &[Range<usize>]) -> Vec<i64> {
    let size =
        |sizes: &[i64]| if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, static_product) };
    groups.iter().map(|group| size(&expanded[group.clone()])).collect()
}
