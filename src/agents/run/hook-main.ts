// The hook inside a guarded run: `report.js INBOX AGENT EVENT`, with the payload on standard input.
// It runs on every tool call, so it loads no schemas and leaves the payload to the run that owns the inbox.
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../model/errors";
import { tryParseJson } from "../../model/loose-json";
import { steeringFile } from "../../store/hook-files";
import { isShell, kindOf } from "../adapters/tool-kinds";
import { isStartedByAnAgent } from "../agent-process";
import { basicsOf, readStandardInput, subagentIn } from "../hook/payload";
import { type AgentName, agentNamed, cutsTurnShort, failureCodeAt, momentOf } from "../names";
import { callRun } from "./call-run";

const [inbox = "", spelled, event = ""] = process.argv.slice(2);

/** Whole or not at all. Returns its path. */
function writeReport(name: string, payload: string): string {
  const report = join(inbox, `${process.hrtime.bigint().toString().padStart(20, "0")}-${process.pid}.report`);
  writeFileSync(`${report}.tmp`, `${name}\n${payload}`);
  renameSync(`${report}.tmp`, report);
  return report;
}

/** The run is asked only about commands and edits, as no other tool can reach past the shadow. */
async function beforeTool(agent: AgentName, payload: unknown, text: string): Promise<void> {
  if (!isStartedByAnAgent() && (await steer(agent, payload))) return;
  const { tool, input } = basicsOf(agent, payload);
  const kind = tool === undefined ? undefined : kindOf(agent, tool, input);
  if (tool !== undefined && kind !== "edit" && !isShell(kind)) return;
  const answer = await callRun(inbox, event, text);
  if (answer) process.stdout.write(JSON.stringify(answer));
}

async function report(): Promise<void> {
  const text = await readStandardInput();
  const [agent, moment, payload] = [agentNamed(spelled), momentOf(event), tryParseJson(text)];
  if (agent && moment === "before-tool") return beforeTool(agent, payload, text);
  if (!agent || (moment !== "after-tool" && isStartedByAnAgent())) return;
  if (moment === "before-model") return void (await steer(agent, payload));
  const isEdge = moment === "prompt" || (moment === "turn-end" && !cutsTurnShort(event)) || moment === "idle";
  if (!isEdge || !(payload instanceof Object) || subagentIn(payload)) return void writeReport(event, text);
  const { atEdgeOfTurn }: typeof import("./deliver") = require("./deliver.js");
  await atEdgeOfTurn({ folder: inbox, report: writeReport }, agent, event, payload);
}

/** Returns whether steering has answered. If it fails, the agent goes on as it was. */
async function steer(agent: AgentName, payload: unknown): Promise<boolean> {
  if (!existsSync(steeringFile(inbox))) return false;
  const { steerCall }: typeof import("./deliver") = require("./deliver.js");
  return steerCall({ folder: inbox, report: writeReport }, agent, event, payload).catch(() => false);
}

report().catch((error: unknown) => {
  process.stderr.write(`Anteroom's hook failed: ${messageOf(error)}\n`);
  process.exit(failureCodeAt(event));
});
