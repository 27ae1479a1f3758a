"""What the benchmarks share: their options, their clocks, and calls into built libraries."""

import argparse
import ctypes
import subprocess
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

# A child's peak memory counts that of this process, so numpy is left to those that need it.
if TYPE_CHECKING:
    from numpy.typing import NDArray

PROJECT = Path(__file__).resolve().parent.parent
LIBC = ctypes.CDLL(None)

Array: TypeAlias = "NDArray[Any]"
Command = Sequence[str | Path]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rilm", default=PROJECT / "target/release/rilm", type=lambda path: Path(path).resolve())
    return parser


def process_time(command: Command) -> float:
    """In milliseconds. The command must succeed."""
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return (time.perf_counter() - start) * 1e3


def best_time(call: Callable[[], object], tries: int) -> float:
    """In milliseconds."""
    return min(timeit.repeat(call, number=1, repeat=tries)) * 1e3


def descriptor(array: Array) -> ctypes.Array[ctypes.c_int64]:
    """The array as a memref."""
    fields = [0, array.ctypes.data, 0, *array.shape, *(stride // array.itemsize for stride in array.strides)]
    return (ctypes.c_int64 * len(fields))(*fields)
