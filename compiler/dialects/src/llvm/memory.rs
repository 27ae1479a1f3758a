//! Addresses, loads, stores and atomics.

use rilm_ir::{Attr, Focus, NamedAttr, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::structure::member;
use super::types::{
    array, is_float, is_pointer, is_register_only, is_vector, literal_struct, members, mnemonic, vector_like,
};
use crate::shared::query::{numbers, type_attr};
use crate::shared::syntax::{parse_flag, print_flag};

const ELEMENT: &str = "elem_type";
const ALIGNMENT: &str = "alignment";
const IN_ALLOCA: &str = "inalloca";
const INDICES: &str = "rawConstantIndices";
/// Stands among the constant indices for the next operand.
const DYNAMIC_INDEX: i64 = i32::MIN as i64;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("alloca").syntax(parse_alloca, print_alloca).verify(verify_alloca);
    hooks.op("getelementptr").verify(verify_address);
    hooks.directive("GEPIndices", Directive::new(parse_indices, print_indices));
    hooks.op("load").verify(|op| verify_access(op, op.result(0).ty(), "release"));
    hooks.op("store").verify(|op| verify_access(op, op.operand(0).ty(), "acquire"));
    hooks.op("atomicrmw").verify(verify_update);
    hooks
        .op("cmpxchg")
        .verify(verify_exchange)
        .infer(|op| Ok(vec![literal_struct(op.catalog, op.operands.get(2).copied().into_iter().chain([Type::i1()]))]))
        .condition(EXCHANGE_RESULT, verify_exchange_result);
    hooks.op("fence").verify(verify_fence);
    hooks.op("intr.masked.gather").verify(|op| verify_pointers(op, op.result(0).ty(), 0));
    hooks.op("intr.masked.scatter").verify(|op| verify_pointers(op, op.operand(0).ty(), 1));
    hooks.interface("DereferenceableOpInterface").verify(verify_dereferenceable);
    register_annotations(hooks);
}

/// The interfaces of the ops that say what else they may alias.
fn register_annotations(hooks: &mut Hooks) {
    hooks.interface("AccessGroupOpInterface").verify(|op| verify_annotation(op, "access_groups", "llvm.access_group"));
    register_alias_analysis(hooks);
}

pub(crate) fn register_alias_analysis(hooks: &mut Hooks) {
    hooks.interface("AliasAnalysisOpInterface").verify(|op| {
        verify_annotation(op, "alias_scopes", "llvm.alias_scope")?;
        verify_annotation(op, "noalias_scopes", "llvm.alias_scope")?;
        verify_annotation(op, "tbaa", "llvm.tbaa_tag")
    });
}

fn verify_annotation(op: Op<'_>, name: &str, kind: &str) -> Verdict {
    let items = op.attr(name).and_then(Attr::as_array).unwrap_or_default();
    ensure!(
        op,
        items.iter().all(|item| item.instance_of(kind).is_some()),
        "expected op to return array of {kind} attributes"
    );
    Ok(())
}

fn element_type(op: Op<'_>) -> Type {
    type_attr(op, ELEMENT).unwrap_or_else(Type::wildcard)
}

/// `inalloca %count x f32 : (i64) -> !llvm.ptr`.
fn parse_alloca(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_flag(p, state, IN_ALLOCA, IN_ALLOCA);
    let count = p.operand()?;
    p.expect_keyword("x")?;
    let element = p.ty()?;
    p.optional_dict(&mut state.attrs)?;
    p.expect(TokenKind::Colon)?;
    let (span, ty) = (p.span(), p.ty()?);
    match state.attr(ALIGNMENT).map(Attr::as_int) {
        Some(None) => return Err(p.error_at(state.name_span, "expected integer alignment")),
        Some(Some(0)) => drop(state.take_attr(ALIGNMENT)),
        _ => {}
    }
    let Some((&[input], &[result])) = ty.signature() else {
        return Err(p.error_at(span, "expected trailing function type with one argument and one result"));
    };
    state.operand(count, input);
    state.attrs.extend(is_pointer(result).then(|| NamedAttr::new(ELEMENT, Attr::of_type(element))));
    state.result_types.push(result);
    Ok(())
}

fn print_alloca(p: &mut Printer<'_>, op: Op<'_>) {
    print_flag(p, op, IN_ALLOCA, IN_ALLOCA);
    p.delimited(" ", op.operands().iter(), " x ", Printer::value);
    p.ty(element_type(op));
    let elided = [ALIGNMENT, ELEMENT, IN_ALLOCA];
    p.attr_dict(op, &elided[usize::from(op.int_attr(ALIGNMENT) != Some(0))..]);
    p.str(" : ");
    p.functional_type(op.operands().types(), op.results().types());
}

fn verify_alloca(op: Op<'_>) -> Verdict {
    ensure!(op, !is_register_only(element_type(op)), "this target extension type cannot be used in alloca");
    Ok(())
}

fn parse_indices(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let indices = p.list(Delimiter::None, |p| match p.optional_integer::<i32>()? {
        Some(index) => Ok(i64::from(index)),
        None => p.operand().map(|operand| slots.add_operands(0, [operand])).map(|()| DYNAMIC_INDEX),
    })?;
    slots.set_attr(1, Attr::i32_array(indices));
    Ok(())
}

fn print_indices(p: &mut Printer<'_>, parts: Parts<'_>) {
    let mut operands = parts.values(0).iter();
    p.list(parts.attr(1).and_then(Attr::as_dense_array).unwrap_or_default(), |p, &index| match index {
        DYNAMIC_INDEX => p.list(operands.next(), Printer::value),
        _ => p.int(index),
    });
}

