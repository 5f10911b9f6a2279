import type * as z from "zod";
import { disk } from "../disk/disk";
import { exists, readIfPresent, replaceFile } from "../disk/files";
import { parentOf, type WorkspacePath } from "../model/paths";
import type { Entry } from "./entry";
import { IndexedFolder, lineReader } from "./indexed-folder";

const NEWLINE = Buffer.from("\n");
const SLACK_BYTES = 256 * 1024;

/** Entries by path, in a log with a line for each folder. A folder's last line counts, so a save costs little. */
export class StampIndex<E extends Entry> {
  private readonly byFolder = new Map<WorkspacePath, IndexedFolder<E>>();
  private readonly unsaved = new Set<IndexedFolder<E>>();

  constructor(
    private readonly log: string,
    schema: z.ZodType<E>,
  ) {
    const read = lineReader(schema);
    for (const line of linesOf(readIfPresent(log) ?? Buffer.alloc(0))) {
      const folder = read(line);
      if (folder) this.byFolder.set(folder.path, folder);
    }
  }

  get(path: WorkspacePath): E | undefined {
    return this.folder(parentOf(path))?.get(path);
  }

  folder(path: WorkspacePath): IndexedFolder<E> | undefined {
    return this.byFolder.get(path);
  }

  folders(): IndexedFolder<E>[] {
    return [...this.byFolder.values()];
  }

  /** Folders, symlinks and ignore files. Unlike `all`, it parses nothing. */
  landmarks(): E[] {
    return this.folders().flatMap((folder) => folder.landmarks());
  }

  all(): E[] {
    return this.folders().flatMap((folder) => folder.all());
  }

  set(entry: E): void {
    this.change(entry.path, entry.state.kind === "absent" ? undefined : entry);
  }

  delete(path: WorkspacePath): void {
    if (this.get(path)) this.change(path, undefined);
  }

  save(): void {
    if (this.unsaved.size === 0 && exists(this.log)) return;
    const changed = [...this.unsaved];
    // Its empty line still has to outdate the earlier ones, until the log is written afresh.
    for (const folder of changed) if (folder.all().length === 0) this.byFolder.delete(folder.path);
    const logged = disk.stat(this.log)?.size;
    if (logged === undefined || logged + bytesOf(changed) > 1.5 * bytesOf(this.folders()) + SLACK_BYTES)
      replaceFile(this.log, chunksOf(this.folders()));
    else disk.append(this.log, Buffer.concat(chunksOf(changed)));
    this.unsaved.clear();
  }

  private change(path: WorkspacePath, entry: E | undefined): void {
    const parent = parentOf(path);
    const folder = this.folder(parent) ?? new IndexedFolder<E>(parent);
    folder.change(path, entry);
    this.byFolder.set(parent, folder);
    this.unsaved.add(folder);
  }
}

function* linesOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; ) {
    const found = bytes.indexOf(NEWLINE, start);
    const end = found < 0 ? bytes.length : found;
    yield bytes.subarray(start, end);
    start = end + 1;
  }
}

function bytesOf(folders: readonly { line: Buffer }[]): number {
  return folders.reduce((sum, { line }) => sum + line.length, 0);
}

/** Each line starts with its newline, which also ends one that a crash cut short. */
function chunksOf(folders: readonly { line: Buffer }[]): Buffer[] {
  return folders.flatMap(({ line }) => [NEWLINE, line]);
}
