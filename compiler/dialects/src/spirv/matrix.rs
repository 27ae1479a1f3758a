//! Matrices and cooperative matrices.

use rilm_ir::{Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::syntax::has_bit;
use super::types::{is_scalar, part_count};
use super::{SpirvType, keyword};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("MatrixTimesScalar").verify(times_scalar);
    hooks.op("MatrixTimesVector").verify(times_vector);
    hooks.op("VectorTimesMatrix").verify(vector_times);
    hooks.op("MatrixTimesMatrix").verify(times_matrix);
    hooks.op("Transpose").verify(transpose);
    hooks.op("KHR.CooperativeMatrixLoad").verify(|op| cooperative_access(op, "MakePointerAvailable"));
    hooks.op("KHR.CooperativeMatrixStore").verify(|op| cooperative_access(op, "MakePointerVisible"));
    hooks.op("KHR.CooperativeMatrixMulAdd").verify(multiply_add);
}

/// A matrix of either kind. A vector is one column.
struct Matrix {
    element: Type,
    rows: i64,
    columns: i64,
    scope: &'static str,
    usage: &'static str,
}

impl Matrix {
    fn of(ty: Type) -> Matrix {
        let plain = |column: Type, columns| Matrix {
            element: column.element(),
            rows: part_count(column).unwrap_or(1),
            columns,
            scope: "",
            usage: "",
        };
        match SpirvType::of(ty) {
            Some(SpirvType::CooperativeMatrix { element, rows, columns, scope, usage }) => Matrix {
                element,
                rows: rows.into(),
                columns: columns.into(),
                scope: keyword(scope),
                usage: keyword(usage),
            },
            Some(SpirvType::Matrix { column, columns }) => plain(column, columns.into()),
            _ => plain(ty, 1),
        }
    }

    /// The op's operands, and then its result.
    fn all<const N: usize>(op: Op<'_>) -> [Matrix; N] {
        std::array::from_fn(|index| Matrix::of(op.operands().get(index).unwrap_or(op.result(0)).ty()))
    }
}

fn times_scalar(op: Op<'_>) -> Verdict {
    let [matrix, scalar] = Matrix::all(op);
    ensure!(
        op,
        matrix.element == scalar.element,
        "input matrix components' type and scaling value must have the same type"
    );
    Ok(())
}

fn times_vector(op: Op<'_>) -> Verdict {
    let [Matrix { element, rows, columns, .. }, vector, result] = Matrix::all(op);
    ensure!(op, columns == vector.rows, "matrix columns ({columns}) must match vector operand size ({})", vector.rows);
    ensure!(op, result.rows == rows, "result size ({}) must match the matrix rows ({rows})", result.rows);
    ensure!(op, element == result.element, "matrix and result element types must match");
    Ok(())
}

fn vector_times(op: Op<'_>) -> Verdict {
    let [vector, matrix, result] = Matrix::all(op);
    ensure!(
        op,
        vector.rows == matrix.rows,
        "number of components in vector must equal the number of components in each column in matrix"
    );
    ensure!(
        op,
        result.rows == matrix.columns,
        "number of columns in matrix must equal the number of components in result"
    );
    ensure!(
        op,
        matrix.element == result.element,
        "matrix must be a matrix with the same component type as the component type in result"
    );
    Ok(())
}

fn times_matrix(op: Op<'_>) -> Verdict {
    let [left, right, result] = Matrix::all(op);
    ensure_plain!(
        op,
        left.columns == right.rows,
        "left matrix columns' count must be equal to the right matrix rows' count"
    );
    ensure_plain!(op, right.columns == result.columns, "right and result matrices must have equal columns' count");
    ensure_plain!(op, right.element == result.element, "right and result matrices' component type must be the same");
    ensure_plain!(op, left.element == result.element, "left and result matrices' component type must be the same");
    ensure_plain!(op, left.rows == result.rows, "left and result matrices must have equal rows' count");
    Ok(())
}

fn transpose(op: Op<'_>) -> Verdict {
    let [input, output] = Matrix::all(op);
    ensure_plain!(
        op,
        input.rows == output.columns,
        "input matrix rows count must be equal to output matrix columns count"
    );
    ensure_plain!(
        op,
        input.columns == output.rows,
        "input matrix columns count must be equal to output matrix rows count"
    );
    ensure_plain!(op, input.element == output.element, "input and output matrices must have the same component type");
    Ok(())
}

fn cooperative_access(op: Op<'_>, forbidden: &str) -> Verdict {
    if let Some(pointee) = SpirvType::pointee(op.operand(0).ty()) {
        let fits = is_scalar(pointee) || pointee.is_vector();
        ensure!(op, fits, "Pointer must point to a scalar or vector type but provided '{pointee}'");
    }
    let access @ Some(_) = op.attr("memory_operand") else { return Ok(()) };
    ensure!(op, !has_bit(access, forbidden), "not compatible with memory operand '{forbidden}'");
    match (has_bit(access, "Aligned"), op.attr("alignment")) {
        (true, None) => bail!(op, "missing value for the 'Aligned' memory operand"),
        (false, Some(_)) => bail!(op, "found alignment attribute for non-'Aligned' memory operand"),
        _ => Ok(()),
    }
}

fn multiply_add(op: Op<'_>) -> Verdict {
    let all @ [a, b, c] = &Matrix::all(op);
    for (index, (matrix, usage)) in all.iter().zip(["MatrixA", "MatrixB", "MatrixAcc"]).enumerate() {
        ensure!(op, matrix.usage == usage, "operand #{index} must be of use '{usage}'");
    }
    ensure!(op, a.scope == b.scope && b.scope == c.scope, "matrix scope mismatch");
    for (agree, name) in [(a.rows == c.rows, 'M'), (b.columns == c.columns, 'N'), (a.columns == b.rows, 'K')] {
        ensure!(op, agree, "matrix size mismatch on dimension '{name}'");
    }
    ensure!(
        op,
        op.attr("matrix_operands").is_none() || all.iter().all(|matrix| matrix.element.is_int()),
        "Matrix Operands require all matrix element types to be Integer Types"
    );
    Ok(())
}
