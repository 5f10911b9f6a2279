#!/usr/bin/env node
// Stands in for Gemini CLI, which no hook can wake. Each typed line is a turn that writes down what it was told.
import { execSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const file = `${process.env.GEMINI_CLI_HOME}/.gemini/extensions/anteroom-run/hooks/hooks.json`;
const { hooks } = JSON.parse(readFileSync(file, "utf8"));

function report(event, fields) {
  const input = JSON.stringify({ session_id: "one", cwd: process.cwd(), hook_event_name: event, ...fields });
  return execSync(hooks[event][0].hooks[0].command, { input });
}

console.log("Ready");
for await (const prompt of createInterface({ input: process.stdin })) {
  appendFileSync("told.txt", `${prompt} ${report("BeforeAgent", { prompt })}\n`);
  report("AfterAgent", { prompt, prompt_response: "Done." });
}
