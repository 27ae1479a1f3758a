import * as vscode from "vscode";
import type { FileTarget, FunctionTarget, ViewTarget } from "./protocol";
import { Runner } from "./runner";
import { Server } from "./server";
import { SideView } from "./sideView";
import { activeFile, activeFunction, pickView } from "./targets";
import { TestingView } from "./testing";

let runningServer: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (runningServer = new Server(context));
  const sideView = new SideView(server, context);
  const runner = new Runner(server, context);

  context.subscriptions.push(
    new TestingView(server),
    // The button in the editor's title passes the file's Uri.
    vscode.commands.registerCommand("rilm.showLowered", async (given?: ViewTarget | vscode.Uri) => {
      const target = given && "view" in given ? given : await pickView(server);
      if (target) await sideView.show(target);
    }),
    vscode.commands.registerCommand("rilm.run", async (target?: FunctionTarget) =>
      runner.execute("rilm.server.run", target ?? (await activeFunction(server))),
    ),
    vscode.commands.registerCommand("rilm.test", (target?: FileTarget) =>
      runner.execute("rilm.server.test", target ?? activeFile()),
    ),
    vscode.commands.registerCommand("rilm.restartServer", () => server.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("rilm.server")) await server.restart();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await runningServer?.stop();
}
