//! `sparse_tensor.print`.

use rilm_dialects::sparse_tensor::{Field, LevelFormat};
use rilm_ir::{Attr, Builder, ValueId};

use super::emit;
use super::storage::Storage;
use crate::build::{self, Index};

fn text(b: &mut Builder<'_>, text: &str) {
    b.op("vector.print").attr("stringLiteral", Attr::string(text)).insert();
}

fn number(b: &mut Builder<'_>, value: ValueId) {
    if let Some(part) = b.ty(value).complex_part() {
        let parts = ["complex.re", "complex.im"].map(|name| b.value(name, &[value], part));
        return tuple(b, &parts);
    }
    let bare = build::dialect_enum(b.module, "vector.punctuation", "no_punctuation");
    b.op("vector.print").operand(value).attr("punctuation", bare).insert();
}

fn tuple(b: &mut Builder<'_>, values: &[ValueId]) {
    for (position, &value) in values.iter().enumerate() {
        text(b, if position == 0 { "( " } else { ", " });
        number(b, value);
    }
    text(b, " )");
}

fn line(b: &mut Builder<'_>, label: &str, length: Index, element: impl FnOnce(&mut Builder<'_>, ValueId) -> ValueId) {
    text(b, &format!("{label} : ( "));
    emit::each(b, length, |b, at| {
        let follows = emit::compare(b, "ne", at, 0);
        build::if_then(b, follows, |b| text(b, ", "));
        let element = element(b, at);
        number(b, element);
    });
    text(b, " )\n");
}

pub(crate) fn print(b: &mut Builder<'_>, storage: &Storage) {
    let (layout, counts) = (&storage.layout, storage.counts(b));
    let stored = build::index(b, counts[layout.depth()]);
    text(b, "---- Sparse Tensor ----\nnse = ");
    number(b, stored);
    let level_sizes: Vec<_> = (0..layout.depth()).map(|level| storage.level_size(b, level)).collect();
    for (label, sizes) in [("\ndim = ", &storage.sizes), ("\nlvl = ", &level_sizes)] {
        text(b, label);
        let sizes = build::index_values(b, sizes);
        tuple(b, &sizes);
    }
    text(b, "\n");
    for (&field, &array) in layout.fields.iter().zip(&storage.arrays).filter(|(field, _)| layout.is_public(**field)) {
        let length = match field {
            Field::Positions(level) if layout.format(level) == LevelFormat::LooseCompressed => build::dim(b, array, 0),
            _ => storage.length(b, &counts, field),
        };
        let label = match field {
            Field::Positions(level) => format!("pos[{level}]"),
            Field::Coordinates(level) => format!("crd[{level}]"),
        };
        line(b, &label, length, |b, at| {
            let element = emit::get_index(b, array, at);
            build::index(b, element)
        });
    }
    line(b, "values", stored.into(), |b, at| emit::get(b, storage.values, at));
    text(b, "----\n");
}
