//! Reading and making `#sparse_tensor.encoding`.

use std::fmt;
use std::ops::Range;

use rilm_ir::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Catalog, DYNAMIC, Instance, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LevelFormat {
    Dense,
    Batch,
    Compressed,
    LooseCompressed,
    Singleton,
    /// At most `n` of each `m` entries are stored.
    Structured {
        n: u8,
        m: u8,
    },
}

impl LevelFormat {
    pub(super) const PLAIN: [LevelFormat; 5] =
        [Self::Dense, Self::Batch, Self::Compressed, Self::LooseCompressed, Self::Singleton];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Dense => "dense",
            Self::Batch => "batch",
            Self::Compressed => "compressed",
            Self::LooseCompressed => "loose_compressed",
            Self::Singleton => "singleton",
            Self::Structured { .. } => "structured",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LevelType {
    pub format: LevelFormat,
    pub unique: bool,
    pub ordered: bool,
    /// A singleton level whose coordinates have an array of their own.
    pub soa: bool,
}

impl LevelType {
    /// Unique and ordered.
    pub fn new(format: LevelFormat) -> LevelType {
        LevelType { format, unique: true, ordered: true, soa: false }
    }

    pub fn has_positions(self) -> bool {
        matches!(self.format, LevelFormat::Compressed | LevelFormat::LooseCompressed)
    }

    pub fn has_coordinates(self) -> bool {
        !matches!(self.format, LevelFormat::Dense | LevelFormat::Batch)
    }

    pub fn is_singleton(self) -> bool {
        self.format == LevelFormat::Singleton
    }

    fn pack(self) -> i64 {
        let plain = LevelFormat::PLAIN.iter().position(|&format| format == self.format);
        let (n, m) = if let LevelFormat::Structured { n, m } = self.format { (n, m) } else { (0, 0) };
        let format = plain.unwrap_or(LevelFormat::PLAIN.len()) as u8;
        i64::from_le_bytes([format, n, m, self.unique.into(), self.ordered.into(), self.soa.into(), 0, 0])
    }

    fn unpack(packed: i64) -> LevelType {
        let [format, n, m, unique, ordered, soa, ..] = packed.to_le_bytes();
        let format = LevelFormat::PLAIN.get(usize::from(format)).copied().unwrap_or(LevelFormat::Structured { n, m });
        LevelType { format, unique: unique != 0, ordered: ordered != 0, soa: soa != 0 }
    }
}

impl fmt::Display for LevelType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.format.keyword())?;
        if let LevelFormat::Structured { n, m } = self.format {
            write!(f, "[{n}, {m}]")?;
        }
        let properties = [(!self.unique, "nonunique"), (!self.ordered, "nonordered"), (self.soa, "soa")];
        let names: Vec<_> = properties.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect();
        if names.is_empty() { Ok(()) } else { write!(f, "({})", names.join(", ")) }
    }
}

/// The part of a dimension that a sliced tensor shows. Each number may be [`DYNAMIC`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    pub offset: i64,
    pub size: i64,
    pub stride: i64,
}

impl Slice {
    pub(super) const NAME: &str = "sparse_tensor.slice";
    pub(super) const WHOLE: Slice = Slice { offset: 0, size: DYNAMIC, stride: 1 };

    pub(super) fn from_attr(attr: &Attr) -> Option<Slice> {
        let [offset, size, stride] = attr.instance_of(Self::NAME)?.params.as_slice() else { return None };
        Some(Slice { offset: offset.as_int()?, size: size.as_int()?, stride: stride.as_int()? })
    }
}

/// One of the index arrays that hold a sparse tensor, with its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Positions(usize),
    Coordinates(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub levels: Vec<LevelType>,
    pub dim_to_level: AffineMap,
    /// 0 stands for `index`.
    pub position_width: u32,
    pub coordinate_width: u32,
    /// The value of every stored element, if all have the same.
    pub explicit_value: Option<Attr>,
    pub implicit_value: Option<Attr>,
    /// One a dimension, or none.
    pub slices: Vec<Slice>,
}

