//! The ops of `spirv.GL` that work across the lanes of a vector.

use rilm_ir::{Attr, Type};

use super::emit::Lanes;
use super::integer::Formula;

pub(super) fn formula(name: &str) -> Option<Formula> {
    Some(match name.strip_prefix("spirv.GL.")? {
        "Length" => |x| dot(x[0], x[0]).sqrt(),
        "Distance" => |x| dot(x[0] - x[1], x[0] - x[1]).sqrt(),
        "Normalize" => |x| x[0] / spread(dot(x[0], x[0]).sqrt(), x[0].ty),
        "Reflect" => |x| x[0] - x[1] * spread(dot(x[0], x[1]) * 2.0, x[0].ty),
        "Cross" => |x| rotated(x[0] * rotated(x[1]) - rotated(x[0]) * x[1]),
        "PackHalf2x16" => |x| packed(x[0].convert("arith.truncf", Type::f16())),
        "UnpackHalf2x16" => |x| unpacked(x[0], 2, Type::f16()).convert("arith.extf", Type::f32()),
        "PackSnorm4x8" => |x| {
            packed(
                (x[0].at_most(1.0).at_least(-1.0) * 127.0).apply("math.roundeven").convert("arith.fptosi", Type::i8()),
            )
        },
        "UnpackSnorm4x8" => {
            |x| (unpacked(x[0], 4, Type::i8()).convert("arith.sitofp", Type::f32()) / 127.0).at_least(-1.0)
        }
        _ => return None,
    })
}

fn lane(vector: Lanes<'_>, position: i64) -> Lanes<'_> {
    let position = Attr::i64_array([position]);
    vector.make(|b| {
        b.op("vector.extract").operand(vector.id).attr("static_position", position).value(vector.ty.element())
    })
}

fn dot<'e>(a: Lanes<'e>, b: Lanes<'e>) -> Lanes<'e> {
    let product = a * b;
    (0..a.ty.element_count().unwrap_or(0))
        .map(|position| lane(product, position))
        .reduce(|sum, term| sum + term)
        .unwrap_or(product)
}

fn spread(scalar: Lanes<'_>, ty: Type) -> Lanes<'_> {
    if ty.is_vector() { scalar.make(|b| b.value("vector.broadcast", &[scalar.id], ty)) } else { scalar }
}

/// Each lane takes the value of the next.
fn rotated(vector: Lanes<'_>) -> Lanes<'_> {
    let count = vector.ty.element_count().unwrap_or(1);
    vector.shuffle(vector, (1..=count).map(|position| position % count))
}

fn packed(vector: Lanes<'_>) -> Lanes<'_> {
    lane(vector.make(|b| b.value("vector.bitcast", &[vector.id], Type::vector(&[1], Type::i32()))), 0)
}

fn unpacked(word: Lanes<'_>, count: i64, element: Type) -> Lanes<'_> {
    let single = spread(word, Type::vector(&[1], word.ty));
    word.make(|b| b.value("vector.bitcast", &[single.id], Type::vector(&[count], element)))
}
