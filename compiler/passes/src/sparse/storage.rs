//! The arrays that hold a sparse tensor, and how to walk them.

use rilm_dialects::sparse_tensor::{Encoding, Field, LevelFormat};
use rilm_ir::{AffineExpr, AffineOp, Attr, Builder, DYNAMIC, Op, Result, Type, ValueId};

use super::emit::{self, compare, get_index};
use crate::build::{self, Index};
use crate::rewrite::{results, unsupported};

pub(crate) const CAST: &str = "builtin.unrealized_conversion_cast";

/// Gets the coordinates and the value of an entry and the state so far, and returns the next state.
pub(crate) type Visitor<'a> = dyn FnMut(&mut Builder<'_>, &[Index], ValueId, &[ValueId]) -> Vec<ValueId> + 'a;

pub fn is_sparse(ty: Type) -> bool {
    ty.is_ranked_tensor() && Encoding::attr_of(ty).is_some()
}

/// Refuses an op on a format that has no [`Layout`].
pub(crate) fn check_formats(op: Op<'_>) -> Result {
    op.operands().types().chain(op.results().types()).try_for_each(|ty| check_format(op, ty))
}

pub(crate) fn check_format(op: Op<'_>, ty: Type) -> Result {
    if let Some(encoding) = Encoding::of(ty) {
        if encoding.batch_rank() > 0 {
            return Err(unsupported(op, "on a sparse tensor with batch levels"));
        }
        if encoding.level_to_dim().is_none() {
            return Err(unsupported(op, "on a sparse tensor whose levels are neither dimensions nor blocks of them"));
        }
    }
    Ok(())
}

/// Which arrays a sparse type has. A structured level has positions too, so that its blocks need not be full.
#[derive(Clone)]
pub(crate) struct Layout {
    pub ty: Type,
    pub encoding: Encoding,
    pub fields: Vec<Field>,
}

impl Layout {
    pub(crate) fn of(ty: Type) -> Layout {
        let encoding = Encoding::or_dense(ty);
        let shared = encoding.interleaved_levels().unwrap_or_default();
        let mut fields = Vec::new();
        for (level, kind) in encoding.levels.iter().enumerate().filter(|(_, kind)| kind.has_coordinates()) {
            fields.extend((!kind.is_singleton()).then_some(Field::Positions(level)));
            fields.extend((level <= shared.start || level >= shared.end).then_some(Field::Coordinates(level)));
        }
        Layout { ty, encoding, fields }
    }

    pub(crate) fn depth(&self) -> usize {
        self.encoding.levels.len()
    }

    pub(crate) fn format(&self, level: usize) -> LevelFormat {
        self.encoding.levels[level].format
    }

    pub(crate) fn element(&self, field: Field) -> Type {
        match field {
            Field::Positions(_) => self.encoding.position_type(),
            Field::Coordinates(_) => self.encoding.coordinate_type(),
        }
    }

    /// Whether programs know of the array.
    pub(crate) fn is_public(&self, field: Field) -> bool {
        !matches!(field, Field::Positions(level) if !self.encoding.levels[level].has_positions())
    }

    pub(crate) fn slot(&self, field: Field) -> Option<usize> {
        self.fields.iter().position(|&other| other == field)
    }

    /// The first level of the array that has this level's coordinates, and the number of levels in it.
    pub(crate) fn coordinate_group(&self, level: usize) -> (usize, i64) {
        let shared = self.encoding.interleaved_levels().filter(|shared| shared.contains(&level));
        shared.map_or((level, 1), |shared| (shared.start, shared.len() as i64))
    }

    /// What a value of the type is made of: its dynamic sizes, its fields and its values.
    pub(crate) fn part_types(&self) -> Vec<Type> {
        let elements = self.fields.iter().map(|&field| self.element(field)).chain([self.ty.element()]);
        let sizes = std::iter::repeat_n(Type::index(), self.ty.dynamic_dim_count());
        sizes.chain(elements.map(|element| Type::tensor(&[DYNAMIC], element))).collect()
    }

    pub(crate) fn level_size(&self, b: &mut Builder<'_>, sizes: &[Index], level: usize) -> Index {
        let expr = &self.encoding.dim_to_level.results[level];
        match (expr.with_const(AffineOp::Mod), expr.with_const(AffineOp::FloorDiv)) {
            (Some((_, block)), _) => block.into(),
            (_, Some((AffineExpr::Dim(dim), block))) => build::ceil_div(b, sizes[*dim], block),
            _ => build::affine(b, expr, sizes, &[]),
        }
    }
}

