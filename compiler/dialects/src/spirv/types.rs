//! Reading SPIR-V's types. An enum among their parameters is held as its dialect attribute.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Catalog, Type};
use rilm_syntax::Hooks;

use crate::shared::query::items;
use crate::shared::types::dialect_type;

#[derive(Clone, Debug)]
pub enum SpirvType {
    Array {
        element: Type,
        count: u32,
        stride: Option<u32>,
    },
    RuntimeArray {
        element: Type,
        stride: Option<u32>,
    },
    Pointer {
        pointee: Type,
        class: &'static Attr,
    },
    Image(Image),
    SampledImage(Type),
    Struct(Struct),
    Matrix {
        column: Type,
        columns: u32,
    },
    CooperativeMatrix {
        element: Type,
        rows: u32,
        columns: u32,
        scope: &'static Attr,
        usage: &'static Attr,
    },
    /// Without a shape it is unranked.
    Tensor {
        element: Type,
        shape: Option<&'static [i64]>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub element: Type,
    pub dim: &'static Attr,
    pub depth: &'static Attr,
    pub arrayed: &'static Attr,
    pub sampling: &'static Attr,
    pub sampler_use: &'static Attr,
    pub format: &'static Attr,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Option<&'static str>,
    /// It only names a struct that encloses it, and so has no members here.
    pub is_reference: bool,
    pub members: Vec<Member>,
    pub decorations: Vec<Decoration>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub ty: Type,
    pub offset: Option<u32>,
    pub decorations: Vec<Decoration>,
}

#[derive(Clone, Copy, Debug)]
pub struct Decoration {
    pub kind: &'static Attr,
    pub value: Option<&'static Attr>,
}

fn number(attr: &Attr) -> Option<u32> {
    attr.as_int().map(|value| value as u32)
}

fn decorations(list: &'static Attr) -> Vec<Decoration> {
    let pairs = list.as_array().unwrap_or_default().iter().filter_map(Attr::as_array);
    pairs.map(|pair| Decoration { kind: &pair[0], value: pair[1].present() }).collect()
}

fn member(attr: &'static Attr) -> Option<Member> {
    let [ty, offset, list] = attr.as_array()? else { return None };
    Some(Member { ty: ty.as_type()?, offset: number(offset), decorations: decorations(list) })
}

/// The members of a struct, undecoded: [`SpirvType::of`] takes time for each.
fn struct_members(ty: Type) -> Option<&'static [Attr]> {
    Some(items(ty.instance_of("spirv.struct")?.params.get(1)))
}

impl SpirvType {
    /// `None` for a builtin type, and for that of another dialect.
    pub fn of(ty: Type) -> Option<SpirvType> {
        let instance = ty.instance()?;
        Some(match (instance.def.name, instance.params.as_slice()) {
            ("spirv.array", [element, count, stride]) => {
                SpirvType::Array { element: element.as_type()?, count: number(count)?, stride: number(stride) }
            }
            ("spirv.rtarray", [element, stride]) => {
                SpirvType::RuntimeArray { element: element.as_type()?, stride: number(stride) }
            }
            ("spirv.ptr", [pointee, class]) => SpirvType::Pointer { pointee: pointee.as_type()?, class },
            ("spirv.image", [element, dim, depth, arrayed, sampling, sampler_use, format]) => {
                let element = element.as_type()?;
                SpirvType::Image(Image { element, dim, depth, arrayed, sampling, sampler_use, format })
            }
            ("spirv.sampled_image", [image]) => SpirvType::SampledImage(image.as_type()?),
            ("spirv.struct", [name, members, list]) => SpirvType::Struct(Struct {
                name: name.as_str(),
                is_reference: members.present().is_none(),
                members: members.as_array().unwrap_or_default().iter().filter_map(member).collect(),
                decorations: decorations(list),
            }),
            ("spirv.matrix", [column, columns]) => {
                SpirvType::Matrix { column: column.as_type()?, columns: number(columns)? }
            }
            ("spirv.coopmatrix", [element, _, scope, usage]) => SpirvType::CooperativeMatrix {
                element: element.as_type()?,
                rows: *ty.shape().first()? as u32,
                columns: *ty.shape().last()? as u32,
                scope,
                usage,
            },
            ("spirv.arm.tensor", [element, shape]) => {
                SpirvType::Tensor { element: element.as_type()?, shape: shape.as_dense_array() }
            }
            _ => return None,
        })
    }

    /// What a pointer points to.
    pub fn pointee(ty: Type) -> Option<Type> {
        ty.instance_of("spirv.ptr")?.params[0].as_type()
    }

