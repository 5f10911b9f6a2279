import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { renewLaunchers } from "../agents/connect/launchers";
import { disk } from "../disk/disk";
import { exists, removeTree, syncAll } from "../disk/files";
import type { Workspace } from "../engine/workspace";
import { AnteroomError, messageOf } from "../model/errors";
import { RUN_VARIABLE } from "../sandbox/launch";
import { lock } from "../store/claim";
import { checkFormat, FORMAT, formatFile, writeFormat } from "../store/state-folder";
import { type Store, storeFolders } from "../store/store";
import { convert } from "./convert";
import { memoryFilesIn, OldTransaction } from "./format-1";
import { OlderVersionAtWork, olderWorkIn } from "./older-processes";

const WRITE_PATIENCE_MS = 3000;
const POLL_MS = 50;
/** Longer than the older version pauses between its tries at a lock. */
const SETTLING_MS = 250;

/**
 * Brings a workspace's store up to this format. Every front end calls it before it reads anything. Each workspace
 * is converted when it is first opened, so one that is gone, unmounted or unreadable holds up no other.
 * It can be interrupted at any step, and run again.
 */
export async function migrate(workspace: Workspace): Promise<void> {
  const { store } = workspace;
  if ((checkFormat(store.stateFolder) ?? FORMAT) === FORMAT && !isUnfinished(store)) return;
  if (process.env[RUN_VARIABLE])
    throw new AnteroomError(
      "denied",
      "An older version of Anteroom wrote this store, and it cannot be upgraded from inside a guarded run. Use another terminal, or the editor.",
    );
  try {
    // 1. Stop the older version from starting anything more, in any workspace.
    await shutOutOlderVersion(workspace);
    if (isUnfinished(store)) await replaceOldFiles(workspace);
  } catch (error) {
    if (error instanceof AnteroomError) throw error;
    const message = `The store could not be upgraded: ${messageOf(error)}. Nothing is lost. Mend that, and try again.`;
    throw new AnteroomError("failed", message, { cause: error });
  }
}

function isUnfinished(store: Store): boolean {
  return store.isOutdated() || exists(scratchOf(store));
}

function scratchOf({ folder }: Store): string {
  return join(folder, "upgrading");
}

/** The older version checks the format each time it takes a lock, so this would break off whatever it has begun. */
async function shutOutOlderVersion(workspace: Workspace): Promise<void> {
  const { stateFolder } = workspace.store;
  const deadline = Date.now() + WRITE_PATIENCE_MS;
  while (checkFormat(stateFolder) !== FORMAT) {
    const work = storeFolders(stateFolder).flatMap(olderWorkIn);
    // What was seen may be this version's work, if another process has got here first.
    if (checkFormat(stateFolder) === FORMAT) return;
    const obstacle = work.find(({ isBrief }) => !isBrief || Date.now() > deadline);
    if (obstacle) throw new OlderVersionAtWork(obstacle);
    if (work.length === 0) {
      // A hook that still led to the older version would deny every edit from here on.
      renewLaunchers(workspace);
      return writeFormat(stateFolder);
    }
    await sleep(POLL_MS);
  }
}

async function replaceOldFiles(workspace: Workspace): Promise<void> {
  const { store } = workspace;
  const scratch = scratchOf(store);
  await letOlderWritesIn(store.stateFolder);
  using _lock = await lock(store.lockFolder);
  if (store.isOutdated()) {
    const late = olderWorkIn(store.folder).find(({ isBrief }) => !isBrief);
    if (late) throw new OlderVersionAtWork(late);
    // 2. Write format 2 beside format 1, and make it outlast a power cut.
    const tasks = join(scratch, "tasks");
    removeTree(scratch);
    disk.ensureFolder(tasks);
    await convert(workspace, tasks);
    await syncAll([scratch, store.folder, store.stateFolder]);
    // 3. The commit point.
    disk.rename(tasks, store.tasksFolder);
  }
  if (!exists(scratch)) return;
  await disk.sync(store.folder);
  // 4. Remove format 1. The scratch folder goes last, as it says that this step is still to do.
  await removeOldFiles(store);
  removeTree(scratch);
}

/** A process that checked the format just before it changed must have the lock first, so that its work is converted too. */
async function letOlderWritesIn(stateFolder: string): Promise<void> {
  const ageMs = Date.now() - (disk.stat(formatFile(stateFolder))?.mtimeMs ?? 0);
  if (ageMs < SETTLING_MS) await sleep(Math.min(SETTLING_MS, SETTLING_MS - ageMs));
}

async function removeOldFiles({ folder }: Store): Promise<void> {
  const paths = [
    ...OldTransaction.allIn(folder).flatMap((old) => old.obsoletePaths()),
    ...memoryFilesIn(folder),
    join(folder, "staging"),
  ].filter(exists);
  for (const path of paths) removeTree(path);
  await syncAll(paths.map(dirname));
}
