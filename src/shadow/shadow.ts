import { join } from "node:path";
import { afterMoves, applyMoves } from "../commit/moves";
import { disk } from "../disk/disk";
import { exists, pathWithin } from "../disk/files";
import { findOwnRepository } from "../git/git";
import { ignoredMoves } from "../git/ignored-moves";
import { followRealHistory, type Mirror, refreshIndex } from "../git/mirror";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import type { AnteroomError } from "../model/errors";
import { type BlobId, sameState } from "../model/file-state";
import type { GitWork } from "../model/git-work";
import { LIMITS } from "../model/limits";
import { isAtOrUnder, parentOf, type WorkspacePath } from "../model/paths";
import { leavesHiddenReadable } from "../model/policy";
import type { Isolation } from "../model/transaction";
import { GitWorkReader } from "./git-work";
import { deltaOf } from "./ignored-changes";
import { linkTargetOutside } from "./ignored-files";
import { isOccupied } from "./occupants";
import { changesBehindClones } from "./outdated-clones";
import type { Overlay } from "./overlays";
import { Parked } from "./parked";
import { Parking } from "./parking";
import { adopt, applyWork, type Decision } from "./reconcile";
import { relocate } from "./relocation";
import { WHOLE_TREE } from "./scanner";
import { type LeftOut, SideEffects } from "./side-effects";
import type { Slot } from "./slot";
import { rebaseStaleWrites } from "./stale-writes";
import type { WorkspaceChange } from "./tracked-files";
import { ShadowTree } from "./tree";
import { type Scope, Watcher } from "./watcher";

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

/** A look at both sides, which `sync` acts on. */
export interface Scan extends Scope {
  /** Why the shadow cannot be taken in: it is past a limit. */
  refusal: AnteroomError | undefined;
}

export interface LastScan extends Scan {
  isInUse: boolean;
}

export interface Synced {
  /** For the ledger: where the agent's version was kept or merged on a guess. */
  effects: NewEffect[];
  /** What has changed in the workspace. `known` are those of the ignored files whose old content is known. */
  moved: { tracked: WorkspaceChange[]; ignored: WorkspacePath[]; known: WorkspaceChange[] };
}

export interface Snapshot {
  /** The agent's net change, with the content of both sides in the store. */
  deltas: Delta[];
  /** Its branch, commits and pushes, if it has left the repository otherwise than the user has it. */
  git(): GitWork | undefined;
  /** What no commit will carry. This takes longer. With `isLast`, files are moved into `keptFolder`. */
  leftOut(keptFolder: string, isLast: boolean): LeftOut;
}

export const EVERYTHING: Scope = { inWorkspace: WHOLE_TREE, inShadow: WHOLE_TREE, isGitMoved: true };
export const SHADOW_ONLY: Scope = { inWorkspace: [], inShadow: WHOLE_TREE, isGitMoved: false };

/** A copy of the workspace for a command to work on. */
export class Shadow {
  /** The copy of the workspace's root, and where the command sees it. */
  readonly root: string;
  readonly agentRoot: string;
  readonly overlays: readonly Overlay[];
  private readonly sideEffects: SideEffects;
  private readonly gitWork: GitWorkReader;
  private readonly parking: Parking;

  /** Makes the slot's shadow the same as the workspace, and adds `work` and what was parked. */
  static async checkout(
    slot: Slot,
    { sandbox, work = [], parked, onlyFillsGaps, withUsersGit, asItWouldLand, onStart, rescue }: Checkout,
  ): Promise<Shadow> {
    const kept = parked === undefined ? undefined : Parked.read(parked, withUsersGit);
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
    return new Shadow(slot, tree, kept !== undefined);
  }

  /** The shadow of a run that was killed. For a damaged one, the folder that its files are moved to. */
  static reopen(slot: Slot): Shadow | string | undefined {
    const tree = ShadowTree.find(slot, findOwnRepository(slot.store.root));
    if (tree) return new Shadow(slot, tree);
    const files = join(slot.folder, "tree");
    return exists(files) ? slot.setAside(files) : undefined;
  }

  /** Whether an idle slot has anything that `checkout` would rescue. */
  static isWrittenTo(slot: Slot): boolean {
    const tree = ShadowTree.find(slot, findOwnRepository(slot.store.root));
    return tree !== undefined && (tree.scan(WHOLE_TREE) !== undefined || tree.held.deltas().length > 0);
  }

  private constructor(
    readonly slot: Slot,
    private readonly tree: ShadowTree,
    isResumed = false,
  ) {
    this.root = tree.root;
    this.agentRoot = tree.agentRoot;
    this.overlays = tree.ignored.overlays;
    this.gitWork = new GitWorkReader(tree);
    this.parking = new Parking(tree);
    this.sideEffects = new SideEffects(tree, isResumed);
  }

  get mirrors(): readonly Mirror[] {
    return this.tree.mirrors;
  }

  /** Whether the policy hides files that the command can still read by their real paths. */
  get leavesHiddenReadable(): boolean {
    return leavesHiddenReadable(this.tree.hidden.policy, this.agentRoot === this.slot.store.root);
  }

  /** Says when and where to scan. A change in `alsoIn` makes a pass due as well. */
  watch(alsoIn?: string): Watcher {
    return new Watcher(this.tree, alsoIn);
  }

  /** The slow part of keeping in step. It changes neither side, so it needs no lock. */
  scan(scope: Scope): Scan {
    if (scope.inWorkspace.includes("")) this.tree.rules.forget();
    this.tree.tracked.scanWorkspace(scope.inWorkspace);
    return { ...scope, refusal: scope.inShadow.length > 0 ? this.tree.scan(scope.inShadow) : undefined };
  }

