//! The ops on sparse tensors other than kernels, in terms of their arrays.

use rilm_dialects::sparse_tensor::{Encoding, Field, LevelFormat};
use rilm_ir::{Attr, Builder, DYNAMIC, Module, Op, OpId, Result, Type, ValueId, ValueMap};

use super::emit::{self, compare};
use super::entries::{Packer, Repeats};
use super::storage::{Layout, Storage, check_formats};
use super::{buffers, copy, files, flatten, print, touches_sparse};
use crate::build::{self, Index, Slice};
use crate::rewrite::{find_ops, operands, unsupported};

pub(crate) fn lower_ops(module: &mut Module) -> Result {
    let is_due = |op: Op<'_>| {
        let is_own = op.def().dialect() == "sparse_tensor" && !op.is("sparse_tensor.yield");
        (is_own || touches_sparse(op)) && !flatten::handles(op)
    };
    // What an op becomes may again hold such ops.
    while let ops @ [_, ..] = &find_ops(module, is_due)[..] {
        for &op in ops {
            if module.op(op).is_erased() {
                continue;
            }
            check_formats(module.op(op))?;
            let b = &mut Builder::before(module, op);
            match lower(b, op)? {
                Some(values) => b.module.replace_op(op, &values),
                None => copy::densify(b, op),
            }
        }
    }
    Ok(())
}

/// `None` for an op that is to work on dense copies.
fn lower(b: &mut Builder<'_>, op: OpId) -> Result<Option<Vec<ValueId>>> {
    let (view, operands) = (b.module.op(op), operands(b.module, op));
    let ty = view.results().first().map_or(Type::none(), |result| result.ty());
    let is_ranked = view.operands().types().chain([ty]).all(|ty| !ty.is_tensor() || ty.has_rank());
    let value = match view.name() {
        "bufferization.dealloc_tensor" => return Ok(Some(Vec::new())),
        "sparse_tensor.print" => {
            let storage = Storage::of(b, operands[0]);
            print::print(b, &storage);
            return Ok(Some(Vec::new()));
        }
        "sparse_tensor.sort" => {
            buffers::sort(b, op);
            return Ok(Some(Vec::new()));
        }
        "sparse_tensor.push_back" => return Ok(Some(buffers::push_back(b, op))),
        "sparse_tensor.out" => return files::write(b, op).map(|()| Some(Vec::new())),
        "sparse_tensor.foreach" => return for_each(b, op).map(Some),
        "sparse_tensor.disassemble" => return Ok(Some(disassemble(b, op))),
        "sparse_tensor.crd_translate" => return translate(b, op).map(Some),
        "sparse_tensor.new" => files::read(b, op, ty)?,
        "sparse_tensor.assemble" => assemble(b, &operands, ty),
        "sparse_tensor.reinterpret_map" => reinterpret(b, operands[0], ty),
        "sparse_tensor.has_runtime_library" => build::zero(b, Type::i1()),
        "sparse_tensor.convert" | "sparse_tensor.reorder_coo" | "tensor.cast" if is_ranked => {
            copy::convert(b, operands[0], ty)
        }
        "sparse_tensor.concatenate" | "tensor.concat" => {
            let axis = view.int_attr("dimension").or(view.int_attr("dim")).unwrap_or(0);
            copy::concatenate(b, &operands, axis as usize, ty)
        }
        "sparse_tensor.positions"
        | "sparse_tensor.coordinates"
        | "sparse_tensor.coordinates_buffer"
        | "sparse_tensor.values" => accessor(b, op, ty)?,
        "sparse_tensor.number_of_entries" => {
            let count = Storage::of(b, operands[0]).counts(b).pop().expect("one at least");
            build::index(b, count)
        }
        "sparse_tensor.lvl" => {
            let storage = Storage::of(b, operands[0]);
            let sizes: Vec<_> = (0..storage.layout.depth()).map(|level| storage.level_size(b, level)).collect();
            choose(b, &sizes, operands[1])
        }
        "tensor.dim" => {
            let sizes = Storage::of(b, operands[0]).sizes;
            choose(b, &sizes, operands[1])
        }
        "tensor.rank" => build::index(b, b.ty(operands[0]).rank() as i64),
        "tensor.empty" => empty(b, ty, &operands),
        "bufferization.alloc_tensor" => match view.values("copy").first() {
            Some(original) => original.id(),
            None => {
                let sizes = view.values("dynamic_sizes").ids().to_vec();
                empty(b, ty, &sizes)
            }
        },
        "tensor.extract" => extract(b, &operands, ty),
        "tensor.expand_shape" | "tensor.collapse_shape" | "tensor.reshape" if is_ranked => copy::reshape(b, op, ty),
        "tensor.extract_slice" => copy::extract_slice(b, op, ty),
        "tensor.pad" => return Ok(copy::pad(b, op, ty).map(|padded| vec![padded])),
        _ if matches!(view.def().dialect(), "tensor" | "linalg" | "linalg_ext" | "tosa" | "vector" | "check") => {
            return Ok(None);
        }
        _ if view.def().dialect() == "sparse_tensor" => return Err(unsupported(view, "to loops")),
        _ => return Err(unsupported(view, "on a sparse tensor")),
    };
    Ok(Some(vec![value]))
}

