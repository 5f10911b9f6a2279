import type { Stats } from "node:fs";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { isAtOrUnder, nameOf, type WorkspacePath } from "../model/paths";
import type { IgnoredChange, IgnoredClones } from "./ignored-clones";
import { changesIn, isLargeFolder, type Overlay, overlayAt, resetOverlays } from "./overlays";
import type { Scanner } from "./scanner";
import type { Layout } from "./shadow-layout";

/** The files that git ignores, as a shadow has them: large folders through overlays, the rest as clones. */
export class IgnoredFiles {
  private readonly overlaysFolder: string;
  /** These stay ignored when the agent moves their folder, and with it the `.gitignore` that named them. */
  private readonly atStart = new Set<string>();

  constructor(
    slotFolder: string,
    private readonly layout: Pick<Layout, "overlays">,
    readonly clones: IgnoredClones,
    private readonly inWorkspace: Scanner,
    private readonly inShadow: Scanner,
  ) {
    this.overlaysFolder = join(slotFolder, "overlays");
  }

  get overlays(): Overlay[] {
    return this.layout.overlays.map((path) => overlayAt(this.overlaysFolder, path));
  }

  /** Whether something in the shadow was put there as ignored, whatever the rules say of it now. */
  wasPlaced(path: WorkspacePath, stats: Stats): boolean {
    return (
      this.clones.has(path) ||
      this.layout.overlays.includes(path) ||
      this.atStart.has(identityOf(path, stats))
    );
  }

  /** Chooses the overlays afresh, and brings the clones up to date. The workspace has just been scanned. */
  reset(withOverlays: boolean): void {
    const paths = this.inWorkspace.pathsWith("ignored");
    this.layout.overlays = paths.filter((path) => withOverlays && isLargeFolder(this.inWorkspace.root, path));
    resetOverlays(this.overlaysFolder, this.overlays);
    this.follow();
  }

  /** The last step before a command starts. */
  markStart(): void {
    for (const path of this.layout.overlays) disk.ensureFolder(`${this.inShadow.root}/${path}`);
    for (const path of this.inWorkspace.pathsWith("ignored")) {
      const stats = disk.stat(`${this.inShadow.root}/${path}`);
      if (stats) this.atStart.add(identityOf(path, stats));
    }
  }

  /** Everywhere, or only at some single files. Returns the files that changed in the workspace. */
  follow(hinted?: readonly WorkspacePath[]): WorkspacePath[] {
    const cloned = this.outsideOverlays(this.inWorkspace);
    const files = hinted?.filter(
      (path) => cloned.includes(path) && disk.stat(`${this.inWorkspace.root}/${path}`)?.isFile(),
    );
    return this.clones.follow(files ?? cloned, files === undefined);
  }

  /** What the agent did to them. */
  changes(): IgnoredChange[] {
    return [...this.clones.changes(this.outsideOverlays(this.inShadow)), ...this.overlays.flatMap(changesIn)];
  }

  /** False if the agent's version did not start from the one that the workspace has now. */
  isOfCurrent(path: WorkspacePath): boolean {
    return this.layout.overlays.some((folder) => isAtOrUnder(path, folder)) || this.clones.isOfCurrent(path);
  }

  private outsideOverlays(scanner: Scanner): WorkspacePath[] {
    return scanner.pathsWith("ignored").filter((path) => !this.layout.overlays.includes(path));
  }
}

/** The same through a move. The birth time tells it from a new file that was given a freed inode. */
function identityOf(path: WorkspacePath, { ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs} ${nameOf(path)}`;
}
