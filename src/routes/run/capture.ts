import * as z from "zod";
import { digestOf } from "../../diff/digest";
import { newsForAgent } from "../../engine/feedback";
import { addToLedger, filesOf, latestRevision, sourceRevision } from "../../engine/records";
import { createTransaction, revise, settle } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { isHeld } from "../../model/states";
import { count } from "../../model/text";
import {
  type Revision,
  type Route,
  type TaskRequest,
  type Transaction,
  transactionIdSchema,
} from "../../model/transaction";
import type { Scan, Shadow, Synced } from "../../shadow/shadow";
import { Claim } from "../../store/claim";

export type RunRoute = Extract<Route, { kind: "run" }>;

/** A slot's owner: the transaction that its changes go to, and the revision that it was last known to have. */
export const runRecordSchema = z.object({ transaction: transactionIdSchema, revision: z.int().min(1) });
type RunRecord = z.infer<typeof runRecordSchema>;

const MOST_LISTED_WRITES = 100;
const VERBS = {
  create: "Created",
  modify: "Changed",
  delete: "Deleted",
  rename: "Renamed",
  mode: "Changed the mode of",
};

/**
 * The two-way link between a shadow and its transactions: the agent's changes become revisions, and the
 * reviewer's decisions reach the shadow. Every method expects the caller to hold the workspace's lock.
 */
export class Capture implements Disposable {
  /** The last one that was decided during this run. */
  previous: Transaction | undefined;
  private listening: Claim;
  private news: string[] = [];
  private toldUpTo = 0;

  static async begin(
    workspace: Workspace,
    shadow: Shadow,
    origin: { agent: string; route: RunRoute; request: TaskRequest | null },
    preamble: readonly NewEffect[],
  ): Promise<Capture> {
    const { id } = await createTransaction(workspace, origin, [], preamble);
    const run = { transaction: id, revision: 1 };
    await shadow.slot.writeOwner(run);
    return new Capture(workspace, shadow, run, preamble);
  }

  constructor(
    private readonly workspace: Workspace,
    private readonly shadow: Shadow,
    private run: RunRecord,
    /** What opens the ledger of each of the run's transactions. */
    private readonly preamble: readonly NewEffect[],
  ) {
    this.listening = new Claim(filesOf(workspace, run.transaction).listeners);
  }

  get id(): string {
    return this.run.transaction;
  }

  record(): Transaction {
    return filesOf(this.workspace, this.id).record();
  }

  log(effects: readonly NewEffect[]): void {
    addToLedger(this.workspace, this.id, effects);
  }

  /** Brings whatever the reviewer and the user have done since the last call into the shadow. Call it before `save`. */
  async sync(scan: Scan): Promise<Synced> {
    const first = this.record();
    let record = first;
    while (!isUndecided(record) && record.restIn) record = filesOf(this.workspace, record.restIn).record();
    const source = isUndecided(record) ? sourceRevision(this.workspace, record) : undefined;
    // The agent's own revision can be ahead only after a crash, and the shadow has that already.
    if (record === first && source?.cause === "agent") this.run = { ...this.run, revision: source.number };
    if (record === first && source?.number === this.run.revision) return this.shadow.sync(scan);

    const synced = this.shadow.sync(scan, {
      captured: filesOf(this.workspace, first.id).revision(this.run.revision).deltas,
      stillHeld: source?.deltas ?? [],
      hasLanded: first.state === "committed" || first.state === "undone",
    });
    await this.moveOn(first, source ? record : await this.successorOf(record), source?.number ?? 1);
    return synced;
  }

  /** Whether the shadow, at the latest scan, held something else than the transaction does. */
  isBehind(): boolean {
    const source = sourceRevision(this.workspace, this.record());
    return digestOf(this.deltasAfter(source)) !== source.digest;
  }

  /** Publishes what the shadow held at the latest scan, with any change to the record. */
  async save(record: Transaction): Promise<void> {
    const deltas = this.deltasAfter(sourceRevision(this.workspace, record));
    const revised = await revise(this.workspace, record, "agent", deltas);
    const { number } = sourceRevision(this.workspace, revised);
    if (number === this.run.revision) return;
    await this.moveOn(revised, revised, number);
    this.log(this.unreportedWrites(revised));
  }

  /** Publishes a change to the record alone, and merges with the workspace if that has moved. */
  async update(record: Transaction): Promise<void> {
    await settle(this.workspace, record);
  }

  /** What the agent has not been told yet. */
  takeNews(): string[] {
    this.collectNews();
    return this.news.splice(0);
  }

  [Symbol.dispose](): void {
    this.listening[Symbol.dispose]();
    this.workspace.store.announce();
  }

  private deltasAfter(source: Revision): Delta[] {
    // The shadow knows nothing of ignored files that the reviewer has included.
    const included = source.deltas.filter(({ path }) => !this.shadow.tracks(path));
    return [
      ...new Map(
        [...included, ...this.shadow.snapshot().deltas].map((delta) => [delta.path, delta]),
      ).values(),
    ];
  }

  private successorOf({ agent, request }: Transaction): Promise<Transaction> {
    const { route } = this.record();
    return createTransaction(this.workspace, { agent, route, request }, [], this.preamble);
  }

  private async moveOn(from: Transaction, to: Transaction, revision: number): Promise<void> {
    if (to.id !== from.id) {
      this.collectNews();
      this.previous = from;
      this.toldUpTo = filesOf(this.workspace, to.id).effects().length;
      const listening = new Claim(filesOf(this.workspace, to.id).listeners);
      this[Symbol.dispose]();
      this.listening = listening;
    }
    this.run = { transaction: to.id, revision };
    await this.shadow.slot.writeOwner(this.run);
  }

  private collectNews(): void {
    const effects = filesOf(this.workspace, this.id).effects();
    this.news.push(...newsForAgent(effects.slice(this.toldUpTo)));
    this.toldUpTo = effects.length;
  }

  /** Changes that no tool call accounts for: those of shell commands, or of an agent without hooks. */
  private unreportedWrites(record: Transaction): NewEffect[] {
    const known = new Set(
      filesOf(this.workspace, this.id)
        .effects()
        .flatMap(({ kind, path }) => (kind === "write" ? [path] : [])),
    );
    const unreported = latestRevision(this.workspace, record).changes.filter(({ path }) => !known.has(path));
    const room = Math.max(0, MOST_LISTED_WRITES - known.size);
    const listed = unreported.slice(0, room).map(
      ({ kind, path, from }): NewEffect => ({
        kind: "write",
        origin: "scan",
        path,
        summary: from === undefined ? `${VERBS[kind]} ${path}` : `Renamed ${from} to ${path}`,
      }),
    );
    const more = unreported.length - listed.length;
    return more > 0 && !known.has(undefined)
      ? [
          ...listed,
          {
            kind: "write",
            origin: "scan",
            summary: `Changed ${count(more, "more file")}; the diff has them all`,
          },
        ]
      : listed;
  }
}

export function isUndecided({ state }: Transaction): boolean {
  return isHeld(state) || state === "empty";
}