fn choose(b: &mut Builder<'_>, sizes: &[Index], which: ValueId) -> ValueId {
    let known = b.module.value(which).constant_int().and_then(|which| sizes.get(which as usize));
    if let Some(&size) = known {
        return build::index(b, size);
    }
    (0i64..).zip(sizes).fold(build::index(b, 0), |otherwise, (number, &size)| {
        let (is_meant, size) = (compare(b, "eq", which, number), build::index(b, size));
        build::select(b, is_meant, size, otherwise)
    })
}

fn empty(b: &mut Builder<'_>, ty: Type, dynamic_sizes: &[ValueId]) -> ValueId {
    let packer = Packer::new(ty, &build::sizes_with(ty, dynamic_sizes));
    let list = packer.start(b);
    packer.finish(b, &list, Repeats::Replace)
}

fn extract(b: &mut Builder<'_>, operands: &[ValueId], ty: Type) -> ValueId {
    let zero = emit::zero(b, ty);
    copy::for_each(b, operands[0], &[zero], &mut |b, coordinates, value, found| {
        let same: Vec<_> = coordinates.iter().zip(&operands[1..]).map(|(&x, &y)| compare(b, "eq", x, y)).collect();
        let is_meant = emit::all(b, &same);
        emit::update_if(b, Some(is_meant), found, |b| vec![emit::sum(b, found[0], value)])
    })[0]
}

fn for_each(b: &mut Builder<'_>, op: OpId) -> Result<Vec<ValueId>> {
    let (view, operands) = (b.module.op(op), operands(b.module, op));
    if view.attr("order").and_then(Attr::as_affine_map).is_some_and(|order| !order.is_identity()) {
        return Err(unsupported(view, "with an order"));
    }
    let body = view.body().expect("it has a body").id();
    Ok(copy::for_each(b, operands[0], &operands[1..], &mut |b, coordinates, value, state| {
        let arguments = [&build::index_values(b, coordinates)[..], &[value], state].concat();
        b.inline_block(body, &arguments, &mut ValueMap::default())
    }))
}

fn translate(b: &mut Builder<'_>, op: OpId) -> Result<Vec<ValueId>> {
    let view = b.module.op(op);
    let is_forward = view.enum_attr("direction") == Some("dim_to_lvl");
    let encoding = view.attr("encoder").and_then(Encoding::from_attr);
    let map = encoding.and_then(|it| it.level_to_dim().map(|back| if is_forward { it.dim_to_level } else { back }));
    let map = map.ok_or_else(|| unsupported(view, "for levels that are neither dimensions nor blocks of them"))?;
    let inputs: Vec<Index> = view.operands().ids().iter().map(|&input| input.into()).collect();
    let outputs: Vec<_> = map.results.iter().map(|expr| build::affine(b, expr, &inputs, &[])).collect();
    Ok(build::index_values(b, &outputs))
}

fn reinterpret(b: &mut Builder<'_>, source: ValueId, ty: Type) -> ValueId {
    let (storage, layout) = (Storage::of(b, source), Layout::of(ty));
    let last_coordinate = |level| {
        let size = storage.level_size(b, level);
        build::sub(b, size, 1)
    };
    let last: Vec<_> = (0..layout.depth()).map(last_coordinate).collect();
    let map = layout.encoding.level_to_dim().expect("the format has been checked");
    let sizes = build::sizes_for(b, ty, |b, dim| {
        let last = build::affine(b, &map.results[dim], &last, &[]);
        build::add(b, last, 1)
    });
    Storage { layout, sizes, ..storage }.join(b)
}

