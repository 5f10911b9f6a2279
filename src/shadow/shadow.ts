import { join } from "node:path";
import { disk } from "../disk/disk";
import { exists, pathWithin } from "../disk/files";
import { findOwnRepository } from "../git/git";
import { followRealHistory, type Mirror } from "../git/mirror";
import { type Delta, isChange } from "../model/change";
import type { NewEffect } from "../model/effect";
import type { AnteroomError } from "../model/errors";
import { type BlobId, sameState } from "../model/file-state";
import type { GitWork } from "../model/git-work";
import { LIMITS } from "../model/limits";
import { parentOf, type WorkspacePath } from "../model/paths";
import { leavesHiddenReadable } from "../model/policy";
import { type Checkout, checkOutTree } from "./checkout";
import { GitWorkReader } from "./git-work";
import { deltaOf, ownChanges } from "./ignored-changes";
import type { IgnoredChange } from "./ignored-clones";
import { linkTargetOutside } from "./ignored-files";
import { isOccupied } from "./occupants";
import { changesBehindClones } from "./outdated-clones";
import type { Overlay } from "./overlays";
import { Parked } from "./parked";
import { Parking } from "./parking";
import { adopt, type Decision } from "./reconcile";
import { WHOLE_TREE } from "./scanner";
import { type LeftOut, SideEffects } from "./side-effects";
import type { Slot } from "./slot";
import { rebaseStaleWrites } from "./stale-writes";
import type { WorkspaceChange } from "./tracked-files";
import { ShadowTree } from "./tree";
import { type Scope, Watcher } from "./watcher";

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
  /** Keeps all that the run made and that is no delta in a folder of its own, in place of what that held. */
  park(folder: string): Promise<void>;
  /** The same while the command runs, if its ignored files have changed. */
  parkSoFar(folder: string): Promise<void>;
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
  static async checkout(slot: Slot, checkout: Checkout): Promise<Shadow> {
    const { parked, withUsersGit } = checkout;
    const kept = parked === undefined ? undefined : Parked.read(parked, withUsersGit);
    return new Shadow(slot, await checkOutTree(slot, checkout, kept), kept !== undefined);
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

  /** The `treeDigest` of the workspace as it was copied, unless the copy lacks some of its files. */
  get baseDigest(): string {
    return this.tree.base.digest();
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
    const tracked = tree.followTracked(new Set(tree.own.outOfSight().map(({ path }) => path)));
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
    let found: IgnoredChange[] | undefined;
    // Finding these walks every ignored file.
    const ignored = (): IgnoredChange[] => {
      found ??= ownChanges(this.tree);
      return found;
    };
    return {
      deltas,
      git: (): GitWork | undefined => this.gitWork.read(deltas),
      leftOut: (keptFolder, isLast): LeftOut => this.sideEffects.observe(ignored(), keptFolder, isLast),
      park: (folder): Promise<void> => this.parking.park(folder, ignored()),
      parkSoFar: (folder): Promise<void> => this.parking.parkSoFar(folder, ignored()),
    };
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
    return deltas.map((delta) => ({ ...delta, after: stateOf(delta.path) ?? delta.after })).filter(isChange);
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
