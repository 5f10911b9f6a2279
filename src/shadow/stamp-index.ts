import { crc32 } from "node:zlib";
import * as z from "zod";
import { disk } from "../disk/disk";
import { exists, readIfPresent, replaceFile } from "../disk/files";
import { parseLine } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import type { Stamp } from "../disk/stamp";
import type { FileState } from "../model/file-state";
import { byPath, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import { fingerprintOf } from "./fingerprints";

export type Side = "workspace" | "shadow";

/** A path that is in both a workspace and its shadow, with how each side looked when they were the same. */
export interface Entry extends Record<Side, Stamp> {
  path: WorkspacePath;
  state: { kind: FileState["kind"]; size?: number; blob?: string; mode?: number; target?: string };
}

export const stampSchema = z.tuple([z.number(), z.number(), z.number(), z.number()]).nullable();

/** To be extended with `state`. */
export const entrySchema = z.object({ path: z.string(), workspace: stampSchema, shadow: stampSchema });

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
  outline(): E[] {
    return this.folders().flatMap((folder) => folder.outline());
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

const summarySchema = z.object({
  bytes: z.number(),
  /** A hash of the names and states of its files and symlinks. Empty when it has none. */
  content: z.string().default(""),
  /** The fingerprint of each side while no file in the folder has changed. */
  workspace: z.string().nullable(),
  shadow: z.string().nullable(),
});
type Summary = z.infer<typeof summarySchema>;

interface Stored<E> {
  line: Buffer;
  summary: Summary;
  outline: E[];
  parseFiles(): E[];
}

/** What every run needs to know of, changed or not: folders, symlinks and ignore files. */
function isInOutline({ path, state }: Entry): boolean {
  return state.kind !== "file" || nameOf(path) === ".gitignore";
}

/**
 * An index's entries directly in one folder. They are stored as one line: the plain files, a tab, and a
 * head with the rest. The files are parsed only once one is asked for, which in most folders is never.
 */
class IndexedFolder<E extends Entry> {
  private readonly entries: Map<WorkspacePath, E>;
  private parseFiles: (() => E[]) | undefined;
  private knownSummary: Summary | undefined;
  private knownLine: Buffer | undefined;

  constructor(
    readonly path: WorkspacePath,
    stored?: Stored<E>,
  ) {
    this.entries = new Map(stored?.outline.map((entry) => [entry.path, entry]));
    this.parseFiles = stored?.parseFiles;
    this.knownSummary = stored?.summary;
    this.knownLine = stored?.line;
  }

  get line(): Buffer {
    if (!this.knownLine) {
      const files = JSON.stringify(this.all().filter((entry) => !isInOutline(entry)));
      const head = { path: this.path, summary: this.summary, landmarks: this.outline(), crc: crc32(files) };
      this.knownLine = Buffer.from(`${files}\t${JSON.stringify(head)}`);
    }
    return this.knownLine;
  }

  get summary(): Summary {
    this.knownSummary ??= summarize(this.all());
    return this.knownSummary;
  }

  get(path: WorkspacePath): E | undefined {
    return this.entries.get(path) ?? this.parsed().get(path);
  }

  all(): E[] {
    return [...this.parsed().values()];
  }

  outline(): E[] {
    return [...this.entries.values()].filter(isInOutline);
  }

  change(path: WorkspacePath, entry: E | undefined): void {
    if (entry) this.parsed().set(path, entry);
    else this.parsed().delete(path);
    this.knownSummary = undefined;
    this.knownLine = undefined;
  }

  private parsed(): Map<WorkspacePath, E> {
    if (this.parseFiles) for (const entry of this.parseFiles()) this.entries.set(entry.path, entry);
    this.parseFiles = undefined;
    return this.entries;
  }
}

/** Its result is undefined for a line that is cut short or damaged. The checksum shows that without parsing. */
function lineReader<E extends Entry>(schema: z.ZodType<E>): (line: Buffer) => IndexedFolder<E> | undefined {
  const entries = z.array(schema);
  const headSchema = z.object({
    path: z.string(),
    summary: summarySchema,
    /** The outline. */
    landmarks: entries,
    crc: z.number(),
  });
  return (line) => {
    const files = line.subarray(0, line.indexOf("\t"));
    const head = parseLine(line.toString("utf8", files.length), headSchema);
    if (head?.crc !== crc32(files)) return undefined;
    const parseFiles = (): E[] => entries.parse(JSON.parse(files.toString()));
    return new IndexedFolder(head.path, {
      line,
      summary: head.summary,
      outline: head.landmarks,
      parseFiles,
    });
  };
}

function summarize(entries: readonly Entry[]): Summary {
  const files = entries.filter(({ state }) => state.kind === "file").sort(byPath);
  const names = files.map(({ path }) => nameOf(path));
  const fingerprint = (side: Side): string | null => {
    const stamps = files.map((entry) => entry[side]);
    return stamps.every((stamp) => stamp !== null) ? fingerprintOf(names, stamps) : null;
  };
  const contents = entries
    .filter(({ state }) => state.kind !== "directory")
    .sort(byPath)
    .map(({ path, state }) => [path, state.blob, state.mode, state.target]);
  return {
    content: contents.length > 0 ? hashBytes(JSON.stringify(contents)) : "",
    bytes: files.reduce((sum, { state }) => sum + (state.size ?? 0), 0),
    workspace: fingerprint("workspace"),
    shadow: fingerprint("shadow"),
  };
}
