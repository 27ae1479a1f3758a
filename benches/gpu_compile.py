#!/usr/bin/env python3
"""Times `rilm build --target vulkan` against `iree-compile` (PyPI's iree-base-compiler), as whole processes."""

import subprocess
import tempfile
from pathlib import Path
from statistics import median

from common import PROJECT, Command, options, process_time
from iree.compiler.tools.binaries import find_tool


def milliseconds(command: Command, runs: int) -> float | None:
    """The median time, or None if the command fails."""
    try:
        return median(process_time(command) for _ in range(runs))
    except subprocess.CalledProcessError:
        return None


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=PROJECT / "examples/gpu", help="of .mlir files")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    print(f"{'kernel':24}{'rilm ms':>10}{'IREE ms':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        generic, output = Path(scratch, "generic.mlir"), Path(scratch, "output")
        for source in sorted(args.folder.glob("*.mlir")):
            ours = milliseconds([args.rilm, "build", source, "--target", "vulkan", "-o", output], args.runs)
            # IREE's custom syntax is that of a later MLIR, but the generic form of tosa is the same.
            subprocess.run([args.rilm, "opt", "--mlir-print-op-generic", source, "-o", generic], check=True)
            theirs = generic if "tosa." in source.read_text() else source
            command = [find_tool("iree-compile"), theirs, "--iree-hal-target-device=vulkan", "-o", output]
            if ours and (peer := milliseconds(command, args.runs)):
                print(f"{source.stem:24}{ours:10.1f}{peer:10.1f}{peer / ours:8.1f}")
            else:
                print(f"{source.stem:24}  {'IREE' if ours else 'rilm'} does not build it")


if __name__ == "__main__":
    main()