impl Encoding {
    pub const NAME: &str = "sparse_tensor.encoding";

    /// One level a dimension, in their order.
    pub fn new(levels: Vec<LevelType>) -> Encoding {
        Encoding {
            dim_to_level: AffineMap::identity(levels.len()),
            levels,
            position_width: 0,
            coordinate_width: 0,
            explicit_value: None,
            implicit_value: None,
            slices: Vec::new(),
        }
    }

    /// The encoding attribute of a sparse tensor or a storage specifier.
    pub fn attr_of(ty: Type) -> Option<&'static Attr> {
        let specified = || ty.instance_of("sparse_tensor.storage_specifier")?.params.first();
        ty.encoding().or_else(specified).filter(|attr| attr.instance_of(Self::NAME).is_some())
    }

    /// `None` for a type that is not sparse.
    pub fn of(ty: Type) -> Option<Encoding> {
        Encoding::from_attr(Encoding::attr_of(ty)?)
    }

    /// That of any ranked tensor: all levels are dense if it has none.
    pub fn or_dense(ty: Type) -> Encoding {
        Encoding::of(ty).unwrap_or_else(|| Encoding::new(vec![LevelType::new(LevelFormat::Dense); ty.rank()]))
    }

    pub fn from_attr(attr: &Attr) -> Option<Encoding> {
        Encoding::from_params(&attr.instance_of(Self::NAME)?.params)
    }

    pub(super) fn from_params(params: &[Attr]) -> Option<Encoding> {
        let [levels, map, _, positions, coordinates, explicit, implicit, slices] = params else { return None };
        let slices = slices.as_dense_array()?.chunks_exact(3);
        Some(Encoding {
            levels: levels.as_dense_array()?.iter().copied().map(LevelType::unpack).collect(),
            dim_to_level: map.as_affine_map()?.clone(),
            position_width: positions.as_int()? as u32,
            coordinate_width: coordinates.as_int()? as u32,
            explicit_value: explicit.present().cloned(),
            implicit_value: implicit.present().cloned(),
            slices: slices.map(|slice| Slice { offset: slice[0], size: slice[1], stride: slice[2] }).collect(),
        })
    }

    /// The map from levels back to dimensions follows from the other, so its place stays empty.
    pub(super) fn to_params(&self) -> Vec<Attr> {
        vec![
            Attr::i64_array(self.levels.iter().map(|level| level.pack())),
            Attr::affine_map(self.dim_to_level.clone()),
            Attr::absent(),
            Attr::i64(self.position_width.into()),
            Attr::i64(self.coordinate_width.into()),
            self.explicit_value.clone().unwrap_or_else(Attr::absent),
            self.implicit_value.clone().unwrap_or_else(Attr::absent),
            Attr::i64_array(self.slices.iter().flat_map(|slice| [slice.offset, slice.size, slice.stride])),
        ]
    }

    pub fn to_attr(&self, catalog: &'static dyn Catalog) -> Attr {
        let def = catalog.attr_def(Self::NAME).expect("the dialect defines it");
        Attr::new(AttrKind::Dialect(Instance { def, params: self.to_params() }))
    }

    pub(super) fn dim_rank(&self) -> usize {
        self.dim_to_level.dims
    }

    pub fn position_type(&self) -> Type {
        index_type(self.position_width)
    }

    pub fn coordinate_type(&self) -> Type {
        index_type(self.coordinate_width)
    }

    pub fn batch_rank(&self) -> usize {
        self.levels.iter().take_while(|level| level.format == LevelFormat::Batch).count()
    }

    /// The map back from levels, if the map to them is a permutation or cuts dimensions into blocks.
    pub fn level_to_dim(&self) -> Option<AffineMap> {
        let map = &self.dim_to_level;
        if map.symbols > 0 || !(map.is_permutation() || self.is_blocked()) {
            return None;
        }
        let dimension = |dim| {
            let part = |op| {
                let mut levels = map.results.iter().enumerate();
                levels.find_map(|(level, expr)| Some((level, cut(expr, op).filter(|cut| cut.0 == dim)?.1)))
            };
            map.position_of(dim).map(AffineExpr::Dim).or_else(|| {
                let ((block, size), (within, _)) = (part(AffineOp::FloorDiv)?, part(AffineOp::Mod)?);
                Some(AffineExpr::Dim(block) * AffineExpr::Const(size) + AffineExpr::Dim(within))
            })
        };
        Some(AffineMap::new(map.results.len(), 0, (0..map.dims).map(dimension).collect::<Option<Vec<_>>>()?))
    }

    /// Each level is a whole dimension, its `floordiv`, or after that its `mod` by the same size; and there is a `mod`.
    pub fn is_blocked(&self) -> bool {
        let (mut sizes, mut has_block) = (vec![None; self.dim_rank()], false);
        let fits = self.dim_to_level.results.iter().all(|expr| {
            if let Some((dim, size)) = cut(expr, AffineOp::Mod) {
                has_block = true;
                return sizes[dim] == Some(size);
            }
            let whole = expr.as_dim().map(|dim| (dim, 0));
            whole
                .or_else(|| cut(expr, AffineOp::FloorDiv))
                .is_some_and(|(dim, size)| sizes[dim].replace(size).is_none())
        });
        fits && has_block
    }

    /// The size of each level of a tensor with this shape; some may be [`DYNAMIC`].
    pub(super) fn level_shape(&self, shape: &[i64]) -> Vec<i64> {
        let last_of = |(dim, &size): (usize, &i64)| {
            if size == DYNAMIC { AffineExpr::Dim(dim) } else { AffineExpr::Const(size - 1) }
        };
        let last: Vec<_> = shape.iter().enumerate().map(last_of).collect();
        let size = |expr: &AffineExpr| {
            let expr = expr.substitute(&last, &[]);
            let modulus = expr.with_const(AffineOp::Mod).map(|(_, modulus)| modulus);
            expr.as_const().map(|last| last.saturating_add(1)).or(modulus).unwrap_or(DYNAMIC)
        };
        self.dim_to_level.results.iter().map(size).collect()
    }

    /// Each run of a compressed level and the singleton levels after it.
    fn coo_segments(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.levels.len()).filter(|&level| self.levels[level].has_positions());
        let singletons = |start: usize| self.levels[start + 1..].iter().take_while(|it| it.is_singleton()).count();
        starts.map(move |start| start..start + 1 + singletons(start)).filter(|segment| segment.len() > 1)
    }

    /// The levels whose coordinates are interleaved in one array.
    pub fn interleaved_levels(&self) -> Option<Range<usize>> {
        self.coo_segments().next().filter(|segment| !self.levels[segment.start + 1].soa)
    }

    /// Whether it is one list of coordinate tuples, all distinct.
    pub fn is_coo(&self) -> bool {
        let [first, rest @ ..] = self.levels.as_slice() else { return false };
        first.has_positions() && rest.iter().all(|level| level.is_singleton()) && rest.last().unwrap_or(first).unique
    }

    /// The index arrays in the order that `sparse_tensor.assemble` takes them.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        for (index, level) in self.levels.iter().enumerate() {
            fields.extend(level.has_positions().then_some(Field::Positions(index)));
            let has_array = level.has_coordinates() && (level.soa || !level.is_singleton());
            fields.extend(has_array.then_some(Field::Coordinates(index)));
        }
        fields
    }
}

fn index_type(width: u32) -> Type {
    if width == 0 { Type::index() } else { Type::int(width) }
}

/// The dimension and the size in `dimension op size`.
pub(super) fn cut(expr: &AffineExpr, op: AffineOp) -> Option<(usize, i64)> {
    let (dim, size) = expr.with_const(op).filter(|&(_, size)| size > 0)?;
    Some((dim.as_dim()?, size))
}
