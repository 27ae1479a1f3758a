// Reads the lines of `rilm test --format json`, and shows them in a test run.
import * as vscode from "vscode";

export interface TestRecord {
  path: string;
  verdict: string;
  seconds: number;
  failure: { line: number; message: string; command: string; output: string } | null;
}

export function parseReport(text: string): TestRecord[] {
  return text
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => JSON.parse(line) as TestRecord);
}

/** A file has several records when it runs on several devices. */
export function report(run: vscode.TestRun, test: vscode.TestItem, records: TestRecord[]): void {
  const milliseconds = records.reduce((sum, record) => sum + record.seconds * 1000, 0);
  const failures = records.filter((record) => !GOOD_VERDICTS.includes(record.verdict));
  const messages = failures.map((record) => describe(test, record));
  if (messages.length > 0) run.failed(test, messages, milliseconds);
  else if (records.every((record) => record.verdict === "unsupported")) run.skipped(test);
  else run.passed(test, milliseconds);
}

const GOOD_VERDICTS = ["passed", "updated", "unsupported", "expected-failure"];

function describe(test: vscode.TestItem, { verdict, failure }: TestRecord): vscode.TestMessage {
  if (!failure) return new vscode.TestMessage(verdict);
  const parts = [failure.message, failure.command && `$ ${failure.command}`, failure.output];
  const message = new vscode.TestMessage(parts.filter(Boolean).join("\n\n"));
  const position = new vscode.Position(Math.max(failure.line - 1, 0), 0);
  message.location = new vscode.Location(vscode.Uri.file(test.id), position);
  return message;
}
