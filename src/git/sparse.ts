import { join } from "node:path";
import { gitDirectoryOf, topAbove } from "../disk/checkout";
import { exists } from "../disk/files";
import { readGitFile } from "./copy";
import { Git } from "./git";

/** Empty if the checkout has never been sparse. */
export function sparsePatternsIn(gitFolder: string): string {
  return readGitFile(join(gitFolder, "info/sparse-checkout"));
}

/** The tracked files that git does not expect to find in a working tree. */
export function skippedBy(git: Git): Set<string> {
  const entries = git.paths(["ls-files", "-z", "-t"]);
  return new Set(entries.flatMap((entry) => (entry.startsWith("S ") ? [entry.slice(2)] : [])));
}

/** Whether a file, named from `folder`, is missing only because the user's sparse checkout leaves it out. */
export function sparseGapsIn(folder: string): (path: string) => boolean {
  let skipped: Set<string> | undefined;
  return (path) => {
    skipped ??= isSparse(folder) ? skippedBy(new Git(folder)) : new Set();
    return skipped.has(path) && !exists(`${folder}/${path}`);
  };
}

function isSparse(folder: string): boolean {
  const top = topAbove(folder);
  return top !== undefined && sparsePatternsIn(gitDirectoryOf(top)) !== "";
}
