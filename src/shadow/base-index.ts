import { join } from "node:path";
import * as z from "zod";
import { ABSENT, type FileState, fileStateSchema } from "../model/file-state";
import type { WorkspacePath } from "../model/paths";
import { BasePack } from "./base-pack";
import { entrySchema } from "./entry";
import { StampIndex } from "./stamp-index";

export const BASE_FILES = { log: "base.log", pack: "base.pack" };
const SLACK_BYTES = 64 * 1024 * 1024;

const baseEntrySchema = entrySchema.extend({
  state: fileStateSchema,
  /** Where the content starts in the pack. Files too large to merge are not packed. */
  packedAt: z.number().optional(),
});
export type BaseEntry = z.infer<typeof baseEntrySchema>;

/**
 * The last state that the workspace and its shadow had in common, path by path, with the content: once
 * both have changed a file, nothing else has it.
 */
export class BaseIndex extends StampIndex<BaseEntry> {
  readonly pack: BasePack;

  constructor(slotFolder: string) {
    super(join(slotFolder, BASE_FILES.log), baseEntrySchema);
    this.pack = new BasePack(join(slotFolder, BASE_FILES.pack));
  }

  stateOf(path: WorkspacePath): FileState {
    return this.get(path)?.state ?? ABSENT;
  }

  /** Whether the pack is mostly content that nothing names any more. */
  isBloated(): boolean {
    const live = this.folders().reduce((sum, { summary }) => sum + summary.bytes, 0);
    return this.pack.size > 3 * live + SLACK_BYTES;
  }

  override save(): void {
    this.pack.write();
    super.save();
  }
}
