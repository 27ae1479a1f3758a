"""Calls a built library with numpy arrays.

    rilm build image.mlir -o image.so
    python3 main.py
"""

import ctypes

import numpy as np

library, libc = ctypes.CDLL("./image.so"), ctypes.CDLL(None)


def memref(rank: int) -> type[ctypes.Structure]:
    class MemRef(ctypes.Structure):
        _fields_ = [
            ("allocated", ctypes.c_void_p),
            ("aligned", ctypes.c_void_p),
            ("offset", ctypes.c_int64),
            ("sizes", ctypes.c_int64 * rank),
            ("strides", ctypes.c_int64 * rank),
        ]

    return MemRef


def argument(array: np.ndarray) -> object:
    """A tensor argument may have any strides, so any view of an array will do."""
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return ctypes.byref(memref(array.ndim)(None, array.ctypes.data, 0, array.shape, strides))


def mirror(image: np.ndarray) -> np.ndarray:
    result = memref(3)()
    library._mlir_ciface_mirror(ctypes.byref(result), argument(image))
    elements = ctypes.cast(result.aligned, ctypes.POINTER(ctypes.c_int8))
    mirrored = np.ctypeslib.as_array(elements, tuple(result.sizes)).copy()
    libc.free(ctypes.c_void_p(result.allocated))
    return mirrored


def dot(x: np.ndarray, y: np.ndarray) -> float:
    library._mlir_ciface_dot.restype = ctypes.c_float
    return library._mlir_ciface_dot(argument(x), argument(y))


print("mirrored:", *mirror(np.arange(1, 7, dtype=np.int8).reshape(1, 2, 3)).flat)
numbers = np.array([1, 2, 3], np.float32)
print(f"dot: {dot(numbers, numbers[::-1]):g}")
