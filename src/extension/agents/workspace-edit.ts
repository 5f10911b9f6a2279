import * as vscode from "vscode";
import * as z from "zod";
import { pathWithin } from "../../disk/files";
import type { Edit } from "../../edits/edit";
import { AnteroomError } from "../../model/errors";
import { foldPath } from "../../model/paths";
import type { OutsideProposal } from "../../routes/staging/propose";
import type { Folders } from "../folders";
import { dirtyFiles } from "../unsaved";

const uriSchema = z.custom<vscode.Uri>((uri) => uri instanceof vscode.Uri && uri.scheme === "file");
const positionSchema = z.object({ line: z.int(), character: z.int() });
const entrySchema = z.discriminatedUnion("_type", [
  z.object({
    _type: z.literal(1),
    from: uriSchema.optional(),
    to: uriSchema.optional(),
    options: z
      .object({
        overwrite: z.boolean().optional(),
        ignoreIfExists: z.boolean().optional(),
        ignoreIfNotExists: z.boolean().optional(),
        recursive: z.boolean().optional(),
        contents: z.custom<Uint8Array>(ArrayBuffer.isView).optional(),
      })
      .optional(),
  }),
  z.object({
    _type: z.literal(2),
    uri: uriSchema,
    edit: z.object({
      range: z.object({ start: positionSchema, end: positionSchema }),
      newText: z.string(),
      newEol: z.undefined().optional(),
    }),
  }),
]);
type FileOperation = Extract<z.infer<typeof entrySchema>, { _type: 1 }>;
type RangesEdit = Extract<Edit, { kind: "ranges" }>;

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

/** A `WorkspaceEdit` as Anteroom's edits, in order, with absolute paths. What cannot be carried is refused. */
function editsOf(workspaceEdit: vscode.WorkspaceEdit): Edit[] {
  const edits: Edit[] = [];
  // Between two file operations, all of a file's text edits refer to one version of it.
  const ranges = new Map<string, RangesEdit>();
  for (const entry of entriesOf(workspaceEdit)) {
    if (entry._type === 1) {
      ranges.clear();
      edits.push(fileEdit(entry));
      continue;
    }
    const path = entry.uri.fsPath;
    const group: RangesEdit = ranges.get(path) ?? { kind: "ranges", path, edits: [] };
    if (!ranges.has(path)) edits.push(group);
    ranges.set(path, group);
    group.edits.push({ range: entry.edit.range, newText: entry.edit.newText });
  }
  return edits;
}

/** The public `entries()` leaves file operations out, so they would be dropped unseen. This lists them all. */
function entriesOf(edit: vscode.WorkspaceEdit): z.infer<typeof entrySchema>[] {
  if (
    !(edit instanceof vscode.WorkspaceEdit && "_allEntries" in edit && typeof edit._allEntries === "function")
  ) {
    throw new AnteroomError("invalid", "This is not a WorkspaceEdit whose operations Anteroom can list.");
  }
  const entries = z.array(entrySchema).safeParse(edit._allEntries());
  if (entries.success) return entries.data;
  throw new AnteroomError(
    "invalid",
    "Anteroom holds text edits and the creation, renaming and deletion of files on disk. It cannot hold snippets, notebook edits, changes of line ending or other URI schemes.",
  );
}

function fileEdit({ from, to, options = {} }: FileOperation): Edit {
  const {
    overwrite,
    ignoreIfExists,
    ignoreIfNotExists,
    recursive = false,
    contents = new Uint8Array(),
  } = options;
  const ifTaken = overwrite ? "replace" : ignoreIfExists ? "skip" : undefined;
  if (from && to) return { kind: "move", from: from.fsPath, to: to.fsPath, ifTaken };
  if (to) return { kind: "create", path: to.fsPath, content: contents, ifTaken };
  if (from)
    return { kind: "delete", path: from.fsPath, mayBeAbsent: ignoreIfNotExists, mustBeEmpty: !recursive };
  throw new AnteroomError("invalid", "A file operation names no file.");
}
