import { isDeepStrictEqual } from "node:util";
import { removeTree } from "../../disk/files";
import { addToLedger, filesOf } from "../../engine/records";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import { AnteroomError } from "../../model/errors";
import type { Transaction } from "../../model/transaction";
import type { Shadow } from "../../shadow/shadow";
import type { Capture, RunRoute } from "./capture";

export type Progress = Pick<RunRoute, "progress" | "exitCode" | "hooked" | "interrupted">;

export interface Ending {
  /** The run's present transaction, marked as over. */
  record: Transaction;
  /** The ledger's word on how the run ended. */
  closing: NewEffect;
  /** Why the last scan of the shadow could not be taken in. */
  refusal: AnteroomError | undefined;
}

/** Lists and keeps what no commit will carry. It runs under the same lock as the revision that it goes with. */
export async function recordSideEffects(
  workspace: Workspace,
  capture: Capture,
  shadow: Shadow,
  isLast: boolean,
): Promise<void> {
  const files = filesOf(workspace, capture.id);
  const { effects, ...leftOut } = shadow.snapshot().leftOut(files.kept, isLast);
  if (effects.length === 0 && isDeepStrictEqual(leftOut, files.leftOut())) return;
  await workspace.store.blobs.flush();
  await files.writeLeftOut(leftOut);
  if (effects.length === 0) return;
  capture.log(effects);
  const record = capture.record();
  await capture.update({ ...record, leftOut: (record.leftOut ?? 0) + effects.length });
}

/**
 * Captures a scanned shadow whose agent has gone, and frees it for the next run. Returns the transaction to
 * show: the last one, unless that is an unused successor. The caller holds the lock.
 */
export async function finishRun(
  workspace: Workspace,
  shadow: Shadow,
  capture: Capture,
  ending: Ending,
): Promise<string> {
  if (ending.refusal) {
    // Past a limit, the whole tree is kept as it is, and the slot starts afresh.
    const summary = `${ending.refusal.message} Its whole working tree is kept at ${shadow.slot.setAside(shadow.root)}.`;
    await filesOf(workspace, capture.id).writeLeftOut({ ignored: [], uncarried: [summary] });
    capture.log([{ kind: "gap", origin: "scan", summary }]);
    await capture.update({ ...ending.record, leftOut: 1 });
    await shadow.slot.clearOwner();
    throw new AnteroomError("invalid", summary);
  }
  await capture.save(ending.record);
  await recordSideEffects(workspace, capture, shadow, true);
  capture.log([ending.closing]);
  await shadow.release();

  const { state, revision, leftOut } = capture.record();
  if (!capture.previous || state !== "empty" || revision > 1 || leftOut) return capture.id;
  removeTree(filesOf(workspace, capture.id).folder);
  addToLedger(workspace, capture.previous.id, [ending.closing]);
  return capture.previous.id;
}
