import { dirname } from "node:path";
import { mergeStates } from "../commit/rebase";
import { disk } from "../disk/disk";
import { removeTree } from "../disk/files";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import { AnteroomError } from "../model/errors";
import { type FileState, sameState } from "../model/file-state";
import { comparePaths, isInGitDirectory, type WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { ShadowTree } from "./tree";

export interface Decision {
  /** What the shadow had when it was last captured. */
  captured: readonly Delta[];
  /** The ignored files that it had then, and that the reviewer could include. */
  listed: readonly Delta[];
  /** What the reviewer has left held. Every other captured path is to be as the workspace has it. */
  stillHeld: readonly Delta[];
  /** Whether any of the captured changes reached the workspace. */
  hasLanded: boolean;
}

interface Adopted {
  /** The path's next base, and what the shadow is to have. */
  wanted: Delta;
  /** What the agent's later writes build on. */
  common: FileState;
  merged: FileState | string;
}

/**
 * Brings a reviewer's decision into a live shadow: a commit, a discard, a split or an edit. Whatever the
 * agent has written since the capture is merged on top. Where that cannot be done the agent's version
 * stays, and comes up for review again.
 */
export function adopt(shadow: ShadowTree, decision: Decision): NewEffect[] {
  const { captured, stillHeld, hasLanded } = decision;
  const { tracked, held, base, store } = shadow;
  const workspace = tracked.scanner.view();
  const capturedDeltas = new Map(captured.map((delta) => [delta.path, delta]));
  const heldDeltas = new Map(stillHeld.map((delta) => [delta.path, delta]));
  const paths = [...new Set([...capturedDeltas.keys(), ...heldDeltas.keys()])].filter((path) =>
    shadow.tracks(path),
  );
  held.scan(paths);
  const gitBases = shadow.own.bases();

  const withMerge = (wanted: Delta, common: FileState): Adopted => ({
    wanted,
    common,
    merged: mergeStates(store.blobs, common, wanted.after, held.stateOf(wanted.path)),
  });
  const moves = paths.sort(comparePaths).map((path) => {
    const [was, is, gitBase] = [capturedDeltas.get(path), heldDeltas.get(path), gitBases.get(path)];
    const real = (): FileState =>
      workspace.ifReadable(() => workspace.state(path, store.blobs.putFile)) ?? base.stateOf(path);
    const decided = is ?? unchanged(path, real());
    if (!gitBase) return withMerge(decided, was?.after ?? base.stateOf(path));
    // The agent is on another branch, and gets what was decided without the rest of the workspace's version.
    const onBranch = ({ before, after }: Delta, otherwise = after): FileState => {
      const merged = mergeStates(store.blobs, before, after, gitBase);
      return typeof merged === "string" ? otherwise : merged;
    };
    const common = was ? onBranch(was) : gitBase;
    const after = is
      ? onBranch(is)
      : onBranch({ ...decided, before: base.stateOf(path) }, hasLanded ? common : gitBase);
    return withMerge({ path, before: real(), after }, common);
  });
  const isRemoval = ({ merged }: Adopted): boolean => typeof merged !== "string" && merged.kind === "absent";
  const inOrder = [...moves.filter(isRemoval).reverse(), ...moves.filter((move) => !isRemoval(move))];

  const raced: WorkspacePath[] = [];
  for (const { wanted, common, merged } of inOrder) {
    const { path } = wanted;
    const isPlaced = typeof merged !== "string" && tracked.put(path, merged);
    // A folder stays while the agent has anything in it, which is no race.
    if (isPlaced || common.kind === "directory") {
      tracked.moveBase(path, wanted.before);
      continue;
    }
    raced.push(path);
    // The agent's newer write builds on what it had, so that must be what a merge starts from.
    if (hasLanded && !heldDeltas.has(path) && !sameState(wanted.after, base.stateOf(path)))
      tracked.moveBase(path, common);
  }
  tracked.rescueLateWrites();
  raced.push(...adoptIgnored(shadow, decision));
  const summary = `The agent changed ${listSome(raced)} again during the review, so its own version is held`;
  return raced.length > 0 ? [{ kind: "revision", origin: "scan", summary }] : [];
}

/** An ignored file under review has no base in the shadow, so it is merged in place. Returns those that clash. */
function adoptIgnored(shadow: ShadowTree, { captured, listed, stillHeld }: Decision): WorkspacePath[] {
  const had = new Map([...listed, ...captured].map(({ path, after }) => [path, after]));
  const clashes: WorkspacePath[] = [];
  const stateOf = shadow.ignoredStates();
  const work = stillHeld.flatMap(({ path, before, after }) => {
    const common = had.get(path) ?? before;
    if (sameState(common, after) || (shadow.tracks(path) && !shadow.own.destinations.has(path))) return [];
    const now = stateOf(path) ?? common;
    const merged = mergeStates(shadow.store.blobs, common, after, now);
    if (typeof merged !== "string")
      return sameState(now, merged) ? [] : [{ path, before: now, after: merged }];
    clashes.push(path);
    return [];
  });
  applyWork(shadow, work);
  return clashes;
}

function unchanged(path: WorkspacePath, state: FileState): Delta {
  return { path, before: state, after: state };
}

/** Writes deltas, in path order, straight into a shadow: for where no command is at work. */
export function applyWork(shadow: ShadowTree, deltas: readonly Delta[]): void {
  const { links, store } = shadow;
  const placeOf = ({ path }: Delta): string => {
    if (isInGitDirectory(path)) throw new AnteroomError("denied", `${path} is inside a git directory.`);
    const { root, inner } = shadow.ignored.placeOf(path);
    return `${root}/${inner}`;
  };
  // Deepest first. A folder that still holds ignored files stays, as it will in the workspace.
  for (const delta of deltas.filter(({ before }) => before.kind !== "absent").reverse()) {
    const place = placeOf(delta);
    if (delta.before.kind !== "directory" || disk.list(place).length === 0) removeTree(place);
  }
  for (const delta of deltas.filter(({ after }) => after.kind !== "absent")) {
    const [place, { after }] = [placeOf(delta), delta];
    disk.ensureFolder(after.kind === "directory" ? place : dirname(place));
    if (after.kind !== "directory") disk.remove(place);
    if (after.kind === "file") store.blobs.copyTo(after.blob, place, after.mode);
    if (after.kind === "symlink") disk.symlink(links.intoShadow(after.target), place);
  }
}
