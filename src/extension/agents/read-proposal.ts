import type * as vscode from "vscode";
import * as z from "zod";
import { pathWithin } from "../../disk/files";
import type { Edit } from "../../edits/edit";
import { AnteroomError } from "../../model/errors";
import { foldPath } from "../../model/paths";
import type { OutsideProposal } from "../../routes/staging/outside-proposal";
import type { Folders } from "../folders";
import { dirtyFiles } from "../unsaved";
import { editsOf } from "./workspace-edit";

const optionsSchema = z.object({ agent: z.string().trim().min(1).max(100), intent: z.string().optional() });

/** Checks what another extension has handed over, and finds the folder that it belongs to. */
export function readProposal(
  folders: Folders,
  workspaceEdit: vscode.WorkspaceEdit,
  options: unknown,
): { root: string; proposal: OutsideProposal } {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success) throw new AnteroomError("invalid", z.prettifyError(parsed.error));
  const edits = editsOf(workspaceEdit);
  requireSavedText(edits);
  return { root: rootOf(folders, edits), proposal: { ...parsed.data, edits } };
}

/** Positions in a dirty document refer to text that is not on disk. */
function requireSavedText(edits: readonly Edit[]): void {
  const dirty = new Set(dirtyFiles().map(({ uri }) => foldPath(uri.fsPath)));
  for (const edit of edits) {
    if (edit.kind === "ranges" && dirty.has(foldPath(edit.path)))
      throw new AnteroomError("conflict", `${edit.path} has unsaved changes. Save it first.`);
  }
}

/** The innermost folder that holds every path. A transaction belongs to one. */
function rootOf(folders: Folders, edits: readonly Edit[]): string {
  const paths = edits.flatMap((edit) =>
    edit.kind === "move" ? [edit.from, edit.to] : "path" in edit ? [edit.path] : [],
  );
  if (paths.length === 0) throw new AnteroomError("invalid", "The edit is empty.");
  const [root] = folders.guardable
    .map(({ root }) => root)
    .filter((root) => paths.every((path) => pathWithin(root, path) !== undefined))
    .sort((a, b) => b.length - a.length);
  if (root === undefined)
    throw new AnteroomError("denied", "An edit must lie within one folder of the workspace.");
  return root;
}
