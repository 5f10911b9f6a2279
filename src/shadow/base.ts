import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { hashBytes } from "../disk/read-state";
import type { IgnoreRules } from "../git/ignore-rules";
import { ABSENT, type FileState, fileStateSchema } from "../model/file-state";
import { byPath, nameOf, type WorkspacePath } from "../model/paths";
import { entrySchema, StampIndex } from "./stamp-index";

export const BASE_FILES = { log: "base.log", pack: "base.pack" };
const SLACK_BYTES = 64 * 1024 * 1024;

export const baseEntrySchema = entrySchema.extend({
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

  /** Of the names, modes and content of its files. */
  digest(): string {
    const folders = this.folders().sort(byPath);
    return hashBytes(folders.map(({ summary }) => summary.content).join(""));
  }

  /** Scans ask the ignore rules only about new paths. When this changes, the known ones must be asked about. */
  hashRules(rules: IgnoreRules): string {
    const ruleFiles = this.outline()
      .filter(({ path }) => nameOf(path) === ".gitignore")
      .sort(byPath);
    return hashBytes(JSON.stringify([rules.outerRules(), ruleFiles.map(({ path, state }) => [path, state])]));
  }

  ignoredBy(rules: IgnoreRules, entries = this.all()): BaseEntry[] {
    return entries.filter(({ path, state }) => rules.ignores(path, state.kind === "directory"));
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

const BUFFER_BYTES = 1024 * 1024;

/** The content of a base, end to end in one file. It is never synced, so readers check the hash. */
export class BasePack {
  private writtenBytes: number;
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private unwrittenBytes = 0;

  constructor(private readonly file: string) {
    this.writtenBytes = disk.stat(file)?.size ?? 0;
  }

  get size(): number {
    return this.writtenBytes + this.unwrittenBytes;
  }

  /** Returns where the bytes start. */
  add(bytes: Uint8Array): number {
    const start = this.size;
    for (let rest = bytes; rest.length > 0; ) {
      if (this.unwrittenBytes === BUFFER_BYTES) this.write();
      const part = rest.subarray(0, BUFFER_BYTES - this.unwrittenBytes);
      this.buffer.set(part, this.unwrittenBytes);
      this.unwrittenBytes += part.length;
      rest = rest.subarray(part.length);
    }
    return start;
  }

  read(start: number, length: number): Iterable<Uint8Array> {
    this.write();
    return disk.stat(this.file) ? disk.chunks(this.file, start, length) : [];
  }

  write(): void {
    if (this.unwrittenBytes > 0) disk.append(this.file, this.buffer.subarray(0, this.unwrittenBytes));
    this.writtenBytes = this.size;
    this.unwrittenBytes = 0;
  }
}
