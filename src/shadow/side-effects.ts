import { join } from "node:path";
import { disk } from "../disk/disk";
import { copyTree, exists, pathWithin, uniqueName } from "../disk/files";
import { readState } from "../disk/read-state";
import { TreeView } from "../disk/tree-view";
import type { Mirror } from "../git/mirror";
import { bundleNewWork, describeGitChanges, type GitState, readGitState, sameHistory } from "../git/state";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import { hasErrno } from "../model/errors";
import { ABSENT, sameState, stateKey } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { ancestorsOf, isInGitDirectory, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import { count } from "../model/text";
import type { IgnoredChange } from "./ignored-clones";
import type { Obstacle } from "./scanner";
import { moveInto } from "./slot";
import type { ShadowTree } from "./tree";

const UNCARRIED: Partial<Record<Obstacle, string>> = {
  special: "is a socket, pipe or device",
  unreadable: "cannot be read",
  "too-large": `has more than ${count(LIMITS.bytesPerFile, "byte")}`,
};

export interface LeftOut {
  /** For the ledger: what has not been said yet. */
  effects: NewEffect[];
  /** Changes to ignored files that the reviewer can include, with their content stored. */
  ignored: Delta[];
  /** A plain sentence for each thing that could not be carried. */
  uncarried: string[];
}

/** Watches what a run does that no commit will carry: to ignored files, to git, and beside the workspace. */
export class SideEffects {
  /** By summary: the version that it was last said of, and in whose ledger. */
  private readonly said = new Map<string, { version: string | undefined; keptFolder: string }>();
  private readonly gitStates = new Map<Mirror, GitState>();

  constructor(private readonly shadow: ShadowTree) {}

  /** `keptFolder` takes what would otherwise go with the shadow. With `isLast`, files are moved there. */
  observe(keptFolder: string, isLast: boolean): LeftOut {
    const keep = (file: string, name: string): string =>
      isLast && exists(file) ? ` It is kept at ${moveInto(keptFolder, file, name)}.` : "";
    const { notices, includable } = listIgnored(this.shadow);
    const uncarried = this.uncarried(keep);
    const repositories = this.shadow.newRepositories().map((path) => {
      const kept = keep(`${this.shadow.root}/${path}`, path);
      return `Made a git repository in ${parentOf(path) || "the workspace"} (not applied).${kept}`;
    });
    const news = [
      ...notices,
      ...repositories.map((summary): Notice => ({ effect: { kind: "git", origin: "scan", summary } })),
      ...uncarried.map((summary): Notice => ({ effect: { kind: "gap", origin: "scan", summary } })),
    ].filter((notice) => this.isNews(notice, keptFolder));
    const git = this.shadow.mirrors.flatMap((mirror) => this.gitEffects(mirror, keptFolder));
    return { effects: [...news.map(({ effect }) => effect), ...git], ignored: includable, uncarried };
  }

  /** A thing is said once in a transaction, and in a later one only if it has changed again. */
  private isNews({ effect, version }: Notice, keptFolder: string): boolean {
    const last = this.said.get(effect.summary);
    if (last && last.version === version) return false;
    this.said.set(effect.summary, { version, keptFolder });
    return last?.keptFolder !== keptFolder;
  }

  private uncarried(keep: (file: string, name: string) => string): string[] {
    const { held, tracked, root } = this.shadow;
    const obstacles = [...held.scanner.obstacles].flatMap(([path, obstacle]) => {
      const why = UNCARRIED[obstacle];
      return why ? [{ path, why, file: obstacle === "special" ? undefined : `${root}/${path}` }] : [];
    });
    const raced = tracked.strays.map((stray) => ({
      ...stray,
      why: "was written while Anteroom was replacing it",
    }));
    const beside = this.shadow.besideRoot().map((stray) => ({ ...stray, why: "lies outside the workspace" }));
    return [...obstacles, ...raced, ...beside].map(
      ({ path, why, file }) =>
        `${path} ${why}, so the agent's version is not in the transaction.${file ? keep(file, nameOf(path)) : ""}`,
    );
  }

  private gitEffects(mirror: Mirror, keptFolder: string): NewEffect[] {
    const { top, baseline } = mirror;
    const [before, after] = [this.gitStates.get(mirror) ?? baseline, readGitState(top)];
    this.gitStates.set(mirror, after);
    const nested = pathWithin(this.shadow.root, top);
    const sentences = describeGitChanges(top, before, after).map(
      (sentence) => `${nested ? `In ${nested}: ` : ""}${sentence} (not applied)`,
    );
    const kept = join(keptFolder, uniqueName());
    const outcome = sameHistory(before, after)
      ? "nothing"
      : bundleNewWork(top, baseline, after, `${kept}.bundle`);
    if (outcome === "bundled") sentences.push(`The agent's commits and stashes are kept in ${kept}.bundle`);
    if (outcome === "failed") {
      copyTree(join(top, ".git"), `${kept}.git`);
      sentences.push(`Git could not bundle the agent's commits, so its git directory is kept in ${kept}.git`);
    }
    return sentences.map((summary) => ({ kind: "git", origin: "scan", summary }));
  }
}

/** An ignored folder with more changes than this is listed by count. */
const MOST_LISTED_PER_FOLDER = 20;
const MOST_KEPT_FILES = 500;
const LARGEST_KEPT_BYTES = 1024 * 1024;

/** A ledger entry, and what tells it from the same words said of earlier content. */
interface Notice {
  effect: NewEffect;
  version?: string;
}

/** Lists what the agent did to ignored files, and stores the small ones so that the reviewer can include them. */
function listIgnored(shadow: ShadowTree): { notices: Notice[]; includable: Delta[] } {
  const workspace = new TreeView(shadow.store.root);
  const notices: Notice[] = [];
  const includable: Delta[] = [];
  const see = (path: WorkspacePath, what: string, isKept: boolean, version?: string): void => {
    const summary = `${what} (not applied${isKept ? "" : ", and not kept after the run"})`;
    notices.push({ effect: { kind: "ignored", origin: "scan", path, summary }, version });
  };
  for (const [folder, changes] of byFolder(shadow)) {
    if (changes.length > MOST_LISTED_PER_FOLDER) {
      see(folder, `Changed ${count(changes.length, "ignored file")} in ${folder}/`, false);
      continue;
    }
    for (const change of changes) {
      const delta = includable.length < MOST_KEPT_FILES ? store(shadow, workspace, change) : undefined;
      if (delta && !sameState(delta.before, delta.after)) includable.push(delta);
      const what = `${change.file ? "Wrote" : "Deleted"} the ignored ${change.path}`;
      see(change.path, what, delta !== undefined || !change.file, delta && stateKey(delta.after));
    }
  }
  return { notices, includable };
}

function byFolder(shadow: ShadowTree): Map<WorkspacePath, IgnoredChange[]> {
  const tops = new Set([shadow.held, shadow.tracked].flatMap(({ scanner }) => scanner.pathsWith("ignored")));
  const groups = new Map<WorkspacePath, IgnoredChange[]>();
  for (const change of shadow.ignored.changes()) {
    const folder = ancestorsOf(change.path).findLast((folder) => tops.has(folder)) ?? change.path;
    const group = groups.get(folder) ?? [];
    group.push(change);
    groups.set(folder, group);
  }
  return groups;
}

function store(shadow: ShadowTree, workspace: TreeView, { path, file }: IgnoredChange): Delta | undefined {
  const { putFile } = shadow.store.blobs;
  try {
    const stats = file === undefined ? undefined : disk.stat(file);
    if (
      isInGitDirectory(path) ||
      Math.max(stats?.size ?? 0, workspace.stat(path)?.size ?? 0) > LARGEST_KEPT_BYTES
    )
      return undefined;
    const after = file === undefined ? ABSENT : shadow.links.outOfShadow(readState(file, stats, putFile));
    // Calling the base absent makes a file that the user has changed since a conflict.
    const before = shadow.ignored.isOfCurrent(path) ? workspace.state(path, putFile) : ABSENT;
    return before.kind === "directory" ? undefined : { path, before, after };
  } catch (error) {
    // A build may be replacing it this moment. It is listed all the same.
    if (hasErrno(error, "ENOENT", "EACCES", "EPERM", "EBUSY")) return undefined;
    throw error;
  }
}
