import { spellInstall } from "../engine/installs";
import { readingOf, sourcesOf } from "../engine/reading";
import { passedChecks } from "../engine/standing";
import type { Workspace } from "../engine/workspace";
import type { Effect } from "../model/effect";
import type { FileSummary } from "../model/file-diff";
import { type Finding, worstFirst } from "../model/finding";
import { type HeldPush, subjectOf } from "../model/git-work";
import { type LineComment, nameUnticked } from "../model/marks";
import { isAtOrUnder } from "../model/paths";
import { allConflicts, type Review } from "../model/review";
import { isHeld } from "../model/states";
import { count, printable, shorten } from "../model/text";
import type { Turn } from "../model/transaction";
import type { Verdict } from "../model/verdict";
import { conflictLines } from "./conflict-text";
import { diffLines, fileRows, foldRows, size, unfoldedDiffs } from "./diff-text";
import { atMost, section } from "./layout";
import { endingOf, paintState } from "./list-text";
import { nextStep } from "./next-step";
import type { Colors } from "./output";

// Whatever an agent or a repository wrote goes through `printable`, so that it cannot steer the terminal.

const MOST_IN_SUMMARY = 30;

type Render = (colors: Colors) => string[];

/** What is printed after a run or a decision. What lies outside the transaction is told only while it is new. */
export async function summaryOf(workspace: Workspace, review: Review, { isNew = false }): Promise<Render> {
  const reading = await readingOf(workspace, review);
  const isUndecided = isHeld(review.state) || review.state === "rejected";
  return (colors) => [
    ...header(review, colors),
    ...(review.state === "empty" && review.closingMessage?.includes("?") ? lastWords(review, colors) : []),
    ...(isUndecided ? attention(review, colors, some) : []),
    ...section("Files", some(fileRows(review.changes, reading, colors)), colors),
    ...section("Folded", some(foldRows(reading, colors)), colors),
    ...section("Git", some(gitLines(review, colors)), colors),
    ...section("Committed despite", (review.decision?.past ?? []).map(printable), colors),
    ...(isUndecided ? section("Missing evidence", some(gapLines(review, colors, isNew)), colors) : []),
    ...section(ignoredTitle(review), isNew ? some(ignoredLines(review)) : [], colors),
    ...section("Outside the transaction", isNew ? some(outsideLines(review, isUndecided)) : [], colors),
    ...installSection(review, colors),
    "",
    colors.dim(nextStep(review, { isShown: false })),
  ];
}

/** All that a reviewer has to read, in the order of need. */
export async function fullReviewOf(workspace: Workspace, review: Review): Promise<Render> {
  const { id, changes, turns, revision, digest, effects, decision } = review;
  const sources = sourcesOf(workspace);
  const reading = await readingOf(workspace, review);
  const commits = await Promise.all(
    (review.git?.commits ?? []).map(async (commit) => {
      const own = commit.changes.map(sources.diffOf);
      return { ...commit, own, reading: await readingOf(workspace, review, own) };
    }),
  );
  return (colors) => [
    ...header(review, colors),
    ...lastWords(review, colors),
    ...attention(review, colors, (lines) => lines),
    ...section("Files", fileRows(changes, reading, colors), colors),
    ...section(`Folded (anteroom diff ${id} has every line)`, foldRows(reading, colors), colors),
    ...section("Missing evidence", gapLines(review, colors, true), colors),
    ...conflictLines(workspace, review, colors),
    ...unfoldedDiffs(changes, reading, sources.diffOf, colors),
    ...ignoredToRead(review).flatMap((change) =>
      diffLines(sources.diffOf(change), colors, { remark: "ignored, so not in a plain commit" }),
    ),
    ...section("Git", gitLines(review, colors), colors),
    ...commits.flatMap(({ id, message, own, reading }) => [
      "",
      colors.yellow(`Git commit ${id}`),
      ...message
        .trimEnd()
        .split("\n")
        .map((line) => `    ${printable(line)}`),
      ...unfoldedDiffs(own, reading, sources.diffOf, colors),
      ...section("Folded", foldRows(reading, colors), colors),
    ]),
    ...section("Turns", turns.length > 1 ? turns.map((turn) => turnLine(turn, colors)) : [], colors),
    ...section("Committed despite", (decision?.past ?? []).map(printable), colors),
    ...section(ignoredTitle(review), ignoredLines(review), colors),
    ...section("Outside the transaction", outsideLines(review, true), colors),
    ...installSection(review, colors),
    "",
    colors.dim(`Revision ${revision}, digest ${digest}`),
    colors.dim(`The ledger has ${count(effects.length, "entry", "entries")}: anteroom show ${id} --ledger`),
    nextStep(review, { isShown: true }),
  ];
}

export function renderLedger(review: Review, colors: Colors): string[] {
  const entries = review.effects.map((effect) => effectLine(effect, colors));
  return [...header(review, colors), ...section("Ledger", entries, colors)];
}

