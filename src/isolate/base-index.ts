import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { exists, replaceFile } from "../disk/files";
import { appendJsonLines, readJsonLines } from "../disk/json";
import { ABSENT, type FileState, fileStateSchema } from "../model/file-state";
import type { WorkspacePath } from "../model/paths";
import { stampSchema } from "./stamp";

const entrySchema = z.object({
  path: z.string(),
  state: fileStateSchema,
  /** Where the content starts in the pack. Files too large to merge are not packed. */
  packedAt: z.number().optional(),
  /** How each side's copy looked when it was last known to equal `state`. */
  workspace: stampSchema,
  shadow: stampSchema,
});
export type BaseEntry = z.infer<typeof entrySchema>;
export type Side = "workspace" | "shadow";

const PACK_BUFFER_BYTES = 4 * 1024 * 1024;
const SLACK_LINES = 1000;
const SLACK_BYTES = 64 * 1024 * 1024;

/**
 * The last state that the workspace and its shadow had in common, path by path, with the content: once
 * both have changed a file, nothing else has it. Both files are only appended to, so a save costs little.
 */
export class BaseIndex {
  private readonly entries = new Map<WorkspacePath, BaseEntry>();
  private readonly unsaved = new Map<WorkspacePath, BaseEntry>();
  private readonly log: string;
  private readonly pack: string;
  private loggedLines: number;
  private packBytes: number;
  private unwritten: Uint8Array[] = [];
  private unwrittenBytes = 0;

  constructor(folder: string) {
    this.log = join(folder, "base.jsonl");
    this.pack = join(folder, "base.pack");
    const lines = readJsonLines(this.log, entrySchema);
    for (const entry of lines) if (entry) this.remember(entry);
    this.loggedLines = lines.length;
    this.packBytes = disk.stat(this.pack)?.size ?? 0;
  }

  get size(): number {
    return this.entries.size;
  }

  get(path: WorkspacePath): BaseEntry | undefined {
    return this.entries.get(path);
  }

  stateOf(path: WorkspacePath): FileState {
    return this.entries.get(path)?.state ?? ABSENT;
  }

  paths(): Iterable<WorkspacePath> {
    return this.entries.keys();
  }

  all(): Iterable<BaseEntry> {
    return this.entries.values();
  }

  set(entry: BaseEntry): void {
    this.remember(entry);
    this.unsaved.set(entry.path, entry);
  }

  /** Returns where the bytes start. */
  addToPack(bytes: Uint8Array): number {
    const start = this.packBytes + this.unwrittenBytes;
    this.unwritten.push(bytes);
    this.unwrittenBytes += bytes.length;
    if (this.unwrittenBytes > PACK_BUFFER_BYTES) this.writePack();
    return start;
  }

  /** The caller checks the hash: the pack is never synced. */
  packedContent({ state, packedAt }: BaseEntry): Iterable<Uint8Array> | undefined {
    if (state.kind !== "file" || packedAt === undefined) return undefined;
    this.writePack();
    return disk.stat(this.pack) ? disk.chunks(this.pack, packedAt, state.size) : [];
  }

  /** Whether the pack is mostly content that nothing names any more. */
  isBloated(): boolean {
    let live = 0;
    for (const { state } of this.all()) if (state.kind === "file") live += state.size;
    return this.packBytes > 3 * live + SLACK_BYTES;
  }

  save(): void {
    this.writePack();
    if (!exists(this.log) || this.loggedLines + this.unsaved.size > 1.5 * this.size + SLACK_LINES) {
      replaceFile(this.log, [...this.all()].map((entry) => `${JSON.stringify(entry)}\n`).join(""));
      this.loggedLines = this.size;
    } else {
      appendJsonLines(this.log, [...this.unsaved.values()]);
      this.loggedLines += this.unsaved.size;
    }
    this.unsaved.clear();
  }

  private remember(entry: BaseEntry): void {
    if (entry.state.kind === "absent") this.entries.delete(entry.path);
    else this.entries.set(entry.path, entry);
  }

  private writePack(): void {
    if (this.unwrittenBytes > 0) disk.append(this.pack, Buffer.concat(this.unwritten));
    this.packBytes += this.unwrittenBytes;
    this.unwritten = [];
    this.unwrittenBytes = 0;
  }
}
