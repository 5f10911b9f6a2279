import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { readIfPresent, readPart, syncAll } from "../disk/files";
import { appendJsonLines, parseLine } from "../disk/json";
import { type LogEntry, logEntrySchema } from "../model/events";

const NEWLINE = 0x0a;

/** One task's append-only log. Any process may append, as an entry is one write. */
export class TaskLog {
  readonly path: string;
  private bytesRead = 0;
  private inode: number | undefined;
  private isNameSynced = false;

  constructor(readonly folder: string) {
    this.path = join(folder, "log.jsonl");
  }

  /**
   * The entries since the last call, with undefined for each damaged one. If the file is no longer the one that
   * was being read, there is nothing to go on from, and the result is undefined.
   */
  readOn(): (LogEntry | undefined)[] | undefined {
    const { size = 0, ino } = disk.stat(this.path) ?? {};
    if (this.bytesRead > 0 && (ino !== this.inode || size < this.bytesRead)) return undefined;
    if (size === this.bytesRead) return [];
    const bytes = readPart(this.path, this.bytesRead);
    // What follows the last newline is still being written.
    const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
    this.inode = ino;
    this.bytesRead += whole.length;
    const lines = whole.toString().split("\n");
    return lines.filter((line) => line !== "").map((line) => parseLine(line, logEntrySchema));
  }

  /** A power cut may lose it. */
  append(entry: LogEntry): void {
    appendJsonLines(this.path, [entry]);
  }

  /** For a recovery, which may be run again. */
  appendOnce(entry: LogEntry): void {
    if (!readIfPresent(this.path)?.includes(`${JSON.stringify(entry)}\n`)) this.append(entry);
  }

  /** Makes every entry so far outlast a power cut. */
  async sync(): Promise<void> {
    await syncAll(this.isNameSynced ? [this.path] : [this.path, this.folder, dirname(this.folder)]);
    this.isNameSynced = true;
  }
}
