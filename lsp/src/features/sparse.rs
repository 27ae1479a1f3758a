//! What hover says of sparse kernels and encodings.

use itertools::Itertools;
use rilm_dialects::sparse_tensor::{Encoding, Field, LevelFormat};
use rilm_ir::Op;

use crate::markdown::{code, code_block, paragraphs};

pub(super) fn kernel_facts(op: Op<'_>) -> Option<String> {
    let found = rilm_passes::sparse::explain(op)?;
    let order = format!("Loop order: {}.", found.loops.iter().map(|(name, _)| code(name)).join(", "));
    let rows = found.loops.iter().flat_map(|(name, points)| {
        points.iter().map(move |[place, term]| format!("| {} | {place} | {} |", code(name), code(term)))
    });
    let table = format!("| Loop | Stored in | Computes |\n|---|---|---|\n{}", rows.format("\n"));
    let visits = found.densifier.map(|name| format!("The loops also visit absent entries, because of {}.", code(name)));
    let copies =
        found.copied.iter().map(|name| format!("{} is first copied into a format that suits this order.", code(name)));
    Some(paragraphs([code_block("", &found.expression), order, table].into_iter().chain(visits).chain(copies)))
}

fn format_name(encoding: &Encoding) -> Option<&'static str> {
    use LevelFormat::{Compressed, Dense, Structured};
    let formats = encoding.levels.iter().map(|level| level.format).collect_vec();
    let by_rows = encoding.dim_to_level.results.first()?.uses_dim(0);
    let either = |rows, columns| if by_rows { rows } else { columns };
    Some(match formats[..] {
        [.., Structured { .. }] => "Structured sparsity",
        [Dense, Compressed, Dense, Dense] if encoding.is_blocked() => either("BSR", "BSC"),
        _ if encoding.is_blocked() => return None,
        [Compressed] => "A sparse vector",
        [Dense, Compressed] => either("CSR", "CSC"),
        [Compressed, Compressed] => either("DCSR", "DCSC"),
        _ if encoding.is_coo() => "COO",
        _ if formats.iter().all(|&format| format == Compressed) => "CSF",
        _ if formats.iter().all(|&format| format == Dense) => "Dense",
        _ => return None,
    })
}

pub(super) fn encoding_facts(encoding: &Encoding) -> String {
    let array = |field| match field {
        Field::Positions(level) => {
            format!("{} of `{}`", code(&format!("positions[{level}]")), encoding.position_type())
        }
        Field::Coordinates(level) => {
            format!("{} of `{}`", code(&format!("coordinates[{level}]")), encoding.coordinate_type())
        }
    };
    let arrays = encoding.fields().into_iter().map(array).chain([code("values")]).join(", ");
    format!("**{}**, stored as {arrays}.", format_name(encoding).unwrap_or("A sparse format"))
}
