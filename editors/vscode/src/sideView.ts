// The side view: a read-only document with one function lowered, asked for again after each pause in typing.
import * as vscode from "vscode";
import { loweredRequest, type ViewTarget } from "./protocol";
import type { Server } from "./server";

const SCHEME = "rilm-lowered";

function targetOf(uri: vscode.Uri): ViewTarget {
  return JSON.parse(uri.query) as ViewTarget;
}

export class SideView implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  /** The language that the server named for each view. */
  private readonly languages = new Map<string, string>();
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly server: Server,
    context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(
      this.changes,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme === SCHEME) void this.applyLanguage(document);
        else if (contentChanges.length > 0) this.refreshLater(document.uri);
      }),
    );
  }

  async show(target: ViewTarget): Promise<void> {
    const path = `/${target.function.replaceAll("/", "_")} (${target.view})`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(target) });
    const document = await this.applyLanguage(await vscode.workspace.openTextDocument(uri));
    await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  async provideTextDocumentContent(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const { uri: source, ...target } = targetOf(uri);
    try {
      const client = await this.server.client();
      const lowered = await client.sendRequest(loweredRequest, { textDocument: { uri: source }, ...target }, token);
      this.languages.set(target.view, lowered.language);
      return lowered.text;
    } catch (error) {
      return error instanceof Error ? error.message : String(error);
    }
  }

  private async applyLanguage(document: vscode.TextDocument): Promise<vscode.TextDocument> {
    const named = this.languages.get(targetOf(document.uri).view) ?? "plaintext";
    const language = (await vscode.languages.getLanguages()).includes(named) ? named : "rilm-listing";
    return document.languageId === language ? document : vscode.languages.setTextDocumentLanguage(document, language);
  }

  private refreshLater(source: vscode.Uri): void {
    const delay = vscode.workspace.getConfiguration("rilm").get("sideView.delay", 300);
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme !== SCHEME || vscode.Uri.parse(targetOf(uri).uri).toString() !== source.toString()) continue;
      clearTimeout(this.timers.get(uri.query));
      const refresh = () => {
        this.timers.delete(uri.query);
        this.changes.fire(uri);
      };
      this.timers.set(uri.query, setTimeout(refresh, delay));
    }
  }
}
