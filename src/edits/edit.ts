import * as z from "zod";
import { fromByteString } from "../diff/bytes";
import { encodingOf } from "../diff/text";
import { LIMITS } from "../model/limits";
import { foldPath } from "../model/paths";
import type { Draft } from "./draft";
import { existingBytes, existingEntry, moveEntry, requireAbsent } from "./draft";
import { editNotebook } from "./notebook";
import { applyPatch } from "./patch";
import { rangeEditSchema, withRangeEdits } from "./ranges";
import { refusal } from "./refusal";
import { replaceText } from "./replace";
import { newlineAt, openText, respell, saveText, utf8Of, withoutBom } from "./text-file";

const path = z.string().min(1);
const textOrBytes = z.union([z.string(), z.custom<Uint8Array>((value) => value instanceof Uint8Array)]);
/** Without it, a name that is taken is refused. */
const ifTaken = z.enum(["replace", "skip"]).optional();

export const editSchema = z.discriminatedUnion("kind", [
  /** Text over a text file keeps that file's BOM, encoding and line endings, unless `exact` asks for plain UTF-8. */
  z.object({ kind: z.literal("write"), path, content: textOrBytes, exact: z.boolean().optional() }),
  z.object({ kind: z.literal("create"), path, content: textOrBytes, ifTaken }),
  z.object({ kind: z.literal("ranges"), path, edits: z.array(rangeEditSchema) }),
  z.object({
    kind: z.literal("replace"),
    path,
    oldText: z.string(),
    newText: z.string(),
    all: z.boolean().optional(),
  }),
  /** `folder` is where in the workspace the patch was given. */
  z.object({ kind: z.literal("patch"), patch: textOrBytes, folder: z.string().optional() }),
  /** `insert` goes after `cellId`, or first when there is none. */
  z.object({
    kind: z.literal("notebook"),
    path,
    mode: z.enum(["replace", "insert", "delete"]),
    cellId: z.string().optional(),
    source: z.string().optional(),
    cellType: z.enum(["code", "markdown", "raw"]).optional(),
  }),
  z.object({ kind: z.literal("move"), from: path, to: path, ifTaken }),
  z.object({
    kind: z.literal("delete"),
    path,
    mayBeAbsent: z.boolean().optional(),
    mustBeEmpty: z.boolean().optional(),
  }),
]);
export type Edit = z.infer<typeof editSchema>;

/** Makes the edit exactly, or throws an `invalid` error, after which the draft must be thrown away. */
export function applyEdit(draft: Draft, edit: Edit): void {
  switch (edit.kind) {
    case "write":
      draft.write(edit.path, overwritten(draft, edit));
      break;
    case "create":
      if (edit.ifTaken === "skip" && isTaken(draft, edit.path)) break;
      if (edit.ifTaken !== "replace") requireAbsent(draft, edit.path);
      draft.write(edit.path, bytesOf(edit.path, edit.content));
      break;
    case "ranges": {
      const content = withRangeEdits(edit.path, existingBytes(draft, edit.path), edit.edits);
      draft.write(edit.path, overwritten(draft, { kind: "write", path: edit.path, content }));
      break;
    }
    case "replace":
    case "notebook": {
      const bytes = existingBytes(draft, edit.path);
      if (!encodingOf(bytes))
        throw refusal(edit.path, "the file is binary, so it can only be replaced whole.");
      const file = openText(edit.path, bytes);
      draft.write(
        edit.path,
        saveText(file, edit.kind === "replace" ? replaceText(file, edit) : editNotebook(file, edit)),
      );
      break;
    }
    case "patch":
      applyPatch(draft, edit.patch, edit.folder);
      break;
    case "move":
      if (edit.ifTaken === "skip" && isTaken(draft, edit.to)) break;
      if (edit.ifTaken === "replace" && foldPath(edit.from) !== foldPath(edit.to) && isTaken(draft, edit.to))
        draft.remove(edit.to);
      moveEntry(draft, edit.from, edit.to);
      break;
    case "delete":
      remove(draft, edit);
      break;
  }
}

function isTaken(draft: Draft, path: string): boolean {
  return draft.read(path, { link: true }) !== undefined;
}

function remove(draft: Draft, { path, mayBeAbsent, mustBeEmpty }: Extract<Edit, { kind: "delete" }>): void {
  if (mayBeAbsent && !isTaken(draft, path)) return;
  const isFolder = existingEntry(draft, path, { link: true }).kind === "directory";
  if (isFolder && mustBeEmpty && !draft.isEmptyFolder(path)) throw refusal(path, "the folder is not empty.");
  draft.remove(path);
}

function overwritten(draft: Draft, { path, content, exact }: Extract<Edit, { kind: "write" }>): Uint8Array {
  const old = draft.read(path) && existingBytes(draft, path);
  if (!old || exact || typeof content !== "string" || !encodingOf(old) || old.length > LIMITS.patchBytes) {
    return bytesOf(path, content);
  }
  const file = openText(path, old);
  const text = utf8Of(path, content);
  return saveText(
    file,
    respell(file, file.body, file.hasBom ? withoutBom(text) : text, newlineAt(file.body, 0)),
  );
}

function bytesOf(path: string, content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? fromByteString(utf8Of(path, content)) : content;
}
