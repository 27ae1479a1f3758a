//! The ops that convert sparse tensors, or reach into their arrays.

use itertools::Itertools;
use rilm_ir::{Attr, DYNAMIC, Op, OpInputs, Type, Values, Verdict, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{Encoding, Field};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("assemble").verify(assemble);
    hooks.op("disassemble").verify(disassemble);
    hooks.op("convert").verify(convert);
    hooks.op("reinterpret_map").verify(reinterpret_map);
    hooks.op("crd_translate").verify(translate);
    hooks.op("lvl").verify(level_size);
    hooks.op("positions").verify(|op| level_array(op, "positions", encoding(op, 0).position_type()));
    hooks.op("coordinates").verify(|op| level_array(op, "coordinates", encoding(op, 0).coordinate_type()));
    hooks.op("coordinates_buffer").verify(coordinates_buffer);
    hooks.op("values").verify(values);
    hooks.ops(&["positions", "coordinates", "coordinates_buffer", "values"], |op| op.infer(infer_array));
    hooks.ops(&["slice.offset", "slice.stride"], |op| op.verify(slice_part));
    hooks.ops(&["storage_specifier.get", "storage_specifier.set"], |op| op.verify(specifier));
    hooks.op("concatenate").verify(concatenate);
    hooks.op("push_back").verify(push_back);
    hooks.op("compress").verify(compress);
    hooks.op("reorder_coo").verify(reorder);
    hooks.op("sort").verify(sort);
}

fn encoding(op: Op<'_>, operand: usize) -> Encoding {
    Encoding::or_dense(op.operand(operand).ty())
}

fn is_below(number: Option<i64>, limit: usize) -> bool {
    number.is_none_or(|number| (number as u64) < limit as u64)
}

fn assemble(op: Op<'_>) -> Verdict {
    let tensor = op.result(0).ty();
    ensure_plain!(op, tensor.has_static_shape(), "the sparse-tensor must have static shape");
    arrays(op, tensor, op.values("levels"), op.type_of("values"))
}

fn disassemble(op: Op<'_>) -> Verdict {
    let (levels, values) = (op.values("ret_levels"), op.type_of("ret_values"));
    ensure_plain!(op, op.type_of("out_values") == values, "output values and return value type mismatch");
    let agree = op.values("out_levels").types().zip(levels.types()).all(|(out, returned)| out == returned);
    ensure_plain!(op, agree, "output levels and return levels type mismatch");
    arrays(op, op.operand(0).ty(), levels, values)
}

fn arrays(op: Op<'_>, tensor: Type, levels: Values<'_>, values: Type) -> Verdict {
    let encoding = Encoding::or_dense(tensor);
    if let Some((interleaved, last)) = encoding.interleaved_levels().zip(levels.types().next_back()) {
        let width = (encoding.levels.len() - interleaved.start) as i64;
        ensure_plain!(
            op,
            last.rank() == 2 && last.shape()[1] == width,
            "input/output trailing COO level-ranks don't match"
        );
    }
    let fields = encoding.fields();
    ensure_plain!(op, fields.len() == levels.len(), "inconsistent number of fields between input/output");
    let elements = fields.into_iter().map(|field| match field {
        Field::Positions(_) => encoding.position_type(),
        Field::Coordinates(_) => encoding.coordinate_type(),
    });
    let agree = elements.eq(levels.types().map(Type::element)) && values.element() == tensor.element();
    ensure_plain!(op, agree, "input/output element-types don't match");
    Ok(())
}

fn convert(op: Op<'_>) -> Verdict {
    let (source, dest) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(op, source.rank() == dest.rank(), "unexpected conversion mismatch in rank");
    ensure_plain!(op, Encoding::or_dense(dest).slices.is_empty(), "cannot convert to a sparse tensor slice");
    for (dim, (&from, &to)) in source.shape().iter().zip(dest.shape()).enumerate() {
        ensure_plain!(op, from == to || to == DYNAMIC, "unexpected conversion mismatch in dimension {dim}");
    }
    Ok(())
}

