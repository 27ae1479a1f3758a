// Finds the rilm program and keeps its language client.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { requireTrust } from "./trust";

export class Server {
  private readonly log = vscode.window.createOutputChannel("rilm");
  private starting: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log);
  }

  program(): string {
    const configured = vscode.workspace.getConfiguration("rilm").get<string>("server.path", "");
    if (configured === "") {
      const packaged = this.context.asAbsolutePath(process.platform === "win32" ? "dist/rilm.exe" : "dist/rilm");
      return existsSync(packaged) ? packaged : "rilm";
    }
    if (path.basename(configured) === configured) return configured;
    // An untrusted folder must not supply the program, even through the user's own relative path.
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
    return path.resolve(folder ?? homedir(), configured.replace(/^~(?=\/)/, homedir()));
  }

  async client(): Promise<LanguageClient> {
    const client = await this.starting;
    if (!client) throw new Error('The rilm server is not running. Try "rilm: Restart Server".');
    return client;
  }

  async restart(): Promise<void> {
    this.starting = this.stop().then(() => this.start());
    await this.starting;
  }

  async stop(): Promise<void> {
    // A server that has crashed or hangs cannot be stopped politely, and the client then kills it.
    await this.starting.then((client) => client?.dispose()).catch(() => undefined);
  }

  private async start(): Promise<LanguageClient | undefined> {
    const program = this.program();
    try {
      await promisify(execFile)(program, ["--version"], { timeout: 30_000 });
    } catch (error) {
      this.log.appendLine(String(error));
      void explainMissing(program);
      return undefined;
    }
    const client = new LanguageClient(
      "rilm",
      { command: program, args: ["lsp"] },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "mlir" })),
        outputChannel: this.log,
        markdown: { isTrusted: false, supportHtml: false },
        middleware: {
          // The client registers the server's commands with the editor, so they can be reached without ours.
          executeCommand: (command, args, next): unknown => {
            requireTrust();
            return next(command, args);
          },
        },
      },
    );
    await client.start();
    return client;
  }
}

async function explainMissing(program: string): Promise<void> {
  // Notifications read `[text](target)` as a link.
  const name = program.replaceAll("](", "] (");
  const choice = await vscode.window.showErrorMessage(
    `Cannot start "${name}". Run "cargo install --locked --path cli" in rilm's repository, or set rilm.server.path.`,
    "Open Settings",
    "Try Again",
  );
  if (choice === "Open Settings") await vscode.commands.executeCommand("workbench.action.openSettings", "rilm.server");
  if (choice === "Try Again") await vscode.commands.executeCommand("rilm.restartServer");
}
