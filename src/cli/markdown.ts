import { passedChecks } from "../engine/standing";
import { transactionOf } from "../engine/status";
import type { Workspace } from "../engine/workspace";
import { redactSecrets } from "../evidence/rules/secrets";
import { nameUnticked } from "../model/marks";
import type { Review } from "../model/review";
import { count, listSome, printable, shorten } from "../model/text";
import { atMost } from "./layout";

const LONGEST_REQUEST = 10_000;
const MOST_ITEMS = 50;

/** The record of a review, for a pull request. What an agent or a user wrote is code in it, so it stays text. */
export async function markdownOf(workspace: Workspace, review: Review): Promise<string> {
  const { id, state, agent, stats, digest, request, findings, failedChecks, verdict, decision } = review;
  const requests = new Set(
    [request?.text, ...review.turns.map((turn) => turn.request)].flatMap((text) => text || []),
  );
  const checks = [
    ...failedChecks.map((command) => `Failed: ${code(command)}`),
    ...passedChecks(review).map((command) => `Passed: ${code(command)}`),
    ...(review.experiments.isCurrent ? review.experiments.results.map(({ summary }) => code(summary)) : []),
  ];
  const blocks = [
    `## Review of ${count(stats.files, "file")} (+${stats.added} -${stats.removed}) by ${code(agent)}`,
    ...part(
      request?.source === "agent" ? "Request, as the agent tells it" : "Request",
      [...requests].map(fenced),
    ),
    ...part("Checks", [list(checks) || "None was run."]),
    ...part("Findings", [
      list(
        findings.map(
          ({ severity, path, line, message }) =>
            `**${severity}** ${code(`${path}${line ? `:${line}` : ""}`)}: ${code(message)}`,
        ),
      ),
    ]),
    ...part("Verdict", [
      list([
        decision
          ? `${decision.by === "jev" ? "Jev" : `The ${decision.by}`} decided, and it is ${state}.`
          : `It is ${state}, and not decided yet.`,
        ...(decision?.reason ? [`Reason: ${code(decision.reason)}`] : []),
        verdict
          ? `Jev: ${verdict.decision} (confidence ${verdict.decisionConfidence.toFixed(2)}), concern ${code(verdict.concern)}.`
          : "Jev gave no verdict.",
      ]),
    ]),
    ...part("What the reviewer refused or changed", [list(refusalsIn(workspace, review))]),
    ...part("What the reviewer went past", [list((decision?.past ?? []).map(code))]),
    `Anteroom transaction ${code(id)}, digest ${code(digest.slice(0, 12))}.`,
  ];
  return (await redactSecrets(blocks.join("\n\n"))).text;
}

function refusalsIn(workspace: Workspace, { marks, effects, restIn, id }: Review): string[] {
  const { tasks, contents } = workspace;
  const rest = restIn === undefined ? undefined : tasks.transaction(restIn);
  const restPaths = rest ? contents.of(rest).changes.map(({ path }) => code(path)) : [];
  const rounds = tasks.transaction(id).marks.flatMap((mark) => (mark.kind === "round" ? mark.message : []));
  return [
    ...marks.unticked.map((each) => `Unticked ${code(nameUnticked(each))}`),
    ...(rest
      ? [`Left out changes to ${listSome(restPaths, 20)}, now ${transactionOf(workspace, rest.id).state}`]
      : []),
    ...effects.flatMap(({ kind, origin, summary }) =>
      kind === "revision" && origin === "reviewer" ? code(summary) : [],
    ),
    ...rounds.map((message) => `Asked for changes${message && `: ${code(message)}`}`),
    ...marks.comments.map(({ path, line, text }) => `Said of ${code(`${path}:${line}`)}: ${code(text)}`),
  ];
}

function part(title: string, blocks: readonly string[]): string[] {
  return blocks.some(Boolean) ? [`### ${title}`, ...blocks] : [];
}

function list(items: readonly string[]): string {
  return atMost(MOST_ITEMS, items)
    .map((item) => `- ${item}`)
    .join("\n");
}

function code(text: string): string {
  const fence = longerThanAnyIn(text, "`");
  const space = /^`|`$/.test(text) ? " " : "";
  return fence + space + printable(text) + space + fence;
}

function fenced(text: string): string {
  const fence = longerThanAnyIn(text, "```");
  return [`${fence}text`, ...shorten(text, LONGEST_REQUEST).split(/\r?\n/).map(printable), fence].join("\n");
}

function longerThanAnyIn(text: string, least: string): string {
  return (text.match(/`+/g) ?? []).reduce(
    (fence, run) => (run.length < fence.length ? fence : `${run}\``),
    least,
  );
}
