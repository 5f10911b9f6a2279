import { join } from "node:path";
import { disk } from "../../disk/disk";
import { hasListener } from "../../engine/feedback";
import { addToLedger, filesOf } from "../../engine/records";
import { settle } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import type { Transaction } from "../../model/transaction";
import { liveClaims } from "../../store/claim";

/** Names the transactions that sessions have taken on, so that finding a dead one's reads no others. */
function marksFolder({ store }: Workspace): string {
  return join(store.folder, "staging");
}

export function markTakenOn(workspace: Workspace, id: string): void {
  disk.ensureFolder(marksFolder(workspace));
  disk.append(join(marksFolder(workspace), id), "");
}

/** The transaction itself, or after partial commits the one that holds the rest. */
function remainderOf(workspace: Workspace, record: Transaction): Transaction {
  const rest = record.restIn === undefined ? undefined : filesOf(workspace, record.restIn).findRecord();
  return rest ? remainderOf(workspace, rest) : record;
}

/** Puts up for review what ended or dead sessions left unsubmitted. With none, it takes no lock. */
export async function releaseUnfinished(workspace: Workspace): Promise<void> {
  const folder = marksFolder(workspace);
  const isLeft = (id: string): boolean => liveClaims(filesOf(workspace, id).listeners).length === 0;
  if (!disk.list(folder).some(isLeft)) return;
  await workspace.exclusively(async () => {
    for (const id of disk.list(folder).filter(isLeft)) {
      const marked = filesOf(workspace, id).findRecord();
      if (marked) await release(workspace, remainderOf(workspace, marked));
      disk.remove(join(folder, id));
    }
  });
}

/** It cannot be auto-applied, as a session never has a request from the user. */
async function release(workspace: Workspace, record: Transaction): Promise<void> {
  const { id, state, route } = record;
  const isUnfinished =
    route.kind === "staging" && !route.submitted && (state === "open" || state === "empty");
  if (!isUnfinished || hasListener(workspace, record)) return;
  const summary = "The agent's session ended before it submitted this, so the work may be unfinished";
  addToLedger(workspace, id, [{ kind: "gap", origin: "anteroom", summary }]);
  await settle(workspace, { ...record, route: { kind: "staging", submitted: true } });
}
