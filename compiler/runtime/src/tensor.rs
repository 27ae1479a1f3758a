//! The host value that every device takes and returns.

use rilm_ir::{Attr, AttrKind, Dense, Module, Type, storage_bytes};

use crate::storage::Storage;
use crate::{Offsets, contiguous_strides};

/// Elements in row-major order, laid out as in a `dense<...>` attribute and aligned to 64 bytes.
/// A scalar is a tensor of rank 0.
pub struct Tensor {
    element: Type,
    element_size: usize,
    shape: Vec<i64>,
    storage: Storage,
}

#[derive(Debug, thiserror::Error)]
pub enum TensorError {
    #[error("a tensor cannot hold elements of type {0}")]
    Element(Type),
    #[error("the shape {0:?} is negative or too large")]
    Shape(Vec<i64>),
    #[error("cannot allocate {0} bytes")]
    Memory(usize),
    #[error("expected {expected} bytes of elements, but found {found}")]
    Length { expected: usize, found: usize },
    #[error("the file does not hold the data of the resource '{0}'")]
    Resource(String),
    #[error("the attribute is not a number, nor elements that are numbers")]
    Attribute,
}

fn element_size(element: Type) -> Result<usize, TensorError> {
    storage_bytes(element).filter(|&size| size <= size_of::<u128>()).ok_or(TensorError::Element(element))
}

/// The number that these little-endian bytes hold.
pub fn read_bits(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(padded)
}

pub fn write_bits(bytes: &mut [u8], bits: u128) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}

/// The bytes that the elements of such a tensor take.
pub fn byte_count(element: Type, shape: &[i64]) -> Result<usize, TensorError> {
    let size = element_size(element)?;
    let count = shape.iter().try_fold(size, |count, &dim| count.checked_mul(dim.try_into().ok()?));
    count.ok_or_else(|| TensorError::Shape(shape.to_vec()))
}

impl Tensor {
    pub fn zeros(element: Type, shape: &[i64]) -> Result<Tensor, TensorError> {
        let byte_count = byte_count(element, shape)?;
        let storage = Storage::zeros(byte_count).ok_or(TensorError::Memory(byte_count))?;
        Ok(Tensor { element, element_size: element_size(element)?, shape: shape.to_vec(), storage })
    }

    pub fn try_clone(&self) -> Result<Tensor, TensorError> {
        Tensor::from_bytes(self.element, &self.shape, self.bytes())
    }

    pub fn from_bytes(element: Type, shape: &[i64], bytes: &[u8]) -> Result<Tensor, TensorError> {
        let expected = byte_count(element, shape)?;
        if expected != bytes.len() {
            return Err(TensorError::Length { expected, found: bytes.len() });
        }
        let mut tensor = Tensor::zeros(element, shape)?;
        tensor.bytes_mut().copy_from_slice(bytes);
        Ok(tensor)
    }

    /// Gathers a strided view. `read` gives the bytes of the element at `sum(index * stride)`.
    pub fn from_strided<'a>(
        element: Type,
        shape: &[i64],
        strides: &[i64],
        mut read: impl FnMut(i64) -> &'a [u8],
    ) -> Result<Tensor, TensorError> {
        let mut tensor = Tensor::zeros(element, shape)?;
        let size = tensor.element_size();
        for (bytes, offset) in tensor.bytes_mut().chunks_exact_mut(size).zip(Offsets::new(shape, strides, 0)) {
            bytes.copy_from_slice(read(offset));
        }
        Ok(tensor)
    }

    fn from_dense(dense: &Dense) -> Result<Tensor, TensorError> {
        let (element, shape) = (dense.ty().element(), dense.ty().shape());
        if dense.is_splat() {
            return Tensor::from_strided(element, shape, &vec![0; shape.len()], |_| dense.bytes());
        }
        Tensor::from_bytes(element, shape, dense.bytes())
    }

    /// From the bit pattern of each element, in row-major order.
    pub fn from_bits(
        element: Type,
        shape: &[i64],
        bits: impl IntoIterator<Item = u128>,
    ) -> Result<Tensor, TensorError> {
        let mut tensor = Tensor::zeros(element, shape)?;
        (0..tensor.len()).zip(bits).for_each(|(position, bits)| tensor.set_bits(position, bits));
        Ok(tensor)
    }

    /// The value of a constant: a number, or dense, sparse or resource elements.
    pub fn from_attr(module: &Module, attr: &Attr) -> Result<Tensor, TensorError> {
        match attr.kind() {
            AttrKind::Int(_, ty) | AttrKind::Float(_, ty) => Tensor::from_bits(*ty, &[], attr.as_bits()),
            AttrKind::Dense(dense) => Tensor::from_dense(dense),
            AttrKind::DenseResource(ty, name) => {
                let bytes = module.resource_bytes(name).ok_or_else(|| TensorError::Resource(name.clone()))?;
                Tensor::from_bytes(ty.element(), ty.shape(), &bytes)
            }
            AttrKind::Sparse { ty, indices, values } => {
                let (indices, values) = indices.to_ints().zip(values.as_dense()).ok_or(TensorError::Attribute)?;
                let (mut tensor, strides) = (Tensor::zeros(ty.element(), ty.shape())?, contiguous_strides(ty.shape()));
                // Where an index comes twice, the first value counts.
                for (entry, index) in indices.chunks(ty.rank().max(1)).enumerate().take(values.len()).rev() {
                    let position: i64 = index.iter().zip(&strides).map(|(index, stride)| index * stride).sum();
                    tensor.set_bits(position as usize, values.bits(entry));
                }
                Ok(tensor)
            }
            _ => Err(TensorError::Attribute),
        }
    }

    /// The same bytes as elements of another type of the same size.
    pub fn reinterpreted(self, element: Type) -> Tensor {
        assert_eq!(storage_bytes(element), Some(self.element_size));
        Tensor { element, ..self }
    }

    /// The same elements in a shape that has as many.
    pub fn reshaped(self, shape: &[i64]) -> Result<Tensor, TensorError> {
        match byte_count(self.element, shape)? {
            expected if expected == self.storage.len() => Ok(Tensor { shape: shape.to_vec(), ..self }),
            expected => Err(TensorError::Length { expected, found: self.storage.len() }),
        }
    }

    /// The bit pattern of an element. A complex number has its real part in the low bytes.
    pub fn bits(&self, position: usize) -> u128 {
        read_bits(&self.bytes()[position * self.element_size..][..self.element_size])
    }

    pub fn set_bits(&mut self, position: usize, bits: u128) {
        let size = self.element_size;
        write_bits(&mut self.bytes_mut()[position * size..][..size], bits);
    }

    /// The bit pattern of each element.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u128> + '_ {
        self.elements().map(read_bits)
    }

    pub fn element(&self) -> Type {
        self.element
    }

    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    pub fn ty(&self) -> Type {
        Type::tensor(&self.shape, self.element)
    }

    pub fn element_size(&self) -> usize {
        self.element_size
    }

    pub fn len(&self) -> usize {
        self.storage.len() / self.element_size()
    }

    pub fn is_empty(&self) -> bool {
        self.storage.is_empty()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.storage
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.storage
    }

    /// The bytes of each element.
    pub fn elements(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes().chunks_exact(self.element_size())
    }
}
