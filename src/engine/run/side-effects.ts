import { dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { exists, pathWithin, uniqueName } from "../../disk/files";
import { readState } from "../../disk/read-state";
import { TreeView } from "../../disk/tree-view";
import type { Mirror } from "../../isolate/git-mirror";
import {
  bundleNewWork,
  describeGitChanges,
  type GitState,
  readGitState,
  sameHistory,
} from "../../isolate/git-state";
import type { IgnoredChange } from "../../isolate/ignored-files";
import type { Obstacle } from "../../isolate/scanner";
import type { Shadow } from "../../isolate/shadow";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { hasErrno } from "../../model/errors";
import { ABSENT, sameState } from "../../model/file-state";
import { LIMITS } from "../../model/limits";
import { ancestorsOf, isInGitDirectory, parentOf, type WorkspacePath } from "../../model/paths";
import { count } from "../../model/text";
import type { LeftOut } from "../../store/transaction-files";

/** An ignored folder with more changes than this is listed by count. */
const MOST_LISTED_PER_FOLDER = 20;
const MOST_KEPT_FILES = 500;
const LARGEST_KEPT_BYTES = 1024 * 1024;

const UNCARRIED: Partial<Record<Obstacle, string>> = {
  special: "is a socket, pipe or device",
  unreadable: "cannot be read",
  "too-large": `has more than ${count(LIMITS.bytesPerFile, "byte")}`,
};

/** Watches what a run does that no commit will carry: to ignored files and to git. It says each thing once. */
export class SideEffects {
  private readonly said = new Set<string>();
  private readonly gitStates = new Map<Mirror, GitState>();

  constructor(private readonly shadow: Shadow) {}

  /** `keptFolder` takes what would otherwise go with the shadow. With `isLast`, files are moved there. */
  observe(keptFolder: string, isLast: boolean): { effects: NewEffect[]; leftOut: LeftOut } {
    const groups = this.ignoredByFolder();
    const uncarried = this.uncarried(keptFolder, isLast);
    const listed = groups
      .filter(({ changes }) => changes.length <= MOST_LISTED_PER_FOLDER)
      .flatMap(({ changes }) => changes);
    const effects = [
      ...groups.flatMap(({ folder, changes }) => describeIgnored(folder, changes)),
      ...this.newRepositories(keptFolder, isLast),
      ...uncarried.map((summary): NewEffect => ({ kind: "gap", origin: "scan", summary })),
    ].filter(({ summary }) => !this.said.has(summary));
    for (const { summary } of effects) this.said.add(summary);
    return {
      effects: [...effects, ...this.shadow.mirrors.flatMap((mirror) => this.gitEffects(mirror, keptFolder))],
      leftOut: { ignored: this.keep(listed.slice(0, MOST_KEPT_FILES)), uncarried },
    };
  }

  private ignoredByFolder(): { folder: WorkspacePath; changes: IgnoredChange[] }[] {
    const { held, tracked } = this.shadow;
    const tops = new Set([...held.scanner.pathsWith("ignored"), ...tracked.scanner.pathsWith("ignored")]);
    const groups = new Map<WorkspacePath, IgnoredChange[]>();
    for (const change of this.shadow.ignoredChanges()) {
      const folder = ancestorsOf(change.path).findLast((folder) => tops.has(folder)) ?? change.path;
      groups
        .set(folder, groups.get(folder) ?? [])
        .get(folder)
        ?.push(change);
    }
    return [...groups].map(([folder, changes]) => ({ folder, changes }));
  }

  /** Stores small ignored files, so that the reviewer can include them. */
  private keep(changes: readonly IgnoredChange[]): Delta[] {
    const { root, blobs } = this.shadow.store;
    const workspace = new TreeView(root);
    return changes.flatMap(({ path, file }) => {
      try {
        const sizes = [file === undefined ? undefined : disk.stat(file), workspace.stat(path)].map(
          (stats) => stats?.size ?? 0,
        );
        if (isInGitDirectory(path) || Math.max(...sizes) > LARGEST_KEPT_BYTES) return [];
        const after =
          file === undefined
            ? ABSENT
            : this.shadow.links.outOfShadow(readState(file, undefined, blobs.putFile));
        const before = this.shadow.wasClonedFromCurrent(path) ? workspace.state(path, blobs.putFile) : ABSENT;
        return sameState(before, after) || before.kind === "directory" ? [] : [{ path, before, after }];
      } catch (error) {
        // A build may be replacing it this moment. It is listed all the same.
        if (hasErrno(error, "ENOENT", "EACCES", "EPERM")) return [];
        throw error;
      }
    });
  }

  private uncarried(keptFolder: string, isLast: boolean): string[] {
    const { held, tracked, root } = this.shadow;
    const obstacles = [...held.scanner.obstacles].flatMap(([path, obstacle]) => {
      const why = UNCARRIED[obstacle];
      return why ? [{ path, why, file: obstacle === "special" ? undefined : `${root}/${path}` }] : [];
    });
    const strays = tracked.strays.map((stray) => ({
      ...stray,
      why: "was written while Anteroom was replacing it",
    }));
    return [...obstacles, ...strays].map(({ path, why, file }) => {
      const kept =
        isLast && file && exists(file) ? ` It is kept at ${moveInto(keptFolder, file, path)}.` : "";
      return `${path} ${why}, so the agent's version is not in the transaction.${kept}`;
    });
  }

  private newRepositories(keptFolder: string, isLast: boolean): NewEffect[] {
    return this.shadow.newRepositories().map((path) => {
      const kept = isLast ? `; kept at ${moveInto(keptFolder, `${this.shadow.root}/${path}`, path)}` : "";
      return {
        kind: "git",
        origin: "scan",
        summary: `Made a git repository in ${parentOf(path) || "the workspace"} (not applied${kept})`,
      };
    });
  }

  private gitEffects(mirror: Mirror, keptFolder: string): NewEffect[] {
    const { top, baseline } = mirror;
    const [before, after] = [this.gitStates.get(mirror) ?? baseline, readGitState(top)];
    this.gitStates.set(mirror, after);
    const nested = pathWithin(this.shadow.root, top);
    const sentences = describeGitChanges(top, before, after).map(
      (sentence) => `${nested ? `In ${nested}: ` : ""}${sentence} (not applied)`,
    );
    const bundle = join(keptFolder, `${uniqueName()}.bundle`);
    if (!sameHistory(before, after) && bundleNewWork(top, baseline, after, bundle)) {
      sentences.push(`The agent's commits and stashes are kept in ${bundle}`);
    }
    return sentences.map((summary) => ({ kind: "git", origin: "scan", summary }));
  }
}

function describeIgnored(folder: WorkspacePath, changes: readonly IgnoredChange[]): NewEffect[] {
  if (changes.length > MOST_LISTED_PER_FOLDER) {
    return [
      {
        kind: "ignored",
        origin: "scan",
        path: folder,
        summary: `Changed ${count(changes.length, "ignored file")} in ${folder}/ (not applied)`,
      },
    ];
  }
  return changes.map(({ path, file }) => ({
    kind: "ignored",
    origin: "scan",
    path,
    summary: `${file ? "Wrote" : "Deleted"} the ignored ${path} (not applied)`,
  }));
}

export function moveInto(keptFolder: string, file: string, path: WorkspacePath): string {
  const kept = join(keptFolder, uniqueName(), path);
  disk.ensureFolder(dirname(kept));
  // Moving a folder rewrites its link to its parent, which takes the right to write it.
  if (disk.stat(file)?.isDirectory()) disk.chmod(file, 0o700);
  disk.rename(file, kept);
  return kept;
}
