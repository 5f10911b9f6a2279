import { foldPath } from "../model/paths";
import type { Draft, DraftEntry } from "./draft";
import { refusal } from "./refusal";

export function existingEntry(draft: Draft, path: string, options: { link: boolean }): DraftEntry {
  const entry = draft.read(path, options);
  if (!entry) throw refusal(path, "there is no such file.");
  return entry;
}

export function existingBytes(draft: Draft, path: string): Uint8Array {
  const entry = existingEntry(draft, path, { link: false });
  if (entry.kind !== "file") throw refusal(path, `this is a ${nounFor(entry)}, not a file.`);
  return entry.bytes;
}

export function requireAbsent(draft: Draft, path: string): void {
  const entry = draft.read(path, { link: true });
  if (entry)
    throw refusal(path, `a ${nounFor(entry)} of this name already exists. Edit it, or delete it first.`);
}

export function moveEntry(draft: Draft, from: string, to: string): void {
  existingEntry(draft, from, { link: true });
  // Where case is ignored, the new spelling seems to exist already. Only the draft can tell.
  if (from === to || foldPath(from) !== foldPath(to)) requireAbsent(draft, to);
  draft.move(from, to);
}

export function nounFor(entry: DraftEntry): string {
  return entry.kind === "directory" ? "folder" : entry.kind;
}
