// The hook inside a guarded run: `report.js INBOX EVENT [--wait]`, with the payload on standard input.
// It runs on every tool call, so it loads no schemas and leaves the payload to the run that owns the inbox.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isSubagentsTurn, parsed } from "./hook/glance";
import { readStandardInput } from "./hook/standard-input";

const ANSWER_PATIENCE_MS = 20_000;
const POLL_MS = 10;

const [inbox = "", event = "", flag] = process.argv.slice(2);
const report = join(inbox, `${process.hrtime.bigint().toString().padStart(20, "0")}-${process.pid}.report`);

/** The run answers once the shadow has caught up with the workspace, so a turn never starts on old code. */
function printAnswer(deadline: number): void {
  const answer = `${report}.answer`;
  if (existsSync(answer)) {
    process.stdout.write(readFileSync(answer));
    rmSync(answer);
  } else if (Date.now() < deadline) {
    setTimeout(printAnswer, POLL_MS, deadline);
  }
}

void readStandardInput().then((payload) => {
  if (isSubagentsTurn(event, parsed(payload))) return;
  writeFileSync(`${report}.tmp`, `${event}\n${payload}`);
  renameSync(`${report}.tmp`, report);
  if (flag === "--wait") printAnswer(Date.now() + ANSWER_PATIENCE_MS);
});
