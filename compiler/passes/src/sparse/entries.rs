//! Making a sparse tensor from entries that come in any order.

use rilm_dialects::sparse_tensor::{Field, LevelFormat};
use rilm_ir::{Builder, Type, ValueId};

use super::emit::{self, compare, get, get_index, put, put_index};
use super::sort::sorted_order;
use super::storage::{Layout, Storage};
use crate::build::{self, Index};

const FIRST_CAPACITY: i64 = 64;
const WIDE_COORDINATE: &str = "a coordinate does not fit the encoding's crdWidth";
const WIDE_POSITION: &str = "a position does not fit the encoding's posWidth";

/// What becomes of entries with the same coordinates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    Replace,
    Add,
}

/// A tensor in the making. Its list is three values for loops to carry: tuples of level coordinates, values, a count.
pub(crate) struct Packer {
    layout: Layout,
    sizes: Vec<Index>,
    /// The positions of the last level, where the list is written straight to its coordinates and the values.
    direct: Option<ValueId>,
    /// The list has room for all entries.
    is_reserved: bool,
}

impl Packer {
    pub(crate) fn new(ty: Type, sizes: &[Index]) -> Packer {
        Packer { layout: Layout::of(ty), sizes: sizes.to_vec(), direct: None, is_reserved: false }
    }

    /// For entries that come in the order of storage, each once. A format like CSR then needs no packing.
    pub(crate) fn in_order(b: &mut Builder<'_>, ty: Type, sizes: &[Index]) -> Packer {
        let mut packer = Packer::new(ty, sizes);
        let last = packer.layout.depth() - 1;
        if packer.layout.fields == [Field::Positions(last), Field::Coordinates(last)]
            && packer.layout.format(last) == LevelFormat::Compressed
        {
            let rows = packer.rows(b);
            let length = build::add(b, rows, 1);
            packer.direct = Some(emit::zeros(b, length, packer.layout.encoding.position_type()));
        }
        packer
    }

    /// The number of positions above the last level, if the levels there are dense.
    fn rows(&self, b: &mut Builder<'_>) -> Index {
        let sizes: Vec<_> =
            (0..self.layout.depth() - 1).map(|level| self.layout.level_size(b, &self.sizes, level)).collect();
        build::product(b, &sizes)
    }

    fn width(&self) -> i64 {
        if self.direct.is_some() { 1 } else { self.layout.depth() as i64 }
    }

    pub(crate) fn is_direct(&self) -> bool {
        self.direct.is_some()
    }

    fn arrays(&self, b: &mut Builder<'_>, capacity: Index) -> [ValueId; 2] {
        let key = if self.direct.is_some() { self.layout.encoding.coordinate_type() } else { Type::index() };
        let keys = build::mul(b, capacity, self.width());
        [emit::array(b, keys, key), emit::array(b, capacity, self.layout.ty.element())]
    }

    pub(crate) fn start(&self, b: &mut Builder<'_>) -> Vec<ValueId> {
        [&self.arrays(b, FIRST_CAPACITY.into())[..], &[build::index(b, 0)]].concat()
    }

    /// The arrays of a list of exactly so many entries. Threads may then push different rows, each at its own count.
    pub(crate) fn reserve(&mut self, b: &mut Builder<'_>, entries: ValueId) -> [ValueId; 2] {
        self.is_reserved = true;
        self.arrays(b, entries.into())
    }

    /// The list's arrays, with room for one more entry.
    fn make_room(&self, b: &mut Builder<'_>, list: &[ValueId]) -> Vec<ValueId> {
        let (count, capacity) = (list[2], build::dim(b, list[1], 0));
        let is_full = compare(b, "eq", count, capacity);
        emit::update_if(b, Some(is_full), &list[..2], |b| {
            let grow = |(array, factor): (ValueId, i64)| {
                let length = build::mul(b, count, factor);
                let (length, ty) = (build::index(b, length), b.ty(array));
                b.op("memref.realloc").operand(array).operand(length).value(ty)
            };
            [(list[0], 2 * self.width()), (list[1], 2)].map(grow).to_vec()
        })
    }

