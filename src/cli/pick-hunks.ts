import { EditableHunk } from "../diff/edit-hunk";
import { flagsOf } from "../engine/reading";
import { reviewOf } from "../engine/review";
import { editProposal } from "../engine/reviewer-edits";
import { refresh } from "../engine/revise";
import { type Part, partOf } from "../engine/split";
import { requireHeld } from "../engine/status";
import type { Seen } from "../engine/tasks";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import type { DiffLine, FileDiff, Hunk } from "../model/file-diff";
import type { FileState } from "../model/file-state";
import type { WorkspacePath } from "../model/paths";
import { printable } from "../model/text";
import { inReadingOrder } from "../reading/reading";
import { changeLine, hunkLines } from "./diff-text";
import { editBytes } from "./editor";
import type { Output } from "./output";

const KEYS = {
  y: "commit this",
  n: "leave this held",
  q: "leave this and all that follows, and commit what is chosen",
  a: "commit this and the rest of the file",
  d: "leave this and the rest of the file",
  s: "split this into smaller hunks",
  e: "edit this; the agent is told of your edit",
  k: "go back to the hunk before",
};
type Key = keyof typeof KEYS;

/** A run of changed lines, with the context on both sides of it. */
interface Run {
  /** Through the file, from 0. */
  index: number;
  hunk: Hunk;
  /** Indexes into the hunk's lines. */
  from: number;
  to: number;
  /** Stays the same when another part of the file is edited. */
  name: string;
}

/** Asks about each ticked hunk of a part, in reading order. The answer is bound to the content that was shown. */
export async function pickHunks(
  output: Output,
  workspace: Workspace,
  seen: Seen,
  part: Part,
): Promise<{ seen: Seen; part: Part }> {
  if (output.isJson)
    throw new AnteroomError("invalid", "--patch asks questions, so it does not go with --json.");
  await refresh(workspace, seen.id);
  const stored = workspace.tasks.asSeen(seen);
  requireHeld(stored);
  const review = reviewOf(workspace, seen.id);
  const offered = new Set(partOf(stored, part).chosen.map(({ path }) => path));
  const picker = new Picker(output, workspace, review);
  const runs = new Map<WorkspacePath, Set<number>>();
  const only: WorkspacePath[] = [];
  for (const { path } of inReadingOrder([...review.changes, ...review.ignored], flagsOf(review))) {
    const picked = offered.has(path) && !picker.hasQuit && (await picker.pickIn(path));
    if (picked) only.push(path);
    if (picked instanceof Set) runs.set(path, picked);
  }
  if (only.length === 0) throw new AnteroomError("failed", "Nothing was chosen, so nothing was written.");
  return { seen: picker.seen, part: { only, runs } };
}

class Picker {
  hasQuit = false;

  constructor(
    private readonly output: Output,
    private readonly workspace: Workspace,
    public seen: Seen,
  ) {}

