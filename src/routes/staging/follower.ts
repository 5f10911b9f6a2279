import { newsForAgent } from "../../engine/feedback";
import { filesOf } from "../../engine/records";
import type { Workspace } from "../../engine/workspace";
import type { Effect } from "../../model/effect";
import type { Transaction } from "../../model/transaction";
import { Claim } from "../../store/claim";
import { markTakenOn } from "./unfinished";

/** How many of a session's latest transactions it still hears of, as when one is undone. */
const REMEMBERED = 8;

export interface News {
  id: string;
  effect: Effect;
}

/** Keeps track of an agent's transaction as the reviewer acts on it, and of what the agent has been told. */
export class Follower implements Disposable {
  private readonly ids: string[] = [];
  /** Pruning spares what is claimed, so all of these stay readable. */
  private readonly claims = new Map<string, Claim>();
  private readonly told = new Set<string>();
  private watcher: Disposable | undefined;

  constructor(private readonly workspace: Workspace) {}

  follow(id: string): void {
    this.claims.set(id, new Claim(filesOf(this.workspace, id).listeners));
    markTakenOn(this.workspace, id);
    this.ids.push(id);
    for (const old of this.ids.splice(0, this.ids.length - REMEMBERED)) this.letGo(old);
    // The rest of a partial commit must have its listener before the reviewer asks for changes to it.
    this.watcher ??= this.workspace.store.watch(() => this.catchUp());
  }

  /** The latest transaction, or the rest of it after a partial commit. */
  current(): Transaction | undefined {
    const id = this.ids.at(-1);
    const record = id === undefined ? undefined : filesOf(this.workspace, id).findRecord();
    if (record?.restIn === undefined) return record;
    this.follow(record.restIn);
    return this.current();
  }

  untold(): News[] {
    const keys = new Set(this.told);
    return this.ids
      .flatMap((id) =>
        filesOf(this.workspace, id)
          .effects()
          .map((effect) => ({ id, effect })),
      )
      .filter(({ effect }) => {
        const isFresh = newsForAgent([effect]).length > 0 && !keys.has(keyOf(effect));
        if (isFresh) keys.add(keyOf(effect));
        return isFresh;
      });
  }

  markTold(news: readonly News[]): void {
    for (const { effect } of news) this.told.add(keyOf(effect));
  }

  [Symbol.dispose](): void {
    this.watcher?.[Symbol.dispose]();
    this.watcher = undefined;
    for (const id of this.ids.splice(0)) this.letGo(id);
  }

  private letGo(id: string): void {
    this.claims.get(id)?.[Symbol.dispose]();
    this.claims.delete(id);
  }

  private catchUp(): void {
    try {
      this.current();
    } catch {
      // The agent's next call meets the same failure, and reports it.
    }
  }
}

/** The rest of a partial commit starts with a copy of the ledger, so an entry is known by its content. */
function keyOf({ at, summary }: Effect): string {
  return `${at} ${summary}`;
}
