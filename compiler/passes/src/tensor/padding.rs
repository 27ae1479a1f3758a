//! Tensors that are put together from parts.

use rilm_ir::{Builder, Type, ValueId};

use crate::build::{self, Index, Slice};

/// Below this many elements, filling the whole is quicker than a kernel for each border.
const FILL_WHOLE_BELOW: i64 = 1 << 16;

/// A tensor of these sizes with `source` at `low`. `padding` gives any other element from its indices.
pub(crate) fn pad(
    b: &mut Builder<'_>,
    source: ValueId,
    low: &[Index],
    sizes: &[Index],
    padding: impl Fn(&mut Builder<'_>, &[ValueId]) -> ValueId,
) -> ValueId {
    let (inner, element) = (build::dims(b, source), b.ty(source).element());
    if inner == sizes && low.iter().all(|&offset| offset == Index::Const(0)) {
        return source;
    }
    let filled = |b: &mut Builder<'_>, part: &Slice| {
        build::tabulate(b, &part.sizes, element, &[], |b, _| {
            let position = |(dim, &offset): (usize, &Index)| {
                let within = build::loop_index(b, dim);
                let position = build::add(b, within, offset);
                build::index(b, position)
            };
            let indices: Vec<_> = part.offsets.iter().enumerate().map(position).collect();
            padding(b, &indices)
        })
    };
    let count = Type::tensor(&build::static_shape(sizes), element).element_count();
    let surround = if count.is_some_and(|count| count >= FILL_WHOLE_BELOW) {
        let blank = build::empty(b, sizes, element);
        borders(b, low, &inner, sizes).iter().fold(blank, |whole, border| {
            let part = filled(b, border);
            build::insert_slice(b, part, whole, border.lists())
        })
    } else {
        filled(b, &Slice::leading(sizes))
    };
    build::insert_slice(b, source, surround, Slice { offsets: low.to_vec(), ..Slice::leading(&inner) }.lists())
}

/// Parts that cover, once each, all that lies around the inner box.
fn borders(b: &mut Builder<'_>, low: &[Index], inner: &[Index], sizes: &[Index]) -> Vec<Slice> {
    let (mut borders, mut rest) = (Vec::new(), Slice::leading(sizes));
    for dim in 0..sizes.len() {
        let end = build::add(b, low[dim], inner[dim]);
        for side in [(0.into(), low[dim]), (end, build::sub(b, sizes[dim], end))] {
            (rest.offsets[dim], rest.sizes[dim]) = side;
            borders.extend((side.1 != Index::Const(0)).then(|| rest.clone()));
        }
        (rest.offsets[dim], rest.sizes[dim]) = (low[dim], inner[dim]);
    }
    borders
}

/// The parts, of which there is at least one, end to end along `axis`.
pub(crate) fn concat(b: &mut Builder<'_>, parts: &[ValueId], axis: usize) -> ValueId {
    let mut sizes = build::dims(b, parts[0]);
    let (mut places, mut end) = (Vec::new(), Index::Const(0));
    for &part in parts {
        let mut place = Slice::leading(&sizes);
        (place.offsets[axis], place.sizes[axis]) = (end, build::dim(b, part, axis));
        end = build::add(b, end, place.sizes[axis]);
        places.push(place);
    }
    sizes[axis] = end;
    let blank = build::empty(b, &sizes, b.ty(parts[0]).element());
    parts.iter().zip(places).fold(blank, |whole, (&part, place)| {
        let part = build::cast(b, part, b.ty(part).with_shape(&place.shape()));
        build::insert_slice(b, part, whole, place.lists())
    })
}