  /** The chosen runs, or whether all of the file is. After an edit, it goes on from the `answers` so far and the runs that the edit left `untouched`. */
  async pickIn(
    path: WorkspacePath,
    answers = new Map<string, boolean>(),
    untouched?: readonly Run[],
  ): Promise<Set<number> | boolean> {
    const { output, workspace } = this;
    const { changes, ignored, marks, findings } = reviewOf(workspace, workspace.tasks.asSeen(this.seen).id);
    const change = [...changes, ...ignored].find((each) => each.path === path);
    if (!change) return false;
    const diff = workspace.contents.diffOf(change);
    const unticked = marks.unticked
      .find((each) => each.path === path)
      ?.hunks?.map((index) => diff.hunks[index]);
    const runs = runsOf(diff).filter(({ hunk }) => !unticked?.includes(hunk));
    // What an edit made is chosen, unless it has run together with lines that were not in it.
    const others = new Set(untouched?.map(({ name }) => name));
    const made = runs.filter(({ name }) => !others.has(name));
    if (untouched && runs.length - made.length === others.size)
      for (const { name } of made) answers.set(name, true);
    const open = runs.filter(({ name }) => !answers.has(name));
    const pieces = [...new Set(open.map(({ hunk }) => hunk))].map((hunk) =>
      open.filter((run) => run.hunk === hunk),
    );
    if (!untouched)
      output.aside((colors) => [
        "",
        colors.bold(changeLine(diff, colors)),
        ...findings
          .filter((finding) => finding.path === path)
          .map(({ severity, line, message }) =>
            colors.yellow(printable(`${severity}${line ? ` at line ${line}` : ""}: ${message}`)),
          ),
      ]);
    if (runs.length === 0)
      return untouched !== undefined || "ya".includes(await this.ask("Commit this change", "ynqad"));

    const canEdit = diff.after.kind === "file" && changes.includes(change);
    for (let at = 0; at < pieces.length && !this.hasQuit; ) {
      const piece = pieces[at] ?? [];
      const hunk = hunkOf(piece);
      output.aside((colors) => hunkLines(hunk, colors));
      const keys = `ynqad${piece.length > 1 ? "s" : ""}${canEdit ? "e" : ""}${at > 0 ? "k" : ""}`;
      const key = await this.ask(`(${at + 1}/${pieces.length}) Commit this hunk`, keys);
      if (key === "s") pieces.splice(at, 1, ...piece.map((run) => [run]));
      else if (key === "k") at--;
      else if (key === "e") {
        if (await this.edit(diff, hunk))
          return this.pickIn(
            path,
            answers,
            runs.filter((run) => !piece.includes(run)),
          );
      } else {
        const answered = "yn".includes(key) ? [piece] : pieces.slice(at);
        for (const { name } of answered.flat()) answers.set(name, "ya".includes(key));
        at += answered.length;
      }
    }
    const chosen = runs.filter(({ name }) => answers.get(name));
    return chosen.length > 0 && (chosen.length === runs.length || new Set(chosen.map(({ index }) => index)));
  }

  private async ask(question: string, keys: string): Promise<Key> {
    const offered = Object.entries(KEYS).filter(([key]) => keys.includes(key));
    for (;;) {
      const answer = await this.output.ask(`${question} [${[...keys, "?"].join(",")}]?`);
      const key = answer === undefined ? "q" : answer.slice(0, 1).toLowerCase();
      this.hasQuit = key === "q";
      if (offered.some(([each]) => each === key)) return key as Key;
      this.output.aside(() => offered.map(([each, meaning]) => `${each} - ${meaning}`));
    }
  }

  /** Makes the edit a revision of the proposal. False if it was given up. */
  private async edit({ path, before, after }: FileDiff, { lines }: Hunk): Promise<boolean> {
    const { output, workspace } = this;
    const read = (state: FileState): Uint8Array =>
      state.kind === "file" ? workspace.store.blobs.read(state.blob) : new Uint8Array();
    for (let typed: Uint8Array | undefined; ; ) {
      try {
        const hunk = new EditableHunk(read(before), read(after), lines);
        typed = editBytes(workspace, "hunk.diff", typed ?? hunk.draft);
        this.seen = await editProposal(workspace, this.seen, path, hunk.fileAfter(typed));
        return true;
      } catch (error) {
        if (!(error instanceof AnteroomError) || error.code === "conflict") throw error;
        output.notice(error.message);
        if (!typed || !(await output.confirm("Edit again?"))) return false;
      }
    }
  }
}

function runsOf({ hunks }: FileDiff): Run[] {
  const runs: Run[] = [];
  for (const hunk of hunks) {
    const shape = hunk.lines.map(({ kind }) => (kind === "context" ? " " : "x")).join("");
    // The context between two runs is shown with both.
    for (const { index: from, 0: own, 1: following = "" } of shape.matchAll(/ *x+(?=( *))/g)) {
      const lines = hunk.lines.slice(from, from + own.length);
      const name = JSON.stringify(
        lines
          .map(({ kind, text, oldLine }) => [kind, oldLine ?? text])
          .filter((_, at) => at >= own.indexOf("x") - 1),
      );
      runs.push({ index: runs.length, hunk, from, to: from + own.length + following.length, name });
    }
  }
  return runs;
}

function hunkOf(runs: readonly Run[]): Hunk {
  const lines = runs[0]?.hunk.lines.slice(runs[0].from, runs.at(-1)?.to) ?? [];
  const numbers = (side: "oldLine" | "newLine"): number[] =>
    lines.flatMap((line: DiffLine) => line[side] ?? []);
  const [old, now] = [numbers("oldLine"), numbers("newLine")];
  return { oldStart: old[0] ?? 0, oldLines: old.length, newStart: now[0] ?? 0, newLines: now.length, lines };
}
