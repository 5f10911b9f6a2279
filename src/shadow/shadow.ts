import { dirname, join, resolve } from "node:path";
import { exists, pathWithin, realPathSoFar } from "../disk/files";
import { findOwnRepository } from "../git/git";
import type { Mirror } from "../git/mirror";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import type { AnteroomError } from "../model/errors";
import { type BlobId, sameState } from "../model/file-state";
import { parentOf, type WorkspacePath } from "../model/paths";
import type { Isolation } from "../model/transaction";
import type { Overlay } from "./ignored-files";
import { adopt, applyWork, type Decision, rebaseStaleWrites } from "./reconcile";
import { WHOLE_TREE } from "./scanner";
import { type LeftOut, SideEffects } from "./side-effects";
import type { Slot } from "./slot";
import { ShadowTree } from "./tree";
import { type Scope, Watcher } from "./watcher";

export interface Checkout {
  sandbox: { isolation: Isolation; hasOverlays: boolean };
  /** Written over the workspace's files. In path order, and made against the workspace as it is now. */
  work?: readonly Delta[];
  onStart?(isFirstCopy: boolean): void;
  /** Takes what was written to the slot while it was idle, or a sentence that says where that is kept. */
  rescue?(leftovers: Delta[] | string): Promise<void>;
}

/** A look at both sides, which `sync` acts on. */
export interface Scan extends Scope {
  /** Why the shadow cannot be taken in: it is past a limit. */
  refusal: AnteroomError | undefined;
}

export interface Synced {
  /** For the ledger: where the agent's version was kept or merged on a guess. */
  effects: NewEffect[];
  /** What has changed in the workspace. */
  moved: { tracked: WorkspacePath[]; ignored: WorkspacePath[] };
}

export interface Snapshot {
  /** The agent's net change, with the content of both sides in the store. */
  deltas: Delta[];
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

  /** Makes the slot's shadow the same as the workspace, and adds `work`. */
  static async checkout(slot: Slot, { sandbox, work = [], onStart, rescue }: Checkout): Promise<Shadow> {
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
    tree.reset(sandbox.hasOverlays);
    applyWork(tree, work);
    return new Shadow(slot, tree);
  }

  /** The shadow of a run that was killed. For a damaged one, the folder that its files are moved to. */
  static reopen(slot: Slot): Shadow | string | undefined {
    const tree = ShadowTree.find(slot, findOwnRepository(slot.store.root));
    if (tree) return new Shadow(slot, tree);
    const files = join(slot.folder, "tree");
    return exists(files) ? slot.setAside(files) : undefined;
  }

  private constructor(
    readonly slot: Slot,
    private readonly tree: ShadowTree,
  ) {
    this.root = tree.root;
    this.agentRoot = tree.agentRoot;
    this.overlays = tree.ignored.overlays;
    this.sideEffects = new SideEffects(tree);
  }

  get mirrors(): readonly Mirror[] {
    return this.tree.mirrors;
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

  /** Brings in a reviewer's decision, and then the user's saves and commits. No commit may be under way. */
  sync({ inWorkspace, isGitMoved }: Scan, decision?: Decision): Synced {
    const { tree } = this;
    const effects = [...(decision ? adopt(tree, decision) : []), ...rebaseStaleWrites(tree)];
    const tracked = tree.followTracked();
    const ignored = tree.ignored.follow(inWorkspace.includes("") ? undefined : inWorkspace);
    if (isGitMoved) tree.followGit();
    tree.save();
    return { effects, moved: { tracked, ignored } };
  }

  /** What the shadow holds, as of the latest scan. */
  snapshot(): Snapshot {
    return {
      deltas: this.tree.held.deltas(),
      leftOut: (keptFolder, isLast): LeftOut => this.sideEffects.observe(keptFolder, isLast),
    };
  }

  /** Frees the slot for the next checkout, once the last snapshot is stored. */
  async release(): Promise<void> {
    // In this order, a crash in between captures the work twice rather than never.
    await this.slot.clearOwner();
    this.tree.release();
    this.tree.save();
  }

  /** Whether a change at this path is held, rather than listed as one to an ignored file. */
  tracks(path: WorkspacePath): boolean {
    return this.tree.tracks(path);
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

  /** The workspace's symlinks that lead out of it, with where they lead. */
  linksLeadingOutside(): { path: WorkspacePath; target: string }[] {
    const { root } = this.slot.store;
    return this.tree.base.outline().flatMap(({ path, state }) => {
      if (state.kind !== "symlink") return [];
      const target = realPathSoFar(resolve(dirname(`${root}/${path}`), state.target));
      return pathWithin(root, target) === undefined ? [{ path, target }] : [];
    });
  }

  /** What the workspace has and the shadow lacks. */
  missing(): { files: WorkspacePath[]; repositories: WorkspacePath[] } {
    const { scanner } = this.tree.tracked;
    const mirrored = this.mirrors.map(({ real }) => pathWithin(scanner.root, real.top));
    return {
      files: [...scanner.pathsWith("special"), ...scanner.pathsWith("unreadable")],
      repositories: scanner.pathsWith("git").filter((path) => !mirrored.includes(parentOf(path))),
    };
  }
}
