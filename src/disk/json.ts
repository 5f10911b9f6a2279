import * as z from "zod";
import { AnteroomError, messageOf } from "../model/errors";
import { disk } from "./disk";
import { readIfPresent, readPart } from "./files";

const NEWLINE = 0x0a;

/** Undefined when there is no such file. `wayOut` tells the user what to do about a damaged one. */
export function readJson<T>(path: string, schema: z.ZodType<T>, wayOut?: string): T | undefined {
  const bytes = readIfPresent(path);
  if (!bytes) return undefined;
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, " ") : messageOf(error);
    throw new AnteroomError("damaged", `${path} is damaged (${cause}).${wayOut ? ` ${wayOut}` : ""}`);
  }
}

export function isDamage(error: unknown): error is AnteroomError {
  return error instanceof AnteroomError && error.code === "damaged";
}

/** Each line's value, or undefined for a line that a crash cut short. */
export function readJsonLines<T>(path: string, schema: z.ZodType<T>): (T | undefined)[] {
  const lines = readIfPresent(path)?.toString().split("\n") ?? [];
  // What follows the last newline is still being written.
  return lines.slice(0, -1).map((line) => parseLine(line, schema));
}

/** Undefined for a line that is cut short or damaged. */
export function parseLine<T>(line: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** For a file that another process may be making or removing. Undefined until it has such a value. */
export function peekJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  return parseLine(readIfPresent(path)?.toString() ?? "", schema);
}

/** One write, so that lines from several processes never mix. */
export function appendJsonLines(path: string, values: readonly unknown[]): void {
  if (values.length === 0) return;
  const size = disk.stat(path)?.size ?? 0;
  const endOfTornLine = size > 0 && readPart(path, size - 1, 1)[0] !== NEWLINE ? "\n" : "";
  disk.append(path, endOfTornLine + values.map((value) => `${JSON.stringify(value)}\n`).join(""));
}

/** For what can be done without, or made again. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}
