import { availableParallelism } from "node:os";
import { join } from "node:path";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { WorkspacePath } from "../model/paths";
import type { Survey } from "./survey";

const MOST_THREADS = 3;
/** A smaller tree is scanned in the time that a thread takes to start. */
const FEWEST_FOLDERS = 300;

export interface Assignment {
  root: string;
  folders: WorkspacePath[];
  /** Takes a `Surveyed` for each folder. */
  port: MessagePort;
  /** Its one number is set when no more are wanted. */
  isOver: Int32Array;
}

export type Surveyed = [folder: WorkspacePath, survey: Survey | undefined];

export interface Surveys extends Disposable {
  /** Undefined if no thread has come to that folder yet. */
  get(folder: WorkspacePath): Survey | undefined;
}

/**
 * Threads that survey a tree from its last folder backwards, while a scan starts from the first. The scan
 * never waits for them, so one that is slow or has failed costs only time.
 */
export class Surveyors {
  private threads: Worker[] | undefined;

  constructor(
    private readonly script = join(__dirname, "surveyor.js"),
    private readonly threadCount = Math.min(MOST_THREADS, availableParallelism() - 1),
  ) {}

  start(root: string, folders: readonly WorkspacePath[]): Surveys | undefined {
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
    const found = new Map<WorkspacePath, Survey | undefined>();
    return {
      get(folder: WorkspacePath): Survey | undefined {
        for (const port of ports) {
          for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port))
            found.set(...(next.message as Surveyed));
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
