import { join } from "node:path";
import { exists } from "../../disk/files";
import { unlessDamaged } from "../../disk/json";
import { filesOf } from "../../engine/records";
import { createTransaction, settle } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import { findOwnRepository } from "../../git/git";
import type { NewEffect } from "../../model/effect";
import { isHeld } from "../../model/states";
import type { Transaction } from "../../model/transaction";
import { moveInto } from "../../shadow/keep";
import { readRunRecord, removeRunRecord, runRecordPath } from "../../shadow/run-record";
import { Shadow, scanShadow } from "../../shadow/shadow";
import { SideEffects } from "../../shadow/side-effects";
import type { Slot } from "../../shadow/slots";
import { Capture, isUndecided } from "./capture";
import { finishRun } from "./finish";

const KILLED: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary:
    "The run was killed. Its files were captured afterwards; its last steps and its exit code are unknown",
};

/** Captures the work of a run whose process died, if this slot had one. Returns its transaction, if it holds any. */
export async function captureLostRun(workspace: Workspace, slot: Slot): Promise<string | undefined> {
  if (!exists(runRecordPath(slot.folder))) return undefined;
  const run = unlessDamaged(() => readRunRecord(slot.folder));
  const shadow = Shadow.find(workspace.store, slot.folder, findOwnRepository(workspace.root));
  return workspace.exclusively(async () => {
    const record = run && unlessDamaged(() => filesOf(workspace, run.transaction).findRecord());
    const tree = join(slot.folder, "tree");
    if (!shadow && exists(tree)) {
      const kept = moveInto(workspace.store.setAsideFolder, tree, "tree");
      workspace.host.notify(`A run was killed, and its shadow is damaged. Its files are kept at ${kept}.`);
    }
    if (!run || !shadow || !record) {
      // Without its transaction, what the shadow holds is found as late work when it is next used.
      if (record && isUndecided(record)) await settle(workspace, asLost(record));
      await removeRunRecord(slot.folder);
      return record?.stats.files ? record.id : undefined;
    }
    using capture = new Capture(workspace, shadow, run, []);
    const refusal = scanShadow(shadow);
    await capture.followReviewer();
    const ending = { record: asLost(capture.record()), closing: KILLED, refusal };
    const id = await finishRun(workspace, shadow, capture, new SideEffects(shadow), ending);
    const { state, leftOut } = filesOf(workspace, id).record();
    return isHeld(state) || leftOut ? id : undefined;
  });
}

/** Holds what was written to an idle shadow, say by a process that outlived its run, before a reset. */
export async function captureLateWork(workspace: Workspace, shadow: Shadow): Promise<void> {
  const deltas = shadow.held.deltas();
  // Files that have only gone are a cleaner's doing, not anybody's work.
  if (deltas.every(({ after }) => after.kind === "absent")) return;
  const route = { kind: "run", runId: "", isolation: shadow.isolation, progress: "lost" } as const;
  const summary =
    "These changes were made in a shadow after its run had ended, so nothing is known of their cause";
  const { id, state } = await workspace.exclusively(() =>
    createTransaction(workspace, { agent: "unknown", route, request: null }, deltas, [
      { kind: "gap", origin: "anteroom", summary },
    ]),
  );
  if (state !== "empty")
    workspace.host.notify(`Files were written after the last run had ended. They are held as ${id}.`);
}

function asLost(record: Transaction): Transaction {
  return record.route.kind === "run" ? { ...record, route: { ...record.route, progress: "lost" } } : record;
}
