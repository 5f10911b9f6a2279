import { join } from "node:path";
import { disk } from "../../disk/disk";
import { removeTree, replaceFile } from "../../disk/files";
import { messageOf } from "../../model/errors";
import { ANSWER_SUFFIX, CALL_HEARTBEAT_MS, CALL_SUFFIX, callsFolder } from "../../store/hook-files";
import { readReport } from "./inbox";

/** A watcher only hints, and the system may have none to spare. */
const POLL_MS = { watched: 1000, unwatched: 25 };
const MISSED_HEARTBEATS = 10;

/** Gives the hook's answer, or undefined for none. `signal` says that the hook no longer waits. */
type Answering = (payload: unknown, signal: AbortSignal) => Promise<object | undefined>;

/** Answers the hooks that come before a tool. They cannot see the settings, nor reach the editor, themselves. */
export class BeforeToolHooks implements Disposable {
  private readonly folder: string;
  private readonly waiting = new Map<string, AbortController>();
  private readonly watcher: { close(): void } | undefined;
  private readonly timer: NodeJS.Timeout;

  constructor(
    inbox: string,
    private readonly answering: Answering,
  ) {
    this.folder = callsFolder(inbox);
    disk.ensureFolder(this.folder);
    const look = (): void => void this.look().catch(() => undefined);
    try {
      this.watcher = disk.watch(this.folder, false, look).on("error", look);
    } catch {
      this.watcher = undefined;
    }
    this.timer = setInterval(look, this.watcher ? POLL_MS.watched : POLL_MS.unwatched);
  }

  [Symbol.dispose](): void {
    this.watcher?.close();
    clearInterval(this.timer);
    for (const controller of this.waiting.values()) controller.abort();
  }

  /** If this fails, the hook gets no answer, and blocks its call. */
  private async look(): Promise<void> {
    for (const [path, controller] of this.waiting) {
      const touchedMs = disk.stat(path)?.mtimeMs ?? 0;
      if (Date.now() - touchedMs > MISSED_HEARTBEATS * CALL_HEARTBEAT_MS) controller.abort();
    }
    const calls = disk.list(this.folder).filter((name) => name.endsWith(CALL_SUFFIX));
    const fresh = calls.map((name) => join(this.folder, name)).filter((path) => !this.waiting.has(path));
    await Promise.all(fresh.map((path) => this.answer(path)));
  }

  private async answer(path: string): Promise<void> {
    const controller = new AbortController();
    this.waiting.set(path, controller);
    replaceFile(path + ANSWER_SUFFIX, "");
    const outcome = await (async (): Promise<object> => {
      return { answer: await this.answering(readReport(path).payload, controller.signal) };
    })().catch((error: unknown) => ({ failure: messageOf(error) }));
    removeTree(path);
    this.waiting.delete(path);
    replaceFile(path + ANSWER_SUFFIX, JSON.stringify(outcome));
  }
}
