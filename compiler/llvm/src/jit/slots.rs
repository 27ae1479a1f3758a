//! Values on their way between rilm and generated code. Each lies in a *slot*, as `store_value` leaves it.

use rilm_ir::{Type, compatible_shapes};
use rilm_runtime::print::Layout;
use rilm_runtime::{LibraryArgument, Tensor, TensorError, contiguous_strides};

use crate::translate::{element_bytes, value_bytes};

pub(crate) struct Slot {
    words: Vec<i64>,
    /// The descriptor that the words of an unranked memref point to.
    _descriptor: Vec<i64>,
}

impl Slot {
    pub(crate) fn for_result(ty: Type) -> Slot {
        Slot { words: vec![0; value_bytes(ty).div_ceil(8)], _descriptor: Vec::new() }
    }

    /// The slot of a memref points into the tensor. `None` if the tensor is no value of this type.
    pub(crate) fn for_argument(ty: Type, tensor: &mut Tensor) -> Option<Slot> {
        let strides = contiguous_strides(tensor.shape());
        let has_layout =
            |(own, offset): (Vec<i64>, i64)| compatible_shapes(&own, &strides) && compatible_shapes(&[offset], &[0]);
        let is_unranked = ty.is_memref() && !ty.has_rank();
        let fits = tensor.element_size() == element_bytes(ty.element())
            && (is_unranked || compatible_shapes(ty.shape(), tensor.shape()))
            && (ty.layout().is_none() || ty.strides_and_offset().is_some_and(has_layout));
        let mut slot = fits.then(|| Slot::for_result(ty))?;
        if !ty.is_memref() {
            let word = |bytes: &[u8]| rilm_runtime::read_bits(bytes) as i64;
            slot.words = tensor.bytes().chunks(8).map(word).collect();
            return Some(slot);
        }
        // The elements are rilm's, so there is no allocation for the callee to free.
        let descriptor = [&[0, tensor.bytes_mut().as_mut_ptr() as i64, 0], tensor.shape(), &strides].concat();
        Some(match is_unranked {
            true => Slot { words: vec![strides.len() as i64, descriptor.as_ptr() as i64], _descriptor: descriptor },
            false => Slot { words: descriptor, _descriptor: Vec::new() },
        })
    }

    pub(crate) fn address(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
    }
}

/// # Safety
/// The slot holds a memref of this type.
unsafe fn descriptor<'a>(ty: Type, slot: *const u8) -> &'a [i64] {
    let words = slot.cast::<i64>();
    // SAFETY: an unranked memref is its rank and the address of its descriptor.
    unsafe {
        let (rank, fields) =
            if ty.has_rank() { (ty.rank(), words) } else { (*words as usize, *words.add(1) as *const i64) };
        std::slice::from_raw_parts(fields, 3 + 2 * rank)
    }
}

/// A copy of the value.
///
/// # Safety
/// The slot holds a value of this type, and the elements of a memref can be read.
pub(crate) unsafe fn read(ty: Type, slot: *const u8) -> Result<LibraryArgument, TensorError> {
    // SAFETY: the caller's promise.
    unsafe {
        if !ty.is_memref() {
            let elements =
                Tensor::from_bytes(ty.element(), ty.shape(), std::slice::from_raw_parts(slot, value_bytes(ty)))?;
            return Ok(LibraryArgument { elements, layout: Layout { address: 0, offset: 0, strides: Vec::new() } });
        }
        let fields = descriptor(ty, slot);
        let (base, offset, (shape, strides)) =
            (fields[1] as *const u8, fields[2], fields[3..].split_at(fields[3..].len() / 2));
        let (element, size) = (ty.element(), element_bytes(ty.element()));
        let bytes = |at: i64, count| {
            std::slice::from_raw_parts(base.wrapping_offset(((offset + at) * size as i64) as isize), count)
        };
        let elements = match rilm_runtime::byte_count(element, shape)? {
            count @ 1.. if strides == contiguous_strides(shape) => Tensor::from_bytes(element, shape, bytes(0, count))?,
            _ => Tensor::from_strided(element, shape, strides, |at| bytes(at, size))?,
        };
        Ok(LibraryArgument { elements, layout: Layout { address: base as usize, offset, strides: strides.to_vec() } })
    }
}

/// What the caller must free of a result.
///
/// # Safety
/// The slot holds a value of this type.
pub(crate) unsafe fn allocations(ty: Type, slot: *const u8) -> Vec<usize> {
    // SAFETY: the caller's promise.
    let fields = ty.is_memref().then(|| unsafe { descriptor(ty, slot) });
    fields
        .into_iter()
        .flat_map(|fields| [fields[0] as usize, if ty.has_rank() { 0 } else { fields.as_ptr() as usize }])
        .collect()
}
