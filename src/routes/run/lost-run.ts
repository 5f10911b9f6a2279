import { unlessDamaged } from "../../disk/json";
import { filesOf } from "../../engine/records";
import { createTransaction, settle } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { isHeld } from "../../model/states";
import type { Isolation, Transaction } from "../../model/transaction";
import { SHADOW_ONLY, Shadow } from "../../shadow/shadow";
import { Slot } from "../../shadow/slot";
import { Capture, isUndecided, runRecordSchema } from "./capture";
import { finishRun } from "./finish";

const KILLED: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary:
    "The run was killed. Its files were captured afterwards; its last steps and its exit code are unknown",
};

/** Captures the work of a run whose process died, if this slot had one. Returns its transaction, if it holds any. */
export async function captureLostRun(workspace: Workspace, slot: Slot): Promise<string | undefined> {
  if (!Slot.hasOwner(slot.folder)) return undefined;
  const run = slot.readOwner(runRecordSchema);
  const shadow = Shadow.reopen(slot);
  if (typeof shadow === "string")
    workspace.host.notify(`A run was killed, and its shadow is damaged. Its files are kept at ${shadow}.`);
  return workspace.exclusively(async () => {
    const record = run && unlessDamaged(() => filesOf(workspace, run.transaction).findRecord());
    if (!run || !(shadow instanceof Shadow) || !record) {
      // Without its transaction, what the shadow holds is found as late work when it is next used.
      if (record && isUndecided(record)) await settle(workspace, asLost(record));
      await slot.clearOwner();
      return record?.stats.files ? record.id : undefined;
    }
    using capture = new Capture(workspace, shadow, run, []);
    const scan = shadow.scan(SHADOW_ONLY);
    capture.log((await capture.sync(scan)).effects);
    const ending = { record: asLost(capture.record()), closing: KILLED, refusal: scan.refusal };
    const id = await finishRun(workspace, shadow, capture, ending);
    const { state, leftOut } = filesOf(workspace, id).record();
    return isHeld(state) || leftOut ? id : undefined;
  });
}

/** Holds what was written to an idle shadow, say by a process that outlived its run, before a reset. */
export async function captureLateWork(
  workspace: Workspace,
  isolation: Isolation,
  deltas: Delta[] | string,
): Promise<void> {
  if (typeof deltas === "string") return workspace.host.notify(deltas);
  // Files that have only gone are a cleaner's doing, not anybody's work.
  if (deltas.every(({ after }) => after.kind === "absent")) return;
  const route = { kind: "run", runId: "", isolation, progress: "lost" } as const;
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
