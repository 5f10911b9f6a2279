import { disk } from "../disk/disk";
import { readState } from "../disk/read-state";
import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import { hasErrno } from "../model/errors";
import { ABSENT, sameState, stateKey } from "../model/file-state";
import { ancestorsOf, isInGitDirectory, type WorkspacePath } from "../model/paths";
import { count } from "../model/text";
import type { IgnoredChange } from "./ignored-clones";
import type { Shadow } from "./shadow";

/** An ignored folder with more changes than this is listed by count. */
const MOST_LISTED_PER_FOLDER = 20;
const MOST_KEPT_FILES = 500;
const LARGEST_KEPT_BYTES = 1024 * 1024;

/** A ledger entry, and what tells it from the same words said of earlier content. */
export interface Sighting {
  effect: NewEffect;
  version?: string;
}

/** Lists what the agent did to ignored files, and stores the small ones so that the reviewer can include them. */
export function surveyIgnored(shadow: Shadow): { sightings: Sighting[]; includable: Delta[] } {
  const workspace = new TreeView(shadow.store.root);
  const sightings: Sighting[] = [];
  const includable: Delta[] = [];
  const see = (path: WorkspacePath, what: string, isKept: boolean, version?: string): void => {
    const summary = `${what} (not applied${isKept ? "" : ", and not kept after the run"})`;
    sightings.push({ effect: { kind: "ignored", origin: "scan", path, summary }, version });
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
  return { sightings, includable };
}

function byFolder(shadow: Shadow): Map<WorkspacePath, IgnoredChange[]> {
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

function store(shadow: Shadow, workspace: TreeView, { path, file }: IgnoredChange): Delta | undefined {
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
