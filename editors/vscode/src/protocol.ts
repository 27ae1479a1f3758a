// What rilm adds to the Language Server Protocol; see docs/editors.md.
import { RequestType } from "vscode-languageclient/node";

export type View = "loops" | "llvm" | "asm" | "spirv";

export interface FileTarget {
  uri: string;
}

export interface FunctionTarget extends FileTarget {
  function: string;
}

export interface ViewTarget extends FunctionTarget {
  view: View;
}

export interface RunResult {
  success: boolean;
  output: string;
}

export const loweredRequest = new RequestType<
  { textDocument: FileTarget; function: string; view: View },
  { text: string; language: string },
  void
>("rilm/lowered");
