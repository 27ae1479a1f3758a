import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const require = createRequire(import.meta.url);
await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => require("../syntaxes/mlir.json"),
});
const grammar = await registry.loadGrammar("source.mlir");

/** For each line, the start of the innermost scope of some of its tokens. */
const cases = {
  "%0 = arith.addf %a, %b#1 : tensor<4x?xf32>": {
    "arith.addf": "keyword.other.operation",
    "%b#1": "variable.other.value",
    "4x?x": "constant.numeric.shape",
    f32: "support.type.scalar",
  },
  '"my.op"() {my.flag = true} : () -> !my.type': {
    '"my.op"': "keyword.other.operation",
    "my.flag": "entity.other.attribute-name",
    "!my.type": "entity.name.type",
  },
  "  return %0 : i32 // done": { return: "keyword.other.operation", "// done": "comment.line" },
  "// RUN: rilm opt %s": { "RUN:": "keyword.control.directive", "%s": "variable.other.substitution" },
  "// CHECK-NEXT: %[[SUM:[a-z0-9]+]] = {{.*}}[[[INDEX]]] [[#N+1]]": {
    "CHECK-NEXT:": "keyword.control.directive",
    SUM: "variable.other.filecheck",
    "[a-z0-9]+": "string.regexp",
    "{{.*}}": "string.regexp",
    INDEX: "variable.other.filecheck",
    "#N": "variable.other.filecheck",
  },
  "// CHECK{LITERAL}: [[A]]": { " [[A]]": "comment.line" },
  "// expected-error @+1 {{no}}": { "expected-error": "keyword.control.directive", "{{no}}": "string.unquoted" },
};

for (const [line, expected] of Object.entries(cases)) {
  test(line, () => {
    const { tokens } = grammar.tokenizeLine(line, textmate.INITIAL);
    const scopes = new Map(tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)]));
    for (const [text, scope] of Object.entries(expected)) {
      assert.equal(scopes.get(text)?.slice(0, scope.length), scope, text);
    }
  });
}
