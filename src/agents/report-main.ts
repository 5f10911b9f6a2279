// The hook inside a guarded run: `report.js INBOX AGENT EVENT`, with the payload on standard input.
// It runs on every tool call, so it loads no schemas and leaves the payload to the run that owns the inbox.
import { messageOf } from "../model/errors";
import { isSubagentsTurn, parsed } from "./hook/glance";
import { readStandardInput } from "./hook/standard-input";
import { agentNamed, momentOf } from "./names";
import { writeReport } from "./write-report";

const [inbox = "", spelled, event = ""] = process.argv.slice(2);

async function report(): Promise<void> {
  const payload = await readStandardInput();
  const agent = agentNamed(spelled);
  if (!agent || isSubagentsTurn(event, parsed(payload))) return;
  const written = writeReport(inbox, event, payload);
  if (momentOf(event) !== "prompt") return;
  const { deliverAtPrompt }: typeof import("./deliver") = require("./deliver.js");
  await deliverAtPrompt(inbox, agent, event, written);
}

report().catch((error: unknown) => {
  process.stderr.write(`Anteroom's hook failed: ${messageOf(error)}\n`);
  process.exit(1);
});
