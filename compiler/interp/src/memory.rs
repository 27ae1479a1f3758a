//! Allocations, and the views of them that memrefs are.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use rilm_ir::{DYNAMIC, Op, Result, Span, Type};
use rilm_runtime::{Offsets, Tensor, byte_count, contiguous_strides};

use crate::machine::{AtOp, fault};
use crate::{BufferId, Machine};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Heap,
    Stack,
    Global,
    Constant,
}

pub(crate) struct Allocation {
    buffer: BufferId,
    bytes: usize,
    storage: Cell<Storage>,
    made_at: Span,
    freed_at: Cell<Option<Span>>,
}

/// The element at an index starts at the byte `byte_shift + (offset + sum(index * stride)) * element_size`.
#[derive(Clone)]
pub struct MemRef {
    pub(crate) allocation: Rc<Allocation>,
    /// Zero except under a `memref.view`.
    pub byte_shift: i64,
    pub element: Type,
    pub element_size: usize,
    pub offset: i64,
    pub sizes: Vec<i64>,
    pub strides: Vec<i64>,
}

/// The bytes that a number, or a vector of numbers, takes in a buffer.
pub(crate) fn element_size(op: Op<'_>, element: Type) -> Result<usize> {
    byte_count(element.element(), element.shape()).at(op)
}

impl MemRef {
    pub fn buffer(&self) -> BufferId {
        self.allocation.buffer
    }

    pub(crate) fn shares_buffer_with(&self, other: &MemRef) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation)
    }

    pub(crate) fn make_constant(&self) {
        self.allocation.storage.set(Storage::Constant);
    }

    /// Another view of the same elements.
    pub(crate) fn viewed(&self, offset: i64, sizes: Vec<i64>, strides: Vec<i64>) -> MemRef {
        MemRef { allocation: self.allocation.clone(), offset, sizes, strides, ..*self }
    }

    /// A memref of vectors as one of their scalars, with the vector's dimensions innermost.
    pub(crate) fn scalars(&self) -> MemRef {
        let (lanes, inner) = (self.element.element_count().unwrap_or(1), self.element.shape());
        let strides = self.strides.iter().map(|stride| stride.wrapping_mul(lanes)).chain(contiguous_strides(inner));
        let view = self.viewed(self.offset.wrapping_mul(lanes), [&self.sizes, inner].concat(), strides.collect());
        MemRef { element: self.element.element(), element_size: self.element_size / lanes as usize, ..view }
    }

    /// A contiguous view as one large element; any other as it is.
    fn runs(self) -> MemRef {
        match byte_count(self.element, &self.sizes) {
            Ok(bytes @ 1..) if self.strides == contiguous_strides(&self.sizes) => {
                let byte_shift = self.offset.saturating_mul(self.element_size as i64).saturating_add(self.byte_shift);
                MemRef { byte_shift, element_size: bytes, ..self.viewed(0, Vec::new(), Vec::new()) }
            }
            _ => self,
        }
    }

    pub(crate) fn check_live(&self, op: Op<'_>) -> Result {
        let Some(freed_at) = self.allocation.freed_at.get() else { return Ok(()) };
        let error = fault(op, "uses a buffer after it was freed").with_note(freed_at, "it was freed here");
        Err(error.with_note(self.allocation.made_at, "it was allocated here"))
    }

    /// Where the element at this offset lies, if it may be touched.
    fn byte_range(&self, op: Op<'_>, offset: i64) -> Result<Range<usize>> {
        self.check_live(op)?;
        let (start, bytes) =
            (i128::from(self.byte_shift) + i128::from(offset) * self.element_size as i128, self.allocation.bytes);
        if start < 0 || start + self.element_size as i128 > bytes as i128 {
            let message = format!("is out of bounds: it reaches byte {start} of a buffer of {bytes} bytes");
            return Err(fault(op, message).with_note(self.allocation.made_at, "it was allocated here"));
        }
        Ok(start as usize..start as usize + self.element_size)
    }
}

