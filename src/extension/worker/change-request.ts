import { diffChange } from "../../diff/file-diff";
import { changesOf } from "../../engine/content";
import { requestChanges } from "../../engine/marks";
import type { Seen } from "../../engine/tasks";
import type { Workspace } from "../../engine/workspace";
import type { Selection } from "../../model/change";
import type { Hunk } from "../../model/file-diff";
import type { WorkspacePath } from "../../model/paths";
import { shorten } from "../../model/text";

const LONGEST_QUOTE = 2000;
const SIGNS = { context: " ", added: "+", removed: "-" } as const;

export interface LineComment {
  path: WorkspacePath;
  /** From 1. */
  line: number;
  isOnOldSide: boolean;
  /** The lines as they were when the comment was written, since numbers shift. */
  quote: string;
  text: string;
}

export interface ChangeRequest {
  note: string;
  comments: LineComment[];
  rejected: Selection;
}

/** Returns the message, and whether the agent's route will carry it. */
export async function sendChangeRequest(
  workspace: Workspace,
  seen: Required<Seen>,
  { note, comments, rejected }: ChangeRequest,
): Promise<{ text: string; isHeard: boolean }> {
  const changes = new Map(changesOf(workspace, seen.id, seen.digest).map((change) => [change.path, change]));
  const refusals = rejected.flatMap(({ path, hunks }) => {
    const change = changes.get(path);
    if (!hunks || !change) return [`${path}: take back the whole change to this file.`];
    return diffChange(change, workspace.store.blobs.read)
      .hunks.filter((_, index) => hunks.includes(index))
      .map((hunk) => `${path}:${hunk.newStart}: take back this change.\n${quoted(spellHunk(hunk))}`);
  });
  const remarks = comments.map(
    ({ path, line, isOnOldSide, quote, text }) =>
      `${path}:${line}${isOnOldSide ? " (before your change)" : ""}\n${quoted(quote)}\n${text}`,
  );
  const text = [note.trim(), ...remarks, ...refusals].filter(Boolean).join("\n\n");
  return requestChanges(workspace, seen, text);
}

function spellHunk({ lines }: Hunk): string {
  return lines.map(({ kind, text }) => SIGNS[kind] + text).join("\n");
}

function quoted(text: string): string {
  return shorten(text, LONGEST_QUOTE).replace(/^/gm, "> ");
}
