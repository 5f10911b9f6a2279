import * as z from "zod";
import { disk } from "../disk/disk";
import { unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import { checkChanges, type RuleInput } from "../evidence/rules/check";
import type { Change } from "../model/change";
import type { Evidence } from "../model/events";
import { type Finding, findingSchema } from "../model/finding";
import { hasHistory } from "../model/git-work";
import { configuredChecks } from "../model/settings";
import type { Content } from "../model/transaction";
import { findingsInHistory } from "./git-commit/findings";
import { Lookups, questionSchema } from "./lookups";
import { readPolicy } from "./policy";
import type { StoredTransaction } from "./stored-transaction";

/** Evidence is made without the lock, as its digest and key say what it is about whenever it arrives. */
export async function addEvidence(
  stored: StoredTransaction,
  evidence: Evidence,
  output: unknown,
): Promise<void> {
  const { blobs } = stored.workspace.store;
  const blob = blobs.putJson(output);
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
  return blob === undefined ? undefined : unlessDamaged(() => workspace.store.blobs.readJson(blob, schema));
}

/** Findings that were migrated come without the questions that they rest on. */
const rulesOutputSchema = z.union([
  z.object({ findings: z.array(findingSchema), questions: z.array(questionSchema) }),
  z.array(findingSchema).transform((findings) => ({ findings, questions: [] })),
]);

/** What the rules last found in some content. Undefined if they have not seen it. */
export function findingsOn(stored: StoredTransaction, digest = stored.latest.digest): Finding[] | undefined {
  return outputOf(stored, stored.evidenceOn("rules", digest), rulesOutputSchema)?.findings;
}

/** The same, but only if the rules would find just that now. */
export function currentFindings(stored: StoredTransaction, content: Content): Finding[] | undefined {
  if (content.changes.length === 0 && !hasHistory(content.git)) return [];
  const circumstances = hashOf(circumstancesOf(stored, content));
  const made = stored.evidenceFrom("rules").filter(({ digest }) => digest === content.digest);
  if (!made.at(-1)?.key.startsWith(circumstances)) return undefined;
  // The command line and the extension update separately. Neither may outdate what the other's rules found.
  const own = made.findLast(({ key }) => key.startsWith(keyOf(circumstances, "")));
  const output = outputOf(stored, own, rulesOutputSchema);
  const answers = output && lookupsFor(stored).askAgain(output.questions).digest;
  return answers && own?.key === keyOf(circumstances, answers) ? output?.findings : undefined;
}

/** Runs the rules on some of a transaction's content, unless their findings are current. */
export async function checkRules(
  stored: StoredTransaction,
  content: Content,
  rules = checkChanges,
): Promise<Finding[]> {
  const current = currentFindings(stored, content);
  if (current) return current;
  const { contents, store } = stored.workspace;
  const circumstances = circumstancesOf(stored, content);
  const surroundings = lookupsFor(stored);
  const check = (changes: readonly Change[]): Promise<Finding[]> =>
    rules({
      ...circumstances,
      diffs: changes.map((change) => contents.diffOf(change)),
      read: store.blobs.read,
      surroundings,
    });
  const net = await check(content.changes);
  const findings = content.git
    ? [...net, ...(await findingsInHistory(stored, content.git, net, check))]
    : net;
  const key = keyOf(hashOf(circumstances), surroundings.digest);
  const denies = findings.some(({ severity }) => severity === "deny");
  await addEvidence(
    stored,
    { producer: "rules", digest: content.digest, key, denies },
    { findings, questions: surroundings.questions },
  );
  return findings;
}

function keyOf(circumstances: string, answers: string): string {
  return `${circumstances}${ANTEROOM_VERSION} ${answers}`;
}

export function lookupsFor({ workspace, base }: StoredTransaction): Lookups {
  return new Lookups(workspace.files(), base?.commit);
}

/** All that the rules read, but for the changes themselves and what they look up. */
type Circumstances = Omit<RuleInput, "diffs" | "read" | "surroundings"> & { commit: string | undefined };

function circumstancesOf(stored: StoredTransaction, { changes }: Content): Circumstances {
  const { workspace, joined, base } = stored;
  const { root, store } = workspace;
  const [tree, settings] = [workspace.files(), store.settings.read()];
  const hardLinked = changes
    .flatMap(({ path, from, before }) => (before.kind === "file" ? [from ?? path] : []))
    .filter((path) => (tree.ifReadable(() => disk.stat(tree.absolute(path)))?.nlink ?? 1) > 1);
  return {
    agent: joined.agent,
    policy: readPolicy(workspace).policy,
    profile: settings["rules.profile"],
    root,
    stateFolder: store.stateFolder,
    hardLinked: new Set(hardLinked),
    prompts: promptsOf(stored),
    commit: base?.commit,
    commands: configuredChecks(settings),
  };
}

/** The user's own words: their prompts, and their messages when they sent the work back. */
export function promptsOf({ effects, marks }: StoredTransaction): string[] {
  return [
    ...effects
      .filter(({ kind, origin }) => kind === "request" && origin === "user")
      .map(({ summary }) => summary),
    ...marks.flatMap((mark) => (mark.kind === "round" ? mark.message : [])),
  ];
}

function hashOf({ hardLinked, ...others }: Circumstances): string {
  return hashBytes(JSON.stringify([others, [...hardLinked]]));
}
