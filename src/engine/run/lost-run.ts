import { findOwnRepository } from "../../isolate/git";
import { Shadow } from "../../isolate/shadow";
import type { Slot } from "../../isolate/slots";
import type { NewEffect } from "../../model/effect";
import { AnteroomError } from "../../model/errors";
import type { Transaction } from "../../model/transaction";
import { filesOf } from "../records";
import { createTransaction, settle } from "../revise";
import type { Workspace } from "../workspace";
import { Capture, isUndecided } from "./capture";
import { finishRun, scanShadow } from "./finish";
import { readRunRecord, removeRunRecord } from "./run-record";
import { SideEffects } from "./side-effects";

const KILLED: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary:
    "The run was killed. Its files were captured afterwards; its last steps and its exit code are unknown",
};

/** Captures the work of a run whose process died, if this slot had one. Returns its transaction. */
export async function captureLostRun(workspace: Workspace, slot: Slot): Promise<string | undefined> {
  const run = readRunRecord(slot.folder);
  if (!run) return undefined;
  const shadow = Shadow.find(workspace.store, slot.folder, findOwnRepository(workspace.root));
  return workspace.exclusively(async () => {
    const record = isReadable(workspace, run.transaction)
      ? filesOf(workspace, run.transaction).record()
      : undefined;
    if (!shadow || !record) {
      // Without its transaction, what the shadow holds is found as late work when it is next used.
      if (record && isUndecided(record)) await settle(workspace, asLost(record));
      await removeRunRecord(slot.folder);
      return record?.id;
    }
    using capture = new Capture(workspace, shadow, run, []);
    const refusal = scanShadow(shadow);
    await capture.followReviewer();
    const ending = { record: asLost(capture.record()), closing: KILLED, refusal };
    return await finishRun(workspace, shadow, capture, new SideEffects(shadow), ending);
  });
}

/** Holds what was written to an idle shadow, say by a process that outlived its run, before a reset. */
export async function captureLateWork(workspace: Workspace, shadow: Shadow): Promise<void> {
  const deltas = shadow.held.deltas();
  if (deltas.length === 0) return;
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

function isReadable(workspace: Workspace, id: string): boolean {
  try {
    return filesOf(workspace, id).findRecord() !== undefined;
  } catch (error) {
    if (error instanceof AnteroomError && error.code === "damaged") return false;
    throw error;
  }
}
