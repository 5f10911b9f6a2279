import * as vscode from "vscode";
import { pathWithin } from "../disk/files";
import { objectionsIn } from "../judge/thresholds";
import { pathsOf, type Selection } from "../model/change";
import { AnteroomError } from "../model/errors";
import { foldPath } from "../model/paths";
import type { Review } from "../model/review";
import { count, listSome } from "../model/text";
import type { EngineProcess } from "./engine-process";
import type { ReviewRef } from "./folders";
import { confirm } from "./messages";
import type { Comments } from "./native/comments";
import { addressOf } from "./native/proposal-uri";
import { dirtyDocuments, type Editable } from "./unsaved";

const MOST_NAMED_WORRIES = 6;

/** What to tell the user. Nothing, when they cancelled or can see the result for themselves. */
export type Outcome = string | undefined;

/** A reviewer's decisions, with the questions that go before them. */
export class Decisions {
  constructor(
    private readonly engine: EngineProcess,
    private readonly comments: Comments,
  ) {}

  /** `isUnseen`: the diff is not what the user clicked in, so they are told what will be written. */
  async commit(
    ref: ReviewRef,
    { selection, isUnseen }: { selection?: Selection; isUnseen?: boolean },
  ): Promise<Outcome> {
    const edits = dirtyDocuments().filter(({ uri }) => addressOf(uri)?.id === ref.id);
    if (edits.length > 0) {
      const isSaved = await offerToSave(
        edits,
        "Your edits to the proposal are not saved, so they would be left out.",
      );
      return isSaved ? "Your edits are now part of the proposal. Commit when you are ready." : undefined;
    }

    const review = await this.engine.api.review(ref.root, ref.id);
    const selected = selection && new Set(selection.map(({ path }) => path));
    const chosen = review.changes.filter(({ path }) => selected?.has(path) ?? true);
    const paths = chosen.flatMap(pathsOf);
    const worries = worriesIn(review, new Set(paths));
    const files = count(chosen.length, "file");
    // For other content there is nothing to ask: the engine refuses it.
    if (review.digest === ref.digest && (worries.length > 0 || isUnseen)) {
      const details = [
        ...(isUnseen
          ? [
              listSome(
                chosen.map(({ path }) => path),
                8,
              ),
            ]
          : []),
        ...worries,
      ];
      const isSure = await (worries.length > 0
        ? confirm(`Commit ${files} in spite of this?`, details, "Commit Anyway")
        : confirm(`Write ${files} from ${review.agent} to the workspace?`, details, "Commit"));
      if (!isSure) return undefined;
    }
    const isWritten = await writeAroundBuffers(ref.root, paths, () =>
      this.engine.api.commit(ref.root, ref, { selection }),
    );
    return isWritten ? `Wrote ${files} to the workspace.` : undefined;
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
    const changes = await this.engine.api.changes(ref.root, ref.id, ref.digest);
    const isWritten = await writeAroundBuffers(ref.root, changes.flatMap(pathsOf), () =>
      this.engine.api.undo(ref.root, ref),
    );
    return isWritten ? `Undid the changes to ${count(changes.length, "file")}.` : undefined;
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
    const { route } = await this.engine.api.review(ref.root, ref.id);
    return route.kind === "run" ? "The agent gets this with your next message to it." : "Sent to the agent.";
  }
}

function worriesIn({ findings, verdict, settings }: Review, paths: ReadonlySet<string>): string[] {
  const warnings = findings
    .filter(({ severity, path }) => severity === "warn" && paths.has(path))
    .map(({ path, line, message }) => `${path}${line ? `:${line}` : ""}: ${message}`);
  const objections = verdict ? objectionsIn(verdict, settings) : [];
  if (verdict?.decision === "reject" && objections.length === 0)
    objections.push("Jev leans to reject the change.");
  const all = [...objections, ...warnings];
  const more = all.length - MOST_NAMED_WORRIES;
  return more > 0 ? [...all.slice(0, MOST_NAMED_WORRIES), `And ${more} more.`] : all;
}

/** If unsaved buffers of this window are in the way, offers to save them and tries again. */
async function writeAroundBuffers(
  root: string,
  paths: readonly string[],
  write: () => Promise<unknown>,
): Promise<boolean> {
  try {
    await write();
  } catch (error) {
    const folded = new Set(paths.map(foldPath));
    const inTheWay = dirtyDocuments().filter(
      ({ uri }) => uri.scheme === "file" && folded.has(foldPath(pathWithin(root, uri.fsPath) ?? "")),
    );
    if (!(error instanceof AnteroomError && error.code === "conflict") || inTheWay.length === 0) throw error;
    const why = "Nothing was written. Once you save, your changes are kept and merged with these.";
    if (!(await offerToSave(inTheWay, why))) return false;
    await write();
  }
  return true;
}

async function offerToSave(documents: readonly Editable[], why: string): Promise<boolean> {
  const names = listSome(documents.map(({ uri }) => uri.path.slice(uri.path.lastIndexOf("/") + 1)));
  if (!(await confirm(`Save your changes to ${names} first?`, [why], "Save"))) return false;
  for (const document of documents) {
    if (document.isDirty && !(await document.save()))
      throw new AnteroomError("failed", `${document.uri.path} could not be saved, so nothing was written.`);
  }
  return true;
}
