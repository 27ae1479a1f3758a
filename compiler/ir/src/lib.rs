//! MLIR's types, attributes and operations, and the verifier.
//!
//! A [`Module`] owns ops, blocks, regions and values in arenas. They are read through the copyable views [`Op`],
//! [`Block`], [`Region`] and [`Value`], and changed by id through the module or a [`Builder`]. [`Type`] and [`Attr`]
//! belong to no module. Nothing here knows a particular op: all such knowledge comes from an [`OpDef`].

mod absorb;
mod affine;
mod attr;
mod builder;
pub mod check;
mod def;
mod dense;
mod diagnostic;
mod dominance;
mod float;
mod intern;
pub mod limits;
mod memo;
mod module;
mod op;
pub mod print;
mod reach;
mod span;
mod symbols;
mod types;
mod uses;
pub mod verify;
mod view;

pub use absorb::Shift;
pub use affine::{AffineExpr, AffineMap, AffineOp, IntegerSet};
pub use attr::{Attr, AttrKind, Location, NamedAttr, find_attr, wrap_int};
pub use builder::{Builder, InsertPoint, OpBuilder, ValueMap};
pub use def::{
    Catalog, Check, CompatibleResults, DialectChecks, Infer, Instance, OpDef, OpHooks, OpInputs, OpKind, ParamDef,
    ParamHooks, ShapeOf, TraitChecks, VerifyEncoding,
};
pub use dense::{Dense, storage_bytes};
pub use diagnostic::{Code, Diagnostic, Error, Fix, Focus, Note, Result, Severity, Verdict, nearest};
pub use float::FloatKind;
pub use intern::{Interner, intern};
pub use module::{BlockId, Damage, Module, NewOp, OpId, RegionId, ResourceGroup, ValueId};
pub use op::{OPERAND_SEGMENTS, Op, PROPERTIES, RESULT_SEGMENTS};
pub use rilm_ods::spec::{self, Flag};
pub use span::{Place, Span};
pub use types::{
    DYNAMIC, Signedness, Type, TypeKind, compatible_shapes, row_major_strides, static_product, static_sum,
};
pub use view::{Block, Region, Value, Values};
