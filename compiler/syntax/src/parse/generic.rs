//! The generic form of an op.

use std::ops::ControlFlow;

use rilm_ir::check::Scope;
use rilm_ir::{
    Attr, AttrKind, BlockId, Catalog, NamedAttr, OPERAND_SEGMENTS, OpDef, OpKind, PROPERTIES, RESULT_SEGMENTS, Result,
    Type,
};

use super::{Delimiter, OpState, Parser};
use crate::TokenKind;
use crate::registry::OpSyntax;

impl Parser<'_> {
    /// Reads an op in the generic form, without names for its results, into a block that the text leaves out.
    pub fn generic_op_into(&mut self, block: BlockId) -> Result {
        if !self.at(TokenKind::String) {
            return Err(self.wrong_token("expected operation name in quotes"));
        }
        self.nested(|p| p.op(block))
    }

    pub(super) fn generic_op(&mut self, state: &mut OpState) -> Result {
        let name = String::from_utf8_lossy(&self.token.unquoted()).into_owned();
        state.def = self.registry.op(&name).unwrap_or_else(|| self.registry.unknown_op(&name, OpKind::Unregistered));
        if name.is_empty() {
            return Err(self.plain_error("empty operation name is invalid"));
        } else if name.contains('\0') {
            return Err(self.plain_error("null character not allowed in operation name"));
        }
        self.bump();
        if !state.def.is_registered() && name.contains('.') {
            let ControlFlow::Continue(renamed) = self.renamed_op(&name, state)? else { return Ok(()) };
            state.def = renamed.unwrap_or(state.def);
        } else if let Some(older) = &OpSyntax::of(state.def).older
            && older.is_eager
            && self.older_op(state, &name, older)?
        {
            return Ok(());
        }
        if !state.def.is_registered() {
            self.admit_unregistered(state.def.name, state.name_span)?;
        }
        self.generic_op_after_name(state)
    }

    /// `(operands)[successors] <properties> (regions) {attributes} : type`.
    pub fn generic_op_after_name(&mut self, state: &mut OpState) -> Result {
        self.expect_in(TokenKind::LParen, " to start operand list")?;
        let first = state.operands.len();
        self.each_operand(Delimiter::None, |operand| state.operand(operand, Type::wildcard()))?;
        self.expect_in(TokenKind::RParen, " to end operand list")?;
        if self.eat(TokenKind::LSquare) {
            if state.def.is_registered() && !state.def.spec.has(rilm_ir::Flag::Terminator) {
                return Err(self.plain_error("successors in non-terminator"));
            } else if self.at(TokenKind::RSquare) {
                return Err(self.wrong_token("expected list element"));
            }
            self.each_until(TokenKind::RSquare, |p| p.successor().map(|block| state.successors.push(block)))?;
        }
        let mut properties = None;
        if self.eat(TokenKind::Less) {
            properties = Some(self.attr()?);
            self.expect_in(TokenKind::Greater, " to close properties")?;
        }
        if self.eat(TokenKind::LParen) {
            let is_foreign = self.is_recovering() && !state.def.is_registered();
            let outer = std::mem::replace(&mut self.surroundings.in_opaque_op, is_foreign);
            let read = self.each_in_list(Delimiter::None, "", |p| p.region(state, &[]).map(drop));
            self.surroundings.in_opaque_op = outer;
            read.and_then(|()| self.expect_in(TokenKind::RParen, " to end region list"))?;
        }
        self.optional_dict(&mut state.attrs)?;
        self.expect_in(TokenKind::Colon, " followed by operation type")?;
        let start = self.span();
        let (inputs, results) =
            self.ty()?.signature().ok_or_else(|| self.plain_error_at(start, "expected function type"))?;
        let count = state.operands.len() - first;
        if inputs.len() != count {
            let plural = if count == 1 { "" } else { "s" };
            return Err(
                self.plain_error_at(start, format!("expected {count} operand type{plural} but had {}", inputs.len()))
            );
        }
        state.operands[first..].iter_mut().zip(inputs).for_each(|(operand, &ty)| operand.1 = ty);
        state.result_types.extend_from_slice(results);
        properties.map_or(Ok(()), |properties| self.set_properties(state, properties))
    }

    /// Gives the op the attributes in its `<...>`.
    pub fn set_properties(&self, state: &mut OpState, properties: Attr) -> Result {
        let def = state.def;
        if !def.is_registered() {
            state.attrs.push(NamedAttr::new(PROPERTIES, properties));
            return Ok(());
        }
        let span = state.name_span;
        let invalid = |fault: &str| {
            self.plain_error_at(span, format!("invalid properties {properties} for op {}: {fault}", def.name))
        };
        for entry in properties.as_dict().ok_or_else(|| invalid("expected DictionaryAttr to set properties"))? {
            let name = if entry.name == "operand_segment_sizes" { OPERAND_SEGMENTS } else { entry.name };
            if def.is_inherent(name) {
                self.property_fault(def, name, &entry.value).map_or(Ok(()), |fault| Err(invalid(&fault)))?;
                state.set_attr(name, entry.value.clone());
            }
        }
        Ok(())
    }

    /// Why MLIR could not store this value in the op's property `name`.
    fn property_fault(&self, def: &'static OpDef, name: &str, value: &Attr) -> Option<String> {
        let groups = match name {
            OPERAND_SEGMENTS => def.spec.operands.len(),
            RESULT_SEGMENTS => def.spec.results.len(),
            _ => {
                let class = def.spec.attribute(name)?.constraint.class?;
                let fits = Scope::new(self.registry, def.name).accepts_attr(&class.test, value)?;
                return (!fits).then(|| format!("Invalid attribute `{name}` in property conversion: {value}"));
            }
        };
        let found = match value.kind() {
            AttrKind::DenseArray(ty, sizes) if *ty == Type::i32() => sizes.len(),
            _ => return Some("expected DenseI32ArrayAttr for key `value`".to_owned()),
        };
        (found != groups).then(|| format!("size mismatch in attribute conversion: {found} vs {groups}"))
    }
}
