import { expect } from "vitest";
import { startRun } from "../../src/agents/run/start";
import { diffChange } from "../../src/diff/file-diff";
import { commit } from "../../src/engine/commit";
import { discard, restore } from "../../src/engine/decisions";
import { setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { editProposal, includeIgnored, resolveConflict, viewConflict } from "../../src/engine/reviewer-edits";
import { refresh } from "../../src/engine/revise";
import { rewind } from "../../src/engine/rewind";
import { listTransactions } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import { AnteroomError } from "../../src/model/errors";
import type { FileSummary } from "../../src/model/file-diff";
import type { FileState } from "../../src/model/file-state";
import type { Review } from "../../src/model/review";
import { isHeld, isRestorable } from "../../src/model/states";
import { StagingSession } from "../../src/routes/staging/session";
import { lines } from "../commit/support/trees";
import { Project } from "../support/project";

/** Two tracked files, one that is new, a link to the first, and one that git ignores. */
export const FILES = ["a", "b", "dir/new", "link", "local.ignored"] as const;

export interface Move {
  verb: keyof World["moves"];
  file: (typeof FILES)[number];
  /** Chooses among lines, transactions or hunks. */
  pick: number;
}

const tokensIn = (text: string): string[] => text.match(/<\w+>/g) ?? [];
const oneOf = <T>(items: readonly T[], pick: number): T | undefined => items[pick % items.length];
const without = (items: readonly string[], others: readonly string[]) =>
  [...new Set(items)].filter((item) => !others.includes(item)).sort();

/**
 * A repository with a user, agents and a reviewer. Each edit adds a token that occurs nowhere else, and nobody
 * deletes one. So where the tokens are says what was lost and what landed, with no model of the engine.
 */
export class World {
  private readonly project = new Project(
    { a: lines(), b: lines().toUpperCase(), ".gitignore": "*.ignored\n" },
    { git: true },
  );
  private readonly workspace = this.project.workspace();
  private readonly session = new StagingSession(this.workspace, "agent");
  private step = 0;
  private branch = "main";
  /** Every token of an agent or the reviewer, with the turn in or after which it was made. */
  private readonly held = new Map<string, { task: string; turn: number }>();
  /** Those that the reviewer has rewound away. */
  private readonly rewound = new Set<string>();
  /** Those that a commit has put in the workspace, or found there, and no undo has taken out. */
  private readonly landed = new Map<string, string[]>();
  private readonly refused = new Set<string>();
  /** The review that the reviewer last had open. */
  private onScreen: Review | undefined;

  /** Each gives false if it found nothing to act on. */
  readonly moves = {
    type: ({ file, pick }: Move) => {
      this.project.write({ [file]: this.withToken(this.project.read(file), pick, "user") });
    },

    switchBranch: () => this.checkOut(this.branch === "main" ? "other" : "main"),

    /** To a branch on which one file already has an agent's content. */
    visitTwin: async ({ pick }: Move) => {
      const change = this.textChange(await this.someReview(pick), pick);
      if (!change || this.branch !== "main" || change.path.endsWith(".ignored")) return false;
      this.checkOut(`twin-${this.step}`);
      this.project.write({ [change.path]: this.textOf(change.after) });
    },

    stage: async ({ file, pick }: Move) => {
      const { bytes } = await this.session.read(file).catch(() => ({ bytes: "" }));
      await this.session.stage({
        kind: "write",
        path: file,
        content: this.withToken(`${bytes}`, pick, "agent"),
      });
      this.hold("agent", this.session.transaction()?.id ?? "");
      if (pick % 2) await this.session.submit("Edit");
    },

    /** The agent alters a line of its own, which may have been refused. */
    reword: async ({ pick }: Move) => {
      const change = this.textChange(await this.staged(), pick);
      const token = change && oneOf(this.tokensAddedBy(change), pick);
      if (!token) return false;
      await this.session.stage({ kind: "replace", path: change.path, oldText: token, newText: `${token}!` });
    },

    rename: async ({ pick }: Move) => {
      const change = this.textChange(await this.staged(), pick);
      if (!change) return false;
      await this.session.stage({ kind: "move", from: change.path, to: `renamed-${this.step}` });
    },

    run: (move: Move) => this.run(move),

    continue: async (move: Move) => {
      const review = await this.someReview(move.pick);
      return review !== undefined && this.run(move, review.id);
    },

    rewind: async ({ pick }: Move) => {
      const review = await this.someReview(pick);
      const to = review && oneOf(review.turns, pick >> 1)?.turn;
      if (!to) return false;
      await rewind(this.workspace, review, to);
      const later = [...this.held].flatMap(([token, { task, turn }]) =>
        task === review.task && turn + (token.includes("agent") ? 0 : 1) > to ? [token] : [],
      );
      for (const token of later) this.rewound.add(token);
      const proposed = (await this.shown(review.id)).changes.flatMap((change) => this.tokensAddedBy(change));
      expect(
        proposed.filter((token) => later.includes(token) && token.includes("agent")),
        "later turns",
      ).toEqual([]);
    },

    /** The reviewer keeps both sides of a conflict. */
    resolve: async ({ pick }: Move) => {
      const review = await this.someReview(pick);
      const path = review && oneOf(review.conflicts, pick >> 1)?.path;
      const { inWorkspace, marked } = path ? viewConflict(this.workspace, review, path) : {};
      if (!path || !inWorkspace || !marked) return false;
      const both = `${Buffer.from(marked)}`.replace(/^[<=>|]{7}.*\n/gm, "");
      await resolveConflict(this.workspace, review, path, inWorkspace, Buffer.from(both));
    },

    include: async ({ pick }: Move) => {
      const reviews = this.transactions((state) => isHeld(state) || state === "empty").map(({ id }) =>
        reviewOf(this.workspace, id),
      );
      const review = oneOf(
        reviews.filter(({ includable }) => includable.length > 0),
        pick,
      );
      return review !== undefined && includeIgnored(this.workspace, review, review.includable);
    },

    look: async ({ pick }: Move) => (await this.someReview(pick)) !== undefined,
    untick: (move: Move) => this.setTick(move, false),
    tick: (move: Move) => this.setTick(move, true),

    edit: async ({ pick }: Move) => {
      const review = await this.someReview(pick);
      const change = this.textChange(review, pick);
      if (!review || !change) return false;
      const edited = this.withToken(this.textOf(change.after), pick, "reviewer");
      await editProposal(this.workspace, review, change.path, Buffer.from(edited));
      this.hold("reviewer", review.id);
    },

    commit: async ({ pick }: Move) => this.commit(await this.someReview(pick), pick % 4 === 1),
    /** Without looking again, whatever has happened since. */
    commitAsSeen: () => this.commit(this.onScreen),

    discard: async ({ pick }: Move) => {
      const review = await this.someReview(pick);
      return review !== undefined && discard(this.workspace, review);
    },

    restore: ({ pick }: Move) => {
      const record = oneOf(this.transactions(isRestorable), pick);
      return record !== undefined && restore(this.workspace, record);
    },

    undo: async ({ pick }: Move) => {
      const record = oneOf(
        this.transactions((state) => state === "committed"),
        pick,
      );
      if (!record) return false;
      const before = this.present();
      const own = reviewOf(this.workspace, record.id).changes.flatMap((change) => this.tokensAddedBy(change));
      await undo(this.workspace, record);
      // What the workspace had before the commit stays on this branch.
      this.landed.set(record.id, this.present());
      expect(without(without(before, this.present()), own), "what an undo took of others").toEqual([]);
    },
  };

  constructor() {
    this.project.sh("ln -s a link; git add -A; git commit -qm link; git branch other");
  }

  /** Whether the move was made. */
  async play(move: Move) {
    this.step += 1;
    const before = this.files();
    let isMade = false;
    try {
      isMade = (await this.moves[move.verb](move)) !== false;
    } catch (error) {
      if (!(error instanceof AnteroomError && ["conflict", "invalid"].includes(error.code))) throw error;
    }
    const mayWrite = ["type", "switchBranch", "visitTwin", "commit", "commitAsSeen", "undo"].includes(
      move.verb,
    );
    if (!isMade || !mayWrite) expect(this.files(), `the workspace after ${move.verb}`).toEqual(before);
    // As an open editor does.
    if (move.pick % 3 === 0) for (const { id } of this.transactions()) await refresh(this.workspace, id);
    return isMade;
  }

  /** Back on the first branch, each edit has landed, or is there to be reviewed. */
  async expectNoEditLost() {
    this.checkOut("main");
    for (const record of this.transactions(isRestorable)) await restore(this.workspace, record);
    const kept = [...this.present(), ...[...this.landed.values()].flat()];
    for (const { id, state } of this.transactions()) {
      const { changes, ignored } = await this.shown(id);
      const readable = state === "committed" ? ignored : [...changes, ...ignored];
      kept.push(...readable.flatMap(({ after }) => tokensIn(this.textOf(after))));
    }
    expect(without([...this.held.keys()], [...kept, ...this.rewound]), "edits that are lost").toEqual([]);
  }

  /** Appends a token to a file, or makes a link to it. An agent that is given conflicts keeps both sides. */
  private async run({ file, pick }: Move, continues?: string) {
    const token = this.token("agent");
    const edit =
      file === "link" && pick % 2
        ? `ln -s '${token}' link-${this.step}`
        : `mkdir -p dir; echo '${token}' >> ${file}`;
    const command = [
      "sh",
      "-ec",
      `grep -rl '^=======' . --exclude-dir=.git | xargs -r sed -i '/^[<=>|]\\{7\\}/d'; ${edit}`,
    ];
    const options = { isolation: "copy", folder: "", stdio: "ignore", onPhase() {} } as const;
    const { id, exitCode } = await startRun(this.workspace, {
      ...options,
      command,
      continues,
      resolves: continues !== undefined,
    });
    expect(exitCode).toBe(0);
    this.hold("agent", id);
  }

  private hold(author: string, id: string) {
    const { task, turns } = reviewOf(this.workspace, id);
    this.held.set(this.token(author), { task, turn: turns.at(-1)?.turn ?? 0 });
  }

  [Symbol.asyncDispose]() {
    return this.session.close();
  }

  private async commit(review: Review | undefined, here = false) {
    if (!review) return false;
    const before = this.present();
    const { id } = await commit(this.workspace, review, { here });
    const [gained, lost] = [without(this.present(), before), without(before, this.present())];
    const shown = review.changes.flatMap((change) => this.tokensAddedBy(change));
    expect(without(gained, shown), "what landed unreviewed").toEqual([]);
    expect(
      gained.filter((token) => this.refused.has(token)),
      "what landed unticked",
    ).toEqual([]);
    expect(lost, "what a commit overwrote").toEqual([]);
    this.landed.set(id, this.present());
  }

  /** Of a whole file or one hunk. Tokens are taken from the diff on screen, and not from the engine's marks. */
  private async setTick({ pick }: Move, isTicked: boolean) {
    const review = await this.someReview(pick);
    const change = review && oneOf(review.changes, pick >> 1);
    if (!change) return false;
    const hunks = change.hunkCount > 1 && pick % 4 > 0 ? [(pick >> 2) % change.hunkCount] : undefined;
    await setUnticked(this.workspace, review, [{ path: change.path, hunks }], !isTicked);
    for (const token of this.tokensAddedBy(change, hunks?.[0]))
      this.refused[isTicked ? "delete" : "add"](token);
  }

  private async someReview(pick: number) {
    // Mostly the oldest, so that many moves meet in one transaction.
    const record = oneOf(this.transactions(isHeld), pick < 700 ? 0 : pick);
    this.onScreen = record && (await this.shown(record.id));
    return this.onScreen;
  }

  private async staged() {
    const record = this.session.transaction();
    return record && isHeld(record.state) ? this.shown(record.id) : undefined;
  }

  private async shown(id: string) {
    await refresh(this.workspace, id);
    return reviewOf(this.workspace, id);
  }

  /** In the order in which they came, as ids are random and times can tie. */
  private readonly ids = new Set<string>();
  private transactions(fits: (state: Review["state"]) => boolean = () => true) {
    const { transactions } = listTransactions(this.workspace);
    for (const { id } of transactions.toReversed()) this.ids.add(id);
    return [...this.ids].flatMap((id) =>
      transactions.filter((record) => record.id === id && fits(record.state)),
    );
  }

  private textChange(review: Review | undefined, pick: number) {
    return oneOf(review?.changes.filter(({ after }) => after.kind === "file") ?? [], pick >> 1);
  }

  private tokensAddedBy(change: FileSummary, hunk?: number) {
    const added =
      hunk === undefined
        ? this.textOf(change.after)
        : diffChange(change, this.workspace.store.blobs.read)
            .hunks[hunk].lines.map(({ text }) => text)
            .join("\n");
    return without(tokensIn(added), tokensIn(this.textOf(change.before)));
  }

  private textOf(state: FileState) {
    if (state.kind === "symlink") return state.target;
    return state.kind === "file" ? `${Buffer.from(this.workspace.store.blobs.read(state.blob))}` : "";
  }

  private token(author: string) {
    return `<${author}${this.step}>`;
  }

  private withToken(text: string | undefined, pick: number, author: string) {
    const all = text?.match(/.*\n/g) ?? [];
    return all.toSpliced(pick % (all.length + 1), 0, `${this.token(author)}\n`).join("");
  }

  private checkOut(branch: string) {
    if (branch === this.branch) return;
    const flag = branch.startsWith("twin") ? "-b" : "";
    this.project.sh(`git add -A; git commit -q --allow-empty -m work; git checkout -q ${flag} ${branch}`);
    this.branch = branch;
  }

  private files() {
    return this.project.snapshot({ git: false });
  }

  private present() {
    return tokensIn(Object.values(this.files()).join("\n"));
  }
}
