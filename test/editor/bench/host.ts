// One round of the benchmark, in an extension host that has just started.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { untilShown } from "../support/first-look";
import { until } from "../support/until";
import { profile, untilQuiet, watchPauses } from "./meters";
import type { activate } from "./timed";

const extension = vscode.extensions.getExtension<ReturnType<typeof activate>>("anteroom.anteroom");
const root = vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? "";
const execute = vscode.commands.executeCommand;

/** What it prints is dropped, as parsing that here would count as a pause. */
async function cli(...args: string[]) {
  const command = [join(extension?.extensionPath ?? "", "dist/cli.js"), "-C", root, ...args];
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
  assert.deepEqual(await once(spawn(process.execPath, command, { env, stdio: "ignore" }), "exit"), [0, null]);
}

export async function run() {
  // The editor activates it, at the moment when it would for a user.
  await until(() => assert(extension?.isActive));
  assert(extension);
  const { context, activation } = extension.exports;
  const log = () => readFileSync(join(context.logUri.fsPath, "Anteroom.log"), "utf8");
  const seeState = (state: string) => until(() => assert.match(log(), RegExp(`is ${state}\\.\\s*$`)));

  await untilQuiet();
  const endProfile = profile("review");
  const proposing = cli("propose", process.env.BENCH_PATCH ?? "");
  const endWatch = watchPauses();
  await proposing;
  await seeState("pending");
  await execute("workbench.view.extension.anteroom");
  await execute("anteroom.openReview");
  const { id, digest } = await untilShown();
  await execute("anteroom.discard", { root, id, digest });
  await seeState("discarded");
  await execute("anteroom.restore", { root, id, digest });
  await seeState("pending");
  await cli("commit", id);
  await seeState("committed");
  // The editor reports the new files for a while yet.
  await untilQuiet();
  const pause = endWatch();
  endProfile();
  appendFileSync(process.env.BENCH_RESULTS ?? "", `${JSON.stringify({ activation, pause })}\n`);
}
