import { disk } from "../disk/disk";
import { contentOfBytes, readState } from "../disk/read-state";
import { matches } from "../disk/stamp";
import { TreeView } from "../disk/tree-view";
import { isChange } from "../model/change";
import { sameState } from "../model/file-state";
import type { WorkspaceChange } from "./tracked-files";
import type { ShadowTree } from "./tree";

const LARGEST_BYTES = 1024 * 1024;

/**
 * The changes in the workspace to small ignored files that stand alone, such as `.env`. They have no base, so
 * each one's clone is all that is left of its old content. Call it before the clones are brought up to date.
 */
export function changesBehindClones({ root, store, held, tracked, ignored }: ShadowTree): WorkspaceChange[] {
  const [shadow, workspace] = [new TreeView(root), new TreeView(store.root)];
  const paths = new Set([held, tracked].flatMap(({ scanner }) => scanner.pathsWith("ignored")));
  return [...paths].flatMap((path) => {
    const [stamp, real] = [ignored.originalOf(path), workspace.stat(path)];
    if (!stamp || matches(stamp, real) || (real && (!real.isFile() || real.size > LARGEST_BYTES))) return [];
    const clone = shadow.stat(path);
    if (!clone?.isFile() || clone.size > LARGEST_BYTES) return [];
    const change = workspace.ifReadable((): WorkspaceChange => {
      const bytes = disk.read(shadow.absolute(path));
      const before = readState(shadow.absolute(path), clone, () => contentOfBytes(bytes));
      const after = workspace.state(path);
      const keep = (): boolean => {
        store.blobs.put(bytes);
        return sameState(after, readState(workspace.absolute(path), undefined, store.blobs.putFile));
      };
      return { path, before, after, store: keep };
    });
    return change && isChange(change) ? [change] : [];
  });
}
