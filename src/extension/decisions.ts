import * as vscode from "vscode";
import { pathWithin } from "../disk/files";
import type { Selection } from "../model/change";
import { AnteroomError } from "../model/errors";
import { foldPath, nameOf } from "../model/paths";
import { count, listSome } from "../model/text";
import type { Transaction } from "../model/transaction";
import type { EngineProcess } from "./engine-process";
import type { Folders, ReviewRef } from "./folders";
import { confirm } from "./messages";
import type { Comments } from "./native/comments";
import { addressOf } from "./native/proposal-uri";
import { dirtyDocuments, dirtyFiles, type Editable } from "./unsaved";
import type { CommitPreview } from "./worker/commit-preview";

const MOST_NAMED_FILES = 8;
const MOST_NAMED_WORRIES = 6;

/** What to tell the user. Nothing, when they cancelled or can see the result for themselves. */
export type Outcome = string | undefined;

/** A reviewer's decisions, with the questions that go before them. */
export class Decisions {
  constructor(
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
    private readonly comments: Comments,
  ) {}

  /** `isUnseen`: the diff is not what the user clicked in, so they are told what will be written. */
  async commit(
    ref: ReviewRef,
    { selection, isUnseen = false }: { selection?: Selection; isUnseen?: boolean },
  ): Promise<Outcome> {
    const edits = dirtyDocuments().filter(
      ({ uri }) => this.folders.restOf(addressOf(uri)?.id ?? "") === ref.id,
    );
    if (edits.length > 0) {
      const isSaved = await offerToSave(
        edits,
        "Your edits to the proposal are not saved, so they would be left out.",
      );
      return isSaved ? "Your edits are now part of the proposal. Commit when you are ready." : undefined;
    }

    const preview = await this.engine.api.previewCommit(ref.root, ref.id, selection);
    // For other content there is nothing to ask: the engine refuses it.
    if (preview.digest === ref.digest && !(await confirmCommit(preview, isUnseen))) return undefined;
    const written = await this.writeAroundBuffers(ref, selection, () =>
      this.engine.api.commit(ref.root, ref, { selection }),
    );
    return written && `Wrote ${count(preview.files.length, "file")} to the workspace.`;
  }

  async discard(ref: ReviewRef): Promise<Outcome> {
    await this.engine.api.discard(ref.root, ref);
    return undefined;
  }

  async restore(ref: ReviewRef): Promise<Outcome> {
    await this.engine.api.restore(ref.root, ref);
    return undefined;
  }

  async undo(ref: ReviewRef): Promise<Outcome> {
    const undone = await this.writeAroundBuffers(ref, undefined, () => this.engine.api.undo(ref.root, ref));
    return undone && `Undid the changes to ${count(undone.stats.files, "file")}.`;
  }

  async requestChanges(ref: ReviewRef, rejected: Selection): Promise<Outcome> {
    const comments = this.comments.draftsOn(ref.id);
    const attached = [
      ...(comments.length > 0 ? [count(comments.length, "comment")] : []),
      ...(rejected.length > 0 ? [`what you unticked in ${count(rejected.length, "file")}`] : []),
    ];
    const note = await vscode.window.showInputBox({
      title: "Request Changes",
      prompt:
        attached.length > 0
          ? `Add a note to ${attached.join(" and ")}, if you like`
          : "What should the agent change?",
      ignoreFocusOut: true,
      validateInput: (text): string | undefined =>
        attached.length > 0 || text.trim()
          ? undefined
          : "Say what to change, comment on a line, or untick a hunk.",
    });
    if (note === undefined) return undefined;
    const { text, isHeard } = await this.engine.api.sendChangeRequest(ref.root, ref, {
      note,
      comments,
      rejected,
    });
    if (!isHeard) await vscode.env.clipboard.writeText(text);
    this.comments.clear(ref.id);
    if (!isHeard) return "Copied to the clipboard, as no agent is listening. Paste it to yours.";
    const { route } = await this.engine.api.record(ref.root, ref.id);
    return route.kind === "run" ? "The agent gets this with your next message to it." : "Sent to the agent.";
  }

  /** If unsaved buffers of this window are in the way, offers to save them and tries again. */
  private async writeAroundBuffers(
    ref: ReviewRef,
    selection: Selection | undefined,
    write: () => Promise<Transaction>,
  ): Promise<Transaction | undefined> {
    try {
      return await write();
    } catch (error) {
      const isConflict = error instanceof AnteroomError && error.code === "conflict";
      const inTheWay = isConflict ? await this.dirtyAmong(ref, selection) : [];
      if (inTheWay.length === 0) throw error;
      const why = "Nothing was written. Once you save, your changes are kept and merged with these.";
      return (await offerToSave(inTheWay, why)) ? write() : undefined;
    }
  }

  private async dirtyAmong(ref: ReviewRef, selection: Selection | undefined): Promise<Editable[]> {
    const selected = selection && new Set(selection.map(({ path }) => path));
    const paths = (await this.engine.api.files(ref.root, ref))
      .filter(({ path }) => selected?.has(path) ?? true)
      .flatMap(({ path, from = path }) => [from, path]);
    const folded = new Set(paths.map(foldPath));
    return dirtyFiles().filter(({ uri }) => folded.has(foldPath(pathWithin(ref.root, uri.fsPath) ?? "")));
  }
}

async function confirmCommit({ agent, files, worries }: CommitPreview, isUnseen: boolean): Promise<boolean> {
  const amount = count(files.length, "file");
  const names = isUnseen ? [listSome(files, MOST_NAMED_FILES)] : [];
  if (worries.length === 0)
    return !isUnseen || confirm(`Write ${amount} from ${agent} to the workspace?`, names, "Commit");
  const more = worries.length - MOST_NAMED_WORRIES;
  const named = [...worries.slice(0, MOST_NAMED_WORRIES), ...(more > 0 ? [`And ${more} more.`] : [])];
  return confirm(`Commit ${amount} in spite of this?`, [...names, ...named], "Commit Anyway");
}

async function offerToSave(documents: readonly Editable[], why: string): Promise<boolean> {
  const names = listSome(documents.map(({ uri }) => nameOf(uri.path)));
  if (!(await confirm(`Save your changes to ${names} first?`, [why], "Save"))) return false;
  for (const document of documents) {
    if (document.isDirty && !(await document.save()))
      throw new AnteroomError("failed", `${document.uri.path} could not be saved, so nothing was written.`);
  }
  return true;
}