    pub(crate) fn push(
        &self,
        b: &mut Builder<'_>,
        list: &[ValueId],
        coordinates: &[Index],
        value: ValueId,
    ) -> Vec<ValueId> {
        let (count, arrays) = (list[2], if self.is_reserved { list[..2].to_vec() } else { self.make_room(b, list) });
        let encoding = &self.layout.encoding;
        let mut keys: Vec<_> =
            encoding.dim_to_level.results.iter().map(|it| build::affine(b, it, coordinates, &[])).collect();
        let total = emit::next(b, count);
        if let Some(ends) = self.direct {
            let row = keys.drain(..self.layout.depth() - 1).enumerate().fold(Index::Const(0), |row, (level, key)| {
                let size = self.layout.level_size(b, &self.sizes, level);
                build::mul_add(b, row, size, key)
            });
            let (at, key) = (emit::next(b, row), build::index(b, keys[0]));
            assert_fits(b, key, encoding.coordinate_width, WIDE_COORDINATE);
            put_index(b, total, ends, at);
        }
        for (level, key) in (0i64..).zip(keys) {
            let at = build::mul_add(b, count, self.width(), level);
            put_index(b, key, arrays[0], at);
        }
        put(b, value, arrays[1], count);
        vec![arrays[0], arrays[1], total]
    }

    /// Uses up the list, and returns the sparse value.
    pub(crate) fn finish(&self, b: &mut Builder<'_>, list: &[ValueId], repeats: Repeats) -> ValueId {
        let (arrays, values) = match self.direct {
            Some(ends) => {
                assert_fits(b, list[2], self.layout.encoding.position_width, WIDE_POSITION);
                let rows = self.rows(b);
                close_gaps(b, ends, rows, LevelFormat::Compressed);
                (vec![ends, list[0]], list[1])
            }
            None => self.pack(b, list, repeats),
        };
        let arrays = arrays.into_iter().map(|array| emit::into_tensor(b, array)).collect();
        let values = emit::into_tensor(b, values);
        Storage { layout: self.layout.clone(), sizes: self.sizes.clone(), arrays, values }.join(b)
    }

    fn pack(&self, b: &mut Builder<'_>, list: &[ValueId], repeats: Repeats) -> (Vec<ValueId>, ValueId) {
        let (keys, count) = (list[0], list[2]);
        let mut packing = Packing {
            packer: self,
            keys,
            count,
            order: sorted_order(b, keys, self.layout.depth(), count),
            places: emit::zeros(b, count.into(), Type::index()),
            positions: Index::Const(1),
            arrays: Vec::new(),
        };
        (0..self.layout.depth()).for_each(|level| packing.add_level(b, level));
        let values = packing.values(b, list[1], repeats);
        [keys, list[1], packing.order, packing.places].into_iter().for_each(|array| build::dealloc(b, array));
        (packing.arrays, values)
    }
}

/// Goes over the sorted entries once for each level.
struct Packing<'a> {
    packer: &'a Packer,
    keys: ValueId,
    count: ValueId,
    order: ValueId,
    /// Each entry's position in the level that was added last.
    places: ValueId,
    /// The number of positions in that level.
    positions: Index,
    arrays: Vec<ValueId>,
}

