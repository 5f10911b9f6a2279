// What format 1 stored, and how to read it.

import { dirname, join } from "node:path";
import * as z from "zod";
import { stepSchema } from "../commit/plan";
import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import { isDamage, readJson, readJsonLines, unlessDamaged } from "../disk/json";
import { deltaSchema } from "../model/change";
import { type Effect, effectSchema, newEffectSchema } from "../model/effect";
import { fileSummarySchema } from "../model/file-diff";
import { findingSchema } from "../model/finding";
import { idSchema } from "../model/id";
import { stateSchema } from "../model/states";
import { deciderSchema, requestSchema } from "../model/transaction";
import { type Judgement, judgementSchema } from "../model/verdict";
import { sessionsFolder } from "../store/hook-files";

const routeSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("run"),
    /** Empty for work that was found after its run. */
    runId: z.string(),
    isolation: z.enum(["mount", "copy"]),
    progress: z.enum(["working", "quiet", "turn-ended", "exited", "lost"]),
    exitCode: z.int().optional(),
    interrupted: z.boolean().optional(),
  }),
  z.object({ kind: z.literal("staging"), submitted: z.boolean() }),
  z.object({ kind: z.literal("hook"), previewedExactly: z.boolean() }),
]);

const recordSchema = z.object({
  id: idSchema,
  state: stateSchema,
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  agent: z.string(),
  route: routeSchema,
  request: requestSchema.nullable(),
  /** Files of later revisions were never published. */
  revision: z.int().min(1),
  digest: z.string(),
  stats: z.object({ files: z.int(), added: z.int(), removed: z.int() }),
  /** How many of the agent's changes are in no revision. */
  leftOut: z.int().optional(),
  decision: z.object({ by: deciderSchema, at: z.iso.datetime(), reason: z.string().optional() }).optional(),
  splitFrom: idSchema.optional(),
  restIn: idSchema.optional(),
});
export type OldRecord = z.infer<typeof recordSchema>;

const revisionSchema = z.object({
  digest: z.string(),
  createdAt: z.iso.datetime(),
  cause: z.enum(["agent", "merge", "reviewer", "split"]),
  /** The revision that a merge was made from; otherwise its own number. */
  source: z.int().min(1),
  deltas: z.array(deltaSchema),
  changes: z.array(fileSummarySchema),
});
export type OldRevision = z.infer<typeof revisionSchema>;

const findingsSchema = z.object({ rules: z.string(), findings: z.array(findingSchema) });
const leftOutSchema = z.object({ ignored: z.array(deltaSchema), uncarried: z.array(z.string()) });
const ledgerLineSchema = effectSchema.omit({ seq: true });
const checkSchema = z.object({
  command: z.string(),
  digest: z.string(),
  exitCode: z.int(),
  at: z.iso.datetime(),
});

/** The records are published once the steps have all been taken, and never otherwise. */
export const journalSchema = z.object({
  transaction: idSchema,
  steps: z.array(stepSchema),
  records: z.array(recordSchema),
});
export type OldJournalEntry = z.infer<typeof journalSchema>;

const memorySchema = z.object({
  request: requestSchema.nullable().default(null),
  /** Once a request has led to an edit, the next prompt starts a new one. */
  isRequestUsed: z.boolean().default(false),
  scheduled: z.array(z.string()).default([]),
  /** What has happened since the last edit, for the next one's ledger. */
  effects: z.array(newEffectSchema).default([]),
  /** `told` is how much of the transaction's ledger the agent has heard. */
  calls: z.array(z.object({ key: z.string(), transaction: idSchema, told: z.int() })).default([]),
  turnedAway: z.array(z.string()).default([]),
});
/** What linked the hooks of one agent's conversation. */
export type OldConversation = z.infer<typeof memorySchema> & { folder: string; updatedAt: string };

export const LOST_ENTRY = "An entry of the ledger was cut short by a crash, or damaged";
const MEMORY_FILE = "memory.json";
const OWN_NAME =
  /^(?:(?:record|left-out|(?:revision|findings|judgement|jev-requests)-\d+)\.json(?:\..+\.tmp)?|(?:ledger|checks)\.jsonl|draft|listeners|judging|checking)$/;