fn accessor(b: &mut Builder<'_>, op: OpId, ty: Type) -> Result<ValueId> {
    let view = b.module.op(op);
    let (name, level, tensor) = (view.name(), view.int_attr("level").unwrap_or(0) as usize, view.operand(0).id());
    let is_only_loaded = flatten::is_only_read(view.result(0));
    if view.result(0).users().any(|user| user.is("memref.store")) {
        return Err(unsupported(view, "where the program writes to the array"));
    }
    let storage = Storage::of(b, tensor);
    let layout = &storage.layout;
    let (first, width) = layout.coordinate_group(level);
    let field = match name {
        "sparse_tensor.values" => None,
        "sparse_tensor.positions" => Some(Field::Positions(level)),
        "sparse_tensor.coordinates" => Some(Field::Coordinates(first)),
        _ => Some(Field::Coordinates(layout.encoding.interleaved_levels().unwrap_or_default().start)),
    };
    if field.is_some_and(|field| layout.slot(field).is_none()) {
        return Err(unsupported(b.module.op(op), "for a level that has no such array"));
    }
    let mut array = field.map_or(storage.values, |field| storage.array(field));
    if name == "sparse_tensor.coordinates" && width > 1 {
        let sizes = vec![storage.counts(b)[level + 1]];
        array = build::slice(
            b,
            array,
            &Slice { offsets: vec![((level - first) as i64).into()], sizes, strides: vec![width.into()] },
        );
    } else if !is_only_loaded {
        let counts = storage.counts(b);
        let length = field.map_or(counts[layout.depth()], |field| storage.length(b, &counts, field));
        array = emit::prefix(b, array, length);
    }
    let buffer = emit::to_buffer(b, array, true);
    Ok(build::cast(b, buffer, ty))
}

/// The elements of a tensor in one dimension of a dynamic size.
fn flat(b: &mut Builder<'_>, tensor: ValueId) -> ValueId {
    let ty = b.ty(tensor);
    let flat = build::collapse(b, tensor, std::slice::from_ref(&(0..ty.rank())));
    build::cast(b, flat, Type::tensor(&[DYNAMIC], ty.element()))
}

fn assemble(b: &mut Builder<'_>, operands: &[ValueId], ty: Type) -> ValueId {
    let layout = Layout::of(ty);
    let mut given: Vec<_> = operands.iter().map(|&operand| flat(b, operand)).collect();
    let values = given.pop().expect("the values come last");
    for (slot, &field) in layout.fields.iter().enumerate() {
        if let Field::Positions(level) = field
            && let LevelFormat::Structured { n, .. } = layout.format(level)
        {
            let stored = build::dim(b, given[slot], 0);
            let blocks = build::div(b, stored, i64::from(n));
            let length = emit::next(b, blocks);
            let positions = build::tabulate(b, &[length.into()], layout.element(field), &[], |b, _| {
                let (block, size) = (build::loop_index(b, 0), build::index(b, i64::from(n)));
                let start = build::binary(b, "arith.muli", block, size);
                emit::resize(b, start, layout.element(field))
            });
            given.insert(slot, positions);
        }
    }
    Storage { layout, sizes: build::sizes_with(ty, &[]), arrays: given, values }.join(b)
}

fn disassemble(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let (operands, types) = (operands(b.module, op), b.module.op(op).results().types().collect::<Vec<_>>());
    let storage = Storage::of(b, operands[0]);
    let (layout, counts) = (&storage.layout, storage.counts(b));
    let public = layout.fields.iter().filter(|&&field| layout.is_public(field));
    let mut arrays: Vec<_> = public.map(|&field| (storage.array(field), storage.length(b, &counts, field))).collect();
    arrays.push((storage.values, counts[layout.depth()]));
    let (mut filled, mut lengths) = (Vec::new(), Vec::new());
    for (number, ((array, length), &room)) in arrays.into_iter().zip(&operands[1..]).enumerate() {
        let (sizes, whole, part) = (build::dims(b, room), flat(b, room), emit::prefix(b, array, length));
        let window = Slice::leading(&build::dims(b, part));
        let whole = build::insert_slice(b, part, whole, window.lists());
        let whole = build::reshape(b, whole, &sizes);
        filled.push(build::cast(b, whole, types[number]));
        let (length, ty) = (build::index(b, length), types[types.len() / 2 + number]);
        let length = emit::resize(b, length, ty.element());
        lengths.push(if ty.is_tensor() { b.value("tensor.from_elements", &[length], ty) } else { length });
    }
    [filled, lengths].concat()
}