impl Packing<'_> {
    fn key(&self, b: &mut Builder<'_>, entry: ValueId, level: usize) -> ValueId {
        let tuple = get(b, self.order, entry);
        let at = build::mul_add(b, tuple, self.packer.width(), level as i64);
        get(b, self.keys, at)
    }

    fn add_level(&mut self, b: &mut Builder<'_>, level: usize) {
        match self.packer.layout.format(level) {
            LevelFormat::Dense | LevelFormat::Batch => self.add_dense(b, level),
            LevelFormat::Singleton => self.add_singleton(b, level),
            _ => self.add_compressed(b, level),
        }
    }

    fn add_dense(&mut self, b: &mut Builder<'_>, level: usize) {
        let size = self.packer.layout.level_size(b, &self.packer.sizes, level);
        emit::each(b, self.count, |b, entry| {
            let (parent, key) = (get(b, self.places, entry), self.key(b, entry, level));
            let place = build::mul_add(b, parent, size, key);
            put_index(b, place, self.places, entry);
        });
        self.positions = build::mul(b, self.positions, size);
    }

    fn add_singleton(&mut self, b: &mut Builder<'_>, level: usize) {
        let layout = &self.packer.layout;
        if layout.coordinate_group(level).0 == level {
            self.arrays.push(emit::zeros(b, self.positions, layout.encoding.coordinate_type()));
        }
        let none = build::index(b, -1);
        build::for_loop(b, emit::upto(self.count), &[none, none], |b, entry, last| {
            let (place, key) = (get(b, self.places, entry), self.key(b, entry, level));
            let (is_elsewhere, is_same) = (compare(b, "ne", place, last[0]), compare(b, "eq", key, last[1]));
            let fits = build::binary(b, "arith.ori", is_elsewhere, is_same);
            build::assert(b, fits, "a singleton level would have two entries under one parent");
            self.put_coordinate(b, level, key, place);
            vec![place, key]
        });
    }

    fn put_coordinate(&self, b: &mut Builder<'_>, level: usize, key: ValueId, place: ValueId) {
        let layout = &self.packer.layout;
        assert_fits(b, key, layout.encoding.coordinate_width, WIDE_COORDINATE);
        let (first, width) = layout.coordinate_group(level);
        let at = build::mul_add(b, place, width, (level - first) as i64);
        put_index(b, key, *self.arrays.last().expect("the level's coordinates"), at);
    }

    fn add_compressed(&mut self, b: &mut Builder<'_>, level: usize) {
        let layout = &self.packer.layout;
        let is_loose = layout.format(level) == LevelFormat::LooseCompressed;
        let length = build::mul_add(b, self.positions, 1 + i64::from(is_loose), 1);
        let ends = emit::zeros(b, length, layout.element(Field::Positions(level)));
        let length = build::mul(b, self.count, layout.coordinate_group(level).1);
        self.arrays.extend([ends, emit::array(b, length, layout.encoding.coordinate_type())]);
        // Entries share a position if they agree down to the next level that is unique.
        let unique = (level..layout.depth()).find(|&below| layout.encoding.levels[below].unique);
        let compared: Vec<_> = (level..=unique.unwrap_or(level)).collect();
        let none = vec![build::index(b, -1); compared.len() + 2];
        let last = build::for_loop(b, emit::upto(self.count), &none, |b, entry, last| {
            let mut path = vec![get(b, self.places, entry)];
            path.extend(compared.iter().map(|&level| self.key(b, entry, level)));
            let mut place = emit::next(b, last[0]);
            if unique.is_some() {
                let same: Vec<_> = path.iter().zip(&last[1..]).map(|(&x, &y)| compare(b, "eq", x, y)).collect();
                let is_shared = emit::all(b, &same);
                place = build::select(b, is_shared, last[0], place);
            }
            self.put_coordinate(b, level, path[1], place);
            put(b, place, self.places, entry);
            let (end, at) = (emit::next(b, place), build::mul_add(b, path[0], 1 + i64::from(is_loose), 1));
            put_index(b, end, ends, at);
            [vec![place], path].concat()
        });
        let total = emit::next(b, last[0]);
        assert_fits(b, total, layout.encoding.position_width, WIDE_POSITION);
        close_gaps(b, ends, self.positions, layout.format(level));
        self.positions = total.into();
    }

    fn values(&self, b: &mut Builder<'_>, listed: ValueId, repeats: Repeats) -> ValueId {
        let (values, none) = (emit::zeros(b, self.positions, self.packer.layout.ty.element()), build::index(b, -1));
        build::for_loop(b, emit::upto(self.count), &[none], |b, entry, last| {
            let (place, tuple) = (get(b, self.places, entry), get(b, self.order, entry));
            let mut value = get(b, listed, tuple);
            if repeats == Repeats::Add {
                let is_repeat = compare(b, "eq", place, last[0]);
                value = emit::update_if(b, Some(is_repeat), &[value], |b| {
                    let earlier = get(b, values, place);
                    vec![emit::sum(b, earlier, value)]
                })[0];
            }
            put(b, value, values, place);
            vec![place]
        });
        values
    }
}

fn assert_fits(b: &mut Builder<'_>, index: ValueId, width: u32, message: &str) {
    if (1..63).contains(&width) {
        let fits = compare(b, "ult", index, 1i64 << width);
        build::assert(b, fits, message);
    }
}

/// A parent without entries ends where the one before it does.
fn close_gaps(b: &mut Builder<'_>, ends: ValueId, parents: Index, format: LevelFormat) {
    let (is_loose, start) = (format == LevelFormat::LooseCompressed, build::index(b, 0));
    build::for_loop(b, emit::upto(parents), &[start], |b, parent, start| {
        let at = build::mul_add(b, parent, 1 + i64::from(is_loose), 1);
        let end = get_index(b, ends, at);
        let end = build::max(b, end, start[0]);
        put_index(b, end, ends, at);
        if is_loose {
            let next_start = build::add(b, at, 1);
            put_index(b, end, ends, next_start);
        }
        if let LevelFormat::Structured { n, m } = format {
            let stored = build::sub(b, end, start[0]);
            let fits = compare(b, "ule", stored, i64::from(n));
            build::assert(b, fits, &format!("a block of a structured[{n}, {m}] level has more than {n} entries"));
        }
        vec![build::index(b, end)]
    });
}
