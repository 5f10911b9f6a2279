import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { foldersUpToTop } from "../disk/checkout";
import { exists, pathWithin, realPathSoFar } from "../disk/files";
import { findOwnRepository } from "../git/git";
import { POLICY_PATH } from "../model/policy";
import { locateStateFolder } from "../store/state-folder";
import { Store } from "../store/store";
import { hasMoved } from "./moved-workspace";

/**
 * The workspace meant by someone standing in `folder`: the top of their git repository, or the folder itself if it
 * belongs to none. A folder on the way up that has been used as a workspace, or has a policy, stays one.
 */
export function findWorkspaceRoot(folder: string, stateFolder = locateStateFolder()): string {
  const start = realPathSoFar(resolve(folder));
  const folders = foldersUpToTop(start);
  const top = folders.pop();
  if (top === undefined || top === start) return start;
  const own = folders.find((each) => {
    const store = new Store(stateFolder, each);
    return store.isUsed() || exists(join(each, POLICY_PATH)) || hasMoved(store);
  });
  if (own) return own;
  // A repository of dotfiles has every project under it, and is none of them.
  const isHome = [realPathSoFar(homedir()), stateFolder].some((each) => pathWithin(top, each) !== undefined);
  return !isHome && findOwnRepository(start)?.top === top ? top : start;
}
