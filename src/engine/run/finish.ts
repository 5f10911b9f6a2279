import { basename } from "node:path";
import { removeTree } from "../../disk/files";
import { WHOLE_TREE } from "../../isolate/scanner";
import type { Shadow } from "../../isolate/shadow";
import { AnteroomError } from "../../model/errors";
import type { Transaction } from "../../model/transaction";
import { filesOf } from "../records";
import type { Workspace } from "../workspace";
import { type Capture, isUndecided, type RunRoute } from "./capture";
import { removeRunRecord } from "./run-record";
import { moveInto, type SideEffects } from "./side-effects";

export type Progress = Pick<RunRoute, "progress" | "exitCode" | "hooked">;

/** Marks a record as that of a run that is over. */
type Ending = (record: Transaction) => Transaction;

export function withProgress(record: Transaction, progress: Partial<Progress>): Transaction {
  return record.route.kind === "run" ? { ...record, route: { ...record.route, ...progress } } : record;
}

/** Lists and keeps what no commit will carry. Returns how many things the reviewer may want to see. */
export async function recordSideEffects(
  workspace: Workspace,
  capture: Capture,
  sideEffects: SideEffects,
  isLast: boolean,
): Promise<number> {
  const files = filesOf(workspace, capture.id);
  const { effects, leftOut } = sideEffects.observe(files.kept, isLast);
  const isNews = effects.length > 0 || capture.record().leftOut !== undefined;
  if (!isNews) return 0;
  await workspace.store.blobs.flush();
  await files.writeLeftOut(leftOut);
  capture.log(effects);
  return (
    files.effects().filter(({ kind }) => kind === "ignored" || kind === "git").length +
    leftOut.uncarried.length
  );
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

/**
 * Captures a shadow whose agent has gone, and frees it for the next run. Returns the transaction to show:
 * the last one, unless that is an unused successor. The caller holds the lock.
 */
export async function finishRun(
  workspace: Workspace,
  shadow: Shadow,
  capture: Capture,
  sideEffects: SideEffects,
  end: Ending,
): Promise<string> {
  const refusal = scanShadow(shadow);
  if (refusal) return setAside(workspace, shadow, capture, refusal, end);
  shadow.tracked.rescueLateWrites();
  await capture.followReviewer();
  // The side effects come first, so that nothing is ever judged without them.
  const leftOut = (await recordSideEffects(workspace, capture, sideEffects, true)) || undefined;
  await capture.save((record) => end({ ...record, ...(leftOut && { leftOut }) }));
  // In this order, a crash in between captures the work twice rather than never.
  await removeRunRecord(shadow.folder);
  shadow.release();
  shadow.save();

  const { state, revision } = capture.record();
  if (!capture.previous || state !== "empty" || revision > 1 || leftOut) return capture.id;
  removeTree(filesOf(workspace, capture.id).folder);
  return capture.previous.id;
}

/** Past a limit, the whole tree is kept as it is, and the slot starts afresh. */
async function setAside(
  workspace: Workspace,
  shadow: Shadow,
  capture: Capture,
  refusal: AnteroomError,
  end: Ending,
): Promise<never> {
  const kept = moveInto(workspace.store.setAsideFolder, shadow.root, basename(workspace.root));
  const summary = `${refusal.message} Its whole working tree is kept at ${kept}.`;
  const files = filesOf(workspace, capture.id);
  await files.writeLeftOut({ ignored: [], uncarried: [summary] });
  capture.log([{ kind: "gap", origin: "scan", summary }]);
  if (isUndecided(capture.record())) await capture.update((record) => end({ ...record, leftOut: 1 }));
  await removeRunRecord(shadow.folder);
  throw new AnteroomError("invalid", summary);
}