fn has_same_widths(a: &Encoding, b: &Encoding) -> bool {
    (a.position_width, a.coordinate_width) == (b.position_width, b.coordinate_width)
}

fn reinterpret_map(op: Op<'_>) -> Verdict {
    let (source, dest) = (op.operand(0).ty(), op.result(0).ty());
    let (from, to) = (Encoding::or_dense(source), Encoding::or_dense(dest));
    let rules = [
        (from.levels.len() == to.levels.len(), "Level rank"),
        (from.levels == to.levels, "Level type"),
        (has_same_widths(&from, &to), "Crd/Pos width"),
        (source.element() == dest.element(), "Element type"),
        (from.level_shape(source.shape()) == to.level_shape(dest.shape()), "Level size"),
    ];
    for (holds, what) in rules {
        ensure_plain!(op, holds, "{what} mismatch between source/dest tensors");
    }
    Ok(())
}

fn translate(op: Op<'_>) -> Verdict {
    let Some(encoding) = op.attr("encoder").and_then(Encoding::from_attr) else { return Ok(()) };
    let (dims, levels) = (encoding.dim_rank(), encoding.levels.len());
    let expected = if op.enum_attr("direction") == Some("dim_to_lvl") { (dims, levels) } else { (levels, dims) };
    ensure_plain!(op, (op.operands().len(), op.results().len()) == expected, "Coordinate rank mismatch with encoding");
    Ok(())
}

fn level_size(op: Op<'_>) -> Verdict {
    let fits = is_below(op.operand(1).constant_int(), encoding(op, 0).levels.len());
    ensure_plain!(op, fits, "Level index exceeds the rank of the input sparse tensor");
    Ok(())
}

fn level_array(op: Op<'_>, what: &str, element: Type) -> Verdict {
    ensure_plain!(op, is_below(op.int_attr("level"), encoding(op, 0).levels.len()), "requested level is out of bounds");
    ensure_plain!(op, op.result(0).ty().element().width() == element.width(), "unexpected type for {what}");
    Ok(())
}

fn coordinates_buffer(op: Op<'_>) -> Verdict {
    ensure_plain!(op, encoding(op, 0).interleaved_levels().is_some(), "expected sparse tensor with a COO region");
    Ok(())
}

fn values(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        op.operand(0).ty().element() == op.result(0).ty().element(),
        "unexpected mismatch in element types"
    );
    Ok(())
}

fn infer_array(inputs: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let tensor = *inputs.operands.first().ok_or("")?;
    let encoding = Encoding::or_dense(tensor);
    let mut shape = encoding.level_shape(tensor.shape());
    shape.truncate(encoding.batch_rank());
    shape.push(DYNAMIC);
    let level = inputs.attr("level").and_then(Attr::as_int);
    let is_interleaved = encoding.interleaved_levels().zip(level).is_some_and(|(coo, at)| at as usize >= coo.start);
    let (element, layout) = match inputs.def.name {
        "sparse_tensor.values" => (tensor.element(), None),
        "sparse_tensor.positions" => (encoding.position_type(), None),
        _ => (encoding.coordinate_type(), is_interleaved.then(|| Attr::strided([DYNAMIC], DYNAMIC))),
    };
    Ok(vec![Type::memref_with(&shape, element, layout, None)])
}

fn slice_part(op: Op<'_>) -> Verdict {
    ensure_plain!(op, is_below(op.int_attr("dim"), op.operand(0).ty().rank()), "requested dimension out of bound");
    Ok(())
}

fn specifier(op: Op<'_>) -> Verdict {
    let (encoding, level, kind) = (encoding(op, 0), op.int_attr("level"), op.enum_attr("specifierKind"));
    if kind == Some("val_mem_sz") {
        ensure_plain!(op, level.is_none(), "redundant level argument for querying value memory size");
        return Ok(());
    }
    let is_slice_data = matches!(kind, Some("dim_offset" | "dim_stride"));
    ensure_plain!(op, !is_slice_data || !encoding.slices.is_empty(), "requested slice data on non-slice tensor");
    let level = level.ok_or_else(|| op.plain_error("missing level argument"))?;
    let level =
        encoding.levels.get(level as usize).ok_or_else(|| op.plain_error("requested level is out of bounds"))?;
    let is_missing = kind == Some("pos_mem_sz") && level.is_singleton();
    ensure_plain!(op, !is_missing, "requested position memory size on a singleton level");
    Ok(())
}

