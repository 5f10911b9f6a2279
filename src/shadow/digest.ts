import { join } from "node:path";
import { disk } from "../disk/disk";
import { readIfPresent, replaceFile } from "../disk/files";
import { readState } from "../disk/read-state";
import { stampOf } from "../disk/stamp";
import { findOwnRepository } from "../git/git";
import { IgnoreRules } from "../git/ignore-rules";
import { hasErrno } from "../model/errors";
import { ABSENT } from "../model/file-state";
import type { Store } from "../store/store";
import { BaseIndex } from "./base";
import { Scanner, WHOLE_TREE } from "./scanner";

/**
 * A digest of the workspace's files that git does not ignore, as they are now. It depends on their names,
 * modes and content alone. An index of stamps spares it from reading a file twice, and needs no lock.
 */
export function treeDigest({ root, folder }: Store): string {
  const indexFolder = join(folder, "tree-index");
  disk.ensureFolder(indexFolder);
  const [index, rules] = [new BaseIndex(indexFolder), new IgnoreRules(root, findOwnRepository(root))];
  const scanner = new Scanner(root, "workspace", index, (path, stats) =>
    rules.ignores(path, stats.isDirectory()),
  );
  for (const [path, found] of scanner.scan(WHOLE_TREE, new Map())) {
    try {
      const stats = found === "nothing" ? undefined : disk.stat(`${root}/${path}`);
      const workspace = stampOf(stats);
      index.set({
        path,
        state: stats ? readState(`${root}/${path}`, stats) : ABSENT,
        workspace,
        shadow: null,
      });
    } catch (error) {
      if (!hasErrno(error, "EACCES", "EPERM", "EBUSY", "ENOENT", "ENOTDIR", "EISDIR", "EINVAL")) throw error;
      index.delete(path);
    }
  }
  const rulesFile = join(indexFolder, "rules");
  const [lastRules, rulesNow] = [readIfPresent(rulesFile)?.toString(), index.hashRules(rules)];
  if (lastRules !== undefined && lastRules !== rulesNow)
    for (const { path } of index.ignoredBy(rules)) index.delete(path);
  index.save();
  if (lastRules !== rulesNow) replaceFile(rulesFile, rulesNow);
  return index.digest();
}
