import type { Change } from "../model/change";
import type { Effect } from "../model/effect";
import type { FileDiff, FileSummary } from "../model/file-diff";
import type { Finding } from "../model/finding";
import { type HeldPush, hasHistory, subjectOf } from "../model/git-work";
import { type LineComment, nameUnticked } from "../model/marks";
import { allConflicts, type Review } from "../model/review";
import { isHeld, isWaiting, type State } from "../model/states";
import { count, printable, shorten } from "../model/text";
import type { Transaction, Turn } from "../model/transaction";
import type { Verdict } from "../model/verdict";
import type { Colors } from "./output";

// Whatever an agent or a repository wrote goes through `printable`, so that it cannot steer the terminal.

const MOST_IN_SUMMARY = 30;
const LONGEST_LINE = 2000;
const LETTERS = { create: "A", modify: "M", delete: "D", rename: "R", mode: "M" };
const SIGNS = { context: " ", added: "+", removed: "-" };

export function renderRow(record: Transaction, colors: Colors): string {
  const { id, state, agent, request, createdAt } = record;
  const when = new Date(createdAt).toLocaleString("sv").slice(0, 16);
  const asked = request ? `  ${printable(shorten(request.text, 60))}` : "";
  return `${colors.bold(id)}  ${paintState(state, colors)}${" ".repeat(10 - state.length)}  ${colors.dim(when)}  ${printable(agent)}  ${size(record, colors)}${flags(record, colors)}${asked}`;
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
    ...section("Git", some(gitLines(review, colors)), colors),
    ...section("Committed despite", (review.decision?.past ?? []).map(printable), colors),
    ...section("Outside the transaction", some(notApplied.map(({ summary }) => printable(summary))), colors),
    ...(isHeld(review.state) || review.state === "rejected" ? evidence(review, colors, some) : []),
    ...nextSteps(review, colors),
  ];
}

export function renderReview(review: Review, diffOf: (change: Change) => FileDiff, colors: Colors): string[] {
  const diffs = [...review.changes, ...review.ignored].map(diffOf);
  return [
    ...header(review, colors),
    `${colors.dim("Digest")}   ${review.digest}`,
    ...evidence(review, colors, (lines) => lines),
    ...section(
      "Turns",
      review.turns.length > 1 ? review.turns.map((turn) => turnLine(turn, colors)) : [],
      colors,
    ),
    ...section("Git", gitLines(review, colors), colors),
    ...section(
      "Ledger",
      review.effects.map((effect) => effectLine(effect, colors)),
      colors,
    ),
    ...diffs.flatMap((diff) => [
      "",
      colors.bold(changeLine(diff, colors)) +
        (review.includable.includes(diff.path) ? colors.yellow("  ignored, so not in a plain commit") : ""),
      ...hunkLines(diff, colors),
    ]),
    ...commitDiffs(review, diffOf, colors),
    ...nextSteps(review, colors),
  ];
}

function commitDiffs({ git }: Review, diffOf: (change: Change) => FileDiff, colors: Colors): string[] {
  return (git?.commits ?? []).flatMap(({ id, message, changes }) => [
    "",
    colors.yellow(`Git commit ${id}`),
    ...message
      .trimEnd()
      .split("\n")
      .map((line) => `    ${printable(line)}`),
    ...changes
      .map(diffOf)
      .flatMap((diff) => ["", colors.bold(changeLine(diff, colors)), ...hunkLines(diff, colors)]),
  ]);
}

function gitLines({ git, landed, pullRequest }: Review, colors: Colors): string[] {
  if (landed) {
    return [
      `${printable(landed.branch ?? "HEAD")} is at ${landed.commit.slice(0, 7)}`,
      ...landed.pushed.map((push) => `Pushed ${printable(push)}`),
      ...(pullRequest ? [`The agent wanted to open a pull request: ${printable(pullRequest)}`] : []),
    ];
  }
  if (!git) return [];
  const pushed = ({ remote, ref, to, isForced }: HeldPush): string =>
    `Held: ${to ? "push" : "deletion"} of ${printable(`${ref} on ${remote}`)}${isForced && to ? colors.red(" (forced)") : ""}`;
  return [
    `On ${printable(git.branch ?? "a detached HEAD")}${git.squashes && git.commits.length > 0 ? ". You refused some of it, so it lands as one commit" : ""}`,
    ...git.commits.map(
      (commit) => `${colors.yellow(commit.id.slice(0, 7))} ${printable(shorten(subjectOf(commit), 100))}`,
    ),
    ...git.pushes.map(pushed),
  ];
}

function header(review: Review, colors: Colors): string[] {
  const { id, state, agent, route, request, decision, failedChecks } = review;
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
    ...failedChecks.map((command) => `${colors.red("Failed")}   ${printable(command)}`),
    ...(decision?.reason ? [`${colors.dim("Reason")}   ${printable(decision.reason)}`] : []),
  ];
}

