import { unlessDamaged } from "../disk/json";
import { pathsOf } from "../model/change";
import type { Experiment } from "../model/experiment";
import type { Severity } from "../model/finding";
import type { WorkspacePath } from "../model/paths";
import type { Review } from "../model/review";
import { configuredChecks } from "../model/settings";
import { isHeld } from "../model/states";
import type { Transaction } from "../model/transaction";
import { checksOf } from "./checks";
import { findingsBeyondRules } from "./claims";
import { findingsOn } from "./evidence";
import { experimentsOf } from "./experiments";
import type { Workspace } from "./workspace";

/** What tells one held transaction from another in a list. */
export interface Standing {
  denials: number;
  warnings: number;
  passedChecks: string[];
  /** How the project's tests went with the change, if they have been run on it as it is. */
  tests?: Experiment["outcome"];
  /** The other held transactions that change some of the same files. */
  overlaps: { id: string; paths: WorkspacePath[] }[];
}

/** By id, for those that are held and can be read. */
export function standingsOf(
  workspace: Workspace,
  transactions: readonly Transaction[],
): Map<string, Standing> {
  const settings = unlessDamaged(() => workspace.store.settings.read());
  const held = transactions
    .filter(({ state }) => isHeld(state))
    .flatMap(({ id, failedChecks }) => {
      const stored = workspace.tasks.transaction(id);
      const read = unlessDamaged(() => ({
        paths: new Set(workspace.contents.of(stored).changes.flatMap(pathsOf)),
        findings: findingsOn(stored) ?? findingsOn(stored, stored.authored.digest) ?? [],
        experiments: experimentsOf(stored),
        passed: settings ? passedChecks({ checks: checksOf(stored), failedChecks, settings }) : [],
      }));
      return read ? { id, ...read } : [];
    });
  return new Map(
    held.map(({ id, paths, findings, experiments, passed }) => {
      const all = [...findings, ...findingsBeyondRules(workspace.tasks.transaction(id), experiments)];
      const amount = (wanted: Severity): number => all.filter(({ severity }) => severity === wanted).length;
      const overlaps = held
        .filter((other) => other.id !== id)
        .map((other) => ({ id: other.id, paths: [...paths].filter((path) => other.paths.has(path)) }))
        .filter(({ paths }) => paths.length > 0);
      const tests = experiments.results.find(
        ({ name }) => name === "proposal" && experiments.isCurrent,
      )?.outcome;
      return [
        id,
        { denials: amount("deny"), warnings: amount("warn"), passedChecks: passed, tests, overlaps },
      ];
    }),
  );
}

/** The configured commands that have passed on what would land. */
export function passedChecks({
  checks,
  failedChecks,
  settings,
}: Pick<Review, "checks" | "failedChecks" | "settings">): string[] {
  return configuredChecks(settings).filter(
    (command) =>
      !failedChecks.includes(command) &&
      checks.some((check) => check.command === command && check.isCurrent && check.exitCode === 0),
  );
}
