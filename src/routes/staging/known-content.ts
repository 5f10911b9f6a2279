import { hashBytes } from "../../disk/read-state";
import type { Edit } from "../../edits/edit";
import { refusal } from "../../edits/refusal";
import type { Delta } from "../../model/change";
import type { BlobId } from "../../model/file-state";
import type { WorkspacePath } from "../../model/paths";
import type { WorkspaceDraft } from "./draft";

/** What an agent believes files to hold, so that it cannot wipe out a change that it has not seen. */
export class KnownContent {
  private readonly blobs = new Map<WorkspacePath, BlobId>();

  paths(): WorkspacePath[] {
    return [...this.blobs.keys()];
  }

  noteRead(path: WorkspacePath, blob: BlobId): void {
    this.blobs.set(path, blob);
  }

  /** `steps` go from what each path was just before the edit. */
  noteEdit(steps: readonly Delta[]): void {
    // By content, so that a file which moves is still as much out of date as it was.
    const outdated = new Map<BlobId, BlobId>();
    for (const { path, before } of steps) {
      const belief = this.blobs.get(path);
      if (belief && before.kind === "file" && belief !== before.blob) outdated.set(before.blob, belief);
    }
    for (const { path, before, after } of steps) {
      // Editing one part of a file shows the agent nothing of what has changed in another.
      if (after.kind !== "file") this.blobs.delete(path);
      else this.blobs.set(path, outdated.get((before.kind === "file" ? before : after).blob) ?? after.blob);
    }
  }

  /** A replacement or a patch quotes what it replaces, and so checks this for itself. */
  requireUpToDate(draft: WorkspaceDraft, edit: Edit): void {
    if (edit.kind !== "write" && edit.kind !== "notebook" && edit.kind !== "delete") return;
    const link = edit.kind === "delete";
    const belief = this.blobs.get(draft.resolve(edit.path, { link }));
    const entry = belief === undefined ? undefined : draft.read(edit.path, { link });
    if (entry?.kind === "file" && hashBytes(entry.bytes) !== belief)
      throw refusal(
        edit.path,
        "it has changed since you last saw it. Read it again, and keep those changes.",
      );
  }
}
