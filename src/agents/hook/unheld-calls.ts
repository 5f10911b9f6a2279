// What a hook that holds nothing leaves in its conversation's folder. Every tool call loads this.
import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { field, tryParseJson } from "../../model/loose-json";
import { unheldCallsFile } from "../../store/hook-files";
import type { Basics } from "./payload";
import type { HookCall } from "./triage";

const REPEATS_WORTH_A_WORD = 5;
/** An exit code is at one end of a command's output. */
const KEPT_AT_EACH_END = 120;
const KEPT_WHOLE = /command|path|tool_?name|^tool$|error|cwd/i;

/** How many times in a row this same call has been made, when that is worth telling the agent. */
export function countRepeats(folder: string, { tool, input }: Basics): number | undefined {
  const file = join(folder, "last-call");
  const spelled = JSON.stringify([tool, input]);
  const last = existsSync(file) ? tryParseJson(readFileSync(file, "utf8")) : undefined;
  const count = field(last, "spelled") === spelled ? Number(field(last, "count")) + 1 : 1;
  writeFileSync(file, JSON.stringify({ spelled, count }));
  return count % REPEATS_WORTH_A_WORD === 0 ? count : undefined;
}

/** Keeps enough of a finished call for the ledger, and none of what a file held. */
export function noteUnheldCall(
  { event, payload, cwd, folder }: HookCall,
  isCommand: boolean,
  [path]: string[],
): void {
  const clip = (key: string, value: unknown): unknown => {
    if (typeof value !== "string" || KEPT_WHOLE.test(key)) return value;
    if (!isCommand) return "";
    return value.length > 2 * KEPT_AT_EACH_END
      ? `${value.slice(0, KEPT_AT_EACH_END)}\n${value.slice(-KEPT_AT_EACH_END)}`
      : value;
  };
  const stamp = path && stampOf(path);
  const line = JSON.stringify({ event, cwd, stamp, payload: JSON.parse(JSON.stringify(payload, clip)) });
  appendFileSync(unheldCallsFile(folder), `${line}\n`, { mode: 0o600 });
}

/** Changes when a file does. It stands in for a hash until later, as loading one costs more than all the rest. */
export function stampOf(path: string): string | undefined {
  try {
    const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    return [ino, size, mtimeNs, ctimeNs].join(" ");
  } catch {
    // Then the agent did not read it either.
    return undefined;
  }
}
