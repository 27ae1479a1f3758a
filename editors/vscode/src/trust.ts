import * as vscode from "vscode";

/** Guards whatever runs code that a workspace's files hold or name. */
export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw new Error("rilm runs functions and tests only in a trusted workspace.");
}
