import { join } from "node:path";
import { openTransaction, refresh } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { AnteroomError, hasErrno, messageOf } from "../../model/errors";
import { isHeld } from "../../model/states";
import type { Sandbox } from "../../sandbox/sandbox";
import { SHADOW_ONLY, Shadow } from "../../shadow/shadow";
import { Slot } from "../../shadow/slot";
import { Capture, ownerSchema } from "./capture";
import { routeIn } from "./ledger-entries";

const LOST = { progress: "lost" } as const;
const KILLED: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary:
    "The run was killed. Its files were captured afterwards; its last steps and its exit code are unknown",
};

/** Captures the work of a run whose process died, if this slot had one. Returns its transaction, if it holds any. */
export async function captureLostRun(workspace: Workspace, slot: Slot): Promise<string | undefined> {
  return Slot.hasOwner(slot.folder) ? keepingWorkSafe(slot, () => captureOwned(workspace, slot)) : undefined;
}

/** A capture that fails, say on a full disk, leaves the work in its slot. The user must hear that. */
export async function keepingWorkSafe<T>(slot: Slot, capture: () => Promise<T>): Promise<T> {
  try {
    return await capture();
  } catch (error) {
    if (!Slot.hasOwner(slot.folder)) throw error;
    const isFull = hasErrno(error, "ENOSPC", "EDQUOT");
    const cause = isFull ? "the disk is full" : messageOf(error).replace(/\.$/, "");
    throw new AnteroomError(
      "failed",
      `The run's changes could not be stored: ${cause}. The work is safe in ${join(slot.folder, "tree")}. ${isFull ? "Free some space" : "Mend that"}, then run "anteroom recover".`,
      { cause: error },
    );
  }
}

async function captureOwned(workspace: Workspace, slot: Slot): Promise<string | undefined> {
  const owner = slot.readOwner(ownerSchema);
  const shadow = Shadow.reopen(slot);
  if (typeof shadow === "string")
    workspace.host.notify(`A run was killed, and its shadow is damaged. Its files are kept at ${shadow}.`);
  const scan = shadow instanceof Shadow ? shadow.scanLast(SHADOW_ONLY) : undefined;
  const id = await workspace.write(async (locked) => {
    const stored = owner && workspace.tasks.findTransaction(owner.transaction);
    if (!stored || !(shadow instanceof Shadow) || !scan) {
      // Without its transaction, what the shadow holds is found as late work when it is next used.
      await stored?.task.record(locked, { type: "progressed", transaction: stored.id, to: LOST });
      await slot.clearOwner();
      return stored?.id;
    }
    const capture = new Capture(shadow, stored, owner.revision, owner.outlived);
    if (owner.outlived === undefined) {
      await capture.sync(locked, scan);
      return capture.finish(locked, scan, { to: LOST }, KILLED);
    }
    if (!stored.task.isRunning) await capture.takeInLateWork(locked, scan);
    return capture.stored.id;
  });
  const found = id === undefined ? undefined : await refresh(workspace, id);
  return found && owner?.outlived === undefined && (isHeld(found.state) || found.hasLeftOut) ? id : undefined;
}

/** Holds what was written to an idle shadow, say by a process that outlived its run, before a reset. */
export async function captureLateWork(
  workspace: Workspace,
  sandbox: Sandbox,
  deltas: Delta[] | string,
): Promise<void> {
  if (typeof deltas === "string") return workspace.host.notify(deltas);
  // Files that have only gone are a cleaner's doing, not anybody's work.
  if (deltas.every(({ after }) => after.kind === "absent")) return;
  const summary =
    "These changes were made in a shadow after its run had ended, so nothing is known of their cause";
  const preamble: NewEffect[] = [{ kind: "gap", origin: "anteroom", summary }];
  const { id } = await workspace.write((locked) => {
    const task = workspace.tasks.start(locked, { agent: "unknown", route: routeIn(sandbox), preamble }, null);
    return openTransaction(locked, task, { deltas, progress: LOST });
  });
  const { state } = await refresh(workspace, id);
  if (state !== "empty")
    workspace.host.notify(`Files were written after the last run had ended. They are held as ${id}.`);
}
