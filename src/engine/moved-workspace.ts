import { basename, dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { exists, readIfPresent, removeTree, replaceDurably, syncAll, uniqueName } from "../disk/files";
import { Git } from "../git/git";
import { messageOf } from "../model/errors";
import { count } from "../model/text";
import { liveClaims, lock } from "../store/claim";
import { changeConnections } from "../store/connections";
import { hookedMarker } from "../store/hook-files";
import {
  type Identity,
  identify,
  isRemovedWorktree,
  isStillAround,
  lacksMainWorktree,
} from "../store/identity";
import { readIdentity, type Store, storeFolders } from "../store/store";
import type { Workspace } from "./workspace";

/** Another store, whose work belongs to this workspace now. */
interface Stray {
  folder: string;
  was: Identity;
  /** It is this workspace's own, from before a move. Otherwise it is a removed worktree's. */
  isOwn: boolean;
}

/**
 * A store is found by its workspace's path, so this mends what a change of paths has broken. Every front end calls
 * it before it reads anything. It can be interrupted at any step, and run again.
 */
export async function followMoves(workspace: Workspace): Promise<void> {
  const { store, host } = workspace;
  try {
    const now = identify(store.root);
    if (!isOutOfDate(store, now) && straysFor(store, now).length === 0) return;
    using _lock = await lock(join(store.stateFolder, "moves-lock"));
    if (isAnothers(store, now)) await setAside(workspace);
    for (const stray of straysFor(store, now)) await takeIn(workspace, stray);
    if (isOutOfDate(store, now)) await store.writeIdentity(now);
  } catch (error) {
    host.notify(`Work from this folder's earlier place may be missing: ${messageOf(error)}`);
  }
}

/** Whether a store is waiting for this folder, from before it was moved. */
export function hasMoved(store: Store): boolean {
  return straysFor(store, identify(store.root)).some(({ isOwn }) => isOwn);
}

function isOutOfDate(store: Store, now: Identity): boolean {
  return store.exists() && JSON.stringify(readIdentity(store.folder)) !== JSON.stringify(now);
}

/** Whether another folder has taken the path. A clone or a backup in the place of one that is gone carries on. */
function isAnothers(store: Store, now: Identity): boolean {
  const was = readIdentity(store.folder);
  if (was?.folder === undefined || was.folder === now.folder) return false;
  const { commit, beginning } = was.git ?? {};
  const isUnrelated =
    commit && beginning !== now.git?.beginning && !new Git(now.root).bytes(["cat-file", "-e", commit]);
  return Boolean(isUnrelated) || isStillAround(was, now);
}

function straysFor(store: Store, now: Identity): Stray[] {
  return storeFolders(store.stateFolder).flatMap((folder) => {
    const was = folder === store.folder ? undefined : readIdentity(folder);
    if (!was) return [];
    const isOwn = isRenamed(was, now) || (!store.isUsed() && isFromAnotherDisk(was, now));
    return isOwn || isHeirOf(was, now) ? [{ folder, was, isOwn }] : [];
  });
}

/** A bind mount shows one folder at two paths, and neither has moved. */
function isRenamed(was: Identity, now: Identity): boolean {
  if (was.folder === undefined || was.folder !== now.folder) return false;
  return was.root === now.root || identify(was.root).folder !== was.folder;
}

/** Such a move is a copy and a deletion. While the original is there, it keeps its work. */
function isFromAnotherDisk(was: Identity, now: Identity): boolean {
  const isCopy =
    was.git?.beginning && was.git.beginning === now.git?.beginning && was.git.prefix === now.git.prefix;
  return Boolean(isCopy) && (was.root === now.root || !exists(was.root)) && !isStillAround(was, now);
}

/** A removed worktree's work goes to the repository's main one, or to one that has its branch now. */
function isHeirOf(was: Identity, now: Identity): boolean {
  const [old, own] = [was.git, now.git];
  if (!old?.repository || old.repository !== own?.repository || old.prefix !== own.prefix) return false;
  const isInLine = !own.linked || own.linked.head === old.linked?.head || lacksMainWorktree(now);
  return isInLine && isRemovedWorktree(was, now);
}

/** Under a name that no path leads to, where its own folder can still find it. */
async function setAside({ store, host }: Workspace): Promise<void> {
  requireIdle(store.folder);
  const isUsed = store.isUsed();
  disk.rename(store.folder, `${store.folder}-${uniqueName()}`);
  await disk.sync(dirname(store.folder));
  if (isUsed)
    host.notify(`Another project used to be at ${store.root}. Its work is kept for when you open it again.`);
}

async function takeIn(workspace: Workspace, { folder, was, isOwn }: Stray): Promise<void> {
  const { store, host } = workspace;
  requireIdle(folder);
  const tasks = disk.list(join(folder, "tasks")).length;
  if (isOwn) await moveConnections(store, folder, was);
  if (isOwn && !exists(store.folder)) {
    disk.rename(folder, store.folder);
    await disk.sync(dirname(folder));
  } else {
    await workspace.write(() => merge(folder, store, isOwn));
  }
  store.announce();
  if (tasks === 0) return;
  const source = isOwn ? `, which was at ${was.root}` : ` from the removed worktree ${was.root}`;
  host.notify(`Found ${count(tasks, "task")} for this workspace${source}.`);
}

/** Content goes before the logs that name it, and the other store is there to be found until it is empty. */
async function merge(from: string, store: Store, isOwn: boolean): Promise<void> {
  const { blobs, transactionsFolder, tasksFolder, shadowsFolder, setAsideFolder, journalFolder } = store;
  const folders = [blobs.folder, transactionsFolder, tasksFolder, shadowsFolder, setAsideFolder];
  // Settings are consent for one folder, and a journal names files in one.
  for (const to of isOwn ? [...folders, journalFolder] : folders) {
    const source = join(from, basename(to));
    disk.ensureFolder(to);
    for (const name of disk.list(source)) {
      const isTaken = to !== blobs.folder && exists(join(to, name));
      disk.rename(join(source, name), join(to, isTaken ? `${name}-${uniqueName()}` : name));
    }
    await syncAll([to]);
  }
  const settings = join(from, basename(store.settings.path));
  if (isOwn && exists(settings) && !exists(store.settings.path)) disk.rename(settings, store.settings.path);
  disk.append(store.audit.path, readIfPresent(join(from, basename(store.audit.path))) ?? "");
  removeTree(from);
}

/** A project that has taken the old path stays guarded too. */
function moveConnections(
  { stateFolder, root, folder }: Store,
  oldFolder: string,
  was: Identity,
): Promise<void> {
  return changeConnections(stateFolder, async (connections) => {
    const isConnected = (agent: string): boolean =>
      connections.some((each) => each.agent === agent && each.root === root);
    const moved = connections.filter((each) => each.root === was.root && !isConnected(each.agent));
    for (const { agent } of moved.filter(({ hasHooks }) => hasHooks))
      await replaceDurably(hookedMarker(exists(folder) ? folder : oldFolder, agent), root);
    return [
      ...connections.filter((each) => each.root !== was.root || exists(was.root)),
      ...moved.map((each) => ({ ...each, root, storeFolder: folder })),
    ];
  });
}

/** A process that is at work in a store knows it by its path. */
function requireIdle(folder: string): void {
  const shadows = disk.list(join(folder, "shadows")).map((name) => join(folder, "shadows", name));
  if ([folder, ...shadows].some((each) => liveClaims(join(each, "lock")).length > 0))
    throw new Error(
      "a run or a commit that began there is still under way. It will be found once that has ended.",
    );
}
