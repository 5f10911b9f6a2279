import { digestOf } from "../../diff/digest";
import { openTransaction, revise } from "../../engine/revise";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Locked } from "../../engine/workspace";
import { changesAmong, type Delta } from "../../model/change";
import { type FileState, sameState } from "../../model/file-state";
import type { WorkspacePath } from "../../model/paths";
import type { Progress } from "../../model/transaction";
import type { WorktreeWork } from "../../shadow/worktrees";

/**
 * Holds the agent's edits in a worktree of its own as a transaction beside `main`. A review does not reach
 * back into the worktree, so once the reviewer has had a hand in one, what follows makes another.
 */
export async function holdWorktree(
  locked: Locked,
  main: StoredTransaction,
  { path, deltas }: WorktreeWork,
  inMain: readonly Delta[],
  progress: Progress,
): Promise<void> {
  const { task, workspace } = main;
  const all = [...task.transactions.values()].filter(({ worktree }) => worktree === path);
  const last = all.at(-1);
  const open = last?.isInHand && last.authored.author === "agent" ? last : undefined;
  const reviewed = all.flatMap((stored) => {
    const agents = [...stored.revisions.values()].findLast(({ author }) => author === "agent");
    return stored === open ? [] : workspace.contents.of(stored, agents).deltas;
  });
  // What the agent has merged into its main working tree is reviewed there.
  const merged = new Map(inMain.map(({ path, after }) => [path, after]));
  const fresh = since(reviewed, deltas).filter(({ path, after }) => !isState(merged.get(path), after));

  if (open) {
    const isSame = digestOf(fresh) === open.authored.digest && progress.progress === open.progress.progress;
    const progressed = { type: "progressed", transaction: open.id, to: progress } as const;
    if (!isSame) await revise(locked, open, { author: "agent", deltas: fresh }, progressed);
  } else if (fresh.length > 0) {
    const { id } = await openTransaction(locked, task, { deltas: fresh, progress, worktree: path });
    const summary = `The agent made these edits in a git worktree of its own, ${path}, and has not merged them`;
    task.note({ type: "doubted", transaction: id, summary });
    main.log([
      { kind: "git", origin: "scan", summary: `Its edits in the worktree ${path} are held as ${id}` },
    ]);
  }
}

/** `earlier` is in the order of time, and `now` starts from where the first of them did. */
function since(earlier: readonly Delta[], now: readonly Delta[]): Delta[] {
  const steps = new Map<WorkspacePath, Delta>();
  for (const { path, before, after } of earlier)
    steps.set(path, { path, before: after, after: steps.get(path)?.after ?? before });
  for (const delta of now)
    steps.set(delta.path, { ...delta, before: steps.get(delta.path)?.before ?? delta.before });
  return changesAmong(steps);
}

function isState(state: FileState | undefined, other: FileState): boolean {
  return state !== undefined && sameState(state, other);
}
