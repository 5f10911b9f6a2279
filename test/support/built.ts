import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";

export const DIST = resolve(__dirname, "../../dist");
export const CLI = join(DIST, "cli.js");

/** Vitest calls this before any test. */
export function setup() {
  const codeCache = join(__dirname, "code-cache.cjs");
  execFileSync(process.execPath, [codeCache]);
  process.env.CODE_CACHE_OPTION = `--require ${JSON.stringify(codeCache)}`;
}
