import type { Standing } from "../engine/standing";
import { isHeld, isWaiting, type State } from "../model/states";
import { count, listSome, printable, shorten } from "../model/text";
import type { Progress, Transaction } from "../model/transaction";
import { hasEndedBadly } from "../model/transaction";
import { size } from "./diff-text";
import { inColumns } from "./layout";
import type { Colors } from "./output";

export interface Row {
  record: Transaction;
  standing?: Standing;
}

/** A line for each, in columns, and below it whatever sets a held one apart. */
export function renderRows(rows: readonly Row[], colors: Colors): string[] {
  const cells = rows.map(({ record: { id, state, createdAt, agent, branch = "", stats, request } }) => [
    colors.bold(id),
    paintState(state, colors),
    colors.dim(new Date(createdAt).toLocaleString("sv").slice(5, 16)),
    printable(shorten(agent, 16)),
    printable(shorten(branch, 24)),
    size(stats, colors),
    printable(shorten(request?.text ?? "", 60)),
  ]);
  const lines = inColumns(cells);
  return rows.flatMap((row, index) => {
    const remarks = remarksOn(row, colors);
    return [lines[index] ?? "", ...(remarks.length > 0 ? [`        ${remarks.join(", ")}`] : [])];
  });
}

/** How the agent ended, if that was not well. */
export function endingOf(ending: Progress, { red }: Colors): string {
  if (!hasEndedBadly(ending)) return "";
  return red(ending.exitCode ? `exit ${ending.exitCode}` : "cut short");
}

export function paintState(state: State, colors: Colors): string {
  if (state === "committed") return colors.green(state);
  if (state === "pending" || state === "open") return colors.yellow(state);
  return isWaiting(state) || state === "rejected" ? colors.red(state) : colors.dim(state);
}

function remarksOn({ record, standing }: Row, colors: Colors): string[] {
  const { state, failedChecks, conflicts, elsewhere, branch, awaitsAgent } = record;
  if (!isHeld(state) && state !== "empty") return [];
  const { red, yellow, green } = colors;
  const { denials = 0, warnings = 0, passedChecks = [], overlaps = [], tests } = standing ?? {};
  return [
    endingOf(record, colors),
    conflicts.length > 0 && red(count(conflicts.length, "conflict")),
    elsewhere !== undefined && yellow(`made on ${printable(branch ?? "a detached HEAD")}`),
    failedChecks.length > 0 && red(`${count(failedChecks.length, "check")} failed`),
    passedChecks.length > 0 && green(`${count(passedChecks.length, "check")} passed`),
    tests && (tests === "passed" ? green : red)(`tests ${tests.replace("-", " ")}`),
    denials > 0 && red(count(denials, "denial")),
    warnings > 0 && yellow(count(warnings, "warning")),
    awaitsAgent && yellow("sent back"),
    overlaps.length > 0 && `overlaps ${listSome(overlaps.map(({ id }) => id))}`,
  ].flatMap((remark) => remark || []);
}
