//! The interpreter of declarative assembly formats.

use rilm_ir::print::AttrPrinter;
use rilm_ir::spec::{OpSpec, ParamSpec};
use rilm_ir::{Attr, Instance, Op, Result};

use crate::{Hooks, OpState, Parser, Printer, Registry};

#[derive(Clone, Copy)]
pub struct Directive;

#[derive(Clone, Copy)]
pub struct ParamDirective;

pub(crate) struct OpFormat;

impl OpFormat {
    /// `None` if the op has no format, or one with a directive that none of `hooks` has.
    pub fn bind(_registry: &'static Registry, _spec: &'static OpSpec, hooks: &[&Hooks]) -> Option<OpFormat> {
        hooks.iter().any(|hooks| hooks.directives.contains_key("")).then_some(OpFormat)
    }

    pub fn parse(&self, _p: &mut Parser<'_>, _state: &mut OpState) -> Result {
        Ok(())
    }

    pub fn print(&self, _p: &mut Printer<'_>, _op: Op<'_>) {}
}

pub(crate) struct ParamFormat;

impl ParamFormat {
    /// `None` if its syntax is not known.
    pub fn bind(_registry: &'static Registry, _spec: &'static ParamSpec, hooks: &[&Hooks]) -> Option<ParamFormat> {
        hooks.iter().any(|hooks| hooks.param_directives.contains_key("")).then_some(ParamFormat)
    }

    /// `self_type` is the type written after the attribute, or implied by its place.
    pub fn parse(&self, _p: &mut Parser<'_>, _self_type: Option<rilm_ir::Type>) -> Result<Vec<Attr>> {
        Ok(Vec::new())
    }

    pub fn print(&self, _p: &mut AttrPrinter, _instance: &Instance) {}
}