  /** For when the command has ended. Where nothing ends its processes with it, some may still be at work. */
  scanLast(scope: Scope): LastScan {
    // Asked first: if none is there now, the scan misses nothing.
    const isInUse = this.agentRoot === this.root && isOccupied(this.slot.folder);
    return { ...this.scan(scope), isInUse };
  }

  /** Brings in a reviewer's decision, and then the user's saves and commits. No commit may be under way. */
  sync({ inWorkspace, isGitMoved }: Scan, decision?: Decision): Synced {
    const { tree } = this;
    const effects = [...(decision ? adopt(tree, decision) : []), ...rebaseStaleWrites(tree)];
    const tracked = tree.followTracked();
    const behindClones = this.agentRoot === this.root ? changesBehindClones(tree) : [];
    const ignored = tree.ignored.follow(inWorkspace.includes("") ? undefined : inWorkspace);
    if (isGitMoved) tree.updateMirrors((mirror) => followRealHistory(mirror, tree.store.root));
    tree.save();
    return {
      effects,
      moved: { tracked, ignored, known: behindClones.filter(({ path }) => ignored.includes(path)) },
    };
  }

  /** What the shadow holds, as of the latest scan. */
  snapshot(): Snapshot {
    const deltas = this.tree.own.deltas();
    return {
      deltas,
      git: (): GitWork | undefined => this.gitWork.read(deltas),
      leftOut: (keptFolder, isLast): LeftOut => this.sideEffects.observe(keptFolder, isLast),
    };
  }

  /** Keeps all that the run made and that is no delta in a folder of its own, in place of what that held. */
  park(folder: string): Promise<void> {
    return this.parking.park(folder);
  }

  /** The same while the command runs, if its ignored files have changed. */
  parkSoFar(folder: string): Promise<void> {
    return this.parking.parkSoFar(folder);
  }

  /** Frees the slot for the next checkout, once the last snapshot is stored and the rest is parked. */
  async release(): Promise<void> {
    // In this order, a crash in between captures the work twice rather than never.
    await this.slot.clearOwner();
    this.tree.release();
    this.tree.save();
  }

  /** Whether a change at this path is held, rather than listed as one to an ignored file. */
  tracks(path: WorkspacePath): boolean {
    return this.tree.own.destinations.has(path) || this.tree.tracks(path);
  }

  /** Changes to ignored files, with whatever the agent has done to them since, less those that it has undone. */
  asTheyAreNow(deltas: readonly Delta[]): Delta[] {
    const stateOf = this.tree.ignoredStates();
    return deltas
      .map((delta) => ({ ...delta, after: stateOf(delta.path) ?? delta.after }))
      .filter(({ before, after }) => !sameState(before, after));
  }

  /** An ignored file that the agent has committed is meant to land, so it is reviewed like any other. */
  ignoredIn({ commits }: GitWork): Delta[] {
    const { tree } = this;
    const workspace = tree.reader.workspace();
    return [...new Set(commits.flatMap(({ changes }) => changes.map(({ path }) => path)))]
      .filter((path) => !this.tracks(path))
      .flatMap((path) => {
        const { root, inner } = tree.ignored.placeOf(path);
        const change = { path, file: `${root}/${inner}`, isFolder: false };
        return (
          (disk.stat(change.file)?.isDirectory() === false &&
            deltaOf(tree, workspace, change, LIMITS.bytesPerFile)) ||
          []
        );
      });
  }

  /** The agent has read a file, so it knows of the user's saves. Returns what it saw, if that was theirs. */
  noteRead(path: WorkspacePath): BlobId | undefined {
    this.tree.tracked.replaced.delete(path);
    const base = this.tree.base.stateOf(path);
    return base.kind === "file" && sameState(base, this.tree.held.stateOf(path)) ? base.blob : undefined;
  }

  /** A new turn starts from the files as they are now. */
  noteNewTurn(): void {
    this.tree.tracked.replaced.clear();
  }

  /** The workspace's symlinks that lead out of it. For some, the shadow has a copy of the target instead. */
  linksLeadingOutside(): { path: WorkspacePath; target: string; isCopied: boolean }[] {
    const tracked = this.tree.base.outline().flatMap(({ path, state }) => {
      const target = state.kind === "symlink" && linkTargetOutside(this.slot.store.root, path);
      return target ? [{ path, target, isCopied: false }] : [];
    });
    return [...tracked, ...this.tree.ignored.linksLeadingOutside()];
  }

  /** What the workspace has and the shadow lacks. */
  missing(): { files: WorkspacePath[]; repositories: WorkspacePath[] } {
    const { scanner } = this.tree.tracked;
    const mirrored = this.mirrors.map(({ real }) => pathWithin(scanner.root, real.top));
    return {
      files: (["special", "unreadable", "too-long"] as const).flatMap((why) => scanner.pathsWith(why)),
      repositories: scanner.pathsWith("git").filter((path) => !mirrored.includes(parentOf(path))),
    };
  }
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
  tree.reset((folder) => hasOverlays && !isDisturbed(folder));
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
  if (parked || work.length > 0) tree.scan(WHOLE_TREE);
  // Included launchers are to start the shadow's programs, as the cloned ones do.
  for (const { path } of tree.agentRoot === tree.store.root ? [] : work)
    if (!tree.tracks(path)) relocate(`${tree.root}/${path}`, tree.store.root, tree.agentRoot);
}

function switchToOwnBranches(tree: ShadowTree): void {
  const switched = tree.mirrors.flatMap((mirror) => tree.own.gitBaseOf(mirror).toOwnBranch());
  applyWork(tree, switched);
  if (switched.length > 0) tree.scan(WHOLE_TREE);
}