function header(review: Review, colors: Colors): string[] {
  const { id, state, agent, route, request, decision, failedChecks, branch, stats } = review;
  const way = {
    run: `guarded run${route.enforced ? "" : ", weaker guard"}`,
    hook: "hook",
    staging: "staged",
  }[route.kind];
  const title = [
    `${colors.bold(id)} ${paintState(state, colors)}${decision?.by === "jev" ? " by Jev" : ""}`,
    `${printable(agent)} (${way}${review.hiddenAreReadable ? ", hidden files readable" : ""})${branch === undefined ? "" : ` on ${printable(branch)}`}`,
    size(stats, colors),
    endingOf(review, colors),
  ];
  const passed = passedChecks(review);
  return [
    title.filter(Boolean).join("  "),
    ...(request
      ? [
          `${colors.dim(request.source === "user" ? "Request" : "Claimed")}  ${printable(shorten(request.text, 400))}`,
        ]
      : []),
    ...failedChecks.map((command) => `${colors.red("Failed")}   ${printable(command)}`),
    ...passed.map((command) => `${colors.green("Passed")}   ${printable(command)}`),
    ...(decision?.reason ? [`${colors.dim("Reason")}   ${printable(decision.reason)}`] : []),
  ];
}

function lastWords({ closingMessage }: Review, colors: Colors): string[] {
  const lines = closingMessage?.split(/\r?\n/).map(printable) ?? [];
  const shown = lines.length > MOST_IN_SUMMARY ? ["…", ...lines.slice(-MOST_IN_SUMMARY)] : lines;
  return section("The agent's last words", shown, colors);
}

function attention(review: Review, colors: Colors, limit: (lines: string[]) => string[]): string[] {
  const { findings, marks, verdict } = review;
  const conflicts = allConflicts(review).map(({ path, reason }) =>
    path === "." ? reason : `${path}: ${reason}`,
  );
  return [
    ...section("Conflicts", limit(conflicts.map(printable)), colors),
    ...section(
      "Findings",
      limit(worstFirst(findings).map((finding) => findingLine(finding, colors))),
      colors,
    ),
    ...section("Experiments", experimentLines(review, colors), colors),
    ...section("Jev", verdict ? verdictLines(verdict, review, colors) : [], colors),
    ...section(
      "Unticked, so not in a commit or a try",
      limit(marks.unticked.map(nameUnticked).map(printable)),
      colors,
    ),
    ...section("Comments", limit(marks.comments.flatMap((comment) => commentLines(comment, colors))), colors),
  ];
}

function experimentLines({ experiments: { results, isCurrent, running } }: Review, colors: Colors): string[] {
  const signs = {
    for: colors.green("+"),
    against: colors.red("!"),
    neither: colors.dim("-"),
    missing: colors.yellow("?"),
  };
  return [
    ...results.map(({ bearing, summary }) => `${signs[bearing]} ${printable(summary)}`),
    ...(results.length > 0 && !isCurrent ? [colors.dim("These ran on other ticks or earlier files.")] : []),
    ...(running === undefined ? [] : [colors.dim(`${printable(running)}…`)]),
  ];
}

/** That Jev is off is the user's own choice, and no news. */
function gapLines({ gate, jev, effects }: Review, { dim }: Colors, withOutside: boolean): string[] {
  const outside = new Set(
    withOutside ? [] : effects.filter(isOutside).map(({ summary }) => printable(summary)),
  );
  return gate.missingEvidence
    .filter(({ action, message }) => !(jev === "off" && action === "connect-jev") && !outside.has(message))
    .map(({ message, remedy }) => `${printable(message)}${remedy ? dim(`  ${printable(remedy)}`) : ""}`);
}

function isOutside({ kind, origin, mark }: Effect): boolean {
  return (origin === "scan" && ["git", "gap"].includes(kind)) || mark === "not-held";
}

function outsideLines({ effects, gate }: Review, hasGaps: boolean): string[] {
  const gaps = new Set(hasGaps ? gate.missingEvidence.map(({ message }) => message) : []);
  const lines = new Set(effects.filter(isOutside).map(({ summary }) => printable(summary)));
  return [...lines].filter((line) => !gaps.has(line));
}

function ignoredTitle({ id }: Review): string {
  return `Not applied (anteroom show ${id} --ignored lists them)`;
}

function ignoredLines({ ignoredRows }: Review): string[] {
  return ignoredRows.map(({ path, files, isFolder }) =>
    printable(isFolder ? `${count(files, "ignored file")} in ${path}/` : `The ignored file ${path}`),
  );
}

function installSection({ installs }: Review, colors: Colors): string[] {
  return section(
    "Dependencies have changed. To install them",
    installs.map(spellInstall).map(printable),
    colors,
  );
}

/** Those with a finding, and those that are alone in their row. The others are build output. */
function ignoredToRead({ ignored, ignoredRows, findings }: Review): FileSummary[] {
  const flagged = new Set(findings.map(({ path }) => path));
  const single = ignoredRows.filter(({ files }) => files === 1);
  return ignored.filter(({ path }) => flagged.has(path) || single.some((row) => isAtOrUnder(path, row.path)));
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

function turnLine({ turn, request, stats }: Turn, colors: Colors): string {
  return `${String(turn).padStart(3)}  ${size(stats, colors)}  ${printable(shorten(request ?? "", 100))}`.trimEnd();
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

function some(lines: string[]): string[] {
  return atMost(MOST_IN_SUMMARY, lines);
}