/// The element or member that an index of an address leads to.
pub(crate) fn part_at(ty: Type, index: i64) -> Option<Type> {
    if ty.is_vector() {
        Some(ty.element())
    } else {
        array(ty).map(|(element, _)| element).or_else(|| member(ty, index))
    }
}

fn verify_address(op: Op<'_>) -> Verdict {
    /// The bit that `inbounds` has besides that of `nusw`.
    const INBOUNDS_BIT: u64 = 1;
    let indices = numbers(op, INDICES);
    let dynamic = indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count();
    ensure!(op, dynamic + 1 == op.operands().len(), "expected as many dynamic indices as specified in '{INDICES}'");
    let flags = op.attr("noWrapFlags").and_then(Attr::enum_value);
    ensure!(op, flags != Some(INBOUNDS_BIT), "'inbounds_flag' cannot be used directly.");
    let mut ty = element_type(op);
    for (position, &index) in indices.iter().enumerate().skip(1) {
        ty = match (part_at(ty, index), mnemonic(ty), index) {
            (Some(part), ..) => part,
            (_, "struct", DYNAMIC_INDEX) => bail!(op, "expected index {position} indexing a struct to be constant"),
            (_, "struct", _) => bail!(op, "index {position} indexing a struct is out of bounds"),
            _ => bail!(op, "type '{ty}' cannot be indexed (index #{position})"),
        };
    }
    Ok(())
}

pub(crate) fn fits_atomic_access(ty: Type) -> bool {
    let has_fit_width = ty.width().is_none_or(|width| width >= 8 && width.is_power_of_two());
    is_pointer(ty) || ((ty.is_int() || is_float(ty)) && has_fit_width)
}

/// The rules of a load or a store that has this ordering. It cannot be `unsupported`, or both that and the opposite.
pub(crate) fn verify_ordering(op: Op<'_>, ordering: &str, unsupported: &str, is_aligned: bool) -> Verdict {
    if ordering == "not_atomic" {
        ensure!(op, op.attr("syncscope").is_none(), "expected syncscope to be null for non-atomic access");
    } else {
        ensure!(op, ordering != unsupported && ordering != "acq_rel", "unsupported ordering '{ordering}'");
        ensure!(op, is_aligned, "expected alignment for atomic access");
    }
    Ok(())
}

fn ordering(op: Op<'_>, name: &str) -> &'static str {
    op.enum_attr(name).unwrap_or("not_atomic")
}

fn is_monotonic(ordering: &str) -> bool {
    !matches!(ordering, "not_atomic" | "unordered")
}

fn verify_access(op: Op<'_>, ty: Type, unsupported: &str) -> Verdict {
    let ordering = ordering(op, "ordering");
    ensure!(op, ordering == "not_atomic" || fits_atomic_access(ty), "unsupported type '{ty}' for atomic access");
    verify_ordering(op, ordering, unsupported, op.attr(ALIGNMENT).is_some())
}

fn verify_update(op: Op<'_>) -> Verdict {
    let ty = op.type_of("val");
    match op.enum_attr("bin_op").unwrap_or_default() {
        "xchg" => ensure!(op, fits_atomic_access(ty), "unexpected LLVM IR type for 'xchg' bin_op"),
        kind if !kind.starts_with('f') => {
            ensure!(op, ty.is_int() && matches!(ty.width(), Some(8 | 16 | 32 | 64)), "expected LLVM IR integer type")
        }
        _ if is_vector(ty) => {
            ensure!(op, !ty.is_scalable(), "expected LLVM IR fixed vector type");
            ensure!(op, is_float(ty.element()), "expected LLVM IR floating point type for vector element");
        }
        _ => ensure!(op, is_float(ty), "expected LLVM IR floating point type"),
    }
    ensure!(op, is_monotonic(ordering(op, "ordering")), "expected at least 'monotonic' ordering");
    Ok(())
}

const EXCHANGE_RESULT: &str = "result #0 has an LLVM struct type consisting of the type of operand #2 and a bool";

fn verify_exchange_result(op: Op<'_>) -> Verdict {
    let expected = op.operands().types().skip(2).chain([Type::i1()]);
    let fits = op.results().types().filter_map(members).all(|members| members.into_iter().eq(expected.clone()));
    ensure!(op => Focus::Result(0), fits, "failed to verify that {EXCHANGE_RESULT}");
    Ok(())
}

fn verify_exchange(op: Op<'_>) -> Verdict {
    let (success, failure) = (ordering(op, "success_ordering"), ordering(op, "failure_ordering"));
    ensure!(op, fits_atomic_access(op.type_of("val")), "unexpected LLVM IR type");
    ensure!(op, is_monotonic(success) && is_monotonic(failure), "ordering must be at least 'monotonic'");
    ensure!(op, !matches!(failure, "release" | "acq_rel"), "failure ordering cannot be 'release' or 'acq_rel'");
    Ok(())
}

fn verify_fence(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        matches!(ordering(op, "ordering"), "acquire" | "release" | "acq_rel" | "seq_cst"),
        "can be given only acquire, release, acq_rel, and seq_cst orderings"
    );
    Ok(())
}

/// The operand at `index` has a pointer for each element of `data`.
fn verify_pointers(op: Op<'_>, data: Type, index: usize) -> Verdict {
    let pointers = op.operand(index).ty();
    let expected = vector_like(data, data.element_count().unwrap_or_default(), pointers.element());
    ensure!(op => Focus::Operand(index), pointers == expected, "expected operand #{} type to be '{expected}'", index + 1);
    Ok(())
}

fn verify_dereferenceable(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.attr("dereferenceable").is_none() || op.results().types().all(is_pointer),
        "expected op to return a single LLVM pointer type"
    );
    Ok(())
}
