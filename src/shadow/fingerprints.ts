import { createHash } from "node:crypto";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { disk } from "../disk/disk";
import { rawStamp, type Stamp } from "../disk/stamp";
import { hasErrno } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import type { Entry, Side, StampIndex } from "./stamp-index";

/** One folder, without those inside it. */
export interface FolderFingerprint {
  /** Of the names and stamps of its regular files. */
  fingerprint: string;
  /** The names of everything else. */
  others: string[];
}

/** The names are sorted, and each stamp goes with its name. */
export function fingerprintOf(names: readonly string[], stamps: readonly NonNullable<Stamp>[]): string {
  const numbers = new Float64Array(4 * stamps.length);
  for (const [index, stamp] of stamps.entries()) numbers.set(stamp, 4 * index);
  return createHash("sha256").update(JSON.stringify(names)).update(numbers).digest("base64");
}

/** Undefined when some of it may not be looked at. */
export function fingerprintFolder(folder: string): FolderFingerprint | undefined {
  const files: string[] = [];
  const stamps: NonNullable<Stamp>[] = [];
  const others: string[] = [];
  try {
    for (const name of disk.list(folder).sort()) {
      const stats = disk.stat(`${folder}/${name}`);
      if (stats?.isFile()) {
        files.push(name);
        stamps.push(rawStamp(stats));
      } else {
        others.push(name);
      }
    }
  } catch (error) {
    if (hasErrno(error, "EACCES", "EPERM")) return undefined;
    throw error;
  }
  return { fingerprint: fingerprintOf(files, stamps), others };
}

const MOST_THREADS = 3;
/** A smaller tree is scanned in the time that a thread takes to start. */
const FEWEST_FOLDERS = 300;

export interface Assignment {
  root: string;
  folders: WorkspacePath[];
  /** Takes a `Result` for each folder. */
  port: MessagePort;
  /** Its one number is set when no more are wanted. */
  isOver: Int32Array;
}

export type Result = [folder: WorkspacePath, found: FolderFingerprint | undefined];

export interface Fingerprints extends Disposable {
  /** Undefined if no thread has come to that folder yet. */
  get(folder: WorkspacePath): FolderFingerprint | undefined;
}

/**
 * Threads that fingerprint a tree from its last folder backwards, while a scan starts from the first. The scan
 * never waits for them, so one that is slow or has failed costs only time.
 */
export class FingerprintThreads {
  private threads: Worker[] | undefined;

  constructor(
    private readonly script = join(__dirname, "fingerprints.js"),
    private readonly threadCount = Math.min(MOST_THREADS, availableParallelism() - 1),
  ) {}

  start(root: string, folders: readonly WorkspacePath[]): Fingerprints | undefined {
    if (folders.length < FEWEST_FOLDERS) return undefined;
    this.threads ??= Array.from({ length: this.threadCount }, () => this.startThread());
    const backwards = folders.toSorted().reverse();
    const isOver = new Int32Array(new SharedArrayBuffer(4));
    const ports = this.threads.map((thread, turn) => {
      const { port1: ours, port2: port } = new MessageChannel();
      const share = backwards.filter((_, index) => index % this.threadCount === turn);
      thread.postMessage({ root, folders: share, port, isOver } satisfies Assignment, [port]);
      return ours;
    });
    const found = new Map<WorkspacePath, FolderFingerprint | undefined>();
    return {
      get(folder: WorkspacePath): FolderFingerprint | undefined {
        for (const port of ports) {
          for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port))
            found.set(...(next.message as Result));
        }
        return found.get(folder);
      },
      [Symbol.dispose](): void {
        Atomics.store(isOver, 0, 1);
        for (const port of ports) port.close();
      },
    };
  }

  private startThread(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    const thread = new Worker(this.script, { execArgv: [], resourceLimits });
    thread.on("error", (): void => undefined).unref();
    return thread;
  }
}

/** One set of threads serves the whole process. */
const threads = new FingerprintThreads();

/** Lets one walk over one side pass by the files of each folder whose fingerprint is as its index has it. */
export class FolderLister implements Disposable {
  private readonly unchanged = new Set<WorkspacePath>();
  private readonly ahead: Fingerprints | undefined;

  /** Other threads start on the folders `ahead` at once. */
  constructor(
    private readonly root: string,
    private readonly side: Side,
    private readonly index: Pick<StampIndex<Entry>, "folder" | "folders">,
    ahead: readonly WorkspacePath[],
  ) {
    this.ahead = threads.start(root, ahead);
  }

  namesToVisit(folder: WorkspacePath): string[] {
    const absolute = `${this.root}/${folder}`;
    const expected = this.index.folder(folder)?.summary[this.side];
    const found = expected ? (this.ahead?.get(folder) ?? fingerprintFolder(absolute)) : undefined;
    if (!found || found.fingerprint !== expected) return disk.list(absolute);
    this.unchanged.add(folder);
    return found.others;
  }

  /** The indexed paths in some folders, but for those passed by. Any that the walk has not met are gone. */
  pathsToMeet(isInReach: (folder: WorkspacePath) => boolean): WorkspacePath[] {
    return this.index
      .folders()
      .filter(({ path }) => isInReach(path))
      .flatMap((folder) =>
        this.unchanged.has(folder.path)
          ? folder.outline().filter(({ state }) => state.kind !== "file")
          : folder.all(),
      )
      .map(({ path }) => path);
  }

  [Symbol.dispose](): void {
    this.ahead?.[Symbol.dispose]();
  }
}
