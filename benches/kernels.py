#!/usr/bin/env python3
"""Times the CPU's code for kernels of odd shapes and types beside IREE's, and the time that each takes to compile.

Each result is first compared with numpy's. The times are the best of many, with warm caches. IREE is credited with the
better of two sets of flags, on one thread or on all.
"""

import ctypes
import itertools
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import iree.runtime
import numpy as np
from common import LIBC, Array, Command, best_time, descriptor, options, process_time
from iree.compiler.tools.binaries import find_tool

TRIES = 200
IREE_FLAGS = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu",
              "--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3", "--iree-input-demote-f64-to-f32=false"]
IREE_TILING = ["--iree-opt-data-tiling", "--iree-llvmcpu-enable-ukernels=all"]
DTYPES = {"f32": "f4", "f64": "f8", "i8": "i1", "i16": "i2", "i32": "i4"}

PRODUCT = "linalg.matmul ins(%x0, %x1 : {0}, {1}) outs(%zeros : {out}) -> {out}"
TRANSPOSE = "linalg.transpose ins(%x0 : {0}) outs(%empty : {out}) permutation = [1, 0]"
MIRROR = "tosa.reverse %x0 {{axis = 1 : i32}} : ({0}) -> {out}"
COLUMN_SUMS = "linalg.reduce {{arith.addf}} ins(%x0 : {0}) outs(%zeros : {out}) dimensions = [0]"
SOFTMAX = "linalg.softmax dimension(1) ins(%x0 : {0}) outs(%empty : {out}) -> {out}"


def softmax(x: Array) -> Array:
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


# Each has its op, the types of its arguments and its result, and its reference.
KERNELS: dict[str, tuple[str, list[str], Callable[..., Array]]] = {
    "matmul f32": (PRODUCT, ["257x391xf32", "391x523xf32", "257x523xf32"], np.matmul),
    "matmul f64": (PRODUCT, ["384x384xf64"] * 3, np.matmul),
    "matmul i8": (PRODUCT, ["384x384xi8", "384x384xi8", "384x384xi32"], np.matmul),
    "transpose f32": (TRANSPOSE, ["1001x1203xf32", "1203x1001xf32"], np.transpose),
    "transpose i16": (TRANSPOSE, ["1500x1500xi16"] * 2, np.transpose),
    "mirror 5 x i16": (MIRROR, ["300x700x5xi16"] * 2, np.fliplr),
    "column sums": (COLUMN_SUMS, ["1000x1003xf32", "1003xf32"], partial(np.sum, axis=0)),
    "softmax": (SOFTMAX, ["2000x333xf32"] * 2, softmax),
}


def source(op: str, types: list[str]) -> str:
    *inputs, out = (f"tensor<{ty}>" for ty in types)
    arguments = ", ".join(f"%x{position}: {ty}" for position, ty in enumerate(inputs))
    zero = "0.0" if "xf" in out else "0"
    return f"""func.func @kernel({arguments}) -> {out} {{
      %zeros = arith.constant dense<{zero}> : {out}
      %empty = tensor.empty() : {out}
      %result = {op.format(*inputs, out=out)}
      return %result : {out}
    }}"""


def random_array(ty: str) -> Array:
    *shape, element = ty.split("x")
    return np.random.default_rng(0).integers(-9, 10, [*map(int, shape)]).astype(DTYPES[element])


def build_time(command: Command) -> float:
    return min(process_time(command) for _ in range(3))


def time_rilm(rilm: Path, path: Path, inputs: list[Array], expected: Array) -> tuple[float, float]:
    """Returns the times of a call and of the build."""
    library, output = path.with_suffix(".so"), np.empty_like(expected, order="C")
    built = build_time([rilm, "build", path, "-o", library])
    kernel, result = ctypes.CDLL(str(library))._mlir_ciface_kernel, descriptor(output)
    arguments = [descriptor(array) for array in inputs]

    def call(keep: bool = False) -> None:
        kernel(result, *arguments)
        if keep:
            ctypes.memmove(output.ctypes.data, result[1], output.nbytes)
        LIBC.free(ctypes.c_void_p(result[0]))

    call(keep=True)
    np.testing.assert_allclose(output, expected, rtol=1e-5)
    return best_time(call, TRIES), built


def time_iree(path: Path, inputs: list[Array], expected: Array) -> tuple[float, float]:
    calls, builds, binary = [], [], path.with_suffix(".vmfb")
    for tiling, driver in itertools.product([[], IREE_TILING], ["local-sync", "local-task"]):
        flags = [*IREE_FLAGS, *tiling]
        builds.append(process_time([find_tool("iree-compile"), path, *flags, "-o", binary]))
        config = iree.runtime.Config(device=iree.runtime.get_driver(driver).create_default_device(["caching"]))
        module = iree.runtime.VmModule.copy_buffer(config.vm_instance, binary.read_bytes())
        arguments = [iree.runtime.asdevicearray(config.device, array) for array in inputs]
        call = partial(iree.runtime.load_vm_module(module, config).kernel, *arguments)
        np.testing.assert_allclose(call().to_host(), expected, rtol=1e-4)
        calls.append(best_time(call, TRIES))
    return min(calls), min(builds)


def main() -> None:
    rilm = options(__doc__).parse_args().rilm
    print(f"{'kernel, ms':16}{'rilm run':>12}{'IREE run':>12}{'rilm build':>12}{'IREE build':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for name, (op, types, reference) in KERNELS.items():
            path = Path(folder, f"{name}.mlir")
            # IREE's custom syntax is that of a later MLIR, but the generic form of tosa is the same.
            form = ["--mlir-print-op-generic"] if "tosa." in op else []
            subprocess.run([rilm, "opt", *form, "-o", path], input=source(op, types), text=True, check=True)
            *inputs, output = map(random_array, types)
            expected = reference(*(array.astype("f8") for array in inputs)).astype(output.dtype)
            ours, theirs = time_rilm(rilm, path, inputs, expected), time_iree(path, inputs, expected)
            print(f"{name:16}{ours[0]:12.3f}{theirs[0]:12.3f}{ours[1]:12.0f}{theirs[1]:12.0f}")


if __name__ == "__main__":
    main()
