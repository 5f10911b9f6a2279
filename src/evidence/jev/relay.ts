import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { replaceFile } from "../../disk/files";
import { peekJson } from "../../disk/json";
import { AnteroomError, messageOf } from "../../model/errors";
import { Claim, liveClaims } from "../../store/claim";
import type { Store } from "../../store/store";
import { askJev, type JevKey, type JevRelay } from "./client";
import { type JevRequest, jevRequestSchema } from "./protocol";

/*
 * An editor window that has the key asks Jev for terminals and hooks, which have none, so the key stays in the
 * window's memory. A call is one file, a claim of the asker's: first the request, then what came of it.
 */

const POLL_MS = 25;

const windowSchema = z.object({ baseUrl: z.string().optional() });
const callSchema = z.union([
  z.object({ window: z.string(), request: jevRequestSchema }),
  z.object({ body: z.json() }),
  z.object({ failure: z.string() }),
]);
type Call = z.infer<typeof callSchema>;

function folderOf(store: Store, part: "windows" | "calls"): string {
  return join(store.folder, "jev-relay", part);
}

function write(claim: string, call: Call): void {
  replaceFile(claim, JSON.stringify(call));
}

/** The way to Jev through a window that is open on this workspace, if one has the key and may use it here. */
export function findRelay(store: Store): JevRelay | undefined {
  const [window] = liveClaims(folderOf(store, "windows"));
  if (window === undefined || store.settings.read()["jev.mode"] === "off") return undefined;
  return {
    ...peekJson(window, windowSchema),
    relay: (request, stop): Promise<unknown> => callThrough(store, window, request, stop),
  };
}

async function callThrough(
  store: Store,
  window: string,
  request: JevRequest,
  stop: AbortSignal,
): Promise<unknown> {
  using claim = new Claim(folderOf(store, "calls"));
  write(claim.path, { window, request });
  store.announce();
  for (let isOpen = true; isOpen; ) {
    await sleep(POLL_MS, undefined, { signal: stop });
    isOpen = liveClaims(folderOf(store, "windows")).includes(window);
    const call = peekJson(claim.path, callSchema);
    if (call && "body" in call) return call.body;
    if (call && "failure" in call) throw new AnteroomError("failed", call.failure);
  }
  throw new AnteroomError("failed", "The editor window that was asking Jev has closed, or forgotten its key");
}

/** A window's end. The endpoint and the mode are read here, so no call can send the key anywhere else. */
export class RelayServer implements Disposable {
  private readonly claim: Claim;
  private readonly watcher: Disposable;
  private readonly underWay = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly key: JevKey,
    private readonly logError: (error: unknown) => void,
  ) {
    this.watcher = store.watch(() => void this.takeCalls().catch(logError));
    this.claim = new Claim(folderOf(store, "windows"));
    replaceFile(this.claim.path, JSON.stringify({ baseUrl: key.baseUrl }));
  }

  [Symbol.dispose](): void {
    this.watcher[Symbol.dispose]();
    this.claim[Symbol.dispose]();
  }

  private async takeCalls(): Promise<void> {
    for (const path of liveClaims(folderOf(this.store, "calls"))) {
      const call = this.underWay.has(path) ? undefined : peekJson(path, callSchema);
      if (call && "window" in call && call.window === this.claim.path)
        this.answer(path, call.request).catch(this.logError);
    }
  }

  private async answer(path: string, request: JevRequest): Promise<void> {
    this.underWay.add(path);
    try {
      const reply = await askJev(this.key, this.store.settings.read(), request);
      const usage = { input_tokens: reply.inputTokens, output_tokens: reply.outputTokens };
      write(path, { body: { model: reply.model, answers: reply.answers, usage } });
    } catch (error) {
      write(path, { failure: messageOf(error) });
    } finally {
      this.underWay.delete(path);
    }
  }
}
