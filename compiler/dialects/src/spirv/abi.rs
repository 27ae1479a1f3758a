//! The `spirv.*` attributes that may stand on other dialects' ops, and on arguments and results.

use rilm_ir::{Attr, Instance, NamedAttr, Op, Result, Type, Verdict};
use rilm_syntax::{AttrPrinter, Hooks, Parser, TokenKind};

use super::{TargetEnv, keyword, parse_case};
use crate::shared::function::signature;

/// Where the host binds an argument of an entry point.
struct InterfaceVariable {
    descriptor_set: u32,
    binding: u32,
    storage_class: Option<&'static str>,
}

impl InterfaceVariable {
    const ATTR: &str = "spirv.interface_var_abi";

    fn of(attr: &Attr) -> Option<InterfaceVariable> {
        attr.instance_of(Self::ATTR).and_then(Self::of_instance)
    }

    fn of_instance(it: &Instance) -> Option<InterfaceVariable> {
        Some(InterfaceVariable {
            descriptor_set: it.params[0].as_int()? as u32,
            binding: it.params[1].as_int()? as u32,
            storage_class: it.params[2].present().map(keyword),
        })
    }
}

pub(super) fn register(hooks: &mut Hooks) {
    hooks.attr("interface_var_abi").syntax(|p| p.enclosed("", parse_variable), print_variable);
    hooks.checks.op_attr = Some(verify_on_op);
    hooks.checks.argument_attr =
        Some(|op, index, attr| verify_on_value(op, signature(op).unwrap_or_default().0.get(index), attr));
    hooks.checks.result_attr = Some(verify_on_result);
}

fn parse_variable(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let mut params = Vec::new();
    for (before, what) in [(TokenKind::LParen, "descriptor set"), (TokenKind::Comma, "binding")] {
        p.expect(before)?;
        let number = p.optional_integer::<u32>()?.ok_or_else(|| p.error(format!("missing {what}")))?;
        params.push(Attr::i64(number.into()));
    }
    p.expect(TokenKind::RParen)?;
    params.push(match p.eat(TokenKind::Comma) {
        true => parse_case(p, "spirv.storage_class", "unknown storage class: ")?,
        false => Attr::absent(),
    });
    Ok(params)
}

fn print_variable(p: &mut AttrPrinter, it: &Instance) {
    let Some(variable) = InterfaceVariable::of_instance(it) else { return };
    write!(p, "<({}, {})", variable.descriptor_set, variable.binding);
    if let Some(class) = variable.storage_class {
        write!(p, ", {class}");
    }
    p.str(">");
}

fn verify_on_op(op: Op<'_>, attr: &NamedAttr) -> Verdict {
    let name = attr.name;
    Err(op.plain_error(match name {
        TargetEnv::ATTR | "spirv.entry_point_abi" if attr.value.instance_of(name).is_some() => return Ok(()),
        TargetEnv::ATTR => format!("'{name}' must be a spirv::TargetEnvAttr"),
        "spirv.entry_point_abi" => format!("'{name}' attribute must be an entry point ABI attribute"),
        _ => format!("found unsupported '{name}' attribute on operation"),
    }))
}

fn verify_on_value(op: Op<'_>, ty: Option<&Type>, attr: &NamedAttr) -> Verdict {
    let name = attr.name;
    Err(op.plain_error(match (name, InterfaceVariable::of(&attr.value)) {
        (InterfaceVariable::ATTR, None) => format!("'{name}' must be a spirv::InterfaceVarABIAttr"),
        (InterfaceVariable::ATTR, Some(it)) if it.storage_class.is_some() && ty.is_some_and(|ty| !ty.is_scalar()) => {
            format!("'{name}' attribute cannot specify storage class when attaching to a non-scalar value")
        }
        ("spirv.decoration", _) if attr.value.instance_of(name).is_none() => {
            format!("'{name}' must be a spirv::DecorationAttr")
        }
        (InterfaceVariable::ATTR | "spirv.decoration", _) => return Ok(()),
        _ => format!("found unsupported '{name}' attribute on region argument"),
    }))
}

fn verify_on_result(op: Op<'_>, index: usize, attr: &NamedAttr) -> Verdict {
    if op.is("spirv.ARM.Graph") {
        return verify_on_value(op, signature(op).unwrap_or_default().1.get(index), attr);
    }
    Err(op
        .plain_error("cannot attach SPIR-V attributes to region result which is not part of a spirv::GraphARMOp type"))
}
