//! Structured ops: a nest of loops, an indexing map for each operand, and a region that computes one element.

use std::borrow::Cow;

use rilm_ir::{AffineMap, Attr, Block, DYNAMIC, Op, Type, Values};
use smallvec::SmallVec;

use super::named::Named;
use crate::shared::query::items;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IteratorType {
    Parallel,
    Reduction,
}

impl IteratorType {
    pub(super) fn reducing_if(reduces: bool) -> IteratorType {
        if reduces { IteratorType::Reduction } else { IteratorType::Parallel }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Generic,
    Map,
    Reduce,
    Transpose,
    Broadcast,
    Elementwise,
    Contract,
    Named(&'static Named),
}

/// `linalg.generic`, or any op that is short for one. Every one of them has its region.
#[derive(Clone, Copy)]
pub struct Structured<'m> {
    pub op: Op<'m>,
    pub(super) kind: Kind,
}

/// Where MLIR keeps the maps of a named op once it has worked them out. It shows in the generic form.
pub(super) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// The maps of an op, borrowed where it holds them.
pub(super) type Maps<'m> = SmallVec<[Cow<'m, AffineMap>; 4]>;

fn borrowed(maps: &Attr) -> Maps<'_> {
    maps.as_array().unwrap_or_default().iter().filter_map(Attr::as_affine_map).map(Cow::Borrowed).collect()
}

impl<'m> Structured<'m> {
    pub fn of(op: Op<'m>) -> Option<Structured<'m>> {
        let kind = match op.name() {
            "linalg.generic" => Kind::Generic,
            "linalg.map" => Kind::Map,
            "linalg.reduce" => Kind::Reduce,
            "linalg.transpose" => Kind::Transpose,
            "linalg.broadcast" => Kind::Broadcast,
            "linalg.elementwise" => Kind::Elementwise,
            "linalg.contract" => Kind::Contract,
            name => Kind::Named(Named::find(name)?),
        };
        Some(Structured { op, kind })
    }

    pub fn inputs(self) -> Values<'m> {
        self.op.operand_group(0)
    }

    /// The `outs`. They follow the inputs among the operands.
    pub fn inits(self) -> Values<'m> {
        self.op.operand_group(1)
    }

    /// The block that ends in `linalg.yield`. It has one argument for each operand.
    pub fn body(self) -> Option<Block<'m>> {
        self.op.body()
    }

    /// One for each operand; that of a scalar has no results.
    pub fn indexing_maps(self) -> Vec<AffineMap> {
        self.maps().into_iter().map(Cow::into_owned).collect()
    }

    pub(super) fn maps(self) -> Maps<'m> {
        let written = self.maps_attr_name().and_then(|name| self.op.attr(name));
        written.filter(|maps| maps.as_array().is_some()).map_or_else(|| self.implied_maps(), borrowed)
    }

    /// The attribute that holds the op's maps, if they are written.
    pub(super) fn maps_attr_name(self) -> Option<&'static str> {
        match self.kind {
            Kind::Generic | Kind::Elementwise | Kind::Contract => Some("indexing_maps"),
            Kind::Named(Named { subscripts: Some(_), .. }) if self.op.is_inherent("indexing_maps") => {
                Some("indexing_maps")
            }
            Kind::Named(Named { subscripts: Some(_), .. }) => Some(MEMOIZED_MAPS),
            _ => None,
        }
    }

    /// The maps of an op that does not spell them out.
    pub(super) fn implied_maps(self) -> Maps<'m> {
        match self.kind {
            Kind::Named(Named { subscripts: Some(subscripts), .. }) if !self.op.is_inherent("strides") => {
                borrowed(subscripts.plain_maps())
            }
            _ => self.computed_maps().into_iter().map(Cow::Owned).collect(),
        }
    }

    fn computed_maps(self) -> Vec<AffineMap> {
        let (op, loops) = (self.op, self.widest_rank());
        let identity = AffineMap::identity(loops);
        let without_dimensions = || {
            let dropped = op.ints_attr("dimensions");
            AffineMap::projection(loops, (0..loops).filter(|&dim| !dropped.contains(&(dim as i64))))
        };
        match self.kind {
            Kind::Generic | Kind::Contract => Vec::new(),
            Kind::Map | Kind::Elementwise => vec![identity; op.operands().len()],
            Kind::Reduce => {
                [vec![identity; self.inputs().len()], vec![without_dimensions(); self.inits().len()]].concat()
            }
            Kind::Broadcast => vec![without_dimensions(), identity],
            Kind::Transpose => {
                let order = op.ints_attr("permutation");
                let source = |dim: usize| order.iter().position(|&from| from == dim as i64);
                vec![AffineMap::projection(loops, (0..loops).filter_map(source)), identity]
            }
            Kind::Named(Named { subscripts: Some(subscripts), .. }) => {
                subscripts.maps(&op.ints_attr("strides"), &op.ints_attr("dilations"))
            }
            Kind::Named(_) => {
                let map = |ty: Type| {
                    AffineMap::projection(loops, 0..if ty.rank() == 0 || ty.is_vector() { 0 } else { loops })
                };
                op.operands().types().map(map).collect()
            }
        }
    }

    /// The number of loops of an op that has as many as one of its operands has dimensions.
    fn widest_rank(self) -> usize {
        let widest = if let Kind::Reduce = self.kind { self.inputs() } else { self.inits() };
        widest.first().map_or(0, |value| value.ty().rank())
    }

    pub fn iterator_types(self) -> Vec<IteratorType> {
        match self.kind {
            Kind::Generic => {
                let written = items(self.op.attr("iterator_types"));
                written.iter().map(|case| IteratorType::reducing_if(case.enum_value() == Some(1))).collect()
            }
            Kind::Contract | Kind::Reduce => {
                let Some(output) = self.maps().pop() else { return Vec::new() };
                (0..output.dims).map(|dim| IteratorType::reducing_if(output.position_of(dim).is_none())).collect()
            }
            Kind::Named(Named { subscripts: Some(subscripts), .. }) => subscripts.iterator_types(),
            _ => vec![IteratorType::Parallel; self.widest_rank()],
        }
    }

    pub(super) fn loop_count(self) -> usize {
        match self.kind {
            Kind::Generic => self.op.attr("iterator_types").and_then(Attr::as_array).map_or(0, <[Attr]>::len),
            _ => self.iterator_types().len(),
        }
    }

    /// For each loop, an operand and its dimension that have the loop's size; a static one where there is a choice.
    pub fn loop_sources(self) -> Option<Vec<(usize, usize)>> {
        let maps = self.maps();
        let source = |dim: usize| {
            let candidates =
                maps.iter().enumerate().filter_map(|(operand, map)| Some((operand, map.position_of(dim)?)));
            candidates.min_by_key(|&source| self.size_at(source) == DYNAMIC)
        };
        (0..self.loop_count()).map(source).collect()
    }

    /// The size of each loop, or [`DYNAMIC`].
    pub fn static_loop_ranges(self) -> Vec<i64> {
        match self.loop_sources() {
            Some(sources) => sources.into_iter().map(|source| self.size_at(source)).collect(),
            None => vec![DYNAMIC; self.loop_count()],
        }
    }

    fn size_at(self, (operand, dim): (usize, usize)) -> i64 {
        self.op.operands().get(operand).and_then(|value| value.ty().shape().get(dim).copied()).unwrap_or(DYNAMIC)
    }
}