    /// Equality, where a struct that is only named equals the struct of that name.
    pub(super) fn same(a: Type, b: Type) -> bool {
        a == b
            || match (SpirvType::of(a), SpirvType::of(b)) {
                (Some(SpirvType::Struct(a)), Some(SpirvType::Struct(b))) => a.name.is_some() && a.name == b.name,
                (
                    Some(SpirvType::Pointer { pointee, class }),
                    Some(SpirvType::Pointer { pointee: to, class: other }),
                ) => class == other && SpirvType::same(pointee, to),
                _ => false,
            }
    }

    /// The type of a member or an element of a composite. Only for a struct must `index` be in range.
    pub fn part(ty: Type, index: usize) -> Option<Type> {
        if ty.is_vector() {
            return Some(ty.element());
        }
        if let Some(members) = struct_members(ty) {
            return Some(member(members.get(index)?)?.ty);
        }
        match SpirvType::of(ty)? {
            SpirvType::Array { element, .. }
            | SpirvType::RuntimeArray { element, .. }
            | SpirvType::Matrix { column: element, .. }
            | SpirvType::CooperativeMatrix { element, .. }
            | SpirvType::Tensor { element, .. } => Some(element),

            _ => None,
        }
    }
}

/// `class` is a `#spirv.storage_class`.
pub(super) fn pointer_type(catalog: &'static dyn Catalog, pointee: Type, class: Attr) -> Type {
    dialect_type(catalog, "spirv.ptr", vec![Attr::of_type(pointee), class]).expect("the dialect defines it")
}

/// The keyword of a pointer's storage class; empty for any other type.
pub(super) fn storage_class(pointer: Type) -> &'static str {
    pointer.instance_of("spirv.ptr").map_or("", |it| super::keyword(&it.params[1]))
}

/// The element of a vector; any other type is its own.
pub(super) fn scalar_of(ty: Type) -> Type {
    if ty.is_vector() { ty.element() } else { ty }
}

pub(super) fn is_scalar(ty: Type) -> bool {
    matches!((ty.is_int(), ty.width()), (true, Some(1 | 8)) | (_, Some(16 | 32 | 64)))
}

pub(super) fn is_composite(ty: Type) -> bool {
    struct_members(ty).is_some()
        || match SpirvType::of(ty) {
            Some(kind) => !matches!(kind, SpirvType::Pointer { .. } | SpirvType::Image(_) | SpirvType::SampledImage(_)),
            None => ty.is_vector() && matches!(ty.shape(), [2 | 3 | 4 | 8 | 16]) && is_scalar(ty.element()),
        }
}

/// How many members, elements or columns a composite has, if its type tells.
pub(super) fn part_count(ty: Type) -> Option<i64> {
    if let Some(members) = struct_members(ty) {
        return Some(members.len() as i64);
    }
    match SpirvType::of(ty) {
        Some(SpirvType::Array { count, .. } | SpirvType::Matrix { columns: count, .. }) => Some(count.into()),

        Some(SpirvType::Tensor { .. }) => ty.element_count(),
        _ => ty.element_count().filter(|_| ty.is_vector()),
    }
}

/// That of a scalar, a whole vector or a pointer.
pub(super) fn bit_width(ty: Type) -> i64 {
    scalar_of(ty).width().map_or(64, |width| i64::from(width).saturating_mul(part_count(ty).unwrap_or(1)))
}

fn element_type(ty: Type) -> Option<Type> {
    match SpirvType::of(ty)? {
        SpirvType::Image(image) => Some(image.element),
        SpirvType::Matrix { column, .. } => Some(column.element()),
        _ => SpirvType::part(ty, 0),
    }
}

pub(super) fn register(hooks: &mut Hooks) {
    macro_rules! class {
        ($class:literal, $name:literal) => {
            ($class, Function::TypeTest(|ty| ty.instance_of($name).is_some()))
        };
    }
    hooks.checks.functions.extend([
        class!("ArrayType", "spirv.array"),
        class!("RuntimeArrayType", "spirv.rtarray"),
        class!("PointerType", "spirv.ptr"),
        class!("ImageType", "spirv.image"),
        class!("SampledImageType", "spirv.sampled_image"),
        class!("StructType", "spirv.struct"),
        class!("MatrixType", "spirv.matrix"),
        class!("CooperativeMatrixType", "spirv.coopmatrix"),
        class!("TensorArmType", "spirv.arm.tensor"),
        // A graph's type is written, and held, as a function's.
        ("GraphType", Function::TypeTest(|ty| ty.signature().is_some())),
        ("getUnaryOpResultType", Function::TypeOf(|ty| Some(ty.with_element(Type::i1())))),
        ("getElementType", Function::TypeOf(element_type)),
        ("getPointeeType", Function::TypeOf(SpirvType::pointee)),
        ("getImageType", Function::TypeOf(|ty| ty.instance_of("spirv.sampled_image")?.params[0].as_type())),
    ]);
}
