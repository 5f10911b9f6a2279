import type { Stats } from "node:fs";
import { disk } from "../disk/disk";
import { failedWithin, isPlainFolder, syncAll } from "../disk/files";
import { FileHashes } from "../disk/stamp";
import { moveIfPresent, moveIfVacant } from "../disk/swap";
import { TreeView } from "../disk/tree-view";
import { moveRepository } from "../git/move";
import type { Delta } from "../model/change";
import { AnteroomError, hasErrno, messageOf, reasonOf } from "../model/errors";
import type { RegularFile } from "../model/file-state";
import { parentOf, type WorkspacePath } from "../model/paths";
import type { Store } from "../store/store";
import { Attributes } from "./attributes";
import { unreadableAsConflict } from "./containment";
import { Journal, type JournalEntry } from "./journal";
import { describeKept } from "./kept";
import { changedMeanwhile, foldersOf, holdsOnly, planSteps, type Step } from "./plan";
import { recover } from "./recover";

/**
 * Writes deltas to the workspace and a decision to the log, all or nothing. The caller holds the lock.
 * Until step 6 any failure or crash rolls back, using renames alone; from then on it rolls forward.
 * Returns what the user must be told of writes that raced with it.
 */
export async function applyDeltas(
  store: Store,
  deltas: readonly Delta[],
  outcome: Omit<JournalEntry, "steps">,
  hashes = new FileHashes(),
): Promise<string[]> {
  const journal = new Journal(store.journalFolder);
  // 1. Check every base, before anything is written. A hash that is known will do, as the swap reads the bytes.
  const tree = new TreeView(store.root, hashes.of);
  const steps = unreadableAsConflict(store.root, () => planSteps(tree, deltas));
  await keepOldContent(store, steps);
  try {
    // 2. Name every temporary file before making it, so that recovery finds them all.
    await journal.begin({ ...outcome, steps });
    // 3. Write the new versions beside their places. A full disk shows here, with nothing yet moved.
    const attributes = new Attributes(store, outcome.transaction, steps);
    await stage(store, attributes, steps);
    // 4. Swap them in.
    swap(store.root, attributes, steps);
    // 5. Make the swap outlast a power cut. Git then moves its index and refs, and syncs them itself.
    await syncAll(foldersOf(store.root, steps));
    if (outcome.repository) moveRepository(store.root, outcome.repository);
    // 6. The commit point.
    journal.decide(outcome);
  } catch (error) {
    throw await rollBackAfter(store, error);
  }
  // 7. Log the decision and remove the old versions, exactly as after a crash.
  const finished = await recover(store).catch((error: unknown) => {
    throw unfinished("The files were written, but the commit could not be tidied up", error);
  });
  return finished?.kept.map(describeKept) ?? [];
}

/** Undo needs the old bytes, and the workspace is the last place that is sure to have them. */
async function keepOldContent({ root, blobs }: Store, steps: readonly Step[]): Promise<void> {
  for (const { path, before } of steps) {
    if (before.kind !== "file" || blobs.isIntact(before.blob)) continue;
    if (blobs.putFile(`${root}/${path}`).blob !== before.blob) throw changedMeanwhile(path);
  }
  await blobs.flush();
}

async function stage({ root, blobs }: Store, attributes: Attributes, steps: readonly Step[]): Promise<void> {
  const files: string[] = [];
  const stillEmpty: [name: WorkspacePath, file: RegularFile][] = [];
  for (const step of steps) {
    const { after, staged: name } = step;
    if (after.kind !== "file" && after.kind !== "symlink") continue;
    const source = attributes.sourceFor(step);
    const staged = placeOf(root, name);
    if (after.kind === "symlink") disk.symlink(after.target, staged);
    else if (source) attributes.giveTo(staged, source);
    else blobs.copyTo(after.blob, staged, after.mode);
    if (!isPlainFolder(root, parentOf(name))) {
      disk.remove(staged);
      throw changedMeanwhile(parentOf(name));
    }
    if (after.kind !== "file") continue;
    files.push(staged);
    if (source) stillEmpty.push([name, after]);
  }
  attributes.saveDeleted();
  attributes.copy();
  // The bytes come last, so that no other program has had a hand in them.
  for (const [name, { blob, mode }] of stillEmpty)
    disk.rewrite(placeOf(root, name), blobs.stream(blob), mode);
  // Their names too: a rollback takes a new file that has no name at all for one that the user deleted.
  await syncAll([...files, ...foldersOf(root, steps)]);
}

