#!/usr/bin/env python3
"""Times five sparse kernels beside scipy and MLIR's own sparsifier, on a uniform and on a power-law matrix.

Each result is first compared with scipy's. The times are the best of several, with warm caches. It needs scipy, and
LLVM 22 with MLIR and clang.
"""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeGuard

import numpy as np
from common import LIBC, Array, Command, best_time, descriptor, options
from scipy import sparse

Operand: TypeAlias = "Array | sparse.csr_array"

N, K, PER_ROW, TRIES = 16384, 32, 12, 12
ENCODING = "#sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32, crdWidth = 32}>"
CSR, VECTOR, TALL = f"tensor<{N}x{N}xf64, {ENCODING}>", f"tensor<{N}xf64>", f"tensor<{N}x{K}xf64>"
ARRAYS = [f"tensor<{N + 1}xi32>", "tensor<?xi32>", "tensor<?xf64>"]

NAMED = " ins(%x0, %x1 : {0}, {1}) outs(%init : {out}) -> {out}"
SAMPLED = """linalg.generic {{iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
    affine_map<(i, j, k) -> (i, j)>, affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
    affine_map<(i, j, k) -> (i, j)>]}} ins(%x0, %x1, %x2 : {0}, {1}, {2}) outs(%init : {out}) {{
  ^bb0(%s: f64, %a: f64, %b: f64, %sum: f64):
    %product = arith.mulf %a, %b : f64
    %term = arith.mulf %s, %product : f64
    %next = arith.addf %sum, %term : f64
    linalg.yield %next : f64
  }} -> {out}"""


def sampled(s: sparse.csr_array, a: Array, b: Array) -> sparse.csr_array:
    rows = np.repeat(np.arange(N), np.diff(s.indptr))
    return sparse.csr_array((s.data * np.einsum("ij,ij->i", a[rows], b[s.indices]), s.indices, s.indptr), s.shape)


KERNELS: dict[str, tuple[str, list[str], Callable[..., Operand]]] = {
    "SpMV": ("linalg.matvec" + NAMED, [CSR, VECTOR, VECTOR], lambda a, x: a @ x),
    "SpMM": ("linalg.matmul" + NAMED, [CSR, TALL, TALL], lambda a, b: a @ b),
    "SDDMM": (SAMPLED, [CSR, TALL, TALL, CSR], sampled),
    "add": ("linalg.add" + NAMED, [CSR, CSR, CSR], lambda a, b: a + b),
    "SpGEMM": ("linalg.matmul" + NAMED, [CSR, CSR, CSR], lambda a, b: a @ b),
}


def source(op: str, types: list[str]) -> str:
    *inputs, out = types
    arguments, body = [], []
    for number, ty in enumerate(inputs):
        if ty != CSR:
            arguments.append(f"%x{number}: {ty}")
            continue
        arguments += [f"%{name}{number}: {array}" for name, array in zip("pcv", ARRAYS)]
        body.append(f"%x{number} = sparse_tensor.assemble (%p{number}, %c{number}), %v{number}")
        body.append(f": ({ARRAYS[0]}, {ARRAYS[1]}), {ARRAYS[2]} to {CSR}")
    init = "tensor.empty()" if out == CSR else "arith.constant dense<0.0>"
    return f"""func.func @kernel({", ".join(arguments)}) -> {out} attributes {{llvm.emit_c_interface}} {{
      {" ".join(body)}
      %init = {init} : {out}
      %result = {op.format(*inputs, out=out)}
      return %result : {out}
    }}"""


def upstream_commands(library: str) -> list[Command]:
    tools = Path(subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip())
    return [
        [tools / "mlir-opt", "--sparsifier=enable-runtime-library=false vl=4 reassociate-fp-reductions"],
        [tools / "mlir-translate", "--mlir-to-llvmir"],
        [tools / "clang", "-x", "ir", "-", "-O3", "-march=native", "-w", "-shared", "-fPIC", "-o", library],
    ]


def random_operand(rng: np.random.Generator, ty: str, is_skewed: int) -> Operand:
    if ty != CSR:
        return rng.random(N if ty == VECTOR else (N, K))
    weights = 1 / np.arange(1, N + 1) ** (0.8 * is_skewed)
    rows = rng.choice(rng.permutation(N), N * PER_ROW, p=weights / weights.sum())
    columns = rng.integers(0, N, len(rows))
    return sparse.csr_array((rng.random(len(rows)), (rows.astype("i4"), columns.astype("i4"))), (N, N))


def is_sparse(operand: Operand) -> TypeGuard[sparse.csr_array]:
    return isinstance(operand, sparse.csr_array)


def measure(kernel: Callable[..., None], operands: list[Operand], expected: Operand) -> float:
    arrays = [part for x in operands for part in ([x.indptr, x.indices, x.data] if is_sparse(x) else [x])]
    arguments, result = [descriptor(array) for array in arrays], (ctypes.c_int64 * 64)()
    starts = [0, 5, 10] if is_sparse(expected) else [0]

    def read(start: int, element: type[ctypes.c_int32 | ctypes.c_double], count: int) -> Array:
        return np.ctypeslib.as_array((element * count).from_address(result[start + 1]))

    def call(check: bool = False) -> None:
        kernel(result, *arguments)
        if check and is_sparse(expected):
            positions = read(0, ctypes.c_int32, N + 1)
            parts = read(10, ctypes.c_double, positions[N]), read(5, ctypes.c_int32, positions[N]), positions
            assert abs(sparse.csr_array(parts, (N, N)) - expected).max() < 1e-9
        elif check:
            np.testing.assert_allclose(read(0, ctypes.c_double, expected.size), expected.ravel())
        for start in starts:
            LIBC.free(ctypes.c_void_p(result[start]))

    call(check=True)
    return best_time(call, TRIES)


def built(commands: list[Command], text: str, library: str) -> Callable[..., None]:
    for command in commands:
        text = subprocess.check_output(command, input=text, text=True)
    return ctypes.CDLL(library)._mlir_ciface_kernel


def main() -> None:
    rilm = options(__doc__).parse_args().rilm
    print(f"{'kernel, ms':20}{'rilm':>10}{'MLIR':>10}{'scipy':>10}")
    with tempfile.TemporaryDirectory() as folder:
        for name, (op, types, reference) in KERNELS.items():
            ours, theirs, text = f"{folder}/{name}.so", f"{folder}/{name}-mlir.so", source(op, types)
            kernels = [built([[rilm, "build", "-", "-o", ours]], text, ours), built(upstream_commands(theirs), text, theirs)]
            for is_skewed, kind in enumerate(["uniform", "power law"]):
                rng = np.random.default_rng(0)
                operands = [random_operand(rng, ty, is_skewed) for ty in types[:-1]]
                times = [measure(kernel, operands, reference(*operands)) for kernel in kernels]
                times.append(best_time(partial(reference, *operands), TRIES))
                print(f"{name + ', ' + kind:20}" + "".join(f"{time:10.3f}" for time in times))


if __name__ == "__main__":
    main()
