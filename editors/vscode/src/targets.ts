// What a command acts on when it comes from the palette or a key, and not from a code lens.
import * as vscode from "vscode";
import { CodeLensRequest } from "vscode-languageclient/node";
import type { FileTarget, FunctionTarget, View, ViewTarget } from "./protocol";
import type { Server } from "./server";

const views: { label: string; view: View }[] = [
  { label: "Loops", view: "loops" },
  { label: "LLVM IR", view: "llvm" },
  { label: "Assembly", view: "asm" },
  { label: "SPIR-V", view: "spirv" },
];

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "mlir") throw new Error("Open an MLIR file first.");
  return editor;
}

export function activeFile(): FileTarget {
  return { uri: activeEditor().document.uri.toString() };
}

/** The last function that starts at or above the cursor. */
export async function activeFunction(server: Server): Promise<FunctionTarget> {
  const textDocument = activeFile();
  const cursorLine = activeEditor().selection.active.line;
  const client = await server.client();
  const lenses = (await client.sendRequest(CodeLensRequest.type, { textDocument })) ?? [];
  const name = lenses
    .filter((lens) => lens.range.start.line <= cursorLine)
    .sort((a, b) => b.range.start.line - a.range.start.line)
    .map((lens) => (lens.command?.arguments?.[0] as Partial<FunctionTarget> | undefined)?.function)
    .find((candidate) => candidate !== undefined);
  if (name === undefined) throw new Error("The cursor is not in a function.");
  return { ...textDocument, function: name };
}

export async function pickView(server: Server): Promise<ViewTarget | undefined> {
  const target = await activeFunction(server);
  const choice = await vscode.window.showQuickPick(views, { placeHolder: `Show ${target.function} as` });
  return choice && { ...target, view: choice.view };
}
