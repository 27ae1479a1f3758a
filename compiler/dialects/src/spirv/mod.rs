//! The `spirv` dialect. Its types and its target attributes are not in ODS, so they are defined here.

mod abi;
mod arithmetic;
mod casts;
mod composite;
mod constant;
mod control;
mod extended;
mod function;
mod group;
mod image;
mod matrix;
mod memory;
mod module;
mod specialization;
mod syntax;
mod target;
mod type_syntax;
mod types;
mod variable;

use rilm_ir::{Attr, Result};
use rilm_syntax::{Hooks, Parser};

pub use crate::shared::enum_case;

pub use target::{Requirements, TargetEnv};
pub use types::{Decoration, Image, Member, SpirvType, Struct};

pub(crate) fn register(hooks: &mut Hooks) {
    abi::register(hooks);
    arithmetic::register(hooks);
    casts::register(hooks);
    composite::register(hooks);
    constant::register(hooks);
    control::register(hooks);
    extended::register(hooks);
    function::register(hooks);
    group::register(hooks);
    image::register(hooks);
    matrix::register(hooks);
    memory::register(hooks);
    module::register(hooks);
    specialization::register(hooks);
    target::register(hooks);
    type_syntax::register(hooks);
    types::register(hooks);
    variable::register(hooks);
}

/// A bare keyword as a case of the enum attribute `name`. An unknown one follows `complaint` in the error.
fn parse_case(p: &mut Parser<'_>, name: &str, complaint: &str) -> Result<Attr> {
    let start = p.span();
    let keyword = p.keyword()?;
    let close = if complaint.ends_with('\'') { "'" } else { "" };
    enum_case(p.registry, name, keyword).ok_or_else(|| p.error_at(start, format!("{complaint}{keyword}{close}")))
}

fn keyword(case: &Attr) -> &'static str {
    case.enum_keyword().unwrap_or_default()
}