function evidence(review: Review, colors: Colors, limit: (lines: string[]) => string[]): string[] {
  const { findings, marks, verdict, gate } = review;
  const gaps = gate.missingEvidence.map(
    ({ message, remedy }) => `${printable(message)}${remedy ? colors.dim(`  ${printable(remedy)}`) : ""}`,
  );
  return [
    ...section(
      "Conflicts",
      limit(
        allConflicts(review).map(({ path, reason }) =>
          printable(path === "." ? reason : `${path}: ${reason}`),
        ),
      ),
      colors,
    ),
    ...section(
      "Unticked, so not in a commit or a try",
      limit(marks.unticked.map(nameUnticked).map(printable)),
      colors,
    ),
    ...section("Comments", limit(marks.comments.flatMap((comment) => commentLines(comment, colors))), colors),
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

function nextSteps(
  { id, state, restIn, stats, includable, elsewhere, awaitsAgent, live, git, landed }: Review,
  { dim }: Colors,
): string[] {
  const ignored =
    includable.length > 0 && (isHeld(state) || state === "empty")
      ? [`To include an ignored file: anteroom commit ${id} --only PATH`]
      : [];
  const withGit =
    isWaiting(state) && hasHistory(git)
      ? [`To land its git commits too: anteroom commit ${id} --git${git?.pushes.length ? " --push" : ""}`]
      : [];
  const restorable = `To bring it back: anteroom restore ${id}`;
  const steps: Record<State, string> = {
    pending: `Held. Next: anteroom show ${id}, then commit or discard.`,
    open: `Held, and still being written. Next: anteroom show ${id}`,
    denied:
      stats.files > 1
        ? `Held. Commit the rest with: anteroom commit ${id} --only PATH...`
        : `Held. Next: anteroom discard ${id}`,
    stale:
      elsewhere === undefined
        ? `Held. Resolve the conflicts in the editor, or have an agent do it: anteroom run --continue ${id} --resolve`
        : `Held. Switch back, or bring it here: anteroom commit ${id} --here`,
    empty: "Nothing is held.",
    approved: "The agent writes it next.",
    committing: "It is being written.",
    committed: `The files are written${landed ? ", and committed to git" : "; no git commit was made"}. To reverse: anteroom undo ${id}${restIn ? `. The rest is held as ${restIn}.` : ""}`,
    discarded: restorable,
    rejected: restorable,
    undone: restorable,
  };
  const sentBack = live
    ? "Held. The agent has your feedback."
    : `Held, and sent back. Next: anteroom run --continue ${id}`;
  return [
    "",
    ...[awaitsAgent && state === "pending" ? sentBack : steps[state], ...ignored, ...withGit].map(dim),
  ];
}

function flags(
  { state, failedChecks, elsewhere, branch, awaitsAgent }: Transaction,
  { red, yellow }: Colors,
): string {
  const marks = [
    isHeld(state) && failedChecks.length > 0 && red(`${count(failedChecks.length, "check")} failed`),
    elsewhere !== undefined && yellow(`made on ${printable(branch ?? "a detached HEAD")}`),
    awaitsAgent && yellow("sent back"),
  ];
  return marks.map((mark) => (mark ? `  ${mark}` : "")).join("");
}

function turnLine({ turn, request, stats }: Turn, colors: Colors): string {
  return `${String(turn).padStart(3)}  ${size({ stats }, colors)}  ${printable(shorten(request ?? "", 100))}`.trimEnd();
}

function changeLine({ kind, path, from, added, removed, notes }: FileSummary, colors: Colors): string {
  const name = printable(from === undefined ? path : `${from} -> ${path}`);
  const counts = added + removed > 0 ? `  ${colors.green(`+${added}`)} ${colors.red(`-${removed}`)}` : "";
  return `${LETTERS[kind]} ${name}${counts}${notes.length > 0 ? colors.dim(`  ${printable(notes.join("; "))}`) : ""}`;
}

function commentLines({ path, line, text, isSent, answer }: LineComment, { dim }: Colors): string[] {
  const said = `${printable(`${path}:${line}  ${shorten(text, 400)}`)}${isSent ? "" : dim("  not sent yet")}`;
  if (!answer) return [said];
  const now = answer.text === "" ? "Those lines are gone." : `Now: ${printable(shorten(answer.text, 400))}`;
  return [said, dim(`  ${answer.isChanged ? now : "Those lines have not changed."}`)];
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
    ...lines.map(
      ({ kind, text }) =>
        paints[kind](SIGNS[kind] + printable(shorten(text, LONGEST_LINE))) + cutNote(text, colors),
    ),
  ]);
}

function cutNote({ length }: string, { dim }: Colors): string {
  return length > LONGEST_LINE
    ? dim(` [cut: the line has ${count(length, "character")}, and --patch prints them all]`)
    : "";
}

function size({ stats }: Pick<Transaction, "stats">, { green, red }: Colors): string {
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