/// The arrays are all tensors or all memrefs, and may be longer than the positions say.
#[derive(Clone)]
pub(crate) struct Storage {
    pub layout: Layout,
    pub sizes: Vec<Index>,
    /// One for each of the layout's fields.
    pub arrays: Vec<ValueId>,
    pub values: ValueId,
}

impl Storage {
    /// As memrefs, through the dialect's own ops.
    pub(crate) fn access(b: &mut Builder<'_>, tensor: ValueId) -> Storage {
        let (layout, sizes) = (Layout::of(b.ty(tensor)), build::dims(b, tensor));
        let mut array = |name: &str, level: Option<usize>, element: Type| {
            let level = level.map(|level| rilm_ir::NamedAttr::new("level", Attr::index(level as i64)));
            b.op(name).operand(tensor).attrs(level).value(Type::memref(&[DYNAMIC], element))
        };
        let field = |&field: &Field| match field {
            Field::Positions(level) => array("sparse_tensor.positions", Some(level), layout.element(field)),
            Field::Coordinates(level) => array("sparse_tensor.coordinates", Some(level), layout.element(field)),
        };
        let arrays = layout.fields.iter().map(field).collect();
        let values = array("sparse_tensor.values", None, layout.ty.element());
        Storage { layout, sizes, arrays, values }
    }

    /// As tensors.
    pub(crate) fn of(b: &mut Builder<'_>, tensor: ValueId) -> Storage {
        let layout = Layout::of(b.ty(tensor));
        let parts = split(b, tensor, &layout.part_types());
        Storage::from_parts(layout, &parts)
    }

    pub(crate) fn from_parts(layout: Layout, parts: &[ValueId]) -> Storage {
        let (sizes, rest) = parts.split_at(layout.ty.dynamic_dim_count());
        let (arrays, values) = (rest[..layout.fields.len()].to_vec(), rest[layout.fields.len()]);
        Storage { sizes: build::sizes_with(layout.ty, sizes), layout, arrays, values }
    }

    /// The sparse value that these tensors make up.
    pub(crate) fn join(&self, b: &mut Builder<'_>) -> ValueId {
        let dynamic = self.sizes.iter().zip(self.layout.ty.shape()).filter(|(_, size)| **size == DYNAMIC);
        let mut parts: Vec<_> = dynamic.map(|(&size, _)| build::index(b, size)).collect();
        parts.extend(self.arrays.iter().copied().chain([self.values]));
        b.value(CAST, &parts, self.layout.ty)
    }

    pub(crate) fn array(&self, field: Field) -> ValueId {
        self.arrays[self.layout.slot(field).expect("the level has this array")]
    }

    pub(crate) fn level_size(&self, b: &mut Builder<'_>, level: usize) -> Index {
        self.layout.level_size(b, &self.sizes, level)
    }

    /// The positions below a position of the level above, in a level that has coordinates.
    pub(crate) fn children(&self, b: &mut Builder<'_>, level: usize, parent: Index) -> [Index; 2] {
        let first = match self.layout.format(level) {
            LevelFormat::Singleton => return [parent, build::add(b, parent, 1)],
            LevelFormat::LooseCompressed => build::mul(b, parent, 2),
            _ => parent,
        };
        [first, build::add(b, first, 1)].map(|at| get_index(b, self.array(Field::Positions(level)), at))
    }

    pub(crate) fn coordinate(&self, b: &mut Builder<'_>, level: usize, position: impl Into<Index>) -> Index {
        let (first, width) = self.layout.coordinate_group(level);
        let at = build::mul_add(b, position, width, (level - first) as i64);
        get_index(b, self.array(Field::Coordinates(first)), at)
    }

    /// Whether an ordered level has the coordinate below `parent`, and if so at which position.
    pub(crate) fn find(&self, b: &mut Builder<'_>, level: usize, parent: Index, wanted: Index) -> (ValueId, Index) {
        let bounds = self.children(b, level, parent);
        let position = emit::partition_point(b, bounds, |b, middle| {
            let found = self.coordinate(b, level, middle);
            compare(b, "ult", found, wanted)
        });
        let (is_inside, no) = (compare(b, "ult", position, bounds[1]), build::zero(b, Type::i1()));
        let is_there = emit::update_if(b, Some(is_inside), &[no], |b| {
            let found = self.coordinate(b, level, position);
            vec![compare(b, "eq", found, wanted)]
        });
        (is_there[0], position.into())
    }

