import { pathsOf } from "../model/change";
import { hasHistory } from "../model/git-work";
import type { Review } from "../model/review";
import { printable } from "../model/text";
import { hasEndedBadly } from "../model/transaction";
import { spellCommand } from "../sandbox/launch";

const MOST_PATHS = 3;

/** The one thing to do next. `isShown` says that the user has just read the changes. */
export function nextStep(review: Review, { isShown }: { isShown: boolean }): string {
  const { id, state, restIn, ignoredRows, landed } = review;
  switch (state) {
    case "pending":
    case "denied":
    case "stale":
      return printable(`Held. ${forWaiting(review, isShown)}`);
    case "open":
      return `Held, and still being written.${isShown ? "" : ` Next: anteroom show ${id}`}`;
    case "empty":
      return `Nothing is held.${ignoredRows.length > 0 ? ` To take an ignored file or folder: anteroom commit ${id} --only PATH` : ""}`;
    case "approved":
      return "The agent writes it next.";
    case "committing":
      return "It is being written.";
    case "committed":
      return `The files are written${landed ? ", and committed to git" : "; no git commit was made"}. To reverse: anteroom undo ${id}${restIn ? `. The rest is held as ${restIn}.` : ""}`;
    case "discarded":
    case "rejected":
    case "undone":
      return `To bring it back: anteroom restore ${id}`;
  }
}

function forWaiting(review: Review, isShown: boolean): string {
  const { id, state, elsewhere, conflicts, awaitsAgent, live, git, findings, failedChecks, verdict } = review;
  if (elsewhere !== undefined) return `Switch back, or bring it here: anteroom commit ${id} --here`;
  if (state === "stale" && isShown)
    return `Next: anteroom resolve ${id} ${spellPaths(conflicts.slice(0, 1))} --mine, --agent or --edit`;
  if (state === "stale") return `To see both sides: anteroom show ${id}`;
  if (state === "denied") {
    const paths = new Set(findings.flatMap(({ severity, path }) => (severity === "deny" ? path : [])));
    const denied = review.changes.filter((change) => pathsOf(change).some((path) => paths.has(path)));
    return denied.length > 0 && denied.length < review.changes.length
      ? `To commit the rest: anteroom commit ${id} --except ${spellPaths(denied)}`
      : `Next: anteroom discard ${id}`;
  }
  if (awaitsAgent)
    return live ? "The agent has your feedback." : `It was sent back. Next: anteroom run --continue ${id}`;
  if (!isShown) return `Next: anteroom show ${id}`;

  const commit = `anteroom commit ${id}${hasHistory(git) ? " --git" : ""}${git?.pushes.length ? " --push" : ""}`;
  const { experiments, gate } = review;
  const isDoubted =
    failedChecks.length > 0 ||
    experiments.results.some(({ bearing }) => bearing === "against") ||
    verdict?.decision === "reject" ||
    findings.some(({ severity }) => severity === "warn");
  if (isDoubted) return `Next: anteroom request-changes ${id} --message TEXT, or ${commit}`;
  if (hasEndedBadly(review)) return `It may be unfinished. Next: anteroom run --continue ${id}, or ${commit}`;
  const isUnchecked = gate.missingEvidence.some(({ action }) => action === "run-checks");
  return isUnchecked ? `Next: anteroom check ${id}, or ${commit}` : `Next: ${commit}`;
}

function spellPaths(items: readonly { path: string }[]): string {
  const paths = [...new Set(items.map(({ path }) => (path.startsWith("-") ? `./${path}` : path)))];
  return paths.length > MOST_PATHS ? "PATH..." : spellCommand(paths);
}
