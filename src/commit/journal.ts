import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { replaceDurably } from "../disk/files";
import { readJson } from "../disk/json";
import { TEMPORARY_PREFIX } from "../disk/swap";
import { moveSchema } from "../model/change";
import { logEntrySchema } from "../model/events";
import { repositoryMoveSchema } from "../model/git-work";
import { idSchema } from "../model/id";
import { stepSchema } from "./plan";

const entrySchema = z.object({
  transaction: idSchema,
  steps: z.array(stepSchema),
  /** Made once the steps stand. */
  moves: z.array(moveSchema).optional(),
  /** Made after the steps, and taken back before them. */
  repository: repositoryMoveSchema.optional(),
  /** Each is appended to its task's log once the steps have all been taken, and never otherwise. */
  decisions: z.array(z.object({ task: idSchema, entry: logEntrySchema })),
});
export type JournalEntry = z.infer<typeof entrySchema>;

const FILE_NAME = /^([a-z0-9]{6})\.roll-(back|forward)\.json$/;
const WAY_OUT = `A commit was interrupted and may be half written. Look in the workspace for files named ${TEMPORARY_PREFIX}*: those that end in .old are earlier versions. Then delete the damaged file to go on.`;

interface Heading {
  entry: Pick<JournalEntry, "transaction">;
  isDecided: boolean;
}

/**
 * The one commit under way in a workspace. Its file's name says which way recovery goes, and renaming
 * that file is the commit point.
 */
export class Journal {
  constructor(private readonly folder: string) {}

  /** From the file's name alone, so it needs no lock and outlives damage to the file. */
  read(): Heading | undefined {
    for (const name of disk.list(this.folder)) {
      const [, transaction, direction] = FILE_NAME.exec(name) ?? [];
      if (transaction) return { entry: { transaction }, isDecided: direction === "forward" };
    }
    return undefined;
  }

  readWhole(): { entry: JournalEntry; isDecided: boolean } | undefined {
    const heading = this.read();
    if (!heading) return undefined;
    const entry = readJson(this.pathOf(heading), entrySchema, WAY_OUT);
    return entry && { ...heading, entry };
  }

  async begin(entry: JournalEntry): Promise<void> {
    // Whoever ended the last one may have died before syncing, and a power cut must never leave two.
    await this.sync();
    await replaceDurably(this.pathOf({ entry, isDecided: false }), JSON.stringify(entry));
  }

  decide(entry: Heading["entry"]): void {
    disk.rename(this.pathOf({ entry, isDecided: false }), this.pathOf({ entry, isDecided: true }));
  }

  async sync(): Promise<void> {
    await disk.sync(this.folder);
  }

  /** Synced, as a journal that came back after a power cut would undo later work. */
  async end(): Promise<void> {
    for (const name of disk.list(this.folder)) disk.remove(join(this.folder, name));
    await this.sync();
  }

  pathOf({ entry, isDecided }: Heading): string {
    return join(this.folder, `${entry.transaction}.roll-${isDecided ? "forward" : "back"}.json`);
  }
}