/**
 * Never overwrites: an old version is moved aside and then checked, and a new one only takes a vacant name.
 * Each file is absent between those two calls. Removals go first, so that a name can change its case.
 */
function swap(root: string, attributes: Attributes, steps: readonly Step[]): void {
  const isRemoval = ({ before, after }: Step): boolean =>
    after.kind === "absent" || before.kind === "directory";
  for (const step of steps.filter(isRemoval).reverse()) takeAway(root, step);
  for (const step of steps.filter(({ after }) => after.kind !== "absent")) {
    if (step.before.kind !== "absent" && !isRemoval(step)) takeAway(root, step);
    if (step.after.kind === "directory")
      disk.makeFolder(placeOf(root, step.path), attributes.folderMode(step));
    else putInPlace(root, step);
  }
}

function takeAway(root: string, step: Step): void {
  const meant = disk.stat(`${root}/${step.path}`);
  const [place, aside] = [placeOf(root, step.path), `${root}/${step.aside}`];
  if (!moveIfPresent(place, aside)) throw changedMeanwhile(step.path);
  const moved = disk.stat(aside);
  if (moved && !isSameFile(moved, meant) && !isPlainFolder(root, parentOf(step.path))) {
    // It came through a symlink of this very moment. A rollback follows none, so it goes back now.
    moveIfVacant(aside, place);
    throw changedMeanwhile(parentOf(step.path));
  }
  if (!holdsOnly(aside, step.before, moved)) throw changedMeanwhile(step.path);
}

function putInPlace(root: string, step: Step): void {
  const staged = `${root}/${step.staged}`;
  const meant = disk.stat(staged);
  const place = placeOf(root, step.path);
  if (!moveIfVacant(staged, place)) throw changedMeanwhile(step.path);
  if (isPlainFolder(root, parentOf(step.path))) return;
  if (isSameFile(disk.stat(place), meant)) disk.remove(place);
  throw changedMeanwhile(parentOf(step.path));
}

function isSameFile(a: Stats | undefined, b: Stats | undefined): boolean {
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** Checked at the last moment, in case a folder on the way has just become a symlink. */
function placeOf(root: string, path: WorkspacePath): string {
  if (!isPlainFolder(root, parentOf(path))) throw changedMeanwhile(parentOf(path));
  return `${root}/${path}`;
}

async function rollBackAfter(store: Store, error: unknown): Promise<AnteroomError> {
  const cause =
    error instanceof AnteroomError ? error.message : `Nothing was written: ${describe(store.root, error)}.`;
  const code =
    error instanceof AnteroomError ? error.code : hasErrno(error, "EEXIST") ? "conflict" : "failed";
  try {
    const kept = (await recover(store))?.kept ?? [];
    return new AnteroomError(code, [cause, ...kept.map(describeKept)].join(" "), { cause: error });
  } catch (again) {
    return unfinished(
      `The commit failed (${describe(store.root, error)}), and could not be rolled back yet`,
      again,
    );
  }
}

/** A temporary name means nothing to the user. Its folder is what they can mend. */
function describe(root: string, error: unknown): string {
  const inside = failedWithin(root, error);
  if (!inside) return messageOf(error);
  const folder = parentOf(inside);
  return `${folder ? `the folder ${folder}` : "the workspace's folder"} cannot be changed (${reasonOf(error)})`;
}

function unfinished(what: string, cause: unknown): AnteroomError {
  return new AnteroomError(
    "failed",
    `${what}: ${messageOf(cause)}. Mend that, then run "anteroom recover".`,
    { cause },
  );
}
