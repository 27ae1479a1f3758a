//! Decorations, which stand on an op as attributes with their names in snake case.

use rilm_dialects::spirv::enum_case;
use rilm_ir::{Attr, Op, Result};
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, FPFastMathMode, FPRoundingMode, LinkageType, Word};

use super::Serializer;
use super::types::enum_number;
use crate::assembly::literal;

impl<'m> Serializer<'m> {
    pub(super) fn decorate_from_attrs(&mut self, id: Word, op: Op<'m>) -> Result {
        let catalog = op.module().catalog();
        let cases = catalog.attr_def("spirv.decoration").and_then(|def| def.spec?.enumeration());
        for attr in op.attrs() {
            // That of a load or a store is an operand.
            let is_operand = attr.name == "alignment" && op.is_inherent(attr.name);
            let name = attr.name.replace('_', "");
            let case = cases.and_then(|cases| cases.cases.iter().find(|case| case.keyword.eq_ignore_ascii_case(&name)));
            let Some(kind) =
                case.and_then(|case| enum_case(catalog, "spirv.decoration", case.keyword)).filter(|_| !is_operand)
            else {
                continue;
            };
            let values = attr.value.as_array().unwrap_or(std::slice::from_ref(&attr.value));
            values.iter().try_for_each(|value| self.decorate(id, None, &kind, Some(value)))?;
        }
        Ok(())
    }

    pub(super) fn decorate(&mut self, id: Word, member: Option<u32>, kind: &Attr, value: Option<&Attr>) -> Result {
        let decoration = self.case(Some(kind), Decoration::from_u32)?;
        self.checked(decoration);
        let wanted = Operand::from(decoration).additional_operands().len();
        let operands = value.filter(|_| wanted > 0).map_or(Some(Vec::new()), |value| operands(decoration, value));
        let operands = operands.filter(|operands| operands.len() >= wanted);
        let operands =
            operands.ok_or_else(|| self.refusal(format_args!(": the decoration {decoration:?} has a wrong value")))?;
        match member {
            Some(member) => self.out.decorate_member(id, member, decoration, &operands),
            None => self.out.decorate(id, decoration, &operands),
        }
        Ok(())
    }
}

fn operands(decoration: Decoration, value: &Attr) -> Option<Vec<Operand>> {
    let (number, params) = (value.enum_value().map(|number| number as u32), value.instance().map(|it| &it.params[..]));
    Some(match (decoration, value.as_str(), params) {
        (Decoration::BuiltIn, Some(name), _) => vec![name.parse::<BuiltIn>().ok()?.into()],
        (Decoration::BuiltIn, ..) => vec![BuiltIn::from_u32(number?)?.into()],
        (Decoration::FPFastMathMode, ..) => vec![FPFastMathMode::from_bits(number?)?.into()],
        (Decoration::FPRoundingMode, ..) => vec![FPRoundingMode::from_u32(number?)?.into()],
        (Decoration::LinkageAttributes, _, Some([name, linkage])) => {
            vec![name.as_str()?.into(), LinkageType::from_u32(enum_number(linkage))?.into()]
        }
        (_, Some(text), _) => vec![text.into()],
        (_, _, Some(params)) => params.iter().map(|param| literal(enum_number(param))).collect(),
        _ => vec![literal(number?)],
    })
}
