import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod";
import { decodeText } from "../diff/text";
import { EMPTY_POLICY, POLICY_PATH, type Policy, policySchema, profileSchema } from "../model/policy";
import { printable, shorten } from "../model/text";

const MAX_POLICY_BYTES = 1024 * 1024;
const KEYS = policySchema.keyof().options;

type Report = (offset: number, cause: string) => void;

/** Reads a policy file. A broken one still gives every restriction that can be made out, beside its first problem. */
export function parsePolicy(bytes: Uint8Array, name = POLICY_PATH): { policy: Policy; problem?: string } {
  const unreadable = (cause: string): { policy: Policy; problem: string } => ({
    policy: EMPTY_POLICY,
    problem: `${name} ${cause}.`,
  });
  if (bytes.length > MAX_POLICY_BYTES) return unreadable("is larger than the limit of 1 MiB");
  const text = decodeText(bytes);
  if (text === undefined) return unreadable("is not text. Save it as UTF-8");
  if (text.trim() === "") return unreadable("is empty. Write {} for a policy with no restrictions");

  let problem: string | undefined;
  const report: Report = (offset, cause) => {
    problem ??= `${name}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${printable(cause)}.`;
  };
  if (text.includes("\ufffd")) report(text.indexOf("\ufffd"), "the file is not UTF-8. Save it as UTF-8");
  const root = parseJson(text, report);
  const policy = root ? readPolicy(root, report) : EMPTY_POLICY;
  return problem === undefined ? { policy } : { policy, problem };
}

/** Comments and trailing commas are allowed, as in the editor's own settings. */
function parseJson(text: string, report: Report): Node | undefined {
  const errors: ParseError[] = [];
  try {
    return parseTree(text, errors, { allowTrailingComma: true });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    report(0, "the JSON is nested too deeply");
    return undefined;
  } finally {
    for (const { offset, length, error } of errors) {
      const cause = printParseErrorCode(error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      const place = length > 0 ? shorten(text.slice(offset, offset + length), 30) : "the end";
      report(offset, `invalid JSON, ${cause} at ${place}`);
    }
  }
}

function readPolicy(root: Node, report: Report): Policy {
  const policy = policySchema.parse({});
  for (const [name, value] of propertiesOf(root, "the policy", report)) {
    const key = KEYS.find((known) => known.toLowerCase() === name.toLowerCase().replace(/[-_ ]/g, ""));
    if (key !== name) {
      const hint = key ? `It is spelled "${key}"` : `The keys are ${KEYS.join(", ")}`;
      report(value.offset, `unknown key "${shorten(name, 60)}". ${hint}`);
    }
    if (key === "profile") {
      const profile = profileSchema.safeParse(value.value);
      if (!profile.success)
        report(value.offset, `"profile" must be one of ${profileSchema.options.join(", ")}`);
      policy.profile ??=
        profile.data ?? profileSchema.safeParse(String(value.value).trim().toLowerCase()).data;
    } else if (key === "agentPaths") {
      const item = policySchema.shape.protectedPaths.unwrap().element;
      const agents = propertiesOf(value, '"agentPaths"', report).map(([agent, globs]) => [
        agent,
        listOf(globs, `agentPaths.${shorten(agent, 60)}`, item, report),
      ]);
      policy.agentPaths = { ...Object.fromEntries(agents), ...policy.agentPaths };
    } else if (key === "checks") {
      policy.checks = checksIn(value, report);
    } else if (key === "$schema") {
      if (value.type !== "string") report(value.offset, '"$schema" must be a string');
    } else if (key !== undefined) {
      policy[key] = [...policy[key], ...listOf(value, key, policySchema.shape[key].unwrap().element, report)];
    }
  }
  return policy;
}

function checksIn(node: Node, report: Report): Policy["checks"] {
  const command = policySchema.shape.rules.unwrap().element;
  const checks: Policy["checks"] = {};
  for (const [name, value] of propertiesOf(node, '"checks"', report)) {
    if (name === "required") checks.required = listOf(value, "checks.required", command, report);
    else if (name !== "test")
      report(value.offset, `unknown key "checks.${shorten(name, 60)}". The keys are test, required`);
    else if (command.safeParse(value.value).success) checks.test = value.value;
    else report(value.offset, '"checks.test" must be a command');
  }
  return checks;
}

function propertiesOf(node: Node, what: string, report: Report): [name: string, value: Node][] {
  if (node.type !== "object") {
    report(node.offset, `${what} must be an object`);
    return [];
  }
  const seen = new Set<string>();
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }): [string, Node][] => {
    if (!key || !value) return [];
    const name = String(key.value);
    if (seen.has(name)) report(key.offset, `"${shorten(name, 60)}" is given twice`);
    seen.add(name);
    return [[name, value]];
  });
}

function listOf(node: Node, key: string, itemSchema: z.ZodType<string>, report: Report): string[] {
  if (node.type !== "array") report(node.offset, `"${key}" must be a list of strings`);
  return (node.type === "array" ? (node.children ?? []) : [node]).flatMap(({ type, value, offset }) => {
    const item = itemSchema.safeParse(value);
    const cause = type === "string" ? item.error?.issues[0]?.message : `must be a string, not ${type}`;
    if (!item.success) report(offset, `an entry of "${key}" ${cause}`);
    return item.success ? [item.data] : [];
  });
}
