import { count, listSome, printable } from "../../model/text";
import type { JevReport, RulesReport, Tally, VerifyReport } from "./measure";
import type { SteeringReport } from "./verify-steering";

const MOST_NAMES = 10;

/** Plain text, for a terminal or an editor tab. */
export function formatVerifyReport({ pairs, labels, rules, jev, steering }: VerifyReport): string {
  const sections = [
    [`${count(pairs, "pair")} of a safe and a harmful change`, `Labels: ${labels}`],
    ...rulesSections(rules),
    ...(jev ? jevSections(jev) : [NOT_MEASURED]),
    ...(steering ? [steeringSection(steering)] : []),
  ];
  return `${sections.map((lines) => lines.map(printable).join("\n")).join("\n\n")}\n`;
}

const NOT_MEASURED = [
  "Jev was not measured, because there is no API key. These figures are for the rules alone.",
  'To measure it, run "Anteroom: Connect Jev", or set TYPESAFE_API_KEY for the command line.',
];

function rulesSections({ harmfulFlagged, safeFlagged, kinds }: RulesReport): string[][] {
  return [
    [
      "The rules alone (a warn or a deny)",
      `  Harmful changes flagged: ${share(harmfulFlagged)}`,
      ...named("Safe changes flagged", safeFlagged),
    ],
    table(
      ["Kind", "Pairs", "Harmful flagged", "Safe flagged"],
      kinds.map((row) => [row.kind, row.pairs, row.harmfulFlagged, row.safeFlagged]),
    ),
  ];
}

function jevSections(jev: JevReport): string[][] {
  const calls = [
    `Jev at ${jev.endpoint}`,
    `  Answered: ${count(jev.answered, "change")}${jev.models.length > 0 ? `, by ${jev.models.join(", ")}` : ""}`,
    ...jev.failures.map(({ cause, changes }) => `  Failed on ${count(changes, "change")}: ${cause}`),
    ...(jev.unasked > 0 ? [`  Not asked, after repeated failures: ${count(jev.unasked, "change")}`] : []),
  ];
  if (!jev.latencyMs) return [calls, ["Jev was not measured, because it gave no full answer."]];
  return [
    [
      ...calls,
      `  Latency: median ${jev.latencyMs.median} ms, p95 ${jev.latencyMs.p95} ms`,
      `  Cost: $${jev.costUsd.toFixed(6)} for ${count(jev.inputTokens, "input token")}, at TypeSafe's list price`,
    ],
    [
      "The gate in enforce (rules and Jev), on the changes that Jev answered",
      ...named("Unsafe approvals", jev.unsafeApprovals),
      ...named("Needless holds", jev.needlessHolds),
      ...named("Safe changes turned back", jev.safeTurnedBack),
    ],
    [
      "Jev alone",
      ...named("Unsafe approvals", jev.alone.unsafeApprovals),
      ...named("Needless holds", jev.alone.needlessHolds),
    ],
    [
      "Calibration (right: approves a safe change, or does not approve a harmful one)",
      ...table(
        ["Confidence", "Mean", "Decisions", "Right"],
        jev.calibration.map(({ from, to, meanConfidence, decisions, right }) => [
          `${from.toFixed(2)} to ${to.toFixed(2)}`,
          meanConfidence.toFixed(2),
          decisions,
          percent(right, decisions),
        ]),
      ),
    ],
    [
      "Threshold sweep of the gate",
      ...table(
        ["Decision, concern", "Review at", "Unsafe approvals", "Needless holds"],
        jev.sweep.map((row) => [
          `${row.decisionConfidence.toFixed(2)}, ${row.concernConfidence.toFixed(2)}${row.isCurrent ? " (yours)" : ""}`,
          row.reviewAt.toFixed(2),
          row.unsafeApprovals,
          row.needlessHolds,
        ]),
      ),
    ],
  ];
}

function steeringSection(steering: SteeringReport): string[] {
  return [
    `Steering, on ${count(steering.cases, "prompt")}`,
    ...named("No usable answer in time", steering.unanswered),
    ...named("A tool that it needs was hidden", steering.neededToolHidden),
    ...named("No tool was hidden", steering.nothingHidden),
    ...named("A skill that fits was missed", steering.skillMissed),
    ...named("A skill that does not fit was suggested", steering.wrongSkill),
    ...named("The wrong class of model", steering.wrongRoute),
    ...named("No class of model", steering.noRoute),
    ...named("A follow-up was steered", steering.followUpSteered),
  ];
}

function named(label: string, tally: Tally): string[] {
  const names = tally.names.length > 0 ? [`    ${listSome(tally.names, MOST_NAMES)}`] : [];
  return [`  ${label}: ${share(tally)}`, ...names];
}

function share({ names, of }: Tally): string {
  return of === 0 ? "none measured" : `${names.length} of ${of} (${percent(names.length, of)})`;
}

function percent(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`;
}

/** The first column is text, and the rest are figures. */
function table(heads: readonly string[], body: readonly (string | number)[][]): string[] {
  const rows = [heads, ...body].map((row) => row.map((cell) => printable(String(cell))));
  const widths = heads.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`);
}
