import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { removeTree } from "../../disk/files";
import { WHOLE_TREE } from "../../isolate/scanner";
import type { Shadow } from "../../isolate/shadow";
import type { NewEffect } from "../../model/effect";
import { AnteroomError } from "../../model/errors";
import type { Transaction } from "../../model/transaction";
import { addToLedger, filesOf } from "../records";
import type { Workspace } from "../workspace";
import type { Capture, RunRoute } from "./capture";
import { moveInto } from "./keep";
import { removeRunRecord } from "./run-record";
import type { SideEffects } from "./side-effects";

export type Progress = Pick<RunRoute, "progress" | "exitCode" | "hooked" | "interrupted">;

export interface Ending {
  /** The run's present transaction, marked as over. */
  record: Transaction;
  /** The ledger's word on how the run ended. */
  closing: NewEffect;
  /** Why the last scan of the shadow could not be taken in. */
  refusal: AnteroomError | undefined;
}

/** Undefined, or why the shadow cannot be captured. */
export function scanShadow(shadow: Shadow, paths: readonly string[] = WHOLE_TREE): AnteroomError | undefined {
  try {
    shadow.held.scan(paths);
    return undefined;
  } catch (error) {
    if (error instanceof AnteroomError && error.code === "invalid") return error;
    throw error;
  }
}

/** Lists and keeps what no commit will carry. It runs under the same lock as the revision that it goes with. */
export async function recordSideEffects(
  workspace: Workspace,
  capture: Capture,
  sideEffects: SideEffects,
  isLast: boolean,
): Promise<void> {
  const files = filesOf(workspace, capture.id);
  const { effects, leftOut } = sideEffects.observe(files.kept, isLast);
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
  sideEffects: SideEffects,
  ending: Ending,
): Promise<string> {
  if (ending.refusal) return setAside(workspace, shadow, capture, ending.record, ending.refusal);
  shadow.tracked.rescueLateWrites();
  await capture.save(ending.record);
  await recordSideEffects(workspace, capture, sideEffects, true);
  capture.log([ending.closing]);
  // In this order, a crash in between captures the work twice rather than never.
  await removeRunRecord(shadow.folder);
  shadow.release();
  shadow.save();

  const { state, revision, leftOut } = capture.record();
  if (!capture.previous || state !== "empty" || revision > 1 || leftOut) return capture.id;
  removeTree(filesOf(workspace, capture.id).folder);
  addToLedger(workspace, capture.previous.id, [ending.closing]);
  return capture.previous.id;
}

/** Past a limit, the whole tree is kept as it is, and the slot starts afresh. */
async function setAside(
  workspace: Workspace,
  shadow: Shadow,
  capture: Capture,
  record: Transaction,
  refusal: AnteroomError,
): Promise<never> {
  const kept = moveInto(workspace.store.setAsideFolder, shadow.root, basename(workspace.root));
  const summary = `${refusal.message} Its whole working tree is kept at ${kept}.`;
  await filesOf(workspace, capture.id).writeLeftOut({ ignored: [], uncarried: [summary] });
  capture.log([{ kind: "gap", origin: "scan", summary }]);
  await capture.update({ ...record, leftOut: 1 });
  await removeRunRecord(shadow.folder);
  throw new AnteroomError("invalid", summary);
}
