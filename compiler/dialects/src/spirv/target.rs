//! `#spirv.vce` and `#spirv.target_env`: what a module needs, and what a device has.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Instance, Op, Result};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};

use super::{keyword, parse_case};

/// A version, capabilities and extensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirements {
    /// The `5` of version 1.5.
    pub minor_version: u8,
    /// As written, without those that they imply.
    pub capabilities: Vec<&'static str>,
    pub extensions: Vec<&'static str>,
}

impl Requirements {
    /// Reads a `#spirv.vce`.
    pub fn of(attr: &Attr) -> Option<Requirements> {
        let [version, capabilities, extensions] = attr.instance_of("spirv.vce")?.params.as_slice() else { return None };
        let keywords = |list: &Attr| list.as_array().unwrap_or_default().iter().map(keyword).collect();
        Some(Requirements {
            minor_version: version.enum_value()? as u8,
            capabilities: keywords(capabilities),
            extensions: keywords(extensions),
        })
    }

    /// Whether it lists the capability, or one that implies it.
    pub fn has_capability(&self, wanted: &str) -> bool {
        fn implies(capability: rspirv::spirv::Capability, wanted: rspirv::spirv::Capability) -> bool {
            let implied = || rspirv::dr::Operand::Capability(capability).required_capabilities();
            capability == wanted || implied().into_iter().any(|each| implies(each, wanted))
        }
        let follows_from = |listed: &str| Some(implies(listed.parse().ok()?, wanted.parse().ok()?));
        self.capabilities.iter().any(|&listed| listed == wanted || follows_from(listed) == Some(true))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    pub offers: Requirements,
    limits: Attr,
}

impl TargetEnv {
    pub const ATTR: &str = "spirv.target_env";

    /// That of the op, or of the nearest one around it that has one.
    pub fn around(op: Op<'_>) -> Option<TargetEnv> {
        let mut ops = std::iter::once(op).chain(op.ancestors());
        let params = &ops.find_map(|op| op.attr(Self::ATTR)?.instance_of(Self::ATTR))?.params;
        Some(TargetEnv { offers: Requirements::of(&params[0])?, limits: params[5].clone() })
    }

    /// A parameter of its `#spirv.resource_limits`.
    pub fn limit(&self, name: &str) -> Option<&Attr> {
        self.limits.instance()?.param(name)
    }
}

pub(super) fn register(hooks: &mut Hooks) {
    hooks.attr("vce").syntax(|p| p.enclosed("", parse_triple), print_triple);
    hooks.attr("target_env").syntax(|p| p.enclosed("", parse_target_env), print_target_env);
    hooks.checks.functions.push(("VerCapExtAttr", Function::AttrTest(|attr| attr.instance_of("spirv.vce").is_some())));
}

fn parse_triple(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let mut params = vec![parse_case(p, "spirv.version", "unknown version: ")?];
    for (name, complaint) in [("spirv.capability", "unknown capability: "), ("spirv.ext", "unknown extension: ")] {
        p.expect(TokenKind::Comma)?;
        params.push(Attr::array(p.list(Delimiter::Square, |p| parse_case(p, name, complaint))?));
    }
    Ok(params)
}

fn print_triple(p: &mut AttrPrinter, it: &Instance) {
    write!(p, "<{}", keyword(&it.params[0]));
    for list in &it.params[1..] {
        p.str(", [");
        p.list(list.as_array().unwrap_or_default(), |p, case| p.str(keyword(case)));
        p.str("]");
    }
    p.str(">");
}

fn parse_attr_named(p: &mut Parser<'_>, name: &str) -> Result<Attr> {
    p.attr_of_class("", None, |attr| attr.instance_of(name).is_some())
}

/// The triple, the client API, the vendor, the device's type and number, and the limits.
fn parse_target_env(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let known = |case: Attr| if keyword(&case) == "Unknown" { Attr::absent() } else { case };
    let mut params = vec![Attr::absent(); 6];
    params[0] = parse_attr_named(p, "spirv.vce")?;
    p.expect(TokenKind::Comma)?;
    if p.eat_keyword("api") {
        p.expect(TokenKind::Equal)?;
        params[1] = known(parse_case(p, "spirv.client_api", "unknown client API: ")?);
        p.expect(TokenKind::Comma)?;
    }
    if p.at(TokenKind::Word) {
        params[2] = known(parse_case(p, "spirv.vendor", "unknown vendor: ")?);
        if p.eat(TokenKind::Colon) {
            params[3] = known(parse_case(p, "spirv.device_type", "unknown device type: ")?);
            if p.eat(TokenKind::Colon) {
                params[4] = Attr::i64(p.integer::<u32>()?.into());
            }
        }
        p.expect(TokenKind::Comma)?;
    }
    params[5] = parse_attr_named(p, "spirv.resource_limits")?;
    Ok(params)
}

fn print_target_env(p: &mut AttrPrinter, it: &Instance) {
    p.str("<");
    p.attr(&it.params[0]);
    if let Some(api) = it.params[1].present() {
        write!(p, ", api={}", keyword(api));
    }
    for (separator, part) in [", ", ":", ":"].into_iter().zip(it.params[2..5].iter().map_while(Attr::present)) {
        p.str(separator);
        match part.enum_keyword() {
            Some(keyword) => p.str(keyword),
            None => p.untyped_attr(part),
        }
    }
    p.str(", ");
    p.attr(&it.params[5]);
    p.str(">");
}
