//! `sparse_tensor.new` and `sparse_tensor.out`, which leave the files to [`rilm_runtime::LibraryFunction`].

use rilm_dialects::shared::function::signature;
use rilm_dialects::sparse_tensor::{Encoding, LevelFormat, LevelType};
use rilm_ir::{Attr, Builder, DYNAMIC, Module, Op, OpId, Result, Type, TypeKind, ValueId};

use super::copy::convert;
use super::emit;
use super::entries::{Packer, Repeats};
use super::storage::Storage;
use crate::build::{self, Index};
use crate::rewrite::{find_ops, operands, unsupported};

const NAMING_FUNCTION: &str = "getTensorFilename";

/// Puts the number N in the place of the pointer to `$TENSORN` that `@getTensorFilename` returns.
pub(crate) fn number_file_names(module: &mut Module) {
    let is_declaration = |op: Op<'_>| op.symbol_name() == Some(NAMING_FUNCTION) && op.body().is_none();
    let Some(&function) = find_ops(module, is_declaration).first() else { return };
    let Some((&[number], &[pointer])) = signature(module.op(function)) else { return };
    let replaced = |types: &[Type]| types.iter().map(|&ty| if ty == pointer { number } else { ty }).collect::<Vec<_>>();
    for op in find_ops(module, |_| true) {
        let view = module.op(op);
        if view.attr("callee").and_then(Attr::as_symbol) == Some(NAMING_FUNCTION) {
            module.replace_op(op, &operands(module, op));
            continue;
        }
        let arguments = view.regions().flat_map(|region| region.blocks()).flat_map(|block| block.args().iter());
        let names = view.results().iter().chain(arguments).filter(|value| value.ty() == pointer);
        let (names, signature): (Vec<_>, _) = (names.map(|name| name.id()).collect(), signature(view));
        names.into_iter().for_each(|name| module.set_type(name, number));
        if let Some((inputs, results)) = signature {
            module.set_attr(op, "function_type", Attr::of_type(Type::function(replaced(inputs), replaced(results))));
        }
    }
    module.erase(function);
}

fn library_call(b: &mut Builder<'_>, name: &str, arguments: &[ValueId], results: &[Type]) -> Vec<ValueId> {
    emit::call(b, name, arguments, results, |b, _| b.module.create_region())
}

fn ask(b: &mut Builder<'_>, name: &str, arguments: &[Index], ty: Type) -> ValueId {
    let arguments = build::index_values(b, arguments);
    library_call(b, name, &arguments, &[ty])[0]
}

fn file_number(op: Op<'_>, position: usize) -> Result<ValueId> {
    let name = Some(op.operand(position)).filter(|name| name.ty().is_index());
    name.map(|name| name.id()).ok_or_else(|| unsupported(op, "unless the file's name comes from @getTensorFilename"))
}

pub(crate) fn read(b: &mut Builder<'_>, op: OpId, ty: Type) -> Result<ValueId> {
    let (file, rank, element) = (file_number(b.module.op(op), 0)?, ty.rank() as i64, ty.element());
    let takes_complex = i64::from(element.complex_part().is_some());
    let count = ask(b, "rilmOpenTensor", &[file.into(), rank.into(), takes_complex.into()], Type::index());
    let sizes: Vec<Index> =
        (0..rank).map(|dim| ask(b, "rilmTensorSize", &[dim.into()], Type::index()).into()).collect();
    for (&found, &size) in sizes.iter().zip(ty.shape()).filter(|(_, size)| **size != DYNAMIC) {
        emit::assert_equal(b, found, size.into(), "the tensor in the file has another shape");
    }
    let packer = Packer::new(ty, &sizes);
    let list = packer.start(b);
    let list = build::for_loop(b, emit::upto(count), &list, |b, entry, list| {
        let entry = Index::from(entry);
        let coordinate = |dim: i64| ask(b, "rilmTensorCoordinate", &[entry, dim.into()], Type::index()).into();
        let coordinates: Vec<Index> = (0..rank).map(coordinate).collect();
        let mut part = |part: i64| ask(b, "rilmTensorValue", &[entry, part.into()], Type::f64());
        let value = match element.complex_part() {
            Some(_) => {
                let parts = [part(0), part(1)];
                b.value("complex.create", &parts, Type::new(TypeKind::Complex(Type::f64())))
            }
            None if element.is_float() => part(0),
            None => ask(b, "rilmTensorInteger", &[entry], Type::i64()),
        };
        let value = emit::convert_number(b, value, element);
        packer.push(b, list, &coordinates, value)
    });
    Ok(packer.finish(b, &list, Repeats::Add))
}

/// The sizes, the coordinate tuples in order and the values of a tensor, as tensors of one dimension.
pub(crate) fn listed(b: &mut Builder<'_>, tensor: ValueId) -> [ValueId; 3] {
    let ty = b.ty(tensor);
    let level = |level: usize| LevelType {
        unique: level + 1 == ty.rank(),
        ..LevelType::new(if level == 0 { LevelFormat::Compressed } else { LevelFormat::Singleton })
    };
    let encoding = Some(Encoding::new((0..ty.rank()).map(level).collect()).to_attr(b.module.catalog()));
    let list =
        convert(b, tensor, Type::new(TypeKind::Tensor { shape: ty.shape().to_vec(), element: ty.element(), encoding }));
    let list = Storage::of(b, list);
    let (counts, sizes) = (list.counts(b), build::index_values(b, &list.sizes));
    let sizes = b.value("tensor.from_elements", &sizes, Type::tensor(&[ty.rank() as i64], Type::index()));
    let length = list.length(b, &counts, list.layout.fields[1]);
    let sizes = build::cast(b, sizes, Type::tensor(&[DYNAMIC], Type::index()));
    [sizes, emit::prefix(b, list.arrays[1], length), emit::prefix(b, list.values, counts[ty.rank()])]
}

pub(crate) fn write(b: &mut Builder<'_>, op: OpId) -> Result {
    let (file, tensor) = (file_number(b.module.op(op), 1)?, b.module.op(op).operand(0).id());
    let element = b.ty(tensor).element().to_string().replace(['<', '>'], "_");
    let [sizes, keys, values] = listed(b, tensor);
    library_call(b, &format!("rilmWriteTensor_{element}"), &[file, sizes, keys, values], &[]);
    Ok(())
}
