import { dirname, join } from "node:path";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { exists, removeTree, replaceFile } from "../../disk/files";
import { readJson, unlessDamaged } from "../../disk/json";
import { conclude } from "../../engine/approval";
import { newsForAgent } from "../../engine/feedback";
import { addToLedger, filesOf } from "../../engine/records";
import { createTransaction, type Origin } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import { type NewEffect, newEffectSchema } from "../../model/effect";
import {
  requestSchema,
  type TaskRequest,
  type Transaction,
  transactionIdSchema,
} from "../../model/transaction";

const LONGEST_REQUEST = 16_000;
const MOST_REMEMBERED = 200;
const DAY_MS = 24 * 60 * 60 * 1000;

const callSchema = z.object({
  /** Equal for equal calls. */
  key: z.string(),
  transaction: transactionIdSchema,
  /** How much of its ledger the agent has heard. */
  told: z.int(),
});
type Call = z.infer<typeof callSchema>;

const memorySchema = z.object({
  request: requestSchema.nullable().default(null),
  /** Once a request has led to an edit, the next prompt starts a new one. */
  isRequestUsed: z.boolean().default(false),
  /** How the prompts begin that the agent has scheduled for itself. They are not the user's. */
  scheduled: z.array(z.string()).default([]),
  /** What has happened since the last edit, for the next one's ledger. */
  effects: z.array(newEffectSchema).default([]),
  calls: z.array(callSchema).default([]),
  /** The keys of the calls that were turned away since the last prompt or approval. */
  turnedAway: z.array(z.string()).default([]),
});
type Memory = z.infer<typeof memorySchema>;

/** What links the hooks of one agent's conversation, each of which is a process of its own. */
export class Conversation {
  /** Runs `work` under the workspace's lock, and saves what it changed. */
  static update<T>(
    workspace: Workspace,
    agent: string,
    folder: string,
    work: (conversation: Conversation) => T | Promise<T>,
  ): Promise<T> {
    return workspace.exclusively(async () => {
      const file = join(folder, "memory.json");
      if (!exists(file)) forgetOldOnes(workspace, dirname(folder));
      // It is not synced, so a power cut can damage it. That must not stop a resumed conversation.
      const memory = unlessDamaged(() => readJson(file, memorySchema)) ?? memorySchema.parse({});
      const result = await work(new Conversation(workspace, agent, memory));
      for (const list of [memory.effects, memory.calls, memory.turnedAway])
        list.splice(0, list.length - MOST_REMEMBERED);
      disk.ensureFolder(folder);
      replaceFile(file, JSON.stringify(memory));
      return result;
    });
  }

  private constructor(
    private readonly workspace: Workspace,
    private readonly agent: string,
    private readonly memory: Memory,
  ) {}

  get request(): TaskRequest | null {
    return this.memory.request;
  }

  expectScheduled(starts: readonly string[]): void {
    this.memory.scheduled = [...new Set([...this.memory.scheduled, ...starts])].slice(-MOST_REMEMBERED);
  }

  hearPrompt(text: string): void {
    const { request, isRequestUsed, scheduled } = this.memory;
    if (scheduled.some((start) => text.trim().startsWith(start))) return;
    const earlier = request && !isRequestUsed ? request.text : "";
    // A hook that fires twice brings the same prompt again.
    const whole = earlier.endsWith(text) ? earlier : `${earlier}\n\n${text}`.trimStart();
    this.memory.request = { source: "user", text: whole.slice(-LONGEST_REQUEST).toWellFormed() };
    this.memory.isRequestUsed = false;
    this.memory.turnedAway = [];
  }

  note(effects: readonly NewEffect[]): void {
    this.memory.effects.push(...effects);
  }

  /** For what must be on record even if no edit follows. */
  async record(effects: readonly NewEffect[]): Promise<void> {
    this.note(effects);
    if (this.latest()) this.flush();
    else await this.begin("", { kind: "hook", previewedExactly: true }, [], []);
  }

  /** Adds what has been noted to the ledger of the latest edit, if there is one. */
  flush(): void {
    const latest = this.latest();
    if (latest) addToLedger(this.workspace, latest.id, this.memory.effects.splice(0));
  }

  async begin(
    key: string,
    route: Origin["route"],
    deltas: readonly Delta[],
    effects: readonly NewEffect[],
  ): Promise<Transaction> {
    const { agent, memory } = this;
    const gap = "Only edit calls are held. Shell commands are screened, but what they change is not held";
    const record = await createTransaction(
      this.workspace,
      { agent, route, request: memory.request },
      deltas,
      [{ kind: "gap", origin: "anteroom", summary: gap }, ...memory.effects.splice(0), ...effects],
    );
    memory.calls.push({ key, transaction: record.id, told: 0 });
    memory.isRequestUsed ||= deltas.length > 0;
    return record;
  }

  /** The transactions of this very call, newest first. */
  transactionsFor(key: string): Transaction[] {
    return this.memory.calls.flatMap((call) => (call.key === key && this.recordOf(call)) || []).reverse();
  }

  /** For a call that goes ahead with nothing to write, so that it is not taken for an earlier one. */
  disown(key: string): void {
    for (const call of this.memory.calls) if (call.key === key) call.key = "";
  }

  /** Once a turn is over, no approved call is still to come. */
  async concludeAll(): Promise<void> {
    for (const call of this.memory.calls) {
      const record = this.recordOf(call);
      if (record?.state === "approved") await conclude(this.workspace, record);
    }
  }

  /** What the agent has not heard yet, of one transaction or of all. */
  takeNews(id?: string): string[] {
    const news: string[] = [];
    for (const call of this.memory.calls.filter(({ transaction }) => (id ?? transaction) === transaction)) {
      const effects = filesOf(this.workspace, call.transaction).effects();
      news.push(...newsForAgent(effects.slice(call.told)));
      call.told = effects.length;
      const rest = this.recordOf(call)?.restIn;
      if (rest === undefined || this.memory.calls.some(({ transaction }) => transaction === rest)) continue;
      // The rest starts with a copy of this ledger.
      const copied = filesOf(this.workspace, rest)
        .effects()
        .findLastIndex(({ kind, origin }) => kind === "revision" && origin === "reviewer");
      this.memory.calls.push({ key: "", transaction: rest, told: copied + 1 });
      news.push(...this.takeNews(rest));
    }
    return news;
  }

  /** Counts a call that was turned away: how often this one has been, and how many in a row. */
  countTurnedAway(key: string): { same: number; inARow: number } {
    const { turnedAway } = this.memory;
    turnedAway.push(key);
    return { same: turnedAway.filter((other) => other === key).length, inARow: turnedAway.length };
  }

  countAccepted(): void {
    this.memory.turnedAway = [];
  }

  private latest(): Transaction | undefined {
    const call = this.memory.calls.at(-1);
    return call && this.recordOf(call);
  }

  /** Undefined once it has been pruned, or if it is damaged: that must not stop later edits. */
  private recordOf({ transaction }: Call): Transaction | undefined {
    return unlessDamaged(() => filesOf(this.workspace, transaction).findRecord());
  }
}

function forgetOldOnes({ store }: Workspace, folder: string): void {
  const keptMs = Math.max(1, store.settings.read()["storage.keepDays"]) * DAY_MS;
  for (const path of disk.list(folder).map((name) => join(folder, name)))
    if (Date.now() - (disk.stat(path)?.mtimeMs ?? 0) > keptMs) removeTree(path);
}
