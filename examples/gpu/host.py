#!/usr/bin/env python3
"""Runs a function of a module that `rilm build --target vulkan` or `--target opencl` has made, without rilm.

usage: host.py MODULE.spv FUNCTION [INPUT...]

An input is a number, or a shape and elements that repeat to fill it, such as 2x3=1,2,3. Each result is printed in that
form. All that this program knows of the module comes from MODULE.spv.json.
"""

import itertools
import json
import math
import operator
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opencl_device import OpenClDevice
from vulkan_device import VulkanDevice

Json = dict[str, Any]

FORMATS = {"i1": "B", "i8": "b", "i16": "h", "i32": "i", "i64": "q", "index": "q", "f16": "e", "f32": "f", "f64": "d"}


def divide(x: int, y: int) -> int:
    return x // y if (x < 0) == (y < 0) else -(-x // y)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "min": min, "max": max,
    "div": divide, "rem": lambda x, y: x - y * divide(x, y),
    "fdiv": operator.truediv, "floordiv": operator.floordiv, "ceildiv": lambda x, y: -(-x // y),
    "eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge,
    "select": lambda condition, then, otherwise: then if condition else otherwise,
}
OPERATIONS |= {"u" + name: lambda x, y, test=OPERATIONS[name]: test(x % 2**64, y % 2**64) for name in ("lt", "le", "gt", "ge")}


def number(text: str, element: str) -> float:
    return float(text) if element.startswith("f") else int(text)


class Call:
    def __init__(self, device: Any, entry_points: list[Json]) -> None:
        self.device = device
        self.entry_points = {entry["name"]: entry for entry in entry_points}
        self.values: dict[str, float] = {}
        self.buffers: dict[str, Any] = {}

    def evaluate(self, expression: Any) -> Any:
        match expression:
            case str():
                return self.values[expression]
            case ["float", text]:
                return float(text)
            case [operation, *operands]:
                return OPERATIONS[operation](*map(self.evaluate, operands))
        return expression

    def bind(self, argument: Json, text: str) -> None:
        if "buffer" not in argument:
            self.values[argument["name"]] = number(text, argument["type"])
            return
        shape, _, elements = text.rpartition("=")
        sizes, element = [int(size) for size in shape.split("x") if size], argument["element"]
        strides = [math.prod(sizes[dim + 1:]) for dim in range(len(sizes))]
        written = [*argument["shape"], *argument["strides"], argument["offset"]]
        self.values.update((name, value) for name, value in zip(written, [*sizes, *strides, 0]) if isinstance(name, str))
        if len(sizes) != len(argument["shape"]) or list(map(self.evaluate, written)) != [*sizes, *strides, 0]:
            sys.exit(f"{argument['buffer']} has the shape {argument['shape']}, not {sizes}")
        numbers = itertools.cycle(number(each, element) for each in elements.split(","))
        data = struct.pack(f"<{math.prod(sizes)}{FORMATS[element]}", *itertools.islice(numbers, math.prod(sizes)))
        self.allocate(argument["buffer"], len(data), data)

    def allocate(self, name: str, size: int, data: bytes) -> None:
        # Kernels read and write whole words.
        self.buffers[name] = self.device.allocate(max(4, -(-size // 4) * 4))
        if data:
            self.device.write(self.buffers[name], 0, data)

    def dispatch(self, step: Json) -> None:
        entry, workgroups = self.entry_points[step["entry_point"]], list(map(self.evaluate, step["workgroups"]))
        constants = []
        for constant, expression in zip(entry["push_constants"], step["push_constants"]):
            bits = struct.pack("<" + FORMATS[constant["type"]], self.evaluate(expression))
            constants.append(bits[:constant["bytes"]].ljust(constant["bytes"], b"\0"))
        if min(workgroups) > 0:
            self.device.dispatch(entry, workgroups, [self.buffers[name] for name in step["buffers"]], constants)

    def access(self, step: Json) -> None:
        layout, buffer = struct.Struct("<" + FORMATS[step["element"]]), self.buffers[step["buffer"]]
        start = self.evaluate(step["position"]) * layout.size
        if step["do"] == "read":
            (self.values[step["name"]],) = layout.unpack(self.device.read(buffer, start, layout.size))
        else:
            self.device.write(buffer, start, layout.pack(self.evaluate(step["value"])))

    def run(self, steps: list[Json]) -> None:
        for step in steps:
            match step["do"]:
                case "allocate":
                    size, fill = self.evaluate(step["bytes"]), bytes.fromhex(step.get("fill", ""))
                    data = fill * (size // len(fill)) if fill else bytes.fromhex(step.get("hex", ""))
                    self.allocate(step["buffer"], size, data)
                case "free":
                    self.device.free(self.buffers.pop(step["buffer"]))
                case "dispatch":
                    self.dispatch(step)
                case "read" | "write":
                    self.access(step)
                case "let":
                    self.values[step["name"]] = self.evaluate(step["value"])
                case "for":
                    for self.values[step["name"]] in range(*(self.evaluate(step[key]) for key in ("from", "to", "by"))):
                        self.run(step["steps"])
                case "if":
                    self.run(step["steps"] if self.evaluate(step["value"]) else step["else"])
                case "assert" if not self.evaluate(step["value"]):
                    sys.exit(f"assertion failed: {step['message']}")

    def show(self, result: Json) -> str:
        if "buffer" not in result:
            return str(self.evaluate(result["value"]))
        sizes, layout = list(map(self.evaluate, result["shape"])), FORMATS[result["element"]]
        # A buffer that a function returns is contiguous.
        count, width = math.prod(sizes), struct.calcsize(layout)
        data = self.device.read(self.buffers[result["buffer"]], self.evaluate(result["offset"]) * width, count * width)
        return "x".join(map(str, sizes)) + "=" + ",".join(map(str, struct.unpack(f"<{count}{layout}", data)))


def main(module: str, name: str, *inputs: str) -> None:
    description = json.loads(Path(module + ".json").read_text())
    function = next((each for each in description["functions"] if each["name"] == name and "steps" in each), None)
    if function is None or len(inputs) != len(function["arguments"]):
        sys.exit(f"{module} describes no function {name} with {len(inputs)} arguments")
    device = {"vulkan": VulkanDevice, "opencl": OpenClDevice}[description["target"]]
    call = Call(device(Path(module).read_bytes(), description["spirv"]), description["entry_points"])
    for argument, text in zip(function["arguments"], inputs):
        call.bind(argument, text)
    call.run(function["steps"])
    for result in function["results"]:
        print(call.show(result))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) >= 3 else sys.exit(__doc__)
