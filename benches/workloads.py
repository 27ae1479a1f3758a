#!/usr/bin/env python3
"""Writes the files that batch.py and editor.py time. The same seed gives the same files.

    benches/workloads.py [--scale X] [--seed N] FOLDER [NAME...]
"""

import argparse
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

Lines = Iterator[str]
IDENTITY = "affine_map<(d0, d1) -> (d0, d1)>"


def scalar_function(rng: random.Random, number: int) -> str:
    ty, ops = rng.choice([("f32", "addf mulf subf maximumf"), ("f64", "addf divf"), ("i32", "addi muli xori shli")])
    body = "".join(f"  %v{i + 1} = arith.{rng.choice(ops.split())} %v{i}, %v{rng.randint(0, i)} : {ty}\n" for i in range(4))
    return (f"func.func @scalar{number}(%v0: {ty}) -> {ty} {{\n{body}  %r = call @helper_{ty}(%v4) : ({ty}) -> {ty}\n"
            f"  return %r : {ty}\n}}\n")


def loop_function(rng: random.Random, number: int) -> str:
    size = rng.randrange(8, 512)
    buffer = f"memref<{size}x?xf32>"
    return f"""func.func @loops{number}(%m: {buffer}, %n: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to {size} {{
    scf.for %j = %c0 to %n step %c1 {{
      %x = memref.load %m[%i, %j] : {buffer}
      %y = math.{rng.choice(["exp", "sqrt", "tanh"])} %x : f32
      memref.store %y, %m[%i, %j] : {buffer}
    }}
  }}
  return
}}
"""


def vector_function(rng: random.Random, number: int) -> str:
    vector, tensor = f"vector<{2 ** rng.randint(1, 6)}xf32>", f"tensor<{rng.randrange(64, 999)}xf32>"
    return f"""func.func @vectors{number}(%t: {tensor}, %i: index, %pad: f32) -> f32 {{
  %v = vector.transfer_read %t[%i], %pad : {tensor}, {vector}
  %w = vector.fma %v, %v, %v : {vector}
  %r = vector.reduction <add>, %w : {vector} into f32
  return %r : f32
}}
"""


def tensor_function(rng: random.Random, number: int) -> str:
    rows, columns = rng.randrange(2, 99), rng.randrange(2, 99)
    whole, column = f"tensor<{rows}x{columns}xf32>", f"tensor<{rows}x1xf32>"
    return f"""func.func @tensors{number}(%t: {whole}) -> {whole} {{
  %s = tosa.reduce_sum %t {{axis = 1 : i32}} : ({whole}) -> {column}
  %r = tosa.{rng.choice(["add", "sub"])} %t, %s : ({whole}, {column}) -> {whole}
  return %r : {whole}
}}
"""


def branch_function(rng: random.Random, number: int) -> str:
    return f"""func.func @branches{number}(%a: i64, %b: i64) -> i64 {{
  %c = arith.cmpi {rng.choice(["slt", "eq", "uge"])}, %a, %b : i64
  cf.cond_br %c, ^done(%a : i64), ^done(%b : i64)
^done(%r: i64):
  return %r : i64
}}
"""


def functions(rng: random.Random, lines: int) -> Lines:
    """Many small functions of mixed dialects."""
    for ty in "f32", "f64", "i32":
        yield f"func.func @helper_{ty}(%x: {ty}) -> {ty} {{\n  return %x : {ty}\n}}\n"
    while lines > 0:
        text = rng.choice([scalar_function, loop_function, vector_function, tensor_function, branch_function])(rng, lines)
        lines -= text.count("\n")
        yield text


def long(rng: random.Random, lines: int) -> Lines:
    """One function of linalg ops, as a model is dumped."""
    width = 64
    yield f"#map = {IDENTITY}\nfunc.func @main(%x0: tensor<128x{width}xf32>) {{\n  %zero = arith.constant 0.0 : f32\n"
    for i in range(lines // 10):
        before, width = width, rng.randrange(32, 96) * 4
        x, w, y = f"tensor<128x{before}xf32>", f"tensor<{before}x{width}xf32>", f"tensor<128x{width}xf32>"
        yield f"""  %w{i} = arith.constant dense<{rng.random():.4f}> : {w}
  %e{i} = tensor.empty() : {y}
  %z{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {y}) -> {y}
  %p{i} = linalg.matmul ins(%x{i}, %w{i} : {x}, {w}) outs(%z{i} : {y}) -> {y}
  %x{i + 1} = linalg.generic {{indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]}} \
ins(%p{i} : {y}) outs(%e{i} : {y}) {{
  ^bb0(%in: f32, %out: f32):
    %a = math.tanh %in : f32
    %b = arith.{rng.choice(["mulf", "addf"])} %in, %a : f32
    linalg.yield %b : f32
  }} -> {y}
"""
    yield "  return\n}\n"


def llvm(rng: random.Random, lines: int) -> Lines:
    """Functions as MLIR lowers them to the LLVM dialect."""
    text = "".join(loop_function(rng, number) for number in range(lines // 50))
    lower = ["mlir-opt-22", "--lower-affine", "--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"]
    yield subprocess.run(lower, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def weights(rng: random.Random, layers: int) -> Lines:
    """2 MB of hex a layer."""
    ty = "tensor<256x1024xf32>"
    yield f"func.func @main(%x0: {ty}) -> {ty} {{\n"
    for i in range(layers):
        yield f'  %w{i} = arith.constant dense<"0x{rng.randbytes(1 << 20).hex().upper()}"> : {ty}\n'
        yield f"  %x{i + 1} = arith.mulf %x{i}, %w{i} : {ty}\n"
    yield f"  return %x{layers} : {ty}\n}}\n"


def blocks(rng: random.Random, count: int) -> Lines:
    """One function of many blocks."""
    yield "func.func @main(%a: i32, %c: i1) -> i32 {\n  cf.br ^b0(%a : i32)\n"
    for i in range(count):
        yield f"^b{i}(%x{i}: i32):\n  %y{i} = arith.addi %x{i}, %a : i32\n"
        yield f"  cf.cond_br %c, ^b{i + 1}(%y{i} : i32), ^b{min(max(i + rng.randint(-9, 9), 0), count)}(%x{i} : i32)\n"
    yield f"^b{count}(%r: i32):\n  return %r : i32\n}}\n"


def locations(rng: random.Random, count: int) -> Lines:
    """A location on every op, through aliases at the end."""
    yield "func.func @main(%v0: i32) -> i32 {\n"
    yield from (f"  %v{i + 1} = arith.addi %v{i}, %v{rng.randint(0, i)} : i32 loc(#loc{i})\n" for i in range(count))
    yield f"  return %v{count} : i32\n}}\n"
    yield from (f'#loc{i} = loc("model.py":{i + 1}:{rng.randint(1, 80)})\n' for i in range(count))


WORKLOADS: dict[str, tuple[Callable[[random.Random, int], Lines], int]] = {
    "small": (functions, 200), "functions": (functions, 100_000), "long": (long, 50_000), "llvm": (llvm, 30_000),
    "weights": (weights, 30), "blocks": (blocks, 10_000), "locations": (locations, 30_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS), help=", ".join(WORKLOADS))
    parser.add_argument("--scale", default=1.0, type=float, help="multiplies the sizes")
    parser.add_argument("--seed", default=1, type=int)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names:
        lines, size = WORKLOADS[name]
        (args.folder / f"{name}.mlir").write_text("".join(lines(random.Random(args.seed), int(size * args.scale))))


if __name__ == "__main__":
    main()