/** One transaction's folder. What is damaged or missing reads as undefined. */
export class OldTransaction {
  /** Its record or a revision was asked for, and could not be read. */
  isDamaged = false;

  constructor(
    readonly id: string,
    readonly folder: string,
  ) {}

  static allIn(storeFolder: string): OldTransaction[] {
    const folder = join(storeFolder, "transactions");
    const ids = disk.list(folder).filter((name) => idSchema.safeParse(name).success);
    return ids.map((id) => new OldTransaction(id, join(folder, id)));
  }

  /** Tells one that has lost its record from one that never had any. */
  get wasPublished(): boolean {
    return (
      exists(this.file("record.json")) ||
      (exists(this.file("findings-1.json")) && !exists(this.file("draft")))
    );
  }

  /** Where the files of a damaged one stay after the migration. */
  get originalsFolder(): string {
    return join(this.folder, "kept", "before-upgrade");
  }

  record(): OldRecord | undefined {
    const record = this.read("record.json", recordSchema);
    this.isDamaged ||= !record;
    return record && { ...record, id: this.id };
  }

  revision(number: number): OldRevision | undefined {
    const revision = this.read(`revision-${number}.json`, revisionSchema);
    this.isDamaged ||= !revision;
    return revision;
  }

  /** Highest first. */
  revisionNumbers(): number[] {
    const numbers = disk.list(this.folder).flatMap((name) => /^revision-(\d+)\.json$/.exec(name)?.[1] ?? []);
    return numbers.map(Number).sort((a, b) => b - a);
  }

  findings(revision: number): z.infer<typeof findingsSchema> | undefined {
    return this.read(`findings-${revision}.json`, findingsSchema);
  }

  judgement(revision: number): Judgement | undefined {
    return this.read(`judgement-${revision}.json`, judgementSchema);
  }

  jevRequests(revision: number): unknown[] | undefined {
    return this.read(`jev-requests-${revision}.json`, z.array(z.unknown()));
  }

  checks(): z.infer<typeof checkSchema>[] {
    return readJsonLines(this.file("checks.jsonl"), checkSchema).filter((check) => check !== undefined);
  }

  leftOut(): z.infer<typeof leftOutSchema> | undefined {
    try {
      return readJson(this.file("left-out.json"), leftOutSchema);
    } catch (error) {
      if (!isDamage(error)) throw error;
      return { ignored: [], uncarried: [`What the transaction leaves out is unknown: ${error.message}`] };
    }
  }

  ledger(): Effect[] {
    let at = new Date(0).toISOString();
    return readJsonLines(this.file("ledger.jsonl"), ledgerLineSchema).map((effect, index) => {
      at = effect?.at ?? at;
      return { seq: index + 1, ...(effect ?? { kind: "gap", origin: "anteroom", summary: LOST_ENTRY, at }) };
    });
  }

  /** The names in its folder that format 2 has no use for. */
  ownNames(): string[] {
    return disk.list(this.folder).filter((name) => OWN_NAME.test(name));
  }

  /** Its whole folder, if that holds nothing else, as when it was never published. */
  obsoletePaths(): string[] {
    const names = this.ownNames();
    return names.length === disk.list(this.folder).length
      ? [this.folder]
      : names.map((name) => this.file(name));
  }

  file(name: string): string {
    return join(this.folder, name);
  }

  private read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    return unlessDamaged(() => readJson(this.file(name), schema));
  }
}

export function conversationsIn(storeFolder: string): OldConversation[] {
  return memoryFilesIn(storeFolder).flatMap((file) => {
    const memory = unlessDamaged(() => readJson(file, memorySchema));
    const updatedAt = new Date(disk.stat(file)?.mtimeMs ?? 0).toISOString();
    return memory ? [{ ...memory, folder: dirname(file), updatedAt }] : [];
  });
}

export function memoryFilesIn(storeFolder: string): string[] {
  const folder = sessionsFolder(storeFolder);
  return disk.list(folder).map((name) => join(folder, name, MEMORY_FILE));
}
