import * as z from "zod";
import type { Edit } from "../../edits/edit";
import { AnteroomError } from "../../model/errors";
import { listSome, printable } from "../../model/text";
import type { StagingSession } from "../../routes/staging/session";
import { describeStatus } from "./status-text";
import { defineTool, pathSchema } from "./tool";

const STAGED = "The change is staged for review, and reaches the workspace only when the user commits it.";

async function stage(session: StagingSession, edit: Edit, signal?: AbortSignal): Promise<string> {
  const steps = await session.stage(edit, signal);
  const paths = steps.map(({ path }) => printable(path));
  if (paths.length === 0) return "That changes nothing.";
  const findings = await session.check(steps);
  return `Staged: ${listSome(paths, 10)}.\n${describeStatus(session, { steps, findings })}`;
}

export const writeTool = defineTool({
  name: "anteroom_write",
  title: "Write a file",
  description: `Creates a file with its folders, or replaces all of a file's text. For part of a file, use anteroom_edit. ${STAGED}`,
  input: z.strictObject({ path: pathSchema, content: z.string().describe("The whole text of the file.") }),
  readOnly: false,
  handle: (session, input, signal): Promise<string> => stage(session, { kind: "write", ...input }, signal),
});

const editInputSchema = z.strictObject({
  path: pathSchema,
  oldText: z
    .string()
    .optional()
    .describe("The exact text to replace, without line numbers. It must occur once."),
  newText: z.string().optional().describe("What takes its place, or the cell's whole source."),
  all: z.boolean().optional().describe("Replace every occurrence."),
  cellAction: z
    .enum(["replace", "insert", "delete"])
    .optional()
    .describe("For a Jupyter notebook, in place of oldText. A cell is inserted after cellId, or else first."),
  cellId: z.string().optional().describe("A cell's id, or cell-0 for the first and so on."),
  cellType: z.enum(["code", "markdown", "raw"]).optional(),
});

export const editTool = defineTool({
  name: "anteroom_edit",
  title: "Edit a file",
  description: `Replaces exact text in a file, or replaces, inserts or deletes one cell of a Jupyter notebook. ${STAGED}`,
  input: editInputSchema,
  readOnly: false,
  handle: (session, input, signal): Promise<string> => stage(session, editOf(input), signal),
});

/** The input is flat because some models' APIs take no union of objects. */
function editOf({
  path,
  oldText,
  newText,
  all,
  cellAction,
  cellId,
  cellType,
}: z.infer<typeof editInputSchema>): Edit {
  if (cellAction && oldText === undefined)
    return { kind: "notebook", path, mode: cellAction, cellId, cellType, source: newText };
  if (!cellAction && cellId === undefined && oldText !== undefined && newText !== undefined)
    return { kind: "replace", path, oldText, newText, all };
  throw new AnteroomError(
    "invalid",
    "Give either oldText and newText, or for a notebook's cell, cellAction without oldText.",
  );
}

export const patchTool = defineTool({
  name: "anteroom_patch",
  title: "Apply a patch",
  description: `Applies a patch to any number of files: all of it, or none. ${STAGED}`,
  input: z.strictObject({
    patch: z
      .string()
      .min(1)
      .describe('A unified diff, a git diff, or a patch that starts with "*** Begin Patch".'),
  }),
  readOnly: false,
  handle: (session, input, signal): Promise<string> => stage(session, { kind: "patch", ...input }, signal),
});

export const moveTool = defineTool({
  name: "anteroom_move",
  title: "Move or rename",
  description: `Moves or renames a file or a folder. Nothing may be at the new path yet. ${STAGED}`,
  input: z.strictObject({ from: pathSchema, to: pathSchema }),
  readOnly: false,
  handle: (session, input, signal): Promise<string> => stage(session, { kind: "move", ...input }, signal),
});

export const deleteTool = defineTool({
  name: "anteroom_delete",
  title: "Delete",
  description: `Deletes a file, a symlink, or a folder with all that is in it. ${STAGED}`,
  input: z.strictObject({ path: pathSchema }),
  readOnly: false,
  handle: (session, input, signal): Promise<string> => stage(session, { kind: "delete", ...input }, signal),
});
