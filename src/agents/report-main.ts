// The hook inside a guarded run: `report.js INBOX AGENT EVENT`, with the payload on standard input.
// It runs on every tool call, so it loads no schemas and leaves the payload to the run that owns the inbox.
import { isSubagentsTurn, parsed } from "./hook/glance";
import { readStandardInput } from "./hook/standard-input";
import { agentNamed, momentOf } from "./names";
import { writeReport } from "./write-report";

const [inbox = "", spelled, event = ""] = process.argv.slice(2);

void readStandardInput().then(async (payload) => {
  const agent = agentNamed(spelled);
  if (!agent || isSubagentsTurn(event, parsed(payload))) return;
  const report = writeReport(inbox, event, payload);
  if (momentOf(event) !== "prompt") return;
  const { deliverAtPrompt }: typeof import("./deliver") = require("./deliver.js");
  await deliverAtPrompt(inbox, agent, event, report);
});
