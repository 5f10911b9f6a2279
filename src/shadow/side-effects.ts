import { join } from "node:path";
import { copyTree, exists, linkTree, pathWithin, uniqueName } from "../disk/files";
import { type Mirror, openMirror, stateOf } from "../git/mirror";
import { bundleNewWork, describeGitChanges, type GitState, readGitState, sameHistory } from "../git/state";
import type { NewEffect } from "../model/effect";
import type { LeftOut as Recorded } from "../model/events";
import { LIMITS } from "../model/limits";
import { nameOf, parentOf } from "../model/paths";
import { count, shorten } from "../model/text";
import { listIgnored, type Notice } from "./ignored-changes";
import type { IgnoredChange } from "./ignored-clones";
import type { Obstacle } from "./scanner";
import { moveInto } from "./slot";
import type { ShadowTree } from "./tree";
import { type WorktreeWork, worktreeWork } from "./worktrees";

const LONGEST_SHOWN_PATH = 200;
const ONLY_OWN_EDITS: NewEffect = {
  kind: "revision",
  origin: "scan",
  summary: "Left out the files that git changed for the agent, as in a switch, a pull or a stash",
};
const UNCARRIED: Partial<Record<Obstacle, string>> = {
  special: "is a socket, pipe or device",
  unreadable: "cannot be read",
  "too-long": "has a longer path than the system takes",
  "too-large": `has more than ${count(LIMITS.bytesPerFile, "byte")}`,
};

export interface LeftOut extends Recorded {
  /** For the ledger: what has not been said yet. */
  effects: NewEffect[];
  /** Each is to be held as a transaction of its own. */
  worktrees: WorktreeWork[];
}

/** Watches what a run does that no commit will carry: to ignored files, to git, and beside the workspace. */
export class SideEffects {
  /** By summary: the version that it was last said of, and in whose ledger. */
  private readonly said = new Map<string, { version: string | undefined; keptFolder: string }>();
  /** As it was last described, by the baseline that the mirror had then. */
  private readonly gitStates = new Map<GitState, GitState>();

  /** What was done to git before a run was resumed has been said already. */
  constructor(
    private readonly shadow: ShadowTree,
    isResumed: boolean,
  ) {
    for (const mirror of isResumed ? shadow.mirrors : [])
      this.gitStates.set(mirror.baseline, stateOf(mirror));
  }

  /** `keptFolder` takes what would otherwise go with the shadow. With `isLast`, files are moved there. */
  observe(ignored: readonly IgnoredChange[], keptFolder: string, isLast: boolean): LeftOut {
    const keep = (file: string, name: string): string =>
      isLast && exists(file) ? ` It is kept at ${moveInto(keptFolder, file, name)}.` : "";
    const { notices, tooLong, ...listed } = listIgnored(this.shadow, ignored, isLast);
    // Before one that lies beside the workspace is moved away.
    const worktrees = worktreeWork(this.shadow);
    const uncarried = this.uncarried(tooLong, keep);
    const repositories = this.shadow.newRepositories().map((path) => {
      const made = `Made a git repository in ${parentOf(path) || "the workspace"} (not applied).`;
      // It stays in the shadow too, to be parked.
      const copy = join(keptFolder, uniqueName(), path);
      if (isLast) linkTree(`${this.shadow.root}/${path}`, copy);
      return isLast ? `${made} It is kept at ${copy}.` : made;
    });
    const news = [
      ...notices,
      ...(this.shadow.own.bases().size > 0 ? [{ effect: ONLY_OWN_EDITS }] : []),
      ...repositories.map((summary): Notice => ({ effect: { kind: "git", origin: "scan", summary } })),
      ...uncarried.map((summary): Notice => ({ effect: { kind: "gap", origin: "scan", summary } })),
    ].filter((notice) => this.isNews(notice, keptFolder));
    const git = this.shadow.mirrors.flatMap((mirror) => this.gitEffects(mirror, keptFolder));
    return {
      effects: [...news.map(({ effect }) => effect), ...git],
      ...listed,
      worktrees,
      uncarried,
    };
  }

  /** A thing is said once in a transaction, and in a later one only if it has changed again. */
  private isNews({ effect, version }: Notice, keptFolder: string): boolean {
    const last = this.said.get(effect.summary);
    if (last && last.version === version) return false;
    this.said.set(effect.summary, { version, keptFolder });
    return last?.keptFolder !== keptFolder;
  }

  private uncarried(
    tooLong: readonly IgnoredChange[],
    keep: (file: string, name: string) => string,
  ): string[] {
    const { held, own, tracked, root } = this.shadow;
    const obstacles = [...held.scanner.obstacles].flatMap(([path, obstacle]) => {
      const why = UNCARRIED[obstacle];
      return why ? [{ path, why, file: obstacle === "special" ? undefined : `${root}/${path}` }] : [];
    });
    const raced = tracked.strays.map((stray) => ({
      ...stray,
      why: "was written while Anteroom was replacing it",
    }));
    const beside = this.shadow.besideRoot().map((stray) => ({ ...stray, why: "lies outside the workspace" }));
    const deep = tooLong.map((change) => ({ ...change, why: UNCARRIED["too-long"] }));
    const unreadable = own
      .unreadable()
      .map((path) => ({ path, why: "cannot be read in the workspace", file: `${root}/${path}` }));
    return [...obstacles, ...unreadable, ...deep, ...raced, ...beside].map(
      ({ path, why, file }) =>
        `${shorten(path, LONGEST_SHOWN_PATH)} ${why}, so the agent's version is not in the transaction.${file ? keep(file, nameOf(path)) : ""}`,
    );
  }

  private gitEffects(mirror: Mirror, keptFolder: string): NewEffect[] {
    const { top, baseline } = mirror;
    using git = openMirror(mirror);
    const [before, after] = [this.gitStates.get(baseline) ?? baseline, readGitState(git, join(top, ".git"))];
    this.gitStates.set(baseline, after);
    const nested = pathWithin(this.shadow.root, top);
    const { onBranch, elsewhere } = describeGitChanges(git, before, after);
    const held = nested ? [] : onBranch;
    const leftOut = (nested ? [...onBranch, ...elsewhere] : elsewhere).map(
      (sentence) => `${nested ? `In ${nested}: ` : ""}${sentence} (not applied)`,
    );
    const kept = join(keptFolder, uniqueName());
    const outcome = sameHistory(before, after)
      ? "nothing"
      : bundleNewWork(git, baseline, after, `${kept}.bundle`);
    if (outcome === "bundled")
      (leftOut.length > 0 ? leftOut : held).push(
        `The agent's commits and stashes are kept in ${kept}.bundle`,
      );
    if (outcome === "failed" && exists(join(top, ".git"))) {
      copyTree(join(top, ".git"), `${kept}.git`);
      leftOut.push(`Git could not bundle the agent's commits, so its git directory is kept in ${kept}.git`);
    }
    return [
      ...held.map((summary): NewEffect => ({ kind: "git", origin: "anteroom", summary })),
      ...leftOut.map((summary): NewEffect => ({ kind: "git", origin: "scan", summary })),
    ];
  }
}
