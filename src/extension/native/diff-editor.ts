import * as vscode from "vscode";
import { AnteroomError } from "../../model/errors";
import { nameOf, type WorkspacePath } from "../../model/paths";
import { isHeld } from "../../model/states";
import { count, shorten } from "../../model/text";
import type { Transaction } from "../../model/transaction";
import type { EngineProcess } from "../engine-process";
import type { ReviewRef } from "../folders";
import { asText, titleOf } from "../messages";
import type { ListedFile } from "../worker/snapshot";
import { uriOf } from "./proposal-uri";

/** The multi-file diff comes up blank with about a hundred new files, and thousands stall the window. */
const MOST_OPENED_TOGETHER = 50;

/** A line of the proposed file, unless `side` says otherwise. */
export interface FilePlace {
  path: WorkspacePath;
  line?: number;
  side?: "before";
}

function sidesOf(
  root: string,
  record: Transaction,
  { path, from = path }: ListedFile,
): [vscode.Uri, vscode.Uri] {
  const review = { root, id: record.id, isPinned: record.restIn !== undefined && !isHeld(record.state) };
  return [uriOf({ ...review, side: "before", path: from }), uriOf({ ...review, side: "proposed", path })];
}

export async function openDiff(
  engine: EngineProcess,
  ref: ReviewRef,
  { path, line, side }: FilePlace,
): Promise<void> {
  const changes = await engine.api.files(ref.root, ref);
  const change = changes.find((change) => change.path === path) ?? changes.find(({ from }) => from === path);
  if (!change) throw new AnteroomError("invalid", `The transaction does not change ${path}.`);
  const [before, proposed] = sidesOf(ref.root, await engine.api.record(ref.root, ref.id), change);
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  const title = asText(`${nameOf(change.path)} (Workspace ↔ Proposed)`);
  await vscode.commands.executeCommand("vscode.diff", before, proposed, title, side ? {} : { selection });
  engine.api.markSeen(ref.root, ref, [change.path]).catch(engine.logError);
  if (!side || !selection) return;
  const old = vscode.window.visibleTextEditors.find(({ document }) => `${document.uri}` === `${before}`);
  old?.revealRange(selection, vscode.TextEditorRevealType.InCenter);
}

/** Returns a warning, if any file is left out. */
export async function openAllDiffs(engine: EngineProcess, ref: ReviewRef): Promise<string | undefined> {
  const record = await engine.api.record(ref.root, ref.id);
  const files = await engine.api.files(ref.root, record);
  const shown = files
    .filter(({ content }) => content !== "too-large" && content !== "binary")
    .slice(0, MOST_OPENED_TOGETHER);
  const entries = shown.map((change) => {
    const [before, proposed] = sidesOf(ref.root, record, change);
    return [
      proposed,
      change.kind === "create" ? undefined : before,
      change.kind === "delete" ? undefined : proposed,
    ];
  });
  const part = shown.length < files.length ? `${shown.length} of ${count(files.length, "file")}` : undefined;
  const title = [shorten(titleOf(record), 40), ...(part ? [`only ${part}`] : [])].join(", ");
  await vscode.commands.executeCommand("vscode.changes", asText(title), entries);
  return part && `The diff editor shows ${part}. The review lists them all.`;
}
