//! Loads, stores, access chains, atomics and barriers.

use rilm_ir::{Op, Result, Type, Value, Values, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer, TokenKind};

use super::syntax::{has_bit, quoted_case, spelling, word};
use super::types::{is_composite, part_count, pointer_type, scalar_of, storage_class};
use super::{SpirvType, constant};
use crate::shared::syntax::print_types;

/// The names of the attributes that say how memory is accessed.
#[derive(Clone, Copy)]
struct Access {
    kind: &'static str,
    alignment: &'static str,
}

const TARGET: Access = Access { kind: "memory_access", alignment: "alignment" };
const SOURCE: Access = Access { kind: "source_memory_access", alignment: "source_alignment" };

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("Load").syntax(parse_load, print_access).verify(verify_access);
    hooks.op("Store").syntax(parse_store, print_access).verify(verify_access);
    hooks.op("CopyMemory").syntax(parse_copy, print_copy).verify(verify_copy);
    hooks.op("AccessChain").verify(|op| verify_chain(op, op.operands().slice(1..)));
    hooks.ops(&["PtrAccessChain", "InBoundsPtrAccessChain"], |op| {
        op.verify(|op| verify_chain(op, op.operands().slice(2..)))
    });
    hooks.op("INTEL.SubgroupBlockRead").verify(verify_block);
    hooks.op("INTEL.SubgroupBlockWrite").syntax(parse_block_write, print_block_write).verify(verify_block);
    hooks.ops(&["ControlBarrier", "MemoryBarrier"], |op| op.verify(|op| verify_semantics(op, "memory_semantics")));
    hooks.op("EXT.AtomicFAdd").verify(|op| verify_atomic(op, "float", Type::is_float));
    hooks.each_op(|name, op| {
        if name.starts_with("spirv.Atomic") && !name.contains("Exchange") {
            op.verify(|op| verify_atomic(op, "integer", Type::is_int));
        }
    });
    hooks.op("EXT.EmitMeshTasks").verify(verify_payload);
}

impl Access {
    /// `["Aligned", 4]`, if that is next.
    fn parse(self, p: &mut Parser<'_>, state: &mut OpState) -> Result {
        if !p.eat(TokenKind::LSquare) {
            return Ok(());
        }
        let kind = quoted_case(p, "memory_access")?;
        if has_bit(Some(&kind), "Aligned") {
            p.expect(TokenKind::Comma)?;
            state.set_attr(self.alignment, word(p)?);
        }
        state.set_attr(self.kind, kind);
        p.expect(TokenKind::RSquare)
    }

    /// Adds the attributes that it shows to `shown`. As in MLIR, a copy's source falls back on its target's.
    fn print(self, p: &mut Printer<'_>, op: Op<'_>, shown: &mut Vec<&str>) {
        let Some(kind) = [self.kind, TARGET.kind].into_iter().find(|name| op.attr(name).is_some()) else { return };
        write!(p, " [\"{}\"", spelling(op.attr(kind)));
        shown.push(self.kind);
        let alignment = op.int_attr(self.alignment).or_else(|| op.int_attr(TARGET.alignment));
        if let Some(alignment) = alignment.filter(|_| has_bit(op.attr(kind), "Aligned")) {
            write!(p, ", {}", alignment as u32);
            shown.push(self.alignment);
        }
        p.str("]");
    }

    fn verify(self, op: Op<'_>) -> Verdict {
        let (kind, has_alignment) = (op.attr(self.kind), op.attr(self.alignment).is_some());
        match (kind.is_some(), has_bit(kind, "Aligned"), has_alignment) {
            (false, _, true) => {
                bail!(op, "invalid alignment specification without aligned memory access specification")
            }
            (_, true, false) => bail!(op, "missing alignment value"),
            (_, false, true) => {
                bail!(op, "invalid alignment specification with non-aligned memory access specification")
            }
            _ => Ok(()),
        }
    }
}

fn parse_load(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (class, pointer) = (quoted_case(p, "storage_class")?, p.operand()?);
    TARGET.parse(p, state)?;
    p.optional_dict(&mut state.attrs)?;
    let ty = p.colon_type()?;
    state.operand(pointer, pointer_type(p.registry, ty, class));
    state.result_types.push(ty);
    Ok(())
}

fn parse_store(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (class, operands) = (quoted_case(p, "storage_class")?, p.operand_list_of(2, Delimiter::None)?);
    TARGET.parse(p, state)?;
    let ty = p.colon_type()?;
    p.resolve(state, &operands, &[pointer_type(p.registry, ty, class), ty], state.name_span)
}

/// ` "Function" %pointer`.
fn print_pointer(p: &mut Printer<'_>, pointer: Value<'_>) {
    write!(p, " \"{}\" ", storage_class(pointer.ty()));
    p.value(pointer);
}

/// What is loaded or stored.
fn accessed_type(op: Op<'_>) -> Type {
    op.type_of("value")
}

fn print_access(p: &mut Printer<'_>, op: Op<'_>) {
    let mut shown = vec!["storage_class"];
    print_pointer(p, op.operand(0));
    if let Some(stored) = op.operands().get(1) {
        p.str(", ");
        p.value(stored);
        TARGET.print(p, op, &mut shown);
        print_types(p, [stored.ty()]);
        p.attr_dict(op, &shown);
    } else {
        TARGET.print(p, op, &mut shown);
        p.attr_dict(op, &shown);
        print_types(p, [accessed_type(op)]);
    }
}

