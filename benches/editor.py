#!/usr/bin/env python3
"""Times an edit in `rilm lsp`, and each request straight after one. Takes any valid .mlir files.

    benches/editor.py [--rilm PATH] [--peer mlir-lsp-server] [--rounds N] FILE...

An edit types into an op's operand, and ends when its diagnostics arrive. Figures are medians, in milliseconds.
"""

import json
import random
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from common import Command, options

Json = dict[str, Any]
VISIBLE_LINES = 60
REQUESTS = [
    "hover", "completion", "definition", "semanticTokens/range", "references", "documentHighlight", "signatureHelp",
    "prepareRename", "rename", "inlayHint", "codeAction", "selectionRange", "prepareCallHierarchy", "documentSymbol",
    "foldingRange", "codeLens", "documentLink", "semanticTokens/full", "formatting",
]


class Client:
    def __init__(self, command: Command) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        _, hello = self.exchange({"id": 0, "method": "initialize", "params": {"capabilities": {}}}, lambda body: True)
        sync = json.loads(hello)["result"]["capabilities"]["textDocumentSync"]
        self.takes_ranges = (sync["change"] if isinstance(sync, dict) else sync) == 2

    def exchange(self, message: Json, is_answer: Callable[[bytes], bool]) -> tuple[float, bytes]:
        """Returns the milliseconds until the answer has been read, and the answer."""
        assert self.server.stdin and self.server.stdout
        text = json.dumps({"jsonrpc": "2.0"} | message).encode()
        start = time.perf_counter()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(text), text))
        self.server.stdin.flush()
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            if is_answer(body := self.server.stdout.read(length)):
                return (time.perf_counter() - start) * 1e3, body

    def until_diagnostics(self, method: str, params: Json) -> float:
        version = b'"version":%d' % params["textDocument"]["version"]
        return self.exchange({"method": f"textDocument/{method}", "params": params}, lambda body: version in body)[0]

    def megabytes(self) -> float:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.server.pid}/status").read_text())[0]) / 1024


def measure(command: Command, path: Path, rounds: int, requests: list[str]) -> dict[str, float]:
    text, uri, rng = path.read_text("utf-8"), path.resolve().as_uri(), random.Random(1)
    lines = text.split("\n")
    places = [(number, use.end()) for number, line in enumerate(lines)
              if (use := re.match(r".*?= [\w.]+ %\w+", line[:500])) and line[:500].isascii()]
    client = Client(command)
    document = {"uri": uri, "languageId": "mlir", "version": 1, "text": text}
    times = {"open": [client.until_diagnostics("didOpen", {"textDocument": document})]}
    version = 1

    def edit(line: int, start: int, end: int, typed: str) -> None:
        nonlocal version
        version += 1
        span = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        lines[line] = lines[line][:start] + typed + lines[line][end:]
        change = {"range": span, "text": typed} if client.takes_ranges else {"text": "\n".join(lines)}
        params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
        times.setdefault("edit", []).append(client.until_diagnostics("didChange", params))

    for request in [None, *requests] * rounds:
        line, column = rng.choice(places)
        edit(line, column, column, "q")
        edit(line, column, column + 1, "")
        if request:
            position = {"line": line, "character": column - 1}
            screen = {"start": {"line": line, "character": 0}, "end": {"line": line + VISIBLE_LINES, "character": 0}}
            params = {"textDocument": {"uri": uri}, "position": position, "positions": [position], "range": screen,
                      "newName": "renamed", "options": {"tabSize": 2, "insertSpaces": True},
                      "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1, "isRetrigger": False}}
            message = {"id": version, "method": f"textDocument/{request}", "params": params}
            elapsed, answer = client.exchange(message, lambda body: b"publishDiagnostics" not in body[:80])
            if b'"result":' in answer[:80]:
                times.setdefault(request, []).append(elapsed)
    figures = {name: median(values) for name, values in times.items()} | {"memory (MB)": client.megabytes()}
    client.server.kill()
    return figures


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peer", help="another server to time in the same run")
    parser.add_argument("--rounds", default=7, type=int)
    parser.add_argument("--only", nargs="*", default=REQUESTS, help="the requests to time")
    args = parser.parse_args()
    for path in args.files:
        ours = measure([args.rilm, "lsp"], path, args.rounds, args.only)
        theirs = measure([args.peer], path, 1 if args.only else args.rounds, args.only) if args.peer else {}
        print(f"\n{path.name:24}{'rilm':>10}{'peer':>10}")
        for name, figure in ours.items():
            print(f"{name:24}{figure:10.2f}" + (f"{theirs[name]:10.2f}" if name in theirs else ""))


if __name__ == "__main__":
    main()
