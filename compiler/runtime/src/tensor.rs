//! The host value that every device takes and returns.

use std::collections::TryReserveError;

use rilm_ir::{Dense, Type, storage_bytes};

/// One cache line, which is also the widest vector register.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Elements in row-major order, laid out as in a `dense<...>` attribute and aligned to 64 bytes.
/// A scalar is a tensor of rank 0.
#[derive(Clone)]
pub struct Tensor {
    element: Type,
    shape: Vec<i64>,
    lines: Vec<Line>,
    byte_count: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum TensorError {
    #[error("a tensor cannot hold elements of type {0}")]
    Element(Type),
    #[error("the shape {0:?} is negative or too large")]
    Shape(Vec<i64>),
    #[error("cannot allocate {0} bytes")]
    Memory(usize, #[source] TryReserveError),
    #[error("expected {expected} bytes of elements, but found {found}")]
    Length { expected: usize, found: usize },
}

/// The bytes that the elements of such a tensor take.
pub fn byte_count(element: Type, shape: &[i64]) -> Result<usize, TensorError> {
    let size = storage_bytes(element).ok_or(TensorError::Element(element))?;
    let count = shape.iter().try_fold(size, |count, &dim| count.checked_mul(dim.try_into().ok()?));
    count.ok_or_else(|| TensorError::Shape(shape.to_vec()))
}

impl Tensor {
    pub fn zeros(element: Type, shape: &[i64]) -> Result<Tensor, TensorError> {
        let byte_count = byte_count(element, shape)?;
        let line_count = byte_count.div_ceil(size_of::<Line>());
        let mut lines = Vec::new();
        lines.try_reserve_exact(line_count).map_err(|cause| TensorError::Memory(byte_count, cause))?;
        lines.resize(line_count, Line([0; 64]));
        Ok(Tensor { element, shape: shape.to_vec(), lines, byte_count })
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
        for (bytes, offset) in tensor.bytes_mut().chunks_exact_mut(size).zip(crate::Offsets::new(shape, strides, 0)) {
            bytes.copy_from_slice(read(offset));
        }
        Ok(tensor)
    }

    pub fn from_dense(dense: &Dense) -> Result<Tensor, TensorError> {
        let (element, shape) = (dense.ty().element(), dense.ty().shape());
        if dense.is_splat() {
            return Tensor::from_strided(element, shape, &vec![0; shape.len()], |_| dense.bytes());
        }
        Tensor::from_bytes(element, shape, dense.bytes())
    }

    /// The same bytes as elements of another type of the same size.
    pub fn reinterpreted(self, element: Type) -> Tensor {
        assert_eq!(storage_bytes(element), storage_bytes(self.element));
        Tensor { element, ..self }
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
        storage_bytes(self.element).expect("checked when the tensor was made")
    }

    pub fn len(&self) -> usize {
        self.byte_count / self.element_size()
    }

    pub fn is_empty(&self) -> bool {
        self.byte_count == 0
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `lines` holds at least `byte_count` initialised bytes.
        unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.byte_count) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and any bit pattern is a valid `Line`.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.byte_count) }
    }

    /// The bytes of each element.
    pub fn elements(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes().chunks_exact(self.element_size())
    }
}