fn verify_pointee(op: Op<'_>, ty: Type) -> Verdict {
    let agree = SpirvType::pointee(op.operand(0).ty()).is_none_or(|pointee| SpirvType::same(pointee, ty));
    ensure!(op, agree, "mismatch in result type and pointer type");
    Ok(())
}

fn verify_access(op: Op<'_>) -> Verdict {
    verify_pointee(op, accessed_type(op))?;
    TARGET.verify(op)
}

fn parse_copy(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let target = (quoted_case(p, "storage_class")?, p.operand()?);
    p.expect(TokenKind::Comma)?;
    let source = (quoted_case(p, "storage_class")?, p.operand()?);
    TARGET.parse(p, state)?;
    if p.eat(TokenKind::Comma) {
        SOURCE.parse(p, state)?;
    }
    let ty = p.colon_type()?;
    for (class, pointer) in [target, source] {
        state.operand(pointer, pointer_type(p.registry, ty, class));
    }
    p.optional_dict(&mut state.attrs)
}

fn print_copy(p: &mut Printer<'_>, op: Op<'_>) {
    let mut shown = vec!["storage_class"];
    p.str(" ");
    print_pointer(p, op.operand(0));
    p.str(", ");
    print_pointer(p, op.operand(1));
    TARGET.print(p, op, &mut shown);
    p.str(", ");
    SOURCE.print(p, op, &mut shown);
    p.attr_dict(op, &shown);
    print_types(p, SpirvType::pointee(op.operand(0).ty()));
}

fn verify_copy(op: Op<'_>) -> Verdict {
    let [target, source] = [0, 1].map(|index| SpirvType::pointee(op.operand(index).ty()));
    ensure!(op, target == source, "both operands must be pointers to the same type");
    TARGET.verify(op)?;
    SOURCE.verify(op)
}

fn verify_chain(op: Op<'_>, indices: Values<'_>) -> Verdict {
    let Some(SpirvType::Pointer { mut pointee, class }) = SpirvType::of(op.operand(0).ty()) else { return Ok(()) };
    let mut index = 0;
    for value in indices.iter() {
        ensure_plain!(
            op,
            is_composite(pointee),
            "'spirv.AccessChain' op cannot extract from non-composite type '{pointee}' with index {index}"
        );
        index = if pointee.instance_of("spirv.struct").is_some() { member_index(op, value, pointee)? } else { 0 };
        pointee = SpirvType::part(pointee, index).unwrap_or(pointee);
    }
    let (expected, found) = (pointer_type(op.module().catalog(), pointee, class.clone()), op.result(0).ty());
    ensure!(op, SpirvType::same(expected, found), "invalid result type: expected '{expected}', but provided '{found}'");
    Ok(())
}

fn member_index(op: Op<'_>, value: Value<'_>, parent: Type) -> Result<usize> {
    const RULE: &str = "index must be an integer spirv.Constant to access element of spirv.struct";
    let definer = value.defining_op().ok_or_else(|| op.plain_error(format!("'spirv.AccessChain' op {RULE}")))?;
    let index = constant::integer(value)
        .ok_or_else(|| op.plain_error(format!("'spirv.AccessChain' {RULE}, but provided {}", definer.name())))?;
    let fits = (0..part_count(parent).unwrap_or(0)).contains(&index);
    ensure_plain!(op, fits, "'spirv.AccessChain' op index {index} out of bounds for '{parent}'");
    Ok(index as usize)
}

fn parse_block_write(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (class, operands) = (quoted_case(p, "storage_class")?, p.operand_list_of(2, Delimiter::None)?);
    let ty = p.colon_type()?;
    p.resolve(state, &operands, &[pointer_type(p.registry, scalar_of(ty), class), ty], state.name_span)
}

fn print_block_write(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.values(op.operands());
    print_types(p, [accessed_type(op)]);
}

fn verify_block(op: Op<'_>) -> Verdict {
    verify_pointee(op, scalar_of(accessed_type(op)))
}

fn verify_semantics(op: Op<'_>, name: &str) -> Verdict {
    let orders = ["Acquire", "Release", "AcquireRelease", "SequentiallyConsistent"];
    ensure_plain!(
        op,
        orders.into_iter().filter(|order| has_bit(op.attr(name), order)).count() <= 1,
        "expected at most one of these four memory constraints to be set: `Acquire`, `Release`,`AcquireRelease` or \
         `SequentiallyConsistent`"
    );
    Ok(())
}

fn verify_atomic(op: Op<'_>, what: &str, test: fn(Type) -> bool) -> Verdict {
    if let Some(pointee) = SpirvType::pointee(op.operand(0).ty()) {
        ensure!(op, test(pointee), "pointer operand must point to an {what} value, found '{pointee}'");
    }
    verify_semantics(op, "semantics")
}

fn verify_payload(op: Op<'_>) -> Verdict {
    let fits = op.values("payload").types().all(|ty| storage_class(ty) == "TaskPayloadWorkgroupEXT");
    ensure!(op, fits, "payload must be a variable with a storage class of TaskPayloadWorkgroupEXT");
    Ok(())
}
