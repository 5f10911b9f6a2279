import * as vscode from "vscode";
import { pathWithin } from "../disk/files";
import { AnteroomError } from "../model/errors";
import type { Marks } from "../model/marks";
import { foldPath, type WorkspacePath } from "../model/paths";
import type { CommitReach } from "../model/settings";
import { count, listSome, nameInstall, shorten } from "../model/text";
import type { Transaction } from "../model/transaction";
import { confirmCommit, describeScope, editSubject, requireCommittable } from "./commit-questions";
import type { EngineProcess } from "./engine-process";
import type { Folders, ReviewRef } from "./folders";
import { asText, confirm, requireTrust, showError } from "./messages";
import type { UnfinishedComments } from "./native/unfinished-comments";
import { askForText } from "./quick-input";
import type { Terminals } from "./terminals/terminals";
import { dirtyFiles, type Editable, offerToSave, saveCorrections } from "./unsaved";

const WITH_NEXT_MESSAGE = "The agent gets this with your next message to it.";

/** What to tell the user. Nothing, when they cancelled or can see the result for themselves. */
export type Outcome = string | undefined;

/** A reviewer's decisions, with the questions that go before them. */
export class Decisions {
  constructor(
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
    private readonly unfinished: UnfinishedComments,
    private readonly terminals: Terminals,
  ) {}

  /** Only the panel gives a reach. Elsewhere neither that nor the ticks are in view, so the user is told both. */
  async commit(ref: ReviewRef, reachInView?: CommitReach): Promise<Outcome> {
    const corrections = await saveCorrections(this.folders, ref.id);
    if (corrections === "saved") return "Your edits are now part of the proposal. Commit when you are ready.";
    if (corrections === "refused") return undefined;

    const { api } = this.engine;
    const reach = reachInView ?? (await api.commitReach(ref.root, ref.id));
    const git = reach === "files" ? undefined : { push: reach === "push" };
    // Git runs the user's hooks.
    if (git) requireTrust();
    const [preview, review, { unticked }] = await Promise.all([
      api.previewCommit(ref.root, ref.id, { git }),
      api.record(ref.root, ref.id),
      api.marks(ref.root, { id: ref.id }),
    ]);
    requireCommittable(ref, preview, review);
    const scope = reachInView ? [] : describeScope(preview, unticked, reach);
    if (!(await confirmCommit(preview, review, scope))) return undefined;
    const message = preview.draft && (await editSubject(preview.draft));
    if (preview.draft && !message) return undefined;
    const choices = { here: review.elsewhere !== undefined, git: git && { ...git, message } };
    const written = await this.writeAroundBuffers(ref, preview.files, () =>
      api.commit(ref.root, ref, choices),
    );
    // The panel has a button of its own for this.
    if (written && !reachInView) this.offerInstall(ref).catch(showError);
    return (
      written && `Wrote ${count(preview.files.length, "file")} to the workspace${describeLanding(written)}.`
    );
  }

  async discard(ref: ReviewRef): Promise<Outcome> {
    await this.engine.api.discard(ref.root, ref);
    return undefined;
  }

  async restore(ref: ReviewRef): Promise<Outcome> {
    await this.engine.api.restore(ref.root, ref);
    return undefined;
  }

  async rewind(ref: ReviewRef, turn: number): Promise<Outcome> {
    await this.engine.api.rewind(ref.root, ref, turn);
    return `The held files are as turn ${turn} left them.`;
  }

  async undo(ref: ReviewRef): Promise<Outcome> {
    const { api } = this.engine;
    const why = await api.whyGitStays(ref.root, ref.id);
    const details = [`${why}, so the repository cannot be put back.`];
    if (why && !(await confirm("Undo the files alone?", details, "Undo the Files"))) return undefined;
    const conflicts = await api.undoConflicts(ref.root, ref.id, why !== undefined);
    if (conflicts.length > 0) return this.offerUndoAsReview(ref, conflicts);
    const undone = await this.writeAroundBuffers(ref, undefined, () =>
      api.undo(ref.root, ref, { filesOnly: why !== undefined }),
    );
    if (!undone) return undefined;
    return `Undid the changes to ${count(undone.stats.files, "file")}. ${undone.decision?.reason ?? ""}`.trim();
  }

