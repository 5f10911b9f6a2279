import { Journal } from "../commit/journal";
import type { Recovery } from "../commit/recover";
import { concludeApprovals } from "../engine/approval";
import type { Workspace } from "../engine/workspace";
import { Slot } from "../shadow/slot";
import { captureLostRun } from "./run/lost-run";

export interface Recovered {
  /** An interrupted commit or undo. */
  write: Recovery | null;
  /** The transactions of runs that were killed. */
  runs: string[];
}

/** Every front end calls this when it starts. With nothing to recover it takes no lock and writes nothing. */
export async function recoverWorkspace(workspace: Workspace): Promise<Recovered> {
  const { store } = workspace;
  const write =
    new Journal(store.journalFolder).read() && (await workspace.write(({ recovery }) => recovery));
  const runs: string[] = [];
  for (const folder of Slot.folders(store).filter(Slot.hasOwner)) {
    using slot = Slot.tryTake(store, folder);
    const id = slot && (await captureLostRun(workspace, slot));
    if (id) runs.push(id);
  }
  await concludeApprovals(workspace);
  return { write: write ?? null, runs };
}
