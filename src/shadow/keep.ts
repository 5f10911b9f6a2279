import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { uniqueName } from "../disk/files";

/** Moves something out of a shadow before that is reused, and returns where it now is. */
export function moveInto(keptFolder: string, file: string, name: string): string {
  const kept = join(keptFolder, uniqueName(), name);
  disk.ensureFolder(dirname(kept));
  // Moving a folder rewrites its link to its parent, which takes the right to write it.
  if (disk.stat(file)?.isDirectory()) disk.chmod(file, 0o700);
  disk.rename(file, kept);
  return kept;
}
