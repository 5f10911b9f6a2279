import { mergeStates } from "../../commit/rebase";
import type { TreeView } from "../../disk/tree-view";
import { entryChanges } from "../../git/log";
import { asFile, asGitKeeps } from "../../git/quarantine";
import { changesAmong, type Delta, isChange } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { ABSENT, DIRECTORY, type FileState, sameState } from "../../model/file-state";
import type { RepositoryMove } from "../../model/git-work";
import { ancestorsOf } from "../../model/paths";
import { type Bench, carry, deltasBetweenTrees, type History } from "./history";

/** What is written to the workspace: the reviewed change, and what a checkout of the other commits changes. */
export function filesToWrite(
  bench: Bench,
  history: History,
  workspace: TreeView,
  chosen: readonly Delta[],
): Delta[] {
  const { git, blobs, prefix } = bench;
  const deltas = new Map(chosen.map((delta) => [delta.path, delta]));
  const checkedOut = deltasBetweenTrees(
    bench,
    git.treeOf(history.users.commit),
    history.tree,
    (path) => history.foreign.has(path) && !bench.isSparseGap(path),
  );
  for (const { path: inner, before, after } of checkedOut.filter(isChange)) {
    if (!inner.startsWith(prefix))
      throw new AnteroomError(
        "conflict",
        `Checking out the agent's branch would change ${inner}, which is outside the workspace.`,
      );
    const path = inner.slice(prefix.length);
    const present = deltas.get(path)?.before ?? workspace.state(path, blobs.putFile);
    // A file that the user has not changed is simply as the commit has it.
    const isClean = sameState(asGitKeeps(present), before);
    const merged = isClean
      ? withModeOf(present, after)
      : mergeStates(blobs, before, asFile(deltas.get(path)?.after ?? present), after);
    if (typeof merged === "string")
      throw new AnteroomError(
        "conflict",
        `Checking out the agent's branch conflicts with your uncommitted ${path} (${merged}). Commit or stash that first.`,
      );
    deltas.set(path, { path, before: present, after: merged });
  }
  for (const { path, after } of [...deltas.values()]) {
    for (const folder of ancestorsOf(path).filter(
      (folder) => history.foreign.has(prefix + path) && !deltas.has(folder),
    )) {
      // A folder that still holds other files is left where it is.
      if (after.kind === "absent" && workspace.stat(folder)?.isDirectory() && !isNeeded(folder, deltas))
        deltas.set(folder, { path: folder, before: DIRECTORY, after: ABSENT });
      if (after.kind !== "absent" && !workspace.stat(folder))
        deltas.set(folder, { path: folder, before: ABSENT, after: DIRECTORY });
    }
  }
  return changesAmong(deltas);
}

/** The index follows the new commit, and keeps what the user has staged. `tree` is to be kept with the commits. */
export function indexToWrite(
  bench: Bench,
  history: History,
  workspace: TreeView,
  written: readonly Delta[],
): { index: RepositoryMove["index"]; tree: string } {
  const { git, blobs, prefix } = bench;
  const [committed, staged] = [git.treeOf(history.users.commit), git.stagedTree()];
  const landing = new Set(entryChanges(git, committed, history.tree).map(({ path }) => path));
  const both = deltasBetweenTrees(bench, committed, staged, (path) => landing.has(path));
  const tree = carry(bench, history.tree, both, ({ path, after }, inCommit) => {
    // The agent built on that very version, so the commit has taken its place.
    const inWorkspace = path.startsWith(prefix) && workspace.state(path.slice(prefix.length), blobs.putFile);
    if (inWorkspace && sameState(asGitKeeps(inWorkspace), after)) return inCommit;
    throw new AnteroomError(
      "conflict",
      `What you have staged of ${path} conflicts with the commit. Commit or unstage it first.`,
    );
  });
  const arriving = new Set(written.map(({ path }) => prefix + path));
  const index = entryChanges(git, staged, tree)
    .filter(({ path }) => landing.has(path))
    .map((entry) =>
      bench.isSparseGap(entry.path) && !arriving.has(entry.path) ? { ...entry, isSkipped: true } : entry,
    );
  return { index, tree };
}

function isNeeded(folder: string, deltas: ReadonlyMap<string, Delta>): boolean {
  return [...deltas.values()].some(
    ({ path, after }) => after.kind !== "absent" && path.startsWith(`${folder}/`),
  );
}

/** Git knows only the run bit, so the rest of a mode stays. */
function withModeOf(present: FileState, wanted: FileState): FileState {
  const isSameKind =
    present.kind === "file" && wanted.kind === "file" && (present.mode & 0o100) === (wanted.mode & 0o100);
  return isSameKind ? { ...wanted, mode: present.mode } : wanted;
}
