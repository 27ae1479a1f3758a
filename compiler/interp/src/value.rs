//! What an SSA value holds while a program runs.

use std::rc::Rc;

use rilm_ir::{OpId, Type};
use rilm_runtime::{Tensor, TensorError};

use crate::MemRef;

#[derive(Clone)]
pub enum Value {
    /// The bit pattern of an integer, a float or a complex number.
    Scalar(u128),
    /// A tensor or a vector. It is copied when it is changed while shared.
    Array(Rc<Tensor>),
    MemRef(Rc<MemRef>),
    Function(OpId),
}

impl Default for Value {
    fn default() -> Value {
        Value::Scalar(0)
    }
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Value {
        Value::Array(Rc::new(tensor))
    }
}

impl From<MemRef> for Value {
    fn from(memref: MemRef) -> Value {
        Value::MemRef(Rc::new(memref))
    }
}

/// The tensor, which is copied if it is shared.
pub(crate) fn unshared(array: Rc<Tensor>) -> Result<Tensor, TensorError> {
    Rc::try_unwrap(array).or_else(|shared| shared.try_clone())
}

/// [`unshared`], in place.
pub(crate) fn make_mut(array: &mut Rc<Tensor>) -> Result<&mut Tensor, TensorError> {
    if Rc::get_mut(array).is_none() {
        *array = Rc::new(array.try_clone()?);
    }
    Ok(Rc::get_mut(array).expect("nothing else holds it"))
}

impl Value {
    pub fn index(value: i64) -> Value {
        Value::Scalar((value as u64).into())
    }

    /// A tensor or vector if `ty` is shaped, and otherwise the one element.
    pub(crate) fn of_type(tensor: Tensor, ty: Type) -> Value {
        if ty.is_shaped() { tensor.into() } else { Value::Scalar(tensor.bits(0)) }
    }

    /// The bits of a scalar.
    pub fn bits(&self) -> u128 {
        self.bits_at(0)
    }

    /// An element of a tensor or vector; a scalar stands for every element.
    pub(crate) fn bits_at(&self, position: usize) -> u128 {
        match self {
            Value::Scalar(bits) => *bits,
            Value::Array(array) => array.bits(position),
            Value::MemRef(_) | Value::Function(_) => unreachable!("the verifier allows only numbers here"),
        }
    }

    /// Empty for a scalar.
    pub fn shape(&self) -> &[i64] {
        match self {
            Value::Array(array) => array.shape(),
            Value::MemRef(memref) => &memref.sizes,
            Value::Scalar(_) | Value::Function(_) => &[],
        }
    }

    pub fn as_memref(&self) -> Option<&Rc<MemRef>> {
        if let Value::MemRef(memref) = self { Some(memref) } else { None }
    }

    pub(crate) fn as_array(&self) -> Option<&Rc<Tensor>> {
        if let Value::Array(array) = self { Some(array) } else { None }
    }
}
