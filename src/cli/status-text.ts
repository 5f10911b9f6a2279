import type { ConnectionStatus } from "../agents/connect/status";
import type { JevRecord, Overview } from "../engine/overview";
import { steeringRows } from "../engine/steering-record";
import { count, printable } from "../model/text";
import { section } from "./layout";
import type { Colors } from "./output";

const ROUTES = { run: "guarded runs", staging: "staging tools", hooks: "hooks" };
const STATES = {
  ready: "",
  unheard: ", not heard from yet",
  reporting: ", reporting",
  broken: ", not working",
};

export function renderStatus(
  overview: Overview,
  agents: readonly ConnectionStatus[],
  colors: Colors,
): string[] {
  const {
    workspace,
    stateFolder,
    settings,
    hasKey,
    isKeyInEditor,
    runs,
    counts,
    damaged,
    policyProblem,
    jev,
  } = overview;
  const guards = runs.map(
    ({ agent, isolation, enforced }) =>
      `${printable(agent)} (${isolation}${enforced ? "" : ", the weaker guard"})`,
  );
  const tally = Object.entries(counts).map(([state, amount]) => `${amount} ${state}`);
  const key = isKeyInEditor
    ? "asked through your editor window"
    : hasKey
      ? "with a key"
      : "no TYPESAFE_API_KEY here";
  const problems = [
    ...(policyProblem === null ? [] : [policyProblem]),
    ...damaged.map(({ problem }) => problem),
  ];
  return [
    `Workspace     ${printable(workspace)}`,
    `State folder  ${printable(stateFolder)}`,
    `Guarding      ${guards.join(", ") || "no run is under way"}`,
    `Transactions  ${tally.join(", ") || "none"}`,
    `Rules         ${overview.profile}`,
    ...section("Agents", agents.map(agentLine), colors),
    ...section(
      "Jev",
      [
        `Mode        ${settings["jev.mode"]}, ${printable(settings["jev.model"])}, ${key}`,
        `Thresholds  decision ${settings["jev.decisionConfidence"]}, concern ${settings["jev.concernConfidence"]}; questions review at ${settings["jev.reviewAt"]} and deny at ${settings["jev.denyAt"]}`,
        ...recordLines(jev),
      ],
      colors,
    ),
    ...section(
      "Steering",
      steeringRows(settings, overview.steering).map(([name, value]) => printable(name.padEnd(12) + value)),
      colors,
    ),
    ...section("Needs attention", problems.map(printable), colors),
  ];
}

function agentLine({ title, route, state, advice }: ConnectionStatus): string {
  return printable(`${title}: ${ROUTES[route]}${STATES[state]}. ${advice ?? ""}`.trimEnd());
}

function recordLines({
  verdicts,
  failures,
  medianLatencyMs,
  p95LatencyMs,
  spendUsd,
  outcomes,
  agreement,
}: JevRecord): string[] {
  const { approve, reject } = outcomes;
  return [
    `Asked       ${count(verdicts, "verdict")}, ${count(failures, "failure")}, $${spendUsd.toFixed(4)}`,
    medianLatencyMs !== null && `Latency     median ${medianLatencyMs} ms, p95 ${p95LatencyMs} ms`,
    agreement !== null &&
      `Agreement   ${Math.round(agreement * 100)}%: you discarded ${approve.discarded} of ${approve.committed + approve.discarded} that it approved, and committed ${reject.committed} of ${reject.committed + reject.discarded} that it rejected`,
  ].filter((line) => line !== false);
}
