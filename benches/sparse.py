#!/usr/bin/env python3
"""Times five sparse kernels beside scipy and MLIR's own sparsifier, on a uniform and on a power-law matrix.

    benches/sparse.py [PATH_TO_RILM]

Each result is first compared with scipy's. The times are the best of several, with warm caches. It needs scipy, and
LLVM 22 with MLIR and clang.
"""

import ctypes
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
from kernels import LIBC, RILM, descriptor
from scipy import sparse

N, K, PER_ROW = 16384, 32, 12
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


def sampled(s, a, b):
    rows = np.repeat(np.arange(N), np.diff(s.indptr))
    return sparse.csr_array((s.data * np.einsum("ij,ij->i", a[rows], b[s.indices]), s.indices, s.indptr), s.shape)


KERNELS = {
    "SpMV": ("linalg.matvec" + NAMED, [CSR, VECTOR, VECTOR], lambda a, x: a @ x),
    "SpMM": ("linalg.matmul" + NAMED, [CSR, TALL, TALL], lambda a, b: a @ b),
    "SDDMM": (SAMPLED, [CSR, TALL, TALL, CSR], sampled),
    "add": ("linalg.add" + NAMED, [CSR, CSR, CSR], lambda a, b: a + b),
    "SpGEMM": ("linalg.matmul" + NAMED, [CSR, CSR, CSR], lambda a, b: a @ b),
}


def source(op, types):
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


def build_commands(contender, library):
    if contender == "rilm":
        return [[RILM, "build", "-", "-o", library]]
    tools = Path(subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip())
    return [
        [tools / "mlir-opt", "--sparsifier=enable-runtime-library=false vl=4 reassociate-fp-reductions"],
        [tools / "mlir-translate", "--mlir-to-llvmir"],
        [tools / "clang", "-x", "ir", "-", "-O3", "-march=native", "-w", "-shared", "-fPIC", "-o", library],
    ]


def random_operand(rng, ty, is_skewed):
    if ty != CSR:
        return rng.random(N if ty == VECTOR else (N, K))
    weights = 1 / np.arange(1, N + 1) ** (0.8 * is_skewed)
    rows = rng.choice(rng.permutation(N), N * PER_ROW, p=weights / weights.sum())
    columns = rng.integers(0, N, len(rows))
    return sparse.csr_array((rng.random(len(rows)), (rows.astype("i4"), columns.astype("i4"))), (N, N))


def best_time(call):
    return min(timeit.repeat(call, number=1, repeat=12))


def measure(kernel, operands, expected):
    arrays = [part for x in operands for part in ([x.indptr, x.indices, x.data] if sparse.issparse(x) else [x])]
    arguments, result = [descriptor(array) for array in arrays], (ctypes.c_int64 * 64)()
    starts = [0, 5, 10] if sparse.issparse(expected) else [0]

    def read(start, element, count):
        return np.ctypeslib.as_array((element * count).from_address(result[start + 1]))

    def call(check=False):
        kernel(result, *arguments)
        if check and sparse.issparse(expected):
            positions = read(0, ctypes.c_int32, N + 1)
            parts = read(10, ctypes.c_double, positions[N]), read(5, ctypes.c_int32, positions[N]), positions
            assert abs(sparse.csr_array(parts, (N, N)) - expected).max() < 1e-9
        elif check:
            np.testing.assert_allclose(read(0, ctypes.c_double, expected.size), expected.ravel())
        for start in starts:
            LIBC.free(ctypes.c_void_p(result[start]))

    call(check=True)
    return best_time(call)


with tempfile.TemporaryDirectory() as folder:
    print(f"{'kernel, ms':20}{'rilm':>10}{'MLIR':>10}{'scipy':>10}")
    for name, (op, types, reference) in KERNELS.items():
        built = []
        for contender in ["rilm", "mlir"]:
            library, text = f"{folder}/{contender}-{name}.so", source(op, types)
            for command in build_commands(contender, library):
                text = subprocess.check_output(command, input=text, text=True)
            built.append(ctypes.CDLL(library)._mlir_ciface_kernel)
        for is_skewed, kind in enumerate(["uniform", "power law"]):
            rng = np.random.default_rng(0)
            operands = [random_operand(rng, ty, is_skewed) for ty in types[:-1]]
            times = [measure(kernel, operands, reference(*operands)) for kernel in built]
            times.append(best_time(lambda: reference(*operands)))
            print(f"{name + ', ' + kind:20}" + "".join(f"{1e3 * time:10.3f}" for time in times))
