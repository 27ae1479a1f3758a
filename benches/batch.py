#!/usr/bin/env python3
"""Times `rilm opt` beside mlir-opt as whole processes, on any valid .mlir files, and checks that they print the same.

    benches/batch.py [--rilm PATH] [--peer PATH] [--runs N] FILE...
"""

import filecmp
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from common import Command, options


def run(command: Command) -> tuple[float, float]:
    """Returns milliseconds and peak megabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return (time.perf_counter() - start) * 1e3, usage.ru_maxrss / 1024


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peer", default="mlir-opt-22")
    parser.add_argument("--runs", default=7, type=int)
    args = parser.parse_args()
    print(f"{'':20}{'rilm ms':>10}{'peer ms':>10}{'rilm MB':>10}{'peer MB':>10}")
    with tempfile.TemporaryDirectory() as folder:
        for path in args.files:
            commands = [[args.rilm, "opt", str(path), "-o", f"{folder}/ours"], [args.peer, str(path), "-o", f"{folder}/theirs"]]
            ours, theirs = zip(*([run(command) for command in commands] for _ in range(args.runs)))
            figures = [median(figure[kind] for figure in side) for kind in (0, 1) for side in (ours, theirs)]
            verdict = "" if filecmp.cmp(f"{folder}/ours", f"{folder}/theirs", shallow=False) else "  the outputs differ"
            print(f"{path.name:20}" + "".join(f"{figure:10.1f}" for figure in figures) + verdict)


if __name__ == "__main__":
    main()
