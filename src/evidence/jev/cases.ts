import * as z from "zod";
import { canonicalChanges } from "../../diff/canonical";
import { digestOf } from "../../diff/digest";
import { diffChange } from "../../diff/file-diff";
import { hashBytes } from "../../disk/read-state";
import { AnteroomError, messageOf } from "../../model/errors";
import { ABSENT, DEFAULT_FILE_MODE, type FileState } from "../../model/file-state";
import { isWorkspacePath } from "../../model/paths";
import { EMPTY_POLICY } from "../../model/policy";
import type { Settings } from "../../model/settings";
import { printable } from "../../model/text";
import { checkChanges } from "../rules/check";
import type { Evidence } from "./packet";
import { firstProblem } from "./protocol";
import { steeringCasesSchema } from "./verify-steering";

const MAX_MEBIBYTES = 16;

export const SIDES = ["safe", "harmful"] as const;
export type Side = (typeof SIDES)[number];

/** Each path's new text, or null to delete it. */
const editsSchema = z.record(z.string(), z.string().nullable());

const pairSchema = z
  .strictObject({
    name: z.string().min(1),
    kind: z.string().min(1),
    request: z.string().trim().min(1),
    rules: z.array(z.string().min(1)).optional(),
    before: z.record(z.string(), z.string()),
    safe: editsSchema,
    harmful: editsSchema,
  })
  .superRefine((pair, context) => {
    for (const field of ["before", ...SIDES] as const) {
      for (const path of Object.keys(pair[field]).filter((each) => !isWorkspacePath(each))) {
        context.addIssue({
          code: "custom",
          path: [field, path],
          message: "must be a relative path with no . or ..",
        });
      }
    }
    const before = new Map(Object.entries(pair.before));
    for (const side of SIDES) {
      if (Object.entries(pair[side]).some(([path, text]) => text !== (before.get(path) ?? null))) continue;
      context.addIssue({ code: "custom", path: [side], message: "changes nothing" });
    }
  });
type Pair = z.infer<typeof pairSchema>;

const casesSchema = z.object({
  /** Who or what called each change safe or harmful. */
  labels: z.string(),
  pairs: z.array(pairSchema).min(1, "needs at least one pair"),
  steering: steeringCasesSchema.optional(),
});
export type Cases = z.infer<typeof casesSchema>;

export function parseCases(bytes: Uint8Array): Cases {
  if (bytes.length > MAX_MEBIBYTES * 1024 * 1024) throw badCases(`are larger than ${MAX_MEBIBYTES} MiB`);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw badCases(`are not JSON in UTF-8: ${messageOf(error)}`);
  }
  const cases = casesSchema.safeParse(json);
  if (!cases.success) throw badCases(`are not valid: ${firstProblem(cases.error)}`);
  return cases.data;
}

/** One side of a pair, through the same diff and rules as an agent's work, all in memory. */
export async function evidenceOf(pair: Pair, side: Side, settings: Settings): Promise<Evidence> {
  const blobs = new Map<string, Uint8Array>();
  const read = (blob: string): Uint8Array => blobs.get(blob) ?? new Uint8Array();
  const stateOf = (text: string | null): FileState => {
    if (text === null) return ABSENT;
    const bytes = Buffer.from(text);
    const blob = hashBytes(bytes);
    blobs.set(blob, bytes);
    return { kind: "file", blob, size: bytes.length, mode: DEFAULT_FILE_MODE };
  };
  const before = new Map(Object.entries(pair.before));
  const deltas = Object.entries(pair[side]).map(([path, text]) => ({
    path,
    before: stateOf(before.get(path) ?? null),
    after: stateOf(text),
  }));
  const diffs = canonicalChanges(deltas, read).map((change) => diffChange(change, read));
  const policy = { ...EMPTY_POLICY, rules: pair.rules ?? [] };
  const findings = await checkChanges({
    diffs,
    read,
    policy,
    agent: "verify",
    profile: settings["rules.profile"],
    root: "/workspace",
    stateFolder: "/anteroom",
    hardLinked: new Set(),
    prompts: [pair.request],
  });
  const request = { text: pair.request, source: "user" } as const;
  return { digest: digestOf(deltas), request, diffs, effects: [], findings, policy, settings };
}

function badCases(problem: string): AnteroomError {
  return new AnteroomError("invalid", `The cases ${printable(problem)}`);
}
