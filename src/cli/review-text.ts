import type { Effect } from "../model/effect";
import type { FileDiff, FileSummary } from "../model/file-diff";
import type { Finding } from "../model/finding";
import type { Review } from "../model/review";
import { isHeld, isWaiting, type State } from "../model/states";
import { count, printable, shorten } from "../model/text";
import type { Transaction } from "../model/transaction";
import type { Verdict } from "../model/verdict";
import type { Colors } from "./output";

// Whatever an agent or a repository wrote goes through `printable`, so that it cannot steer the terminal.

const MOST_IN_SUMMARY = 30;
const LETTERS = { create: "A", modify: "M", delete: "D", rename: "R", mode: "M" };
const SIGNS = { context: " ", added: "+", removed: "-" };

export function renderRow(record: Transaction, colors: Colors): string {
  const { id, state, agent, request, createdAt } = record;
  const when = new Date(createdAt).toLocaleString("sv").slice(0, 16);
  const asked = request ? `  ${printable(shorten(request.text, 60))}` : "";
  return `${colors.bold(id)}  ${paintState(state, colors)}${" ".repeat(10 - state.length)}  ${colors.dim(when)}  ${printable(agent)}  ${size(record, colors)}${asked}`;
}

/** What is printed after a run or a decision. */
export function renderSummary(review: Review, colors: Colors): string[] {
  const notApplied = review.effects.filter(
    ({ kind, origin, mark }) =>
      (origin === "scan" && ["git", "ignored", "gap"].includes(kind)) || mark === "not-held",
  );
  return [
    ...header(review, colors),
    ...section("Changes", some(review.changes.map((change) => changeLine(change, colors))), colors),
    ...section("Outside the transaction", some(notApplied.map(({ summary }) => printable(summary))), colors),
    ...(isHeld(review.state) || review.state === "rejected" ? evidence(review, colors, some) : []),
    ...nextSteps(review, colors),
  ];
}

export function renderReview(review: Review, diffs: readonly FileDiff[], colors: Colors): string[] {
  return [
    ...header(review, colors),
    `${colors.dim("Digest")}   ${review.digest}`,
    ...evidence(review, colors, (lines) => lines),
    ...section(
      "Ledger",
      review.effects.map((effect) => effectLine(effect, colors)),
      colors,
    ),
    ...diffs.flatMap((diff) => ["", colors.bold(changeLine(diff, colors)), ...hunkLines(diff, colors)]),
    ...nextSteps(review, colors),
  ];
}

function header(review: Review, colors: Colors): string[] {
  const { id, state, agent, route, request, decision } = review;
  const way = {
    run: `guarded run${route.enforced ? "" : ", weaker guard"}`,
    hook: "hook",
    staging: "staged",
  }[route.kind];
  return [
    `${colors.bold(id)} ${paintState(state, colors)}${decision?.by === "jev" ? " by Jev" : ""}  ${printable(agent)} (${way})  ${size(review, colors)}`,
    ...(request
      ? [
          `${colors.dim(request.source === "user" ? "Request" : "Claimed")}  ${printable(shorten(request.text, 400))}`,
        ]
      : []),
    ...(decision?.reason ? [`${colors.dim("Reason")}   ${printable(decision.reason)}`] : []),
  ];
}

function evidence(review: Review, colors: Colors, limit: (lines: string[]) => string[]): string[] {
  const { conflicts, findings, verdict, gate } = review;
  const gaps = gate.missingEvidence.map(
    ({ message, remedy }) => `${printable(message)}${remedy ? colors.dim(`  ${printable(remedy)}`) : ""}`,
  );
  return [
    ...section(
      "Conflicts",
      limit(conflicts.map(({ path, reason }) => printable(`${path}: ${reason}`))),
      colors,
    ),
    ...section("Findings", limit(findings.map((finding) => findingLine(finding, colors))), colors),
    ...section("Jev", verdict ? verdictLines(verdict, review, colors) : [], colors),
    ...section("Missing evidence", limit(gaps), colors),
  ];
}

