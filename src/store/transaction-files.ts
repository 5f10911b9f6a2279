import { dirname, join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { exists, replaceDurably, syncAll } from "../disk/files";
import { appendJsonLines, isDamage, readJson, readJsonLines, unlessDamaged } from "../disk/json";
import { deltaSchema } from "../model/change";
import { type Effect, effectSchema, type NewEffect } from "../model/effect";
import { AnteroomError } from "../model/errors";
import { findingSchema } from "../model/finding";
import {
  type Check,
  checkSchema,
  type Revision,
  revisionSchema,
  type Transaction,
  transactionSchema,
} from "../model/transaction";
import { type Judgement, judgementSchema } from "../model/verdict";

/** `rules` is a hash of the policy and profile that gave the findings. */
const assessmentSchema = z.object({ rules: z.string(), findings: z.array(findingSchema) });
export type Assessment = z.infer<typeof assessmentSchema>;

/** What an agent did that is not part of any revision. */
const leftOutSchema = z.object({
  /** Small ignored files, with their content kept. */
  ignored: z.array(deltaSchema),
  /** A plain sentence for each thing that could not be carried. */
  uncarried: z.array(z.string()),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

const DRAFT_MARKER = "draft";

export const LOST_ENTRY = "An entry of the ledger was cut short by a crash, or damaged";

const storedEffectSchema = effectSchema.omit({ seq: true });

/** One transaction's folder. Revisions are written first, and the record that names them publishes them. */
export class TransactionFiles {
  constructor(readonly folder: string) {}

  /** Undefined until the transaction has been published. */
  findRecord(): Transaction | undefined {
    const read = (): Transaction | undefined =>
      readJson(this.file("record.json"), transactionSchema, this.wayOut);
    const record = read();
    if (record || !exists(this.file("findings-1.json")) || this.isDraft()) return record;
    // It may have been published this very moment.
    return read() ?? this.missing("record.json");
  }

  /** Tells one that was never published from one that has lost its record. */
  isDraft(): boolean {
    return exists(this.file(DRAFT_MARKER)) && !exists(this.file("record.json"));
  }

  record(): Transaction {
    return this.findRecord() ?? this.missing("record.json");
  }

  async publish(record: Transaction): Promise<void> {
    await replaceDurably(this.file("record.json"), JSON.stringify(record));
    disk.remove(this.file(DRAFT_MARKER));
  }

  revision(number: number): Revision {
    const name = `revision-${number}.json`;
    return readJson(this.file(name), revisionSchema, this.wayOut) ?? this.missing(name);
  }

  async writeRevision(revision: Revision): Promise<void> {
    disk.ensureFolder(this.folder);
    if (revision.number === 1) disk.append(this.file(DRAFT_MARKER), "");
    await replaceDurably(this.file(`revision-${revision.number}.json`), JSON.stringify(revision));
    if (revision.number === 1) await disk.sync(dirname(this.folder));
  }

  assessment(revision: number): Assessment | undefined {
    return this.readRemakable(`findings-${revision}.json`, assessmentSchema);
  }

  async writeAssessment(revision: number, assessment: Assessment): Promise<void> {
    await replaceDurably(this.file(`findings-${revision}.json`), JSON.stringify(assessment));
  }

  judgement(revision: number): Judgement | undefined {
    return this.readRemakable(`judgement-${revision}.json`, judgementSchema);
  }

  /** The exact bodies that were sent to Jev. */
  jevRequests(revision: number): unknown[] | undefined {
    return this.readRemakable(`jev-requests-${revision}.json`, z.array(z.unknown()));
  }

  async writeJudgement(revision: number, judgement: Judgement, requests: readonly unknown[]): Promise<void> {
    await replaceDurably(this.file(`jev-requests-${revision}.json`), JSON.stringify(requests));
    await replaceDurably(this.file(`judgement-${revision}.json`), JSON.stringify(judgement));
  }

  leftOut(): LeftOut {
    try {
      return readJson(this.file("left-out.json"), leftOutSchema) ?? { ignored: [], uncarried: [] };
    } catch (error) {
      if (!isDamage(error)) throw error;
      return { ignored: [], uncarried: [`What the transaction leaves out is unknown: ${error.message}`] };
    }
  }

  async writeLeftOut(leftOut: LeftOut): Promise<void> {
    await replaceDurably(this.file("left-out.json"), JSON.stringify(leftOut));
  }

  effects(): Effect[] {
    let at = new Date(0).toISOString();
    return readJsonLines(this.file("ledger.jsonl"), storedEffectSchema).map((effect, index) => {
      at = effect?.at ?? at;
      const lost = { kind: "gap", origin: "anteroom", summary: LOST_ENTRY, at } as const;
      return { seq: index + 1, ...(effect ?? lost) };
    });
  }

  addEffects(effects: readonly NewEffect[]): void {
    const at = new Date().toISOString();
    appendJsonLines(
      this.file("ledger.jsonl"),
      effects.map((effect) => ({ at, ...effect })),
    );
  }

  /** For entries that the gate relies on, before publishing the record that they are about. */
  async syncLedger(): Promise<void> {
    const ledger = this.file("ledger.jsonl");
    if (exists(ledger)) await syncAll([ledger, this.folder]);
  }

  checks(): Check[] {
    return readJsonLines(this.file("checks.jsonl"), checkSchema).filter((check) => check !== undefined);
  }

  addCheck(check: Check): void {
    appendJsonLines(this.file("checks.jsonl"), [check]);
  }

  /** Locked by whoever is asking Jev about this transaction. */
  get judgingLock(): string {
    return this.file("judging");
  }

  /** Locked by whoever is running the required checks. */
  get checkingLock(): string {
    return this.file("checking");
  }

  /** Claimed by each process through which the agent can still be told of a decision. */
  get listeners(): string {
    return this.file("listeners");
  }

  /** For things that are kept but never applied, such as a bundle of the agent's git commits. */
  get kept(): string {
    return this.file("kept");
  }

  /** Damaged findings or verdicts count as none, so they are made again. */
  private readRemakable<T>(name: string, schema: z.ZodType<T>): T | undefined {
    return unlessDamaged(() => readJson(this.file(name), schema));
  }

  private get wayOut(): string {
    return `Mend it, or delete ${this.folder} to give up that transaction.`;
  }

  private file(name: string): string {
    return join(this.folder, name);
  }

  private missing(name: string): never {
    throw new AnteroomError("damaged", `${this.file(name)} is missing. ${this.wayOut}`);
  }
}
