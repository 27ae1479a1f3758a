//! NumPy's `.npy` files.

use std::io::{self, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use rilm_ir::{FloatKind, Signedness, Type, TypeKind, storage_bytes};

use crate::number::Number;
use crate::{Tensor, TensorError, contiguous_strides};

#[derive(Debug, thiserror::Error)]
pub enum NpyError {
    #[error("not a .npy file")]
    Header(#[source] io::Error),
    #[error("elements of NumPy's type {0} are not supported")]
    Unsupported(String),
    #[error(transparent)]
    Tensor(#[from] TensorError),
    #[error(transparent)]
    Write(io::Error),
}

/// Reads a whole file, in C or Fortran order and of either byte order.
pub fn read(mut file: &[u8]) -> Result<Tensor, NpyError> {
    let header = NpyHeader::from_reader(&mut file).map_err(NpyError::Header)?;
    let unsupported = || NpyError::Unsupported(header.dtype().descr());
    let DType::Plain(dtype) = header.dtype() else { return Err(unsupported()) };
    let element = element_of(&dtype).ok_or_else(unsupported)?;
    let shape: Vec<i64> = header.shape().iter().map(|&size| size as i64).collect();
    let mut tensor = Tensor::from_bytes(element, &shape, file)?;
    let size = tensor.element_size();
    if header.order() == Order::Fortran {
        let mut strides = contiguous_strides(&shape.iter().rev().copied().collect::<Vec<_>>());
        strides.reverse();
        tensor = Tensor::from_strided(element, &shape, &strides, |at| &file[at as usize * size..][..size])?;
    }
    if dtype.endianness() == Endianness::Big {
        let part = if element.complex_part().is_some() { size / 2 } else { size };
        tensor.bytes_mut().chunks_exact_mut(part).for_each(<[u8]>::reverse);
    }
    if element == Type::i1() {
        tensor.bytes_mut().iter_mut().for_each(|byte| *byte = (*byte != 0).into());
    }
    Ok(tensor)
}

/// Elements of a type that NumPy lacks are widened to [`stored_element`].
pub fn write(tensor: &Tensor, mut file: impl Write) -> Result<(), NpyError> {
    let element = stored_element(tensor.element());
    let widened = (element != tensor.element()).then(|| converted(tensor, element)).transpose()?;
    let letter = match element.kind() {
        TypeKind::Int(1, _) => 'b',
        TypeKind::Int(_, Signedness::Unsigned) => 'u',
        TypeKind::Float(_) => 'f',
        TypeKind::Complex(_) => 'c',
        _ => 'i',
    };
    let size = storage_bytes(element).unwrap_or(0);
    let dtype = format!("{}{letter}{size}", if size == 1 { '|' } else { '<' });
    let dtype = dtype.parse().map_err(|_| TensorError::Element(element))?;
    let shape: Vec<u64> = tensor.shape().iter().map(|&size| size as u64).collect();
    let header = WriteOptions::new_header_only().dtype(DType::Plain(dtype)).shape(&shape).writer(&mut file);
    header.write_header_only().map_err(NpyError::Write)?;
    file.write_all(widened.as_ref().unwrap_or(tensor).bytes()).map_err(NpyError::Write)
}

fn element_of(dtype: &TypeStr) -> Option<Type> {
    let float =
        |bytes| [Type::f16(), Type::f32(), Type::f64()].into_iter().find(|&ty| storage_bytes(ty) == Some(bytes));
    let bytes = dtype.num_bytes()?;
    match dtype.type_char() {
        TypeChar::Bool => Some(Type::i1()),
        TypeChar::Int => Some(Type::int(8 * bytes as u32)),
        TypeChar::Uint => Some(Type::new(TypeKind::Int(8 * bytes as u32, Signedness::Unsigned))),
        TypeChar::Float => float(bytes),
        TypeChar::Complex => Some(Type::new(TypeKind::Complex(float(bytes / 2)?))),
        _ => None,
    }
}

/// The narrowest of NumPy's types that holds every value of `element`.
fn stored_element(element: Type) -> Type {
    match *element.kind() {
        TypeKind::Index => Type::i64(),
        TypeKind::Int(1, Signedness::Signless) | TypeKind::Float(FloatKind::F16) => element,
        TypeKind::Int(width, Signedness::Unsigned) => {
            Type::new(TypeKind::Int(width.next_power_of_two().max(8), Signedness::Unsigned))
        }
        TypeKind::Int(width, _) => Type::int(width.next_power_of_two().max(8)),
        TypeKind::Float(kind) if kind.width() <= 32 => Type::f32(),
        TypeKind::Complex(part) if part.width() < Some(32) => Type::new(TypeKind::Complex(Type::f32())),
        _ => element,
    }
}

fn converted(tensor: &Tensor, element: Type) -> Result<Tensor, TensorError> {
    let numbers = tensor.iter().map(|bits| Number::decode(bits, tensor.element()));
    Tensor::from_bits(element, tensor.shape(), numbers.map(|number| number.encode(element)))
}

/// The tensor with elements of type `wanted`, if its own type is the one that stands for `wanted` in a file.
/// A signless integer takes either signedness. Any other tensor is returned as it is.
pub fn adapt(tensor: Tensor, wanted: Type) -> Result<Tensor, TensorError> {
    let (found, stored) = (tensor.element(), stored_element(wanted));
    let same_integer = found.is_int() && found.width() == stored.width();
    if found == wanted || !(found == stored || same_integer && (wanted.is_signless_int() || wanted.is_index())) {
        return Ok(tensor);
    }
    converted(&tensor, wanted)
}
