//! Cutting a long reduction into several launches, for a driver that limits the iterations of a thread.

use rilm_ir::Builder;

use crate::build::{self, Index};
use crate::nest::Nest;

/// Whether the reductions may have more than `most` iterations together.
pub(super) fn may_exceed(nest: &Nest, most: i64) -> bool {
    nest.volume(nest.reductions()).as_const().is_none_or(|iterations| iterations > most)
}

/// Calls `launch` in host loops, on parts of the nest whose reductions have at most `most` iterations. The parts come
/// in the order of the iterations, and each goes on from what the outputs hold.
pub(super) fn in_chunks(b: &mut Builder<'_>, nest: &Nest, most: i64, launch: &mut dyn FnMut(&mut Builder<'_>, &Nest)) {
    let mut nest = nest.clone();
    let mut fill = Nest { inputs: Vec::new(), steps: Vec::new(), ..nest.clone() };
    fill.select_loops(&nest.parallel().collect::<Vec<_>>());
    fill.outputs.retain_mut(|output| output.initial.map(|value| output.next = value).is_some());
    if !fill.outputs.is_empty() {
        launch(b, &fill);
    }
    nest.outputs.iter_mut().for_each(|output| output.initial = None);
    let (mut room, mut chunks) = (Index::Const(most), Vec::new());
    for each in nest.reductions().rev() {
        chunks.push((each, room));
        let size = nest.size(each).emit(b);
        let size = build::max(b, size, 1);
        let left = build::div(b, room, size);
        room = build::max(b, left, 1);
    }
    cut(b, &nest, &chunks, launch);
}

/// `chunks` holds each loop with the length of its parts, innermost first.
fn cut(b: &mut Builder<'_>, nest: &Nest, chunks: &[(usize, Index)], launch: &mut dyn FnMut(&mut Builder<'_>, &Nest)) {
    let Some((&(each, length), inner)) = chunks.split_last() else { return launch(b, nest) };
    let size = nest.size(each).emit(b);
    if size.as_const().zip(length.as_const()).is_some_and(|(size, length)| size <= length) {
        return cut(b, nest, inner, launch);
    }
    build::for_loop(b, [0.into(), size, length], &[], |b, start, _| {
        let (left, mut part) = (build::sub(b, size, start), nest.clone());
        let length = build::min(b, left, length);
        part.restrict(b, each, start.into(), length.into());
        cut(b, &part, inner, launch);
        Vec::new()
    });
}
