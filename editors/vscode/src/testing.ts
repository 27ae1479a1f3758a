// The Testing view: one test for each file with a RUN line or a `check.expect_*` op, run by `rilm test`.
import { execFile } from "node:child_process";
import { open } from "node:fs/promises";
import * as vscode from "vscode";
import type { Server } from "./server";
import { parseReport, report, type TestRecord } from "./testReport";
import { requireTrust } from "./trust";

/** Only the start of a file is searched, since a model's weights may follow. */
const SEARCHED_BYTES = 1 << 20;
/** Keeps a command line within every system's limit. */
const FILES_PER_CALL = 100;

async function isTest(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(SEARCHED_BYTES));
    return ["RUN:", "check.expect_"].some((mark) => buffer.subarray(0, bytesRead).includes(mark));
  } finally {
    await handle.close();
  }
}

export class TestingView implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("rilm", "rilm");
  private watcher: vscode.FileSystemWatcher | undefined;

  constructor(private readonly server: Server) {
    this.controller.resolveHandler = this.controller.refreshHandler = () => this.discover();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, this.run.bind(this), true);
  }

  dispose(): void {
    this.watcher?.dispose();
    this.controller.dispose();
  }

  private async discover(): Promise<void> {
    const include = vscode.workspace.getConfiguration("rilm").get("test.include", "**/*.mlir");
    this.watcher?.dispose();
    this.watcher = vscode.workspace.createFileSystemWatcher(include);
    for (const event of [this.watcher.onDidCreate, this.watcher.onDidChange, this.watcher.onDidDelete]) {
      event((uri) => this.update(uri));
    }
    this.controller.items.replace([]);
    for (const uri of await vscode.workspace.findFiles(include)) await this.update(uri);
  }

  /** A test's id is its file's path. */
  private async update(uri: vscode.Uri): Promise<void> {
    const { items } = this.controller;
    if (!(await isTest(uri.fsPath).catch(() => false))) items.delete(uri.fsPath);
    else if (!items.get(uri.fsPath)) {
      items.add(this.controller.createTestItem(uri.fsPath, vscode.workspace.asRelativePath(uri), uri));
    }
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const all = request.include ?? Array.from(this.controller.items, ([, test]) => test);
    const tests = all.filter((test) => !request.exclude?.includes(test));
    const run = this.controller.createTestRun(request);
    for (const test of tests) run.enqueued(test);
    for (let start = 0; start < tests.length && !token.isCancellationRequested; start += FILES_PER_CALL) {
      await this.runBatch(run, tests.slice(start, start + FILES_PER_CALL));
    }
    run.end();
  }

  private async runBatch(run: vscode.TestRun, tests: vscode.TestItem[]): Promise<void> {
    try {
      requireTrust();
      for (const test of tests) run.started(test);
      const records = await this.callRilm(tests, run.token);
      for (const test of tests) {
        const own = records.filter((record) => record.path === test.id);
        report(run, test, own);
      }
    } catch (error) {
      if (run.token.isCancellationRequested) return;
      for (const test of tests) run.errored(test, new vscode.TestMessage(String(error)));
    }
  }

  private callRilm(tests: vscode.TestItem[], token: vscode.CancellationToken): Promise<TestRecord[]> {
    const extra = vscode.workspace.getConfiguration("rilm").get<string[]>("test.arguments", []);
    const args = ["test", "--format", "json", ...extra, ...tests.map((test) => test.id)];
    const options = { cwd: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath, maxBuffer: Infinity };
    return new Promise<string>((resolve, reject) => {
      const child = execFile(this.server.program(), args, options, (error, stdout, stderr) => {
        cancellation.dispose();
        // Failed tests set the exit status too, but then there is a report.
        if (error && stdout === "") reject(new Error(stderr || error.message));
        else resolve(stdout);
      });
      const cancellation = token.onCancellationRequested(() => child.kill());
    }).then(parseReport);
  }
}
