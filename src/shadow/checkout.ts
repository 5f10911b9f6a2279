// Makes a slot's tree ready for a command. No command is running on it meanwhile.
import { join } from "node:path";
import { afterMoves, applyMoves } from "../commit/moves";
import { disk } from "../disk/disk";
import { exists, removeTree } from "../disk/files";
import { findOwnRepository } from "../git/git";
import { ignoredMoves } from "../git/ignored-moves";
import { createMirrors, nestedRepositories, refreshIndex } from "../git/mirror";
import type { Delta } from "../model/change";
import { isAtOrUnder, type WorkspacePath } from "../model/paths";
import type { Isolation } from "../model/transaction";
import type { Parked } from "./parked";
import { applyWork } from "./reconcile";
import { relocate } from "./relocation";
import { WHOLE_TREE } from "./scanner";
import type { Slot } from "./slot";
import { ShadowTree } from "./tree";

export interface Checkout {
  sandbox: { isolation: Isolation; hasOverlays: boolean };
  /** Written over the workspace's files. In path order, and made against the workspace as it is now. */
  work?: readonly Delta[];
  /** A folder that `park` has filled, or may have. It is only read. */
  parked?: string;
  /** Takes a parked file only where the workspace has none, so the user's own packages and builds stay. */
  onlyFillsGaps?: boolean;
  /** Leaves out the parked git state, so that the repository is set up as the user has it. */
  withUsersGit?: boolean;
  /** Keeps to the workspace's files and `work`, even if the agent had switched to a branch with others. */
  asItWouldLand?: boolean;
  onStart?(isFirstCopy: boolean): void;
  /** Takes what was written to the slot while it was idle, or a sentence that says where that is kept. */
  rescue?(leftovers: Delta[] | string): Promise<void>;
}

export async function checkOutTree(
  slot: Slot,
  { sandbox, work = [], onlyFillsGaps, asItWouldLand, onStart, rescue }: Checkout,
  kept: Parked | undefined,
): Promise<ShadowTree> {
  const repository = findOwnRepository(slot.store.root);
  const found = ShadowTree.find(slot, repository);
  onStart?.(!found);
  const refusal = found?.scan(WHOLE_TREE);
  if (found)
    await rescue?.(
      refusal ? `${refusal.message} They are kept at ${slot.setAside(found.root)}.` : found.held.deltas(),
    );
  const tree =
    !refusal && found?.isWorthReusing() ? found : ShadowTree.create(slot, repository, sandbox.isolation);
  fill(tree, sandbox.hasOverlays, work, kept, onlyFillsGaps);
  if (kept && !asItWouldLand) switchToOwnBranches(tree);
  if (tree === found) for (const mirror of tree.mirrors) refreshIndex(mirror);
  tree.save();
  return tree;
}

function fill(
  tree: ShadowTree,
  hasOverlays: boolean,
  work: readonly Delta[],
  parked: Parked | undefined,
  onlyFillsGaps = false,
): void {
  const moves = ignoredMoves(tree.store.root, work, tree.store.blobs.read);
  const removed = work.filter(({ after }) => after.kind === "absent").map(({ path }) => path);
  // Nothing but a mount can remove or move what is in an overlay.
  const isDisturbed = (folder: WorkspacePath): boolean =>
    removed.some((path) => isAtOrUnder(path, folder) || isAtOrUnder(folder, path)) ||
    parked?.deletesIn(folder) === true;
  reset(tree, (folder) => hasOverlays && !isDisturbed(folder));
  applyWork(tree, work);
  applyMoves(tree.root, moves);
  if (parked) {
    tree.updateMirrors((mirror) => parked.restoreMirror(tree, mirror));
    const reviewed = new Set(work.map(({ path }) => path));
    // The policy may have hidden a file since the agent changed it.
    const isLeftOut = (path: WorkspacePath): boolean =>
      reviewed.has(path) || tree.hidden.has(path) || (onlyFillsGaps && exists(`${tree.store.root}/${path}`));
    parked.restoreFiles(tree, (path) => (isLeftOut(path) ? undefined : afterMoves(path, moves)));
  }
  tree.scan(work.map(({ path }) => path));
  // Included launchers are to start the shadow's programs, as the cloned ones do.
  for (const { path } of tree.agentRoot === tree.store.root ? [] : work)
    if (!tree.tracks(path)) relocate(`${tree.root}/${path}`, tree.store.root, tree.agentRoot);
}

function switchToOwnBranches(tree: ShadowTree): void {
  tree.scan(WHOLE_TREE);
  const switched = tree.mirrors.flatMap((mirror) => tree.own.gitBaseOf(mirror).toOwnBranch());
  applyWork(tree, switched);
  tree.scan(switched.map(({ path }) => path));
}

/** Makes a scanned shadow the same as the workspace. Whatever it held must be in the store by now. */
function reset(tree: ShadowTree, canOverlay: (folder: WorkspacePath) => boolean): void {
  const { store, repository, tracked, ignored, writer } = tree;
  tree.markUnfinished();
  clearLeftovers(tree);

  writer.isAlone = true;
  tracked.scanWorkspace(WHOLE_TREE);
  tree.followTracked();
  untrack(tree, [...newlyIgnored(tree), ...newlyUnreadable(tree)]);
  ignored.reset(canOverlay);
  // Clones that have just gone may have kept a folder from going.
  tree.followTracked();
  ignored.markStart();

  const own = repository ? [{ real: repository, top: tree.top }] : [];
  const nested = nestedRepositories(store.root, tracked.scanner.pathsWith("git"), tree.root);
  const holdsPushes = store.settings.read()["git.holdPushes"];
  tree.layout.mirrors = createMirrors([...own, ...nested], tree.folder, store.root, holdsPushes);
  tracked.replaced.clear();
  writer.clear();
  writer.isAlone = false;
}

/** Takes away all that the last command left but tracked files, which `follow` puts right. */
function clearLeftovers(tree: ShadowTree): void {
  const { scanner } = tree.held;
  for (const path of scanner.lockedFolders) disk.chmod(`${tree.root}/${path}`, 0o755);
  for (const { file } of tree.besideRoot()) removeTree(file);
  tree.release();
  tree.writer.clear();
  removeTree(join(tree.top, ".git"));
  for (const [path, obstacle] of scanner.obstacles)
    if (obstacle !== "ignored") removeTree(`${tree.root}/${path}`);
  tree.ignored.clones.dropChanges(scanner.pathsWith("ignored"));
  scanner.obstacles.clear();
}

function newlyIgnored({ base, layout, rules }: ShadowTree): WorkspacePath[] {
  const hash = base.hashRules(rules);
  // The first scan has just asked about every path.
  const isUnchanged = layout.rules === "" || layout.rules === hash;
  const exceptions = layout.exceptions.flatMap((path) => base.get(path) ?? []);
  layout.rules = hash;
  layout.exceptions = [];
  return base.ignoredBy(rules, isUnchanged ? exceptions : undefined).map(({ path }) => path);
}

/** What the shadow has from before the user lost the right to read it, and can no longer keep in step. */
function newlyUnreadable({ base, tracked }: ShadowTree): WorkspacePath[] {
  const tops = tracked.scanner.pathsWith("unreadable").filter((path) => base.get(path));
  const paths = tops.length > 0 ? base.all().map(({ path }) => path) : [];
  return paths.filter((path) => tops.some((top) => isAtOrUnder(path, top)));
}

function untrack({ root, base, tracked }: ShadowTree, paths: readonly WorkspacePath[]): void {
  for (const path of paths) {
    removeTree(`${root}/${path}`);
    base.delete(path);
  }
  tracked.scanWorkspace(paths);
}
