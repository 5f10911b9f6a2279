import { dirname } from "node:path";
import { disk } from "../disk/disk";
import { pathWithin, syncAll } from "../disk/files";
import { readState } from "../disk/read-state";
import { moveAsideIf, moveIfVacant } from "../disk/swap";
import type { Delta } from "../model/change";
import { AnteroomError, hasErrno, messageOf } from "../model/errors";
import { sameState } from "../model/file-state";
import { parentOf } from "../model/paths";
import type { Store } from "../store/store";
import { Journal, type JournalEntry } from "./journal";
import { changedMeanwhile, planSteps, type Step } from "./plan";
import { describeKept, foldersOf, recover } from "./recover";

/**
 * Writes deltas to the workspace and publishes records, all or nothing. The caller holds the lock.
 * Until step 6 any failure or crash rolls back, using renames alone; from then on it rolls forward.
 */
export async function applyDeltas(
  store: Store,
  deltas: readonly Delta[],
  outcome: Omit<JournalEntry, "steps">,
): Promise<void> {
  const journal = new Journal(store.journalFolder);
  // 1. Check every base, before anything is written.
  const steps = planSteps(store.root, deltas);
  await keepOldContent(store, steps);
  try {
    // 2. Name every temporary file before making it, so that recovery finds them all.
    await journal.begin({ ...outcome, steps });
    // 3. Write the new versions beside their places. A full disk shows here, with nothing yet moved.
    await stage(store, steps);
    // 4. Swap them in.
    swap(store.root, steps);
    // 5. Make the swap outlast a power cut.
    await syncAll(foldersOf(store.root, steps));
    // 6. The commit point.
    journal.decide();
  } catch (error) {
    throw await rollBackAfter(store, error);
  }
  // 7. Publish the records and remove the old versions, exactly as after a crash.
  await recover(store).catch((error: unknown) => {
    throw unfinished("The files were written, but the commit could not be tidied up", error);
  });
}

/** Undo needs the old bytes, and the workspace is the last place that is sure to have them. */
async function keepOldContent({ root, blobs }: Store, steps: readonly Step[]): Promise<void> {
  for (const { path, before } of steps) {
    if (before.kind === "file" && !blobs.has(before.blob)) blobs.putFile(`${root}/${path}`);
  }
  await blobs.flush();
}

async function stage({ root, blobs }: Store, steps: readonly Step[]): Promise<void> {
  const files: string[] = [];
  for (const step of steps) {
    const staged = `${root}/${step.staged}`;
    if (step.after.kind === "symlink") disk.symlink(step.after.target, staged);
    if (step.after.kind !== "file") continue;
    blobs.copyTo(step.after.blob, staged, step.after.mode);
    if (step.before.kind === "file") keepOwner(`${root}/${step.path}`, staged);
    files.push(staged);
  }
  await syncAll(files);
}

function keepOwner(original: string, staged: string): void {
  const [was, is] = [disk.stat(original), disk.stat(staged)];
  if (!was || !is || (was.uid === is.uid && was.gid === is.gid)) return;
  try {
    disk.chown(staged, was.uid, was.gid);
  } catch (error) {
    // Only root may give a file away.
    if (!hasErrno(error, "EPERM", "EINVAL")) throw error;
  }
}

/**
 * Never overwrites: an old version is moved aside and then checked, and a new one only takes a vacant name.
 * Each file is absent between those two calls. Removals go first, so that a name can change its case.
 */
function swap(root: string, steps: readonly Step[]): void {
  const takeAway = (step: Step): void => {
    const isExpected = (aside: string): boolean =>
      sameState(readState(aside), step.before) &&
      (step.before.kind !== "directory" || disk.list(aside).length === 0);
    if (!moveAsideIf(placeOf(root, step), `${root}/${step.aside}`, isExpected))
      throw changedMeanwhile(step.path);
  };
  const isRemoval = ({ before, after }: Step): boolean =>
    after.kind === "absent" || before.kind === "directory";

  for (const step of steps.filter(isRemoval).reverse()) takeAway(step);
  for (const step of steps.filter(({ after }) => after.kind !== "absent")) {
    if (step.before.kind !== "absent" && !isRemoval(step)) takeAway(step);
    if (step.after.kind === "directory") disk.makeFolder(placeOf(root, step));
    else if (!moveIfVacant(`${root}/${step.staged}`, placeOf(root, step))) throw changedMeanwhile(step.path);
  }
}

/** Checked at the last moment, in case a folder on the way has just become a symlink. */
function placeOf(root: string, { path }: Step): string {
  const place = `${root}/${path}`;
  if (pathWithin(root, disk.realPath(dirname(place))) !== parentOf(path))
    throw changedMeanwhile(parentOf(path));
  return place;
}

async function rollBackAfter(store: Store, error: unknown): Promise<AnteroomError> {
  const cause = error instanceof AnteroomError ? error.message : `Nothing was written: ${messageOf(error)}.`;
  const code =
    error instanceof AnteroomError ? error.code : hasErrno(error, "EEXIST") ? "conflict" : "failed";
  try {
    const kept = (await recover(store))?.kept ?? [];
    return new AnteroomError(code, [cause, ...kept.map(describeKept)].join(" "), { cause: error });
  } catch (again) {
    return unfinished(`The commit failed (${messageOf(error)}), and could not be rolled back yet`, again);
  }
}

function unfinished(what: string, cause: unknown): AnteroomError {
  return new AnteroomError(
    "failed",
    `${what}: ${messageOf(cause)}. Mend that, then run "anteroom recover".`,
    {
      cause,
    },
  );
}
