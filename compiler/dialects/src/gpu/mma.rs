//! `!gpu.mma_matrix`, the matrix that a subgroup holds together, and its ops.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Instance, Op, Result, Signedness, Type, TypeKind, Verdict, ensure_plain};
use rilm_syntax::{AttrPrinter, Hooks, Parser, TokenKind};

use crate::shared::{Refusal, require};

const ROLES: [&str; 3] = ["AOp", "BOp", "COp"];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ty("mma_matrix").syntax(parse, print).verify(verify_type);
    hooks.checks.functions.extend([
        ("MMAMatrixType", Function::TypeTest(|ty| Matrix::of(ty).is_some())),
        ("getElementType", Function::TypeOf(|ty| Some(Matrix::of(ty)?.element))),
    ]);
    hooks.op("subgroup_mma_load_matrix").verify(|op| unit_stride(op, op.type_of("srcMemref"), "source"));
    hooks.op("subgroup_mma_store_matrix").verify(store);
    hooks.op("subgroup_mma_compute").verify(compute);
}

struct Matrix<'a> {
    shape: &'a [i64],
    element: Type,
    role: &'a str,
}

impl<'a> Matrix<'a> {
    fn of(ty: Type) -> Option<Matrix<'a>> {
        Matrix::of_instance(ty.instance_of("gpu.mma_matrix")?)
    }

    fn of_instance(it: &'a Instance) -> Option<Matrix<'a>> {
        let [shape, element, role] = it.params.as_slice() else { return None };
        Some(Matrix { shape: shape.as_dense_array()?, element: element.as_type()?, role: role.as_str().unwrap_or("") })
    }
}

fn parse(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.expect(TokenKind::Less)?;
    let (shape, element) = (p.dimensions(false, true)?, p.ty()?);
    p.expect(TokenKind::Comma)?;
    let role = Attr::string(p.string()?);
    p.expect(TokenKind::Greater).map(|()| vec![Attr::i64_array(shape), Attr::of_type(element), role])
}

fn print(p: &mut AttrPrinter, it: &Instance) {
    let Some(Matrix { shape, element, role }) = Matrix::of_instance(it) else { return };
    p.str("<");
    p.dimensions(shape);
    write!(p, "x{element}, \"{role}\">");
}

fn verify_type(it: &Instance) -> Refusal {
    let Some(Matrix { shape, element, role }) = Matrix::of_instance(it) else { return Ok(()) };
    require!(ROLES.contains(&role), "operand expected to be one of AOp, BOp or COp");
    require!(shape.len() == 2, "MMAMatrixType must have exactly two dimensions");
    let is_int =
        matches!(element.kind(), TypeKind::Int(32, _) | TypeKind::Int(8, Signedness::Signed | Signedness::Unsigned));
    require!(
        is_int || [Type::f16(), Type::f32(), Type::f64()].contains(&element),
        "MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64"
    );
    Ok(())
}

fn unit_stride(op: Op<'_>, memref: Type, what: &str) -> Verdict {
    let is_unit = crate::memref::has_unit_last_stride(memref);
    ensure_plain!(op, is_unit, "expected {what} memref most minor dim must have unit stride");
    Ok(())
}

fn store(op: Op<'_>) -> Verdict {
    unit_stride(op, op.type_of("dstMemref"), "destination")?;
    let is_result = Matrix::of(op.operand(0).ty()).is_none_or(|matrix| matrix.role == "COp");
    ensure_plain!(op, is_result, "expected the operand matrix being stored to have 'COp' operand type");
    Ok(())
}

fn compute(op: Op<'_>) -> Verdict {
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|index| Matrix::of(op.operand(index).ty())) else { return Ok(()) };
    ensure_plain!(op, [a.role, b.role, c.role] == ROLES, "operands must be in the order AOp, BOp, COp");
    let fits = a.shape[1] == b.shape[0] && c.shape == [a.shape[0], b.shape[1]];
    ensure_plain!(op, fits, "operand shapes do not satisfy matmul constraints");
    Ok(())
}
