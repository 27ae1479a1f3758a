#!/usr/bin/env python3
"""Times `rilm test` beside lit with mlir-opt and FileCheck, on 200 small tests."""

import random
import tempfile
from pathlib import Path
from statistics import median

from common import options, process_time
from workloads import functions

TESTS = 200
CONFIG = """import lit.formats
config.name, config.test_format, config.suffixes = "bench", lit.formats.ShTest(), [".mlir"]
config.substitutions += [("rilm opt", "mlir-opt-22"), ("FileCheck", "FileCheck-22")]
"""


def test_file(seed: int) -> str:
    checked = (f"// CHECK-LABEL: {text[:text.index('(')]}(\n// CHECK: return\n{text}"
               for text in functions(random.Random(seed), 60))
    return "// RUN: rilm opt %s | FileCheck %s\n" + "".join(checked)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--lit", default="/usr/lib/llvm-22/bin/lit")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(TESTS):
            Path(folder, f"{seed}.mlir").write_text(test_file(seed))
        ours = median(process_time([args.rilm, "test", folder]) for _ in range(7))
        Path(folder, "lit.cfg").write_text(CONFIG)
        theirs = median(process_time([args.lit, folder]) for _ in range(3))
    print(f"lit {theirs:7.0f} ms   rilm {ours:6.0f} ms   {theirs / ours:5.1f}x")


if __name__ == "__main__":
    main()