    /// The number of positions above the first level, which is 1, and then in each level.
    pub(crate) fn counts(&self, b: &mut Builder<'_>) -> Vec<Index> {
        let mut counts = vec![Index::Const(1)];
        for level in 0..self.layout.depth() {
            let parents = counts[level];
            counts.push(match self.layout.format(level) {
                LevelFormat::Dense | LevelFormat::Batch => {
                    let size = self.level_size(b, level);
                    build::mul(b, parents, size)
                }
                LevelFormat::Singleton => parents,
                LevelFormat::LooseCompressed => {
                    let none = build::index(b, 0);
                    let end = build::for_loop(b, emit::upto(parents), &[none], |b, parent, most| {
                        let [_, end] = self.children(b, level, parent.into());
                        let most = build::max(b, most[0], end);
                        vec![build::index(b, most)]
                    });
                    end[0].into()
                }
                _ => get_index(b, self.array(Field::Positions(level)), parents),
            });
        }
        counts
    }

    /// How much of the field's array is in use, given the [`Storage::counts`].
    pub(crate) fn length(&self, b: &mut Builder<'_>, counts: &[Index], field: Field) -> Index {
        match field {
            Field::Positions(level) if self.layout.format(level) == LevelFormat::LooseCompressed => {
                build::mul(b, counts[level], 2)
            }
            Field::Positions(level) => build::add(b, counts[level], 1),
            Field::Coordinates(level) => build::mul(b, counts[level + 1], self.layout.coordinate_group(level).1),
        }
    }

    /// Visits each stored entry, in the order of storage.
    pub(crate) fn for_each(&self, b: &mut Builder<'_>, state: &[ValueId], visit: &mut Visitor<'_>) -> Vec<ValueId> {
        self.walk(b, &[], Index::Const(0), state, visit)
    }

    fn walk(
        &self,
        b: &mut Builder<'_>,
        outer: &[Index],
        parent: Index,
        state: &[ValueId],
        visit: &mut Visitor<'_>,
    ) -> Vec<ValueId> {
        let level = outer.len();
        if level == self.layout.depth() {
            return self.visit_entry(b, outer, parent, state, visit);
        }
        let mut below = |b: &mut Builder<'_>, coordinate: Index, position: Index, state: &[ValueId]| {
            self.walk(b, &[outer, &[coordinate]].concat(), position, state, visit)
        };
        match self.layout.format(level) {
            LevelFormat::Dense | LevelFormat::Batch => {
                let size = self.level_size(b, level);
                build::for_loop(b, emit::upto(size), state, |b, coordinate, state| {
                    let position = build::mul_add(b, parent, size, coordinate);
                    below(b, coordinate.into(), position, state)
                })
            }
            LevelFormat::Singleton => {
                let coordinate = self.coordinate(b, level, parent);
                below(b, coordinate, parent, state)
            }
            _ => {
                let [start, end] = self.children(b, level, parent);
                build::for_loop(b, [start, end, Index::Const(1)], state, |b, position, state| {
                    let coordinate = self.coordinate(b, level, position);
                    below(b, coordinate, position.into(), state)
                })
            }
        }
    }

    fn visit_entry(
        &self,
        b: &mut Builder<'_>,
        in_levels: &[Index],
        position: Index,
        state: &[ValueId],
        visit: &mut Visitor<'_>,
    ) -> Vec<ValueId> {
        let map = self.layout.encoding.level_to_dim().expect("the format has been checked");
        let coordinates: Vec<_> = map.results.iter().map(|expr| build::affine(b, expr, in_levels, &[])).collect();
        // The last block may reach past the tensor's edge.
        let is_inside = self.layout.encoding.is_blocked().then(|| {
            let each: Vec<_> =
                coordinates.iter().zip(&self.sizes).map(|(&at, &size)| compare(b, "ult", at, size)).collect();
            emit::all(b, &each)
        });
        emit::update_if(b, is_inside, state, |b| {
            let value = emit::get(b, self.values, position);
            visit(b, &coordinates, value, state)
        })
    }
}

/// The parts of a sparse value.
pub(crate) fn split(b: &mut Builder<'_>, tensor: ValueId, types: &[Type]) -> Vec<ValueId> {
    let op = b.op(CAST).operand(tensor).results(types).insert();
    results(b.module, op)
}
