import { crc32 } from "node:zlib";
import * as z from "zod";
import { parseLine } from "../disk/json";
import { byPath, nameOf, type WorkspacePath } from "../model/paths";
import type { Entry, Side } from "./entry";
import { fingerprintOf } from "./survey";

const summarySchema = z.object({
  bytes: z.number(),
  /** What a survey of each side gives while no file in the folder has changed. */
  workspace: z.string().nullable(),
  shadow: z.string().nullable(),
});
type Summary = z.infer<typeof summarySchema>;

interface Stored<E> {
  line: Buffer;
  summary: Summary;
  landmarks: E[];
  parseFiles(): E[];
}

/** What every run needs to know of, changed or not: folders, symlinks and ignore files. */
function isLandmark({ path, state }: Entry): boolean {
  return state.kind !== "file" || nameOf(path) === ".gitignore";
}

/**
 * An index's entries directly in one folder. They are stored as one line: the plain files, a tab, and a
 * head with the rest. The files are parsed only once one is asked for, which in most folders is never.
 */
export class IndexedFolder<E extends Entry> {
  private readonly entries: Map<WorkspacePath, E>;
  private parseFiles: (() => E[]) | undefined;
  private knownSummary: Summary | undefined;
  private knownLine: Buffer | undefined;

  constructor(
    readonly path: WorkspacePath,
    stored?: Stored<E>,
  ) {
    this.entries = new Map(stored?.landmarks.map((entry) => [entry.path, entry]));
    this.parseFiles = stored?.parseFiles;
    this.knownSummary = stored?.summary;
    this.knownLine = stored?.line;
  }

  get line(): Buffer {
    if (!this.knownLine) {
      const files = JSON.stringify(this.all().filter((entry) => !isLandmark(entry)));
      const head = { path: this.path, summary: this.summary, landmarks: this.landmarks(), crc: crc32(files) };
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

  landmarks(): E[] {
    return [...this.entries.values()].filter(isLandmark);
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
export function lineReader<E extends Entry>(
  schema: z.ZodType<E>,
): (line: Buffer) => IndexedFolder<E> | undefined {
  const entries = z.array(schema);
  const headSchema = z.object({
    path: z.string(),
    summary: summarySchema,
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
      landmarks: head.landmarks,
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
  return {
    bytes: files.reduce((sum, { state }) => sum + (state.size ?? 0), 0),
    workspace: fingerprint("workspace"),
    shadow: fingerprint("shadow"),
  };
}
