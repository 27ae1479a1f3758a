// Installs the packaged extension in a real VS Code (code-server), and uses it through Chromium.
// Usage: node vscode.mjs PATH/TO/rilm SCREENSHOT_FOLDER, with code-server's `bin` first on PATH.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";

const [rilm, screenshots] = process.argv.slice(2).map((argument) => path.resolve(argument));
const extension = path.join(import.meta.dirname, "../../../editors/vscode");
const { chromium } = createRequire(path.join(extension, "package.json"))("playwright-core");

const home = fs.mkdtempSync(path.join(tmpdir(), "rilm-vscode-"));
const project = path.join(home, "project");
const profile = ["--config", `${home}/config.yaml`, "--user-data-dir", home, "--extensions-dir", `${home}/extensions`];
const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };

function write(name, text) {
  fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
  fs.writeFileSync(path.join(home, name), text);
}

/** A browser is a remote client, so a path belongs in the remote machine's settings. */
function useServer(program) {
  write("Machine/settings.json", JSON.stringify({ "rilm.server.path": program }));
}

function configure() {
  const settings = {
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "editor.quickSuggestions": false,
    "files.autoSave": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  };
  write("User/settings.json", JSON.stringify(settings));
}

function install() {
  const test = (expected) => `// RUN: rilm opt %s | FileCheck %s\n// CHECK: ${expected}\nfunc.func private @here()\n`;
  write("project/demo.mlir", fs.readFileSync(path.join(import.meta.dirname, "demo.mlir")));
  write("project/passes.mlir", test("@here"));
  write("project/fails.mlir", test("@elsewhere"));
  configure();
  useServer(rilm);
  execFileSync("code-server", [...profile, "--install-extension", path.join(extension, "rilm.vsix")], { env });
}

function serve() {
  const disabled = ["telemetry", "update-check", "workspace-trust", "proxy"].map((name) => `--disable-${name}`);
  const flags = [...profile, ...disabled, "--auth", "none", "--bind-addr", "127.0.0.1:0"];
  return spawn("code-server", flags, { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
}

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on http:\/\/([\d.:]+)/.exec(line)?.[1];
    if (address) return server.stdout.resume() && address;
  }
  throw new Error("code-server did not start");
}

async function useEditor(page) {
  const { keyboard } = page;
  const see = (selector, hasText) => page.locator(selector, { hasText }).filter({ visible: true }).first().waitFor();
  const photograph = (name) => page.screenshot({ path: path.join(screenshots, `${name}.png`) });

  async function command(title) {
    await keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${title}`);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
  }
  async function goTo(line, column) {
    await keyboard.press("Control+g");
    await page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await keyboard.press("Enter");
  }
  async function hover(line, column, text) {
    await goTo(line, column);
    await keyboard.press("Control+k");
    await keyboard.press("Control+i");
    await see(".monaco-hover", text);
  }

  await see(".codelens-decoration a", /LLVM/i);
  await command("View: Toggle Primary Side Bar Visibility");

  await goTo(2, 22);
  await keyboard.type("l");
  await see(".squiggly-error");
  await keyboard.press("Control+.");
  await see(".action-widget .monaco-list-row", "arith.mulf");
  await photograph("quick-fix");
  await keyboard.press("Enter");
  await see(".view-line", "arith.mulf");
  await page.locator(".squiggly-error").waitFor({ state: "detached" });

  await hover(14, 24, "Exponentiation");
  await photograph("gl-hover");
  await keyboard.press("Escape");

  await page.locator(".codelens-decoration a", { hasText: /LLVM/i }).first().click();
  await see(".view-line", "fmul");
  await goTo(2, 19);
  for (const _ of "mul") await keyboard.press("Delete");
  await keyboard.type("add");
  await see(".view-line", "fadd");
  await keyboard.press("Escape");
  await hover(7, 21, "out[i, 4 - j] = in[i, j]");
  await photograph("side-view");
  await keyboard.press("Escape");

  await goTo(20, 1);
  await command("rilm: Run Function");
  await see(".panel .view-line", "42");

  await command("Testing: Focus on Test Explorer View");
  await see(".test-explorer .monaco-list-row", "passes.mlir");
  await command("Test: Run All Tests");
  await see(".test-explorer .monaco-list-row:has(.codicon-testing-passed-icon)", "passes.mlir");
  await see(".test-explorer .monaco-list-row:has(.codicon-testing-failed-icon)", "fails.mlir");
  await photograph("testing");

  useServer(path.join(home, "missing"));
  await see(".notification-list-item", "cargo install");
}

install();
const server = serve();
let browser, page;
try {
  const address = await addressOf(server);
  browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  page = await browser.newPage({ viewport: { width: 1400, height: 760 } });
  page.setDefaultTimeout(90_000);
  const payload = JSON.stringify([["openFile", `vscode-remote://${address}${project}/demo.mlir`]]);
  await page.goto(`http://${address}/?${new URLSearchParams({ folder: project, payload })}`);
  await useEditor(page);
} catch (error) {
  await page?.screenshot({ path: path.join(screenshots, "failure.png") });
  throw error;
} finally {
  await browser?.close();
  if (server.exitCode === null) {
    process.kill(-server.pid);
    await once(server, "exit");
  }
  fs.rmSync(home, { recursive: true, maxRetries: 5 });
}
