//! Walking over the elements of a strided view.

/// The strides of a contiguous row-major array.
pub fn contiguous_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1i64; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim].wrapping_mul(shape[dim]);
    }
    strides
}

/// Moves `index` to the next point of `shape` in row-major order; false once it wraps around to the first.
pub fn advance(index: &mut [i64], shape: &[i64]) -> bool {
    for (position, &size) in index.iter_mut().zip(shape).rev() {
        *position += 1;
        if *position < size {
            return true;
        }
        *position = 0;
    }
    false
}

/// The index of the element that comes at `position` in row-major order.
pub fn unravel(position: usize, shape: &[i64]) -> Vec<i64> {
    let strides = contiguous_strides(shape);
    shape.iter().zip(strides).map(|(size, stride)| position as i64 / stride % size).collect()
}

/// `base + sum(index * stride)` for each index of a shape, in row-major order.
pub struct Offsets<'a> {
    shape: &'a [i64],
    strides: &'a [i64],
    index: Vec<i64>,
    next: Option<i64>,
}

impl<'a> Offsets<'a> {
    pub fn new(shape: &'a [i64], strides: &'a [i64], base: i64) -> Offsets<'a> {
        Offsets {
            shape,
            strides,
            index: vec![0; shape.len()],
            next: shape.iter().all(|&size| size > 0).then_some(base),
        }
    }
}

impl Iterator for Offsets<'_> {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        let current = self.next.take()?;
        let mut offset = current;
        for dim in (0..self.shape.len()).rev() {
            if self.index[dim] + 1 < self.shape[dim] {
                self.index[dim] += 1;
                self.next = Some(offset.wrapping_add(self.strides[dim]));
                break;
            }
            offset = offset.wrapping_sub(std::mem::take(&mut self.index[dim]).wrapping_mul(self.strides[dim]));
        }
        Some(current)
    }
}
