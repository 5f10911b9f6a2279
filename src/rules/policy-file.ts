import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import * as z from "zod";
import { EMPTY_POLICY, POLICY_PATH, type Policy, policySchema } from "../model/policy";
import { listSome, printable, shorten } from "../model/text";

const MAX_POLICY_BYTES = 1024 * 1024;
const KEYS = Object.keys(policySchema.shape);
const strictUtf8 = new TextDecoder("utf-8", { fatal: true });

type Report = (offset: number, cause: string) => void;

/** Reads a policy file. A broken one still gives every restriction that can be made out, beside the problem. */
export function parsePolicy(bytes: Uint8Array): { policy: Policy; problem?: string } {
  if (bytes.length > MAX_POLICY_BYTES) {
    return { policy: EMPTY_POLICY, problem: `${POLICY_PATH} is larger than the limit of 1 MiB.` };
  }
  const text = new TextDecoder().decode(bytes);
  const faults: { offset: number; cause: string }[] = [];
  const policy = readPolicy(text, (offset, cause) => faults.push({ offset, cause }));
  if (!isUtf8(bytes)) return { policy, problem: `${POLICY_PATH} is not UTF-8 text. Save it as UTF-8.` };
  const [first] = faults;
  if (!first) return { policy };
  const line = text.slice(0, first.offset).split(/\r\n?|\n/).length;
  return { policy, problem: `${POLICY_PATH}, line ${line}: ${printable(first.cause)}.` };
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    return !strictUtf8.decode(bytes).includes("\0");
  } catch {
    return false;
  }
}

function readPolicy(text: string, report: Report): Policy {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  for (const { offset, error } of errors) report(offset, `invalid JSON (${printParseErrorCode(error)})`);
  const kept: Record<string, unknown> = {};
  for (const [key, value] of root?.children?.map((property) => property.children ?? []) ?? []) {
    if (!key || !value) continue;
    const result = policySchema.safeParse({ [key.value]: getNodeValue(value) });
    if (result.success) kept[key.value] = getNodeValue(value);
    else report(key.offset, `${shorten(key.value, 60)}: ${z.prettifyError(result.error)} ${listSome(KEYS)}`);
  }
  if (root?.type !== "object") report(0, "expected an object");
  return policySchema.parse(kept);
}
