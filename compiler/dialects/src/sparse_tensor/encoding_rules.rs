//! What makes an encoding valid, alone and on a tensor.

use itertools::Itertools;
use rilm_ir::{AffineMap, AffineOp, Attr, Instance, Type};

use super::encoding::cut;
use super::{Encoding, LevelFormat};
use crate::shared::{Refusal, require};

/// `inverse` is the map from levels to dimensions, if the text gives one.
pub(super) fn verify(encoding: &Encoding, inverse: Option<&AffineMap>) -> Refusal {
    for (width, what) in [(encoding.position_width, "position"), (encoding.coordinate_width, "coordinate")] {
        require!([0, 8, 16, 32, 64].contains(&width), "unexpected {what} bitwidth: {width}");
    }
    verify_levels(encoding)?;
    verify_structured(encoding)?;
    let (dims, levels, map) = (encoding.dim_rank(), encoding.levels.len(), &encoding.dim_to_level);
    require!(levels > 0, "expected a non-empty array for lvlTypes");
    let results = map.results.len();
    require!(results == levels, "level-rank mismatch between dimToLvl and lvlTypes: {results} != {levels}");
    require!(
        map.symbols > 0 || map.is_permutation() || encoding.is_blocked(),
        "failed to infer lvlToDim from dimToLvl"
    );
    require!(
        inverse.is_none_or(|inverse| is_inverse(encoding, inverse)),
        "expected lvlToDim to be an inverse of dimToLvl"
    );
    require!(dims <= levels, "unexpected dimToLvl mapping from {dims} to {levels}");
    require!(
        encoding.slices.is_empty() || dims == levels,
        "dimSlices expected dimension-rank to match level-rank: {dims} != {levels}"
    );
    Ok(())
}

fn is_inverse(encoding: &Encoding, written: &AffineMap) -> bool {
    let Some(mut inverse) = encoding.level_to_dim() else { return false };
    if encoding.is_blocked() {
        // MLIR wants the whole dimensions first, in the order of their levels.
        inverse.results.sort_by_key(|expr| expr.as_dim().unwrap_or(usize::MAX));
    }
    inverse == *written
}

fn verify_levels(encoding: &Encoding) -> Refusal {
    let levels = &encoding.levels;
    for (index, level) in levels.iter().enumerate().filter(|(_, level)| level.is_singleton()) {
        let before = levels[..index].last().filter(|before| before.has_positions() || before.is_singleton());
        require!(before.is_some(), "expected compressed or loose_compressed level before singleton level");
        require!(
            before.is_none_or(|before| !before.is_singleton() || before.soa == level.soa),
            "expected all singleton lvlTypes stored in the same memory layout (SoA vs AoS)."
        );
    }
    require!(
        levels[encoding.batch_rank()..].iter().all(|level| level.format != LevelFormat::Batch),
        "Batch lvlType can only be leading levels."
    );
    require!(
        levels.iter().all(|level| !level.soa || level.is_singleton()),
        "SoA is only applicable to singleton lvlTypes."
    );
    Ok(())
}

fn verify_structured(encoding: &Encoding) -> Refusal {
    let (levels, map) = (&encoding.levels, &encoding.dim_to_level);
    let structured = levels.iter().enumerate().find_map(|(index, level)| match level.format {
        LevelFormat::Structured { m, .. } => Some((index, m)),
        _ => None,
    });
    let Some((index, m)) = structured else { return Ok(()) };
    require!(index + 1 == levels.len(), "expected n_out_of_m to be the last level type");
    require!(
        levels[..index].iter().all(|level| level.format == LevelFormat::Dense),
        "expected all dense lvlTypes before a n_out_of_m level"
    );
    if map.dims != map.results.len() {
        require!(encoding.is_blocked(), "expected 1xm block structure for n_out_of_m level");
        let size = map.results.iter().filter_map(|expr| Some(cut(expr, AffineOp::Mod)?.1)).all_equal_value().ok();
        require!(size.is_some(), "expected only one blocked level with the same coefficients");
        require!(
            size == Some(m.into()),
            "expected coeffiencts of Affine expressions to be equal to m of n_out_of_m level"
        );
    }
    Ok(())
}

pub(super) fn verify_on_tensor(instance: &Instance, shape: &[i64], element: Type) -> Refusal {
    let Some(encoding) = Encoding::from_params(&instance.params) else { return Ok(()) };
    let (dims, rank) = (encoding.dim_rank(), shape.len());
    require!(rank > 0, "expected non-scalar sparse tensor");
    require!(dims == rank, "dimension-rank mismatch between encoding and tensor shape: {dims} != {rank}");
    for (value, what) in [(&encoding.explicit_value, "explicit"), (&encoding.implicit_value, "implicit")] {
        let ty = value.as_ref().and_then(Attr::ty).unwrap_or(element);
        require!(
            ty == element,
            "{what} value type mismatch between encoding and tensor element type: '{ty}' != '{element}'"
        );
    }
    require!(encoding.implicit_value.as_ref().is_none_or(is_zero), "implicit value must be zero");
    Ok(())
}

fn is_zero(value: &Attr) -> bool {
    match value.instance() {
        Some(complex) => complex.params.iter().filter_map(Attr::as_float).all(|part| part == 0.0),
        None => value.as_int() == Some(0) || value.as_float() == Some(0.0),
    }
}
