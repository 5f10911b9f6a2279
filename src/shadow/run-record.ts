import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { replaceDurably } from "../disk/files";
import { readJson } from "../disk/json";
import { transactionIdSchema } from "../model/transaction";

const runRecordSchema = z.object({
  /** The transaction that the shadow's changes go to. */
  transaction: transactionIdSchema,
  /** Its revision that the shadow was last known to have. */
  revision: z.int().min(1),
});
/** Lies in a slot from before the agent starts until its last change has been captured. */
export type RunRecord = z.infer<typeof runRecordSchema>;

export function runRecordPath(slotFolder: string): string {
  return join(slotFolder, "run.json");
}

export function readRunRecord(slotFolder: string): RunRecord | undefined {
  return readJson(runRecordPath(slotFolder), runRecordSchema);
}

export async function writeRunRecord(slotFolder: string, record: RunRecord): Promise<void> {
  await replaceDurably(runRecordPath(slotFolder), JSON.stringify(record));
}

/** Synced, as a record that came back after its shadow was released would read as the agent undoing it all. */
export async function removeRunRecord(slotFolder: string): Promise<void> {
  disk.remove(runRecordPath(slotFolder));
  await disk.sync(slotFolder);
}
