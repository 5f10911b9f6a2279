import { disk } from "../disk/disk";
import { exists, isPlainFolder } from "../disk/files";
import { moveIfVacant } from "../disk/swap";
import type { Move } from "../model/change";
import { hasErrno } from "../model/errors";
import { ancestorsOf, isAtOrUnder, parentOf, type WorkspacePath } from "../model/paths";

/** Overwrites nothing, and can be repeated. What cannot be moved stays where it is, and so does its folder. */
export function applyMoves(root: string, moves: readonly Move[]): void {
  for (const { from, to } of moves) {
    try {
      const canMove =
        [from, to].every((path) => isPlainFolder(root, parentOf(path))) && exists(`${root}/${from}`);
      if (canMove) moveIfVacant(`${root}/${from}`, `${root}/${to}`);
      // Only the folders that were renamed: the one that both lie in still has the new one.
      for (const folder of ancestorsOf(from).filter((folder) => !isAtOrUnder(to, folder)))
        if (isPlainFolder(root, folder)) disk.removeEmptyFolder(`${root}/${folder}`);
    } catch (error) {
      if (!hasErrno(error, "ENOTEMPTY", "EEXIST", "ENOENT", "EACCES", "EPERM", "EBUSY", "EXDEV")) throw error;
    }
  }
}

export function afterMoves(path: WorkspacePath, moves: readonly Move[]): WorkspacePath {
  const move = moves.find(({ from }) => isAtOrUnder(path, from));
  return move ? move.to + path.slice(move.from.length) : path;
}