impl Machine<'_> {
    /// A new buffer with the layout of `ty` where that is static, and otherwise a contiguous one.
    pub(crate) fn allocate(&mut self, op: Op<'_>, ty: Type, sizes: &[i64], storage: Storage) -> Result<MemRef> {
        let (element, element_size) = (ty.element(), element_size(op, ty.element())?);
        let contiguous = byte_count(element.element(), &[sizes, element.shape()].concat()).at(op)?;
        let (strides, offset) = layout(ty, sizes);
        let reach = |(size, stride): (&i64, &i64)| (size - 1).saturating_mul(*stride.max(&0));
        let end = sizes.iter().zip(&strides).map(reach).fold(offset.saturating_add(1), i64::saturating_add);
        let bytes = if contiguous == 0 { 0 } else { (end.max(0) as usize).saturating_mul(element_size) };
        let buffer = self.device.allocate(bytes).at(op)?;
        let (freed_at, made_at) = (Cell::new(None), op.span());
        let allocation = Rc::new(Allocation { buffer, bytes, storage: Cell::new(storage), made_at, freed_at });
        if storage == Storage::Stack {
            self.stack.push(allocation.clone());
        }
        Ok(MemRef { allocation, byte_shift: 0, element, element_size, offset, sizes: sizes.to_vec(), strides })
    }

    /// A new buffer that holds these elements.
    pub(crate) fn buffer_of(&mut self, op: Op<'_>, ty: Type, elements: &Tensor, storage: Storage) -> Result<MemRef> {
        let rank = elements.shape().len().saturating_sub(ty.element().rank());
        let memref = self.allocate(op, ty, &elements.shape()[..rank], storage)?;
        self.scatter(op, elements, &memref)?;
        Ok(memref)
    }

    pub(crate) fn deallocate(&mut self, op: Op<'_>, memref: &MemRef) -> Result {
        let allocation = &memref.allocation;
        if let Some(freed_at) = allocation.freed_at.get() {
            return Err(fault(op, "frees a buffer twice").with_note(freed_at, "it was first freed here"));
        }
        if allocation.storage.get() != Storage::Heap {
            return Err(
                fault(op, "frees a buffer that is not on the heap").with_note(allocation.made_at, "it is made here")
            );
        }
        self.release(op, allocation);
        Ok(())
    }

    /// Frees the buffer if it is on the heap and still live.
    pub(crate) fn free_if_owned(&mut self, op: Op<'_>, memref: &MemRef) {
        if memref.allocation.storage.get() == Storage::Heap && memref.allocation.freed_at.get().is_none() {
            self.release(op, &memref.allocation);
        }
    }

    fn release(&mut self, op: Op<'_>, allocation: &Allocation) {
        allocation.freed_at.set(Some(op.span()));
        self.device.free(allocation.buffer);
    }

    /// Runs `scope`, and then frees what it put on the stack.
    pub(crate) fn with_stack_scope<T>(&mut self, op: Op<'_>, scope: impl FnOnce(&mut Self) -> T) -> T {
        let height = self.stack.len();
        let result = scope(self);
        for allocation in self.stack.split_off(height) {
            self.release(op, &allocation);
        }
        result
    }

    pub(crate) fn read_bytes(&mut self, op: Op<'_>, memref: &MemRef, offset: i64) -> Result<&[u8]> {
        let range = memref.byte_range(op, offset)?;
        Ok(&self.device.bytes_to_read(memref.buffer()).at(op)?[range])
    }

    pub(crate) fn bytes_to_write(&mut self, op: Op<'_>, memref: &MemRef, offset: i64) -> Result<&mut [u8]> {
        if memref.allocation.storage.get() == Storage::Constant {
            return Err(fault(op, "writes to a constant").with_note(memref.allocation.made_at, "it is defined here"));
        }
        let range = memref.byte_range(op, offset)?;
        Ok(&mut self.device.bytes(memref.buffer()).at(op)?[range])
    }

    /// The scalars of the view, in row-major order.
    pub(crate) fn gather(&mut self, op: Op<'_>, memref: &MemRef) -> Result<Tensor> {
        memref.check_live(op)?;
        let scalars = memref.scalars();
        let (mut tensor, runs) = (Tensor::zeros(scalars.element, &scalars.sizes).at(op)?, scalars.runs());
        let offsets = Offsets::new(&runs.sizes, &runs.strides, runs.offset);
        for (bytes, offset) in tensor.bytes_mut().chunks_exact_mut(runs.element_size).zip(offsets) {
            bytes.copy_from_slice(self.read_bytes(op, &runs, offset)?);
        }
        Ok(tensor)
    }

    /// The inverse of [`Machine::gather`].
    pub(crate) fn scatter(&mut self, op: Op<'_>, elements: &Tensor, memref: &MemRef) -> Result {
        let runs = memref.scalars().runs();
        let offsets = Offsets::new(&runs.sizes, &runs.strides, runs.offset);
        for (bytes, offset) in elements.bytes().chunks_exact(runs.element_size).zip(offsets) {
            self.bytes_to_write(op, &runs, offset)?.copy_from_slice(bytes);
        }
        Ok(())
    }

    pub(crate) fn copy(&mut self, op: Op<'_>, from: &MemRef, to: &MemRef) -> Result {
        if from.sizes != to.sizes {
            return Err(fault(op, format!("copies the shape {:?} to the shape {:?}", from.sizes, to.sizes)));
        }
        from.check_live(op)?;
        to.check_live(op)?;
        if from.sizes.contains(&0) || self.device.copy(op, from, to)? {
            return Ok(());
        }
        let elements = self.gather(op, from)?;
        self.scatter(op, &elements, to)
    }
}

fn layout(ty: Type, sizes: &[i64]) -> (Vec<i64>, i64) {
    let (mut strides, offset) = ty.strides_and_offset().unwrap_or_else(|| (contiguous_strides(sizes), 0));
    let mut span = 1i64;
    for (stride, &size) in strides.iter_mut().zip(sizes).rev() {
        *stride = if *stride == DYNAMIC { span } else { *stride };
        span = span.max(stride.saturating_mul(size));
    }
    (strides, if offset == DYNAMIC { 0 } else { offset })
}
