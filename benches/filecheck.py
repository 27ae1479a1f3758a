#!/usr/bin/env python3
"""Times `rilm filecheck` against LLVM's FileCheck, as whole processes, on 100,000 lines with 20,000 directives."""

import tempfile
from pathlib import Path
from statistics import median

from common import Command, options, process_time

FUNCTIONS = 2_500
OPS = 37  # With its first line, its return and its brace, a function has 40 lines and 8 directives.


def function(n: int) -> str:
    ops = [f"  %{i} = arith.{'addf' if i % 2 else 'mulf'} %{i - 1 if i else 'arg0'}, %arg1 : tensor<{n + 1}xf32>"
           for i in range(OPS)]
    return "\n".join([f"func.func @f{n}(%arg0: tensor<{n + 1}xf32>, %arg1: tensor<{n + 1}xf32>) {{",
                      *ops, f"  return %{OPS - 1}", "}\n"])


def literal_checks(n: int) -> str:
    return f"""// CHECK-LABEL: func.func @f{n}(
// CHECK-SAME: %arg1: tensor<{n + 1}xf32>
// CHECK-NEXT: arith.mulf %arg0, %arg1
// CHECK: arith.addf %10, %arg1
// CHECK-NOT: arith.divf
// CHECK-DAG: arith.mulf %29, %arg1
// CHECK-DAG: arith.addf %20, %arg1
// CHECK: return %{OPS - 1}
"""


def capturing_checks(n: int) -> str:
    return f"""// CHECK-LABEL: func.func @f{n}(
// CHECK-SAME: %[[A:.*]]: tensor<[[#N:]]xf32>, %[[B:[a-z0-9]+]]: {{{{.*}}}})
// CHECK-NEXT: %[[FIRST:.*]] = arith.mulf %[[A]], %[[B]] : tensor<[[#N]]xf32>
// CHECK: %{{{{.+}}}} = arith.{{{{addf|subf}}}} %[[FIRST]], %[[B]]
// CHECK-NOT: arith.divf
// CHECK-DAG: %[[LAST:[0-9]+]] = arith.mulf %{OPS - 2}, %[[B]]
// CHECK-DAG: %{{{{.*}}}} = arith.addf %20, %[[B]]
// CHECK: return %[[LAST]]
"""


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--filecheck", default="FileCheck-22")
    parser.add_argument("--runs", default=11, type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        output, checks = Path(folder, "output"), Path(folder, "checks")
        output.write_text("".join(map(function, range(FUNCTIONS))))
        for name, directives in [("literals", literal_checks), ("captures", capturing_checks)]:
            checks.write_text("".join(map(directives, range(FUNCTIONS))))
            files: Command = [checks, "--input-file", output]
            pairs = [(process_time([args.filecheck, *files]), process_time([args.rilm, "filecheck", *files]))
                     for _ in range(args.runs)]
            theirs, ours = map(median, zip(*pairs))
            print(f"{name:9} FileCheck {theirs:7.1f} ms   rilm {ours:6.1f} ms   {theirs / ours:5.1f}x")


if __name__ == "__main__":
    main()
