import * as vscode from "vscode";
import { AnteroomError, messageOf } from "../model/errors";
import { count, printable, shorten } from "../model/text";
import type { Transaction } from "../model/transaction";

/** The editor reads `[a](command:b)` as a link and `$(name)` as an icon. A zero-width space stops both. */
export function asText(text: string): string {
  return printable(text).replace(/([\]$])\(/g, "$1\u200b(");
}

/** One line that tells a transaction from the others. It is an agent's text, so pass it through `asText`. */
export function titleOf({ request, agent, createdAt }: Transaction): string {
  return oneLine(request?.text ?? "") || oneLine(`${agent} at ${new Date(createdAt).toLocaleTimeString()}`);
}

export function oneLine(text: string): string {
  return shorten(
    text.trim().replace(/\s+/g, (gap) => (/\n.*\n/s.test(gap) ? " · " : " ")),
    100,
  );
}

export function sizeOf({ files, added, removed }: Transaction["stats"]): string {
  return `${count(files, "file")}, +${added} −${removed}`;
}

/** Goes beside the title in a list to choose from. It needs `asText` too. */
export function describe({ agent, stats, id }: Transaction): string {
  return `${agent} · ${count(stats.files, "file")} · ${id}`;
}

export function describeBranches({ branch = "a detached HEAD", elsewhere }: Transaction): string {
  return `This work was made on ${branch}, and the workspace is now on ${elsewhere}.`;
}

/** The engine names a transaction by its id, which means nothing beside the review. A command to type keeps it. */
export function withoutId(error: unknown, id: string): unknown {
  if (!(error instanceof AnteroomError)) return error;
  const named = new RegExp(`(?<!anteroom [\\w -]*|[\\w/.-])${id}(?![\\w/-]|\\.\\w)`, "g");
  const message = error.message.replace(named, "this review").replace(/(^|\. )this review/g, "$1This review");
  return new AnteroomError(error.code, message, { cause: error });
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(asText(messageOf(error)));
}

/** A modal question with one way to say yes. */
export async function confirm(question: string, details: readonly string[], yes: string): Promise<boolean> {
  const options = { modal: true, detail: details.map(asText).join("\n") };
  return (await vscode.window.showWarningMessage(asText(question), options, yes)) === yes;
}

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new AnteroomError("denied", "This workspace is not trusted, so Anteroom runs and sends nothing.");
}
