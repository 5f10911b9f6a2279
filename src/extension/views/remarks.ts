import type { Standing } from "../../engine/standing";
import { count, listSome, shorten } from "../../model/text";
import type { Transaction } from "../../model/transaction";
import { titleOf } from "../messages";

/** Something that sets a held review apart from the others. It has a row of its own, as the side bar is narrow. */
export interface Remark {
  remark: string;
  icon: string;
  color?: string;
  isTrouble?: boolean;
}

const BAD = { icon: "error", color: "list.errorForeground", isTrouble: true };
const DOUBTFUL = { icon: "warning", color: "list.warningForeground", isTrouble: true };
const GOOD = { icon: "pass", color: "testing.iconPassed" };

/** Worst first. */
export function remarksOn(
  { exitCode, progress, interrupted, failedChecks }: Transaction,
  standing: Standing | undefined,
  held: readonly Transaction[],
): Remark[] {
  const { denials = 0, warnings = 0, passedChecks = [], overlaps = [], tests } = standing ?? {};
  const checks = (commands: readonly string[], outcome: string): string | false =>
    commands.length > 0 && `${count(commands.length, "check")} ${outcome}: ${listSome(commands)}`;
  const others = held.filter(({ id }) => overlaps.some((overlap) => overlap.id === id));
  const titles = others.map((other) => `“${shorten(titleOf(other), 40)}”`);
  const all: [string | false, Omit<Remark, "remark">][] = [
    [Boolean(exitCode) && `Exited with code ${exitCode}`, BAD],
    [!exitCode && (progress === "lost" || interrupted === true) && "Cut short", BAD],
    [checks(failedChecks, "failed"), BAD],
    [tests !== undefined && tests !== "passed" && `Tests ${tests.replace("-", " ")}`, BAD],
    [denials > 0 && count(denials, "denial"), BAD],
    [warnings > 0 && count(warnings, "warning"), DOUBTFUL],
    [titles.length > 0 && `Overlaps ${listSome(titles)}`, { icon: "git-compare" }],
    [checks(passedChecks, "passed"), GOOD],
    [tests === "passed" && "Tests passed", GOOD],
  ];
  return all.flatMap(([remark, look]) => (remark ? { remark, ...look } : []));
}
