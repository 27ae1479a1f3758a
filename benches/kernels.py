#!/usr/bin/env python3
"""Times the CPU's code for kernels of odd shapes and types, and the time that `rilm build` takes over each.

    benches/kernels.py [PATH_TO_RILM]

Each result is first compared with numpy's. The times are the best of several, with warm caches.
"""

import ctypes
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

RILM = sys.argv[1] if len(sys.argv) > 1 else "target/release/rilm"
LIBC = ctypes.CDLL(None)
DTYPES = {"f32": "f4", "f64": "f8", "i8": "i1", "i16": "i2", "i32": "i4"}

PRODUCT = "linalg.matmul ins(%x0, %x1 : {0}, {1}) outs(%zeros : {out}) -> {out}"
TRANSPOSE = "linalg.transpose ins(%x0 : {0}) outs(%zeros : {out}) permutation = [1, 0]"
MIRROR = "tosa.reverse %x0 {{axis = 1 : i32}} : ({0}) -> {out}"
COLUMN_SUMS = "linalg.reduce {{arith.addf}} ins(%x0 : {0}) outs(%zeros : {out}) dimensions = [0]"
SOFTMAX = "linalg.softmax dimension(1) ins(%x0 : {0}) outs(%zeros : {out}) -> {out}"


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


# Each has its op, the types of its arguments and its result, and its reference.
KERNELS = {
    "matmul f32": (PRODUCT, ["257x391xf32", "391x523xf32", "257x523xf32"], np.matmul),
    "matmul f64": (PRODUCT, ["384x384xf64"] * 3, np.matmul),
    "matmul i8": (PRODUCT, ["384x384xi8", "384x384xi8", "384x384xi32"], np.matmul),
    "transpose f32": (TRANSPOSE, ["1001x1203xf32", "1203x1001xf32"], np.transpose),
    "transpose i16": (TRANSPOSE, ["1500x1500xi16"] * 2, np.transpose),
    "mirror 5 x i16": (MIRROR, ["300x700x5xi16"] * 2, np.fliplr),
    "column sums": (COLUMN_SUMS, ["1000x1003xf32", "1003xf32"], partial(np.sum, axis=0)),
    "softmax": (SOFTMAX, ["2000x333xf32"] * 2, softmax),
}


def source(op, types):
    *inputs, out = (f"tensor<{ty}>" for ty in types)
    arguments = ", ".join(f"%x{position}: {ty}" for position, ty in enumerate(inputs))
    zero = "0.0" if "xf" in out else "0"
    return f"""func.func @kernel({arguments}) -> {out} {{
      %zeros = arith.constant dense<{zero}> : {out}
      %result = {op.format(*inputs, out=out)}
      return %result : {out}
    }}"""


def random_array(ty):
    *shape, element = ty.split("x")
    return np.random.default_rng(0).integers(-9, 10, [*map(int, shape)]).astype(DTYPES[element])


def descriptor(array):
    fields = [0, array.ctypes.data, 0, *array.shape, *(stride // array.itemsize for stride in array.strides)]
    return (ctypes.c_int64 * len(fields))(*fields)


def measure(library, op, types, reference):
    command = [RILM, "build", "-", "-o", library]
    build = partial(subprocess.run, command, input=source(op, types), text=True, check=True)
    build_time = min(timeit.repeat(build, number=1, repeat=3))
    *inputs, output = map(random_array, types)
    kernel, result = ctypes.CDLL(library)._mlir_ciface_kernel, descriptor(output)
    arguments = [descriptor(array) for array in inputs]

    def call(keep=False):
        kernel(result, *arguments)
        if keep:
            ctypes.memmove(output.ctypes.data, result[1], output.nbytes)
        LIBC.free(ctypes.c_void_p(result[0]))

    call(keep=True)
    np.testing.assert_allclose(output, reference(*(array.astype("f8") for array in inputs)), rtol=1e-5)
    return min(timeit.repeat(call, number=10, repeat=30)) / 10, build_time


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'kernel':16}{'run, ms':>10}{'build, ms':>12}")
        for number, (name, kernel) in enumerate(KERNELS.items()):
            run_time, build_time = measure(str(Path(folder, f"{number}.so")), *kernel)
            print(f"{name:16}{1e3 * run_time:10.3f}{1e3 * build_time:12.0f}")