  async requestChanges({ root, id }: ReviewRef): Promise<Outcome> {
    if ((await saveCorrections(this.folders, id)) === "refused") return undefined;
    if (!(await this.confirmUnfinishedComments(id))) return undefined;
    const message = await askForMessage(await this.engine.api.marks(root, { id }));
    if (message === undefined) return undefined;
    // With no digest: comments follow their lines, so a revision that has come meanwhile must not cost the message.
    const { text, isHeard } = await this.engine.api.requestChanges(root, { id }, message);
    const [agent, { route }] = await Promise.all([
      this.engine.api.agentOf(root, id),
      this.engine.api.record(root, id),
    ]);
    if (isHeard) {
      const isAwake = !agent.wakingPrompt || (await this.terminals.typeTo(agent, agent.wakingPrompt));
      return isAwake ? "Sent to the agent." : WITH_NEXT_MESSAGE;
    }
    // An agent that the user started may well be open still, and must not be started a second time.
    if (route.kind === "hook") return WITH_NEXT_MESSAGE;
    if (route.kind === "run" && agent.canResume && !agent.isRunning && vscode.workspace.isTrusted) {
      const isResumed = await this.terminals.continue({ root, id });
      return isResumed
        ? "The agent is resumed, with your feedback."
        : "The agent gets this when you press Continue.";
    }
    await vscode.env.clipboard.writeText(text);
    return "Copied to the clipboard, as no agent is listening. Paste it to yours.";
  }

  private async offerUndoAsReview(ref: ReviewRef, conflicts: readonly WorkspacePath[]): Promise<Outcome> {
    const details = [
      `Later edits to ${listSome(conflicts)} are in the way.`,
      "The undo becomes a review, in which you resolve each conflict and then commit. Nothing is written until then.",
    ];
    if (!(await confirm("Resolve the conflicts of this undo?", details, "Resolve"))) return undefined;
    const { id, digest } = await this.engine.api.proposeUndo(ref.root, ref);
    await vscode.commands.executeCommand("anteroom.openReview", { root: ref.root, id, digest });
    return undefined;
  }

  private async offerInstall(ref: ReviewRef): Promise<void> {
    const installs = await this.engine.api.installs(ref.root, ref.id);
    if (installs.length === 0 || !vscode.workspace.isTrusted) return;
    const offer = asText(`Dependencies have changed. Run ${listSome(installs.map(nameInstall))}?`);
    if (await vscode.window.showInformationMessage(offer, "Install")) await this.terminals.install(ref);
  }

  private async confirmUnfinishedComments(id: string): Promise<boolean> {
    const texts = this.unfinished.list((typedIn) => this.folders.restOf(typedIn) === id);
    if (texts.length === 0) return true;
    const details = [
      ...texts.map((text) => `“${shorten(text, 200)}”`),
      "",
      "To send it, go back and press Add Comment.",
    ];
    if (
      !(await confirm(
        "You are still typing a comment. Send the rest without it?",
        details,
        "Send Without It",
      ))
    )
      return false;
    for (const text of texts) this.unfinished.forget(text);
    return true;
  }

  /** If unsaved buffers of this window are in the way, offers to save them and tries again. */
  private async writeAroundBuffers(
    ref: ReviewRef,
    only: readonly WorkspacePath[] | undefined,
    write: () => Promise<Transaction>,
  ): Promise<Transaction | undefined> {
    try {
      return await write();
    } catch (error) {
      const isConflict = error instanceof AnteroomError && error.code === "conflict";
      const inTheWay = isConflict ? await this.dirtyAmong(ref, only) : [];
      if (inTheWay.length === 0) throw error;
      const why = "Nothing was written. Once you save, your changes are kept and merged with these.";
      return (await offerToSave(inTheWay, why)) ? write() : undefined;
    }
  }

  private async dirtyAmong(ref: ReviewRef, only: readonly WorkspacePath[] | undefined): Promise<Editable[]> {
    const selected = only && new Set(only);
    const paths = (await this.engine.api.files(ref.root, ref))
      .filter(({ path }) => selected?.has(path) ?? true)
      .flatMap(({ path, from = path }) => [from, path]);
    const folded = new Set(paths.map(foldPath));
    return dirtyFiles().filter(({ uri }) => folded.has(foldPath(pathWithin(ref.root, uri.fsPath) ?? "")));
  }
}

function askForMessage({ comments, unticked }: Marks): Thenable<string | undefined> {
  const [said, refused] = [comments, unticked].map((marks) => marks.filter(({ isSent }) => !isSent).length);
  const attached = [
    ...(said ? [count(said, "comment")] : []),
    ...(refused ? [`what you unticked in ${count(refused, "file")}`] : []),
  ];
  const prompt =
    attached.length > 0
      ? `Add a note to ${attached.join(" and ")}, if you like`
      : "What should the agent change?";
  return askForText({ title: "Request Changes", prompt });
}

function describeLanding({ landed }: Transaction): string {
  if (!landed) return "";
  return `, and committed ${landed.pushed.length > 0 ? "and pushed " : "to "}${landed.branch ?? "a detached HEAD"}`;
}
