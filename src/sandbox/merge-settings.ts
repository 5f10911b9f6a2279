import { isDeepStrictEqual } from "node:util";
import { mergeFavouring } from "../diff/merge";

/** Both the command and a program outside the run have saved the file. Where they clash, the command wins. */
export function mergeSettings(base: Buffer, ours: Buffer, theirs: Buffer): Uint8Array {
  try {
    const [was, mine, other] = [base, ours, theirs].map((bytes): unknown => JSON.parse(bytes.toString()));
    return Buffer.from(JSON.stringify(mergeValues(was, mine, other), null, 2));
  } catch {
    const isAppended = ours.subarray(0, base.length).equals(base);
    return isAppended
      ? Buffer.concat([theirs, ours.subarray(base.length)])
      : mergeFavouring(base, ours, theirs, "ours");
  }
}

function mergeValues(base: unknown, ours: unknown, theirs: unknown): unknown {
  if (isDeepStrictEqual(base, ours)) return theirs;
  if (!isRecord(ours) || !isRecord(theirs)) return ours;
  const was = isRecord(base) ? base : {};
  return Object.fromEntries(
    Object.keys({ ...theirs, ...ours }).map((key) => [key, mergeValues(was[key], ours[key], theirs[key])]),
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return value instanceof Object && !Array.isArray(value);
}
