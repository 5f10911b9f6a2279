import * as vscode from "vscode";
import { AnteroomError } from "../../model/errors";
import type { WorkspacePath } from "../../model/paths";
import { isHeld } from "../../model/states";
import { count, listSome, shorten } from "../../model/text";
import type { Transaction } from "../../model/transaction";
import type { EngineProcess } from "../engine-process";
import { inParts, labelsFor } from "../file-groups";
import type { ReviewRef } from "../folders";
import { asText, titleOf } from "../messages";
import { pickOne } from "../quick-input";
import type { ListedFile } from "../worker/snapshot";
import { uriOf } from "./proposal-uri";

/** The multi-file diff loads every file before it shows one, so thousands would stall the window. */
const FILES_IN_A_TAB = 250;

/** A line of the proposed file, unless `side` says otherwise. */
interface FilePlace {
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
  const title = asText(`${labelsFor(changes)(change.path)} (Workspace ↔ Proposed)`);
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
  const hasText = ({ content }: ListedFile): boolean => content !== "too-large" && content !== "binary";
  const [texts, others] = [files.filter(hasText), files.filter((file) => !hasText(file))];
  const part = texts.length > FILES_IN_A_TAB ? await choosePart(texts) : { files: texts, label: undefined };
  if (!part) return undefined;
  const entries = part.files.map((change) => {
    const [before, proposed] = sidesOf(ref.root, record, change);
    // A new file gets its empty side from here: the editor can dispose of those that it makes, and come up blank.
    return [proposed, before, change.kind === "delete" ? undefined : proposed];
  });
  const title = [shorten(titleOf(record), 40), part.label].filter(Boolean).join(", ");
  if (entries.length > 0) await vscode.commands.executeCommand("vscode.changes", asText(title), entries);
  if (others.length === 0) return undefined;
  return `This view has only text, so it leaves out ${listSome(others.map(({ path }) => path))}. The review has every file.`;
}

function choosePart(
  files: readonly ListedFile[],
): Thenable<{ files: ListedFile[]; label: string } | undefined> {
  const parts = inParts(files, FILES_IN_A_TAB).map((part, index, all) => ({
    files: part,
    label: `Part ${index + 1} of ${all.length}`,
    description: asText(`${part[0]?.path} … ${part.at(-1)?.path}`),
  }));
  const title = `Open ${count(files.length, "file")}, up to ${FILES_IN_A_TAB} in a tab`;
  return pickOne(parts, { title, matchOnDescription: true });
}
