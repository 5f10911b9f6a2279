// The hook inside a guarded run: `report.js INBOX AGENT EVENT`, with the payload on standard input.
// It runs on every tool call, so it loads no schemas and leaves the payload to the run that owns the inbox.
import { messageOf } from "../model/errors";
import { isStartedByAnAgent } from "./agent-process";
import { parsed, subagentIn } from "./hook/glance";
import { readStandardInput } from "./hook/standard-input";
import { agentNamed, momentOf } from "./names";
import { writeReport } from "./write-report";

const [inbox = "", spelled, event = ""] = process.argv.slice(2);

async function report(): Promise<void> {
  const text = await readStandardInput();
  const [agent, moment, payload] = [agentNamed(spelled), momentOf(event), parsed(text)];
  if (!agent || (moment !== "after-tool" && isStartedByAnAgent())) return;
  const isEdge = moment === "prompt" || moment === "turn-end" || moment === "idle";
  if (!isEdge || !(payload instanceof Object) || subagentIn(payload))
    return void writeReport(inbox, event, text);
  const { atEdgeOfTurn }: typeof import("./deliver") = require("./deliver.js");
  await atEdgeOfTurn(inbox, agent, event, payload);
}

report().catch((error: unknown) => {
  process.stderr.write(`Anteroom's hook failed: ${messageOf(error)}\n`);
  process.exit(1);
});