fn concatenate(op: Op<'_>) -> Verdict {
    let (result, axis) = (op.result(0).ty(), op.int_attr("dimension").unwrap_or(0) as usize);
    let rank = result.rank();
    ensure_plain!(op, op.operands().len() > 1, "Need at least two tensors to concatenate.");
    ensure_plain!(op, axis < rank, "Concat-dimension is out of bounds for dimension-rank ({axis} >= {rank})");
    for (index, input) in op.operands().types().enumerate() {
        ensure_plain!(op, input.dynamic_dim_count() == 0, "Input tensor ${index} has dynamic shape");
        ensure_plain!(
            op,
            input.rank() == rank,
            "Input tensor ${index} has a different rank (rank={}) from the output tensor (rank={rank}).",
            input.rank()
        );
    }
    for (dim, &size) in result.shape().iter().enumerate() {
        let sizes = op.operands().types().map(|input| input.shape()[dim]);
        if dim == axis {
            ensure_plain!(
                op,
                size == DYNAMIC || size == sizes.fold(0, i64::saturating_add),
                "The concatenation dimension of the output tensor should be the sum of all the concatenation \
                 dimensions of the input tensors."
            );
        } else {
            let agree = sizes.chain((size != DYNAMIC).then_some(size)).all_equal();
            ensure_plain!(op, agree, "All dimensions (expect for the concatenating one) should be equal.");
        }
    }
    Ok(())
}

fn push_back(op: Op<'_>) -> Verdict {
    let count = op.values("n").first().and_then(|count| count.constant_int());
    ensure!(op, count.is_none_or(|count| count >= 1), "n must be not less than 1");
    Ok(())
}

fn compress(op: Op<'_>) -> Verdict {
    let levels = Encoding::or_dense(op.type_of("tensor")).levels.len();
    ensure!(op, levels == 1 + op.values("lvlCoords").len(), "incorrect number of coordinates");
    Ok(())
}

fn reorder(op: Op<'_>) -> Verdict {
    let (source, dest) = (op.operand(0).ty(), op.result(0).ty());
    let (from, to) = (Encoding::or_dense(source), Encoding::or_dense(dest));
    ensure_plain!(op, from.is_coo() && to.is_coo(), "Expected COO sparse tensors only");
    ensure_plain!(op, from.dim_to_level == to.dim_to_level, "Unmatched dim2lvl map between input and result COO");
    let agree = has_same_widths(&from, &to) && source.element() == dest.element();
    ensure_plain!(op, agree, "Unmatched storage format between input and result COO");
    Ok(())
}

fn sort(op: Op<'_>) -> Verdict {
    let Some(map) = op.attr("perm_map").and_then(Attr::as_affine_map) else { return Ok(()) };
    ensure_plain!(op, map.dims > 0, "Expected rank(perm_map) > 1, got 0");
    let spelled = || rilm_syntax::AttrPrinter::render(|p| p.affine_map(map));
    ensure_plain!(op, map.is_permutation(), "Expected a permutation map, got {}", spelled());
    let Some(count) = op.operand(0).constant_int() else { return Ok(()) };
    let keys = count.saturating_mul(op.int_attr("ny").unwrap_or(0).saturating_add(map.dims as i64));
    for (index, buffer) in op.operands().types().skip(1).enumerate() {
        let (least, rule) = if index == 0 { (keys, "(xy) >= n * (rank(perm_map) + ny)") } else { (count, "(y) >= n") };
        let size = buffer.shape().first().copied().unwrap_or(DYNAMIC);
        ensure_plain!(op, size == DYNAMIC || size >= least, "Expected dimension{rule} got {size} < {least}");
    }
    Ok(())
}
