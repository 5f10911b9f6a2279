import * as z from "zod";
import { disk } from "../disk/disk";
import { unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import { checkChanges, type RuleInput } from "../evidence/rules/check";
import type { Evidence } from "../model/events";
import { type Finding, findingSchema } from "../model/finding";
import type { Content } from "../model/transaction";
import { readPolicy } from "./policy";
import type { StoredTransaction } from "./stored-transaction";

/** Evidence is made without the lock, as its digest and key say what it is about whenever it arrives. */
export async function addEvidence(
  stored: StoredTransaction,
  evidence: Evidence,
  output: unknown,
): Promise<void> {
  const { blobs } = stored.workspace.store;
  const { blob } = blobs.put(Buffer.from(JSON.stringify(output)));
  await blobs.flush();
  stored.task.note({ type: "examined", transaction: stored.id, evidence: { ...evidence, output: blob } });
}

/** A damaged output counts as none, so that it is made again. */
export function outputOf<T>(
  { workspace }: StoredTransaction,
  evidence: Evidence | undefined,
  schema: z.ZodType<T>,
): T | undefined {
  const blob = evidence?.output;
  const bytes = blob === undefined ? undefined : unlessDamaged(() => workspace.store.blobs.read(blob));
  return bytes && schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
}

/** What the rules last found in some content. Undefined if they have not seen it. */
export function findingsOn(stored: StoredTransaction, digest = stored.latest.digest): Finding[] | undefined {
  return outputOf(stored, stored.evidenceOn("rules", digest), z.array(findingSchema));
}

/** The same, but only if the rules would find just that now. */
export function currentFindings(stored: StoredTransaction, content: Content): Finding[] | undefined {
  if (content.changes.length === 0) return [];
  const circumstances = hashOf(circumstancesOf(stored, content));
  const made = stored.evidenceFrom("rules").filter(({ digest }) => digest === content.digest);
  if (!made.at(-1)?.key.startsWith(circumstances)) return undefined;
  // The command line and the extension update separately. Neither may outdate what the other's rules found.
  const own = made.findLast(({ key }) => key === circumstances + ANTEROOM_VERSION);
  return outputOf(stored, own, z.array(findingSchema));
}

/** Runs the rules on some of a transaction's content, unless their findings are current. */
export async function checkRules(stored: StoredTransaction, content: Content): Promise<Finding[]> {
  const current = currentFindings(stored, content);
  if (current) return current;
  const { contents, store } = stored.workspace;
  const circumstances = circumstancesOf(stored, content);
  const diffs = content.changes.map((change) => contents.diffOf(change));
  const findings = await checkChanges({ ...circumstances, diffs, read: store.blobs.read });
  const denies = findings.some(({ severity }) => severity === "deny");
  await addEvidence(
    stored,
    { producer: "rules", digest: content.digest, key: hashOf(circumstances) + ANTEROOM_VERSION, denies },
    findings,
  );
  return findings;
}

/** All that the rules read, but for the changes themselves. */
type Circumstances = Omit<RuleInput, "diffs" | "read">;

function circumstancesOf({ workspace, joined }: StoredTransaction, { changes }: Content): Circumstances {
  const { root, store } = workspace;
  const tree = workspace.files();
  const hardLinked = changes
    .flatMap(({ path, from, before }) => (before.kind === "file" ? [from ?? path] : []))
    .filter((path) => (tree.ifReadable(() => disk.stat(tree.absolute(path)))?.nlink ?? 1) > 1);
  return {
    agent: joined.agent,
    policy: readPolicy(workspace).policy,
    profile: store.settings.read()["rules.profile"],
    root,
    stateFolder: store.stateFolder,
    hardLinked: new Set(hardLinked),
  };
}

function hashOf({ hardLinked, ...others }: Circumstances): string {
  return hashBytes(JSON.stringify([others, [...hardLinked]]));
}
