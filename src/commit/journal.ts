import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { replaceDurably } from "../disk/files";
import { readJson } from "../disk/json";
import { transactionIdSchema, transactionSchema } from "../model/transaction";
import { stepSchema } from "./plan";

const entrySchema = z.object({
  transaction: transactionIdSchema,
  steps: z.array(stepSchema),
  /** Published once the steps have all been taken, and never otherwise. */
  records: z.array(transactionSchema),
});
export type JournalEntry = z.infer<typeof entrySchema>;

/**
 * The one commit under way in a workspace. Its file's name says which way recovery goes, and renaming
 * that file is the commit point.
 */
export class Journal {
  private readonly undecided: string;
  private readonly decided: string;

  constructor(private readonly folder: string) {
    this.undecided = join(folder, "roll-back.json");
    this.decided = join(folder, "roll-forward.json");
  }

  read(): { entry: JournalEntry; isDecided: boolean } | undefined {
    const undecided = readJson(this.undecided, entrySchema);
    const entry = undecided ?? readJson(this.decided, entrySchema);
    return entry && { entry, isDecided: !undecided };
  }

  async begin(entry: JournalEntry): Promise<void> {
    await replaceDurably(this.undecided, JSON.stringify(entry));
  }

  decide(): void {
    disk.rename(this.undecided, this.decided);
  }

  async sync(): Promise<void> {
    await disk.sync(this.folder);
  }

  /** Synced, as a journal that came back after a power cut would undo later work. */
  async end(): Promise<void> {
    disk.remove(this.undecided);
    disk.remove(this.decided);
    await this.sync();
  }
}