function verdictLines(verdict: Verdict, { settings }: Review, colors: Colors): string[] {
  const { decision, decisionConfidence, concern, concernConfidence, model, latencyMs, inputTokens, costUsd } =
    verdict;
  const paint = { approve: colors.green, review: colors.yellow, reject: colors.red }[decision];
  return [
    `Decision ${paint(decision)} (confidence ${decisionConfidence.toFixed(2)}), concern ${concern} (${concernConfidence.toFixed(2)})`,
    ...verdict.questions
      .filter(({ yes }) => yes >= settings["jev.reviewAt"])
      .map(({ label, yes }) => `${printable(label)}: ${yes.toFixed(2)}`),
    colors.dim(
      `${printable(model)}, ${Math.round(latencyMs)} ms, ${count(inputTokens, "token")}, $${costUsd.toFixed(6)}`,
    ),
  ];
}

function nextSteps({ id, state, restIn, stats, includable }: Review, { dim }: Colors): string[] {
  const ignored =
    includable.length > 0 && (isHeld(state) || state === "empty")
      ? [`To include an ignored file: anteroom commit ${id} --only PATH`]
      : [];
  const restorable = `To bring it back: anteroom restore ${id}`;
  const steps: Record<State, string> = {
    pending: `Held. Next: anteroom show ${id}, then commit or discard.`,
    open: `Held, and still being written. Next: anteroom show ${id}`,
    denied:
      stats.files > 1
        ? `Held. Commit the rest with: anteroom commit ${id} --only PATH...`
        : `Held. Next: anteroom discard ${id}`,
    stale: `Held. Resolve the conflicts in the editor, or commit the other files with --only.`,
    empty: "Nothing is held.",
    approved: "The agent writes it next.",
    committing: "It is being written.",
    committed: `The files are written; no git commit was made. To reverse: anteroom undo ${id}${restIn ? `. The rest is held as ${restIn}.` : ""}`,
    discarded: restorable,
    rejected: restorable,
    undone: restorable,
  };
  return ["", ...[steps[state], ...ignored].map(dim)];
}

function changeLine({ kind, path, from, added, removed, notes }: FileSummary, colors: Colors): string {
  const name = printable(from === undefined ? path : `${from} -> ${path}`);
  const counts = added + removed > 0 ? `  ${colors.green(`+${added}`)} ${colors.red(`-${removed}`)}` : "";
  return `${LETTERS[kind]} ${name}${counts}${notes.length > 0 ? colors.dim(`  ${printable(notes.join("; "))}`) : ""}`;
}

function findingLine({ severity, path, line, message, rule }: Finding, colors: Colors): string {
  const paint = { deny: colors.red, warn: colors.yellow, note: colors.dim }[severity];
  return `${paint(severity)} ${printable(`${path}${line === undefined ? "" : `:${line}`}  ${message}`)} ${colors.dim(rule)}`;
}

function effectLine({ seq, kind, summary, exitCode, mark }: Effect, colors: Colors): string {
  const tags = [exitCode !== undefined && `exit ${exitCode}`, mark?.replace("-", " ")]
    .filter(Boolean)
    .join(", ");
  return `${colors.dim(`${String(seq).padStart(3)} ${kind.padEnd(9)}`)} ${printable(shorten(summary, 400))}${tags && colors.yellow(` [${tags}]`)}`;
}

function hunkLines({ hunks }: FileDiff, colors: Colors): string[] {
  const paints = { context: String, added: colors.green, removed: colors.red };
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    colors.cyan(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`),
    ...lines.map(({ kind, text }) => paints[kind](SIGNS[kind] + printable(text))),
  ]);
}

function size({ stats }: Transaction, { green, red }: Colors): string {
  return `${count(stats.files, "file")} ${green(`+${stats.added}`)} ${red(`-${stats.removed}`)}`;
}

function paintState(state: State, colors: Colors): string {
  if (state === "committed") return colors.green(state);
  if (state === "pending" || state === "open") return colors.yellow(state);
  return isWaiting(state) || state === "rejected" ? colors.red(state) : colors.dim(state);
}

export function section(title: string, lines: readonly string[], { bold }: Colors): string[] {
  return lines.length === 0 ? [] : ["", bold(title), ...lines.map((line) => `  ${line}`)];
}

function some(lines: string[]): string[] {
  const more = lines.length - MOST_IN_SUMMARY;
  return more > 1 ? [...lines.slice(0, MOST_IN_SUMMARY), `and ${more} more`] : lines;
}
