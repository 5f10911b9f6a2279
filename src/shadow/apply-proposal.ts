import { dirname } from "node:path";
import { disk } from "../disk/disk";
import { removeTree } from "../disk/files";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import { isAtOrUnder, isInGitDirectory } from "../model/paths";
import type { Shadow } from "./shadow";

/** Writes deltas, in path order, into a shadow that has just been reset and has no command running. */
export function applyProposal(shadow: Shadow, deltas: readonly Delta[]): void {
  const { links, store } = shadow;
  const { overlays } = shadow.ignored;
  const placeOf = ({ path, after }: Delta): string => {
    if (isInGitDirectory(path)) throw new AnteroomError("denied", `${path} is inside a git directory.`);
    const overlay = overlays.find((overlay) => isAtOrUnder(path, overlay.path));
    if (overlay && after.kind === "absent") {
      throw new AnteroomError(
        "invalid",
        `${path} is in a large ignored folder. Try its deletion in copy isolation.`,
      );
    }
    return overlay ? overlay.upper + path.slice(overlay.path.length) : `${shadow.root}/${path}`;
  };
  // Deepest first. A folder that still holds ignored files stays, as it will in the workspace.
  for (const delta of deltas.filter(({ before }) => before.kind !== "absent").reverse()) {
    const place = placeOf(delta);
    if (delta.before.kind !== "directory" || disk.list(place).length === 0) removeTree(place);
  }
  for (const delta of deltas.filter(({ after }) => after.kind !== "absent")) {
    const [place, { after }] = [placeOf(delta), delta];
    disk.ensureFolder(after.kind === "directory" ? place : dirname(place));
    if (after.kind === "file") store.blobs.copyTo(after.blob, place, after.mode);
    if (after.kind === "symlink") disk.symlink(links.intoShadow(after.target), place);
  }
}
