// Asks the server to run a function or a test, and shows the output as plain text.
import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import type { FileTarget, RunResult } from "./protocol";
import type { Server } from "./server";
import { requireTrust } from "./trust";

export class Runner {
  private readonly output = vscode.window.createOutputChannel("rilm run", "plaintext");

  constructor(
    private readonly server: Server,
    context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(this.output);
  }

  async execute(command: "rilm.server.run" | "rilm.server.test", target: FileTarget): Promise<void> {
    requireTrust();
    const client = await this.server.client();
    const result = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "rilm: running", cancellable: true },
      (_, token) =>
        client.sendRequest<RunResult>(ExecuteCommandRequest.method, { command, arguments: [target] }, token),
    );
    this.output.replace(`${result.output}\n${result.success ? "Succeeded." : "Failed."}\n`);
    this.output.show(true);
  }
}
