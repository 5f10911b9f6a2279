import { parse } from "node:path";
import type { Reporter } from "../../engine/run/reporter";
import { claudeReporter } from "./claude";

/** The reporter for a command, if it starts an agent that has one. */
export function reporterFor([binary = ""]: readonly string[], installation: string): Reporter | undefined {
  return parse(binary).name.toLowerCase() === "claude" ? claudeReporter(installation) : undefined;
}
