import * as z from "zod";
import { fileStateSchema, sameState } from "./file-state";
import { byPath, type WorkspacePath, workspacePathSchema } from "./paths";

/**
 * What one path was and is to become. A revision is a list of these, ordered by path, with one for every
 * folder that appears or goes too. They are what a commit applies and what the digest covers.
 */
export const deltaSchema = z.object({
  path: workspacePathSchema,
  before: fileStateSchema,
  after: fileStateSchema,
});
export type Delta = z.infer<typeof deltaSchema>;

export function isChange({ before, after }: Delta): boolean {
  return !sameState(before, after);
}

/** Those that change something, in the order of a revision. */
export function changesAmong(deltas: ReadonlyMap<WorkspacePath, Delta>): Delta[] {
  return [...deltas.values()].filter(isChange).sort(byPath);
}

export function inverseOf({ path, before, after }: Delta): Delta {
  return { path, before: after, after: before };
}

/** A folder that comes or goes, with no file or symlink on either side. */
export function isFolderOnly({ before, after }: Delta): boolean {
  return [before, after].every(({ kind }) => kind === "absent" || kind === "directory");
}

/**
 * One entry of the canonical diff: deltas as a person reads them. A rename pairs two deltas, and a folder
 * shows only when nothing inside it explains it.
 */
export const changeSchema = deltaSchema.extend({
  kind: z.enum(["create", "modify", "delete", "rename", "mode"]),
  /** For a rename, the path that `before` describes. */
  from: workspacePathSchema.optional(),
});
export type Change = z.infer<typeof changeSchema>;

export function pathsOf(change: Pick<Change, "path" | "from">): string[] {
  return change.from === undefined ? [change.path] : [change.from, change.path];
}

/** Part of a revision: whole changes by path, or some of a change's hunks by their index. */
export const selectionSchema = z.array(
  z.object({ path: workspacePathSchema, hunks: z.array(z.int().min(0)).optional() }),
);
export type Selection = z.infer<typeof selectionSchema>;

export const conflictSchema = z.object({ path: workspacePathSchema, reason: z.string() });
export type Conflict = z.infer<typeof conflictSchema>;

/** An ignored file or folder that goes along with a renamed folder. */
export const moveSchema = z.object({ from: workspacePathSchema, to: workspacePathSchema });
export type Move = z.infer<typeof moveSchema>;

/** An ignored folder or file, and how many files the agent has changed there. */
export const ignoredRowSchema = z.object({
  path: workspacePathSchema,
  files: z.int(),
  isFolder: z.boolean().default(false),
});
export type IgnoredRow = z.infer<typeof ignoredRowSchema>;

/** One of those files. */
export const ignoredFileSchema = z.object({ path: workspacePathSchema, isDeleted: z.boolean() });
export type IgnoredFile = z.infer<typeof ignoredFileSchema>;
