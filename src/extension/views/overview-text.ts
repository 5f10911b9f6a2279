import type { Overview } from "../../engine/overview";
import { steeringRows } from "../../engine/steering-record";
import { count, printable } from "../../model/text";
import type { Snapshot } from "../worker/snapshot";

type Row = [name: string, value: string];

const CONNECTIONS = { ready: "", reporting: "", unheard: ", not heard from yet", broken: ", not working" };

/** As Markdown, in which every value stays text. */
export function overviewText(overview: Overview, endpoint: string, snapshot: Snapshot | undefined): string {
  const { problems = [], connections = [] } = snapshot ?? {};
  const agents = connections.map(({ title, route, state }) => `${title} (${route}${CONNECTIONS[state]})`);
  const { workspace, stateFolder, settings, hasKey, runs, counts, jev } = overview;
  const { approve, reject } = jev.outcomes;
  const guards = runs.map(({ agent, enforced }) => `${agent}${enforced ? "" : " (weaker guard)"}`);
  const tally = Object.entries(counts).map(([state, amount]) => `${amount} ${state}`);
  const agreement =
    jev.agreement === null
      ? "No figure yet: decide some reviews that Jev has approved or rejected."
      : `${Math.round(jev.agreement * 100)}%. You discarded ${approve.discarded} of ${approve.committed + approve.discarded} that it approved, and committed ${reject.committed} of ${reject.committed + reject.discarded} that it rejected.`;
  return [
    "# Anteroom",
    ...(problems.length > 0 ? ["## Needs attention", ...problems.map(escaped)] : []),
    table("This folder", [
      ["Path", workspace],
      ["Guarding", guards.join(", ") || "No run is under way"],
      ["Connected agents", agents.join(", ") || "None"],
      ["Transactions", tally.join(", ") || "None"],
      ["Rules", overview.profile],
      ["Test command", settings["checks.test"] ?? "None"],
      ["Required checks", settings["checks.required"].join("; ") || "None"],
      ["State folder", stateFolder],
    ]),
    table("Jev", [
      ["Mode", `${settings["jev.mode"]}, ${hasKey ? "with a key" : "no key"}`],
      ["Endpoint", endpoint],
      ["Model", settings["jev.model"]],
      [
        "Least confidence",
        `decision ${settings["jev.decisionConfidence"]}, concern ${settings["jev.concernConfidence"]}`,
      ],
      ["Yes/no questions", `review at ${settings["jev.reviewAt"]}, deny at ${settings["jev.denyAt"]}`],
      ["Asked", `${count(jev.verdicts, "verdict")}, ${count(jev.failures, "failure")}`],
      [
        "Latency",
        jev.verdicts > 0 ? `median ${jev.medianLatencyMs} ms, p95 ${jev.p95LatencyMs} ms` : "No figure yet",
      ],
      ["Spend", `$${jev.spendUsd.toFixed(4)}`],
      ["You agreed", agreement],
    ]),
    "Move from `advise` to `enforce` once you rarely discard what Jev approves. **Anteroom: Change Settings** sets the mode and the thresholds, and **Anteroom: Verify Jev** measures them.",
    table("Steering", steeringRows(settings, overview.steering)),
    "**Anteroom: Steer Agents** has the switches. Begin with a dry run, and let it act once the agent rarely uses a tool that would have been hidden.",
  ].join("\n\n");
}

function table(title: string, rows: readonly Row[]): string {
  const lines = rows.map(([name, value]) => `| ${name} | ${escaped(value)} |`);
  return [`| ${title} | |`, "| :-- | :-- |", ...lines].join("\n");
}

function escaped(text: string): string {
  return printable(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");
}
