import { dirname, join } from "node:path";
import type * as z from "zod";
import { disk } from "../disk/disk";
import { copyTree, exists, linkTree, removeTree } from "../disk/files";
import { GitCopy, SHARED_DATA, worktreeData } from "./copy";
import { HELD_PUSHES } from "./held-pushes";
import { type Mirror, mirrorSchema, openMirror, restage, SETUP, stateOf } from "./mirror";
import { objectFiles, pinnedObjects } from "./pinned-objects";
import { type GitState, gitStateSchema, STASH, sameHistory } from "./state";

export const parkedMirrorSchema = mirrorSchema.pick({ baseline: true, earlier: true }).extend({
  /** As the agent left it. */
  state: gitStateSchema,
});
export type ParkedMirror = z.infer<typeof parkedMirrorSchema>;

/** What an agent can leave that changes no ref. */
const LOOSE_ENDS = ["worktrees", "modules", "MERGE_HEAD", "info/sparse-checkout", "logs/HEAD", HELD_PUSHES];

/** Keeps a git directory with every object that it borrows. Undefined if the agent has done nothing there. */
export function parkMirror(mirror: Mirror, folder: string): ParkedMirror | undefined {
  const { baseline, earlier, real, top } = mirror;
  const [gitFolder, state] = [join(top, ".git"), stateOf(mirror)];
  const isAsGiven =
    sameHistory(state, baseline) &&
    state.staged === baseline.staged &&
    state.setup === baseline.setup &&
    !LOOSE_ENDS.some((name) => exists(join(gitFolder, name)));
  if (isAsGiven || !disk.stat(gitFolder)?.isDirectory()) return undefined;
  const [kept, history] = [join(folder, "git"), join(folder, "history")];
  linkTree(gitFolder, kept);
  linkTree(pinnedObjects(mirror), history);
  const [objects, pinned] = [join(real.commonFolder, "objects"), new Set(objectFiles(history))];
  for (const name of objectFiles(objects).filter((name) => !pinned.has(name)))
    linkTree(join(objects, name), join(history, name));
  const alternates = join(kept, "objects", "info", "alternates");
  if (disk.stat(dirname(alternates))?.isDirectory()) {
    removeTree(alternates);
    disk.append(alternates, `../../history\n${objects}\n`);
  }
  return { baseline, earlier, state };
}

/**
 * Brings parked work into a fresh mirror. What the agent had changed comes back as it was, with the same
 * commit ids, and everything else is as the user has it now.
 */
export function restoreMirror(mirror: Mirror, parked: ParkedMirror, folder: string): Mirror {
  const { baseline, state } = parked;
  const [kept, gitFolder] = [join(folder, "git"), join(mirror.top, ".git")];
  const replace = (from: string, names: readonly string[]): void => {
    for (const name of names) removeTree(join(gitFolder, name));
    for (const name of names) copyTree(join(from, name), join(gitFolder, name));
  };
  linkTree(join(folder, "history"), pinnedObjects(mirror));
  const ownHead = hasOwnHead(parked, kept);
  const handled = [...SHARED_DATA, ...SETUP, ...worktreeData(kept), "logs", "index.lock"];
  for (const name of disk.list(kept).filter((name) => !handled.includes(name)))
    copyTree(join(kept, name), join(gitFolder, name));

  using git = openMirror(mirror);
  git.lines(["update-ref", "--no-deref", "--stdin"], refChanges(parked, ownHead));
  replace(git.gitFolder, ["packed-refs", "refs", "reftable"]);
  if (!ownHead && state.staged !== baseline.staged) {
    using old = new GitCopy(dirname(mirror.borrowed), kept);
    restage(old, mirror);
  }
  if (ownHead) replace(kept, [...worktreeData(gitFolder), ...worktreeData(kept), "info/sparse-checkout"]);
  if (hasOwnStashes(parked)) replace(kept, [`logs/${STASH}`]);
  if (state.setup !== baseline.setup) replace(kept, SETUP);
  for (const name of ["heads", "remotes"]) replace(kept, [`logs/refs/${name}`]);

  const tips = [...new Set([...(parked.earlier?.tips ?? []), ...Object.values(baseline.refs)])];
  const head = ownHead ? (parked.earlier?.head ?? baseline.refs.HEAD) : undefined;
  const origin = ownHead
    ? (parked.earlier?.origin ?? { branch: baseline.branch, refs: baseline.refs })
    : undefined;
  return { ...mirror, earlier: { head, tips, origin } };
}

/** If not, HEAD follows the user. */
function hasOwnHead({ baseline, state, earlier }: ParkedMirror, kept: string): boolean {
  const isMoved = state.branch !== baseline.branch || state.refs.HEAD !== baseline.refs.HEAD;
  const isUnderWay = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"].some((name) =>
    exists(join(kept, name)),
  );
  return isMoved || (isUnderWay && state.staged !== baseline.staged) || earlier?.head !== undefined;
}

function hasOwnStashes({ baseline, state }: ParkedMirror): boolean {
  return state.stashes.join() !== baseline.stashes.join();
}

function refChanges({ baseline, state }: ParkedMirror, ownHead: boolean): string {
  const isOwn = (name: string): boolean =>
    state.refs[name] !== baseline.refs[name] || (ownHead && name === `refs/heads/${state.branch}`);
  const namesIn = ({ refs }: GitState): string[] =>
    Object.keys(refs).filter((name) => !name.endsWith("HEAD"));
  return [...new Set([baseline, state].flatMap(namesIn))]
    .filter(isOwn)
    .map((name) => (state.refs[name] ? `update ${name} ${state.refs[name]}\n` : `delete ${name}\n`))
    .join("");
}
