import type { StdioOptions } from "node:child_process";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { digestOf } from "../diff/digest";
import { disk, openScratchFile } from "../disk/disk";
import { uniqueName } from "../disk/files";
import type { WorkspacePath } from "../model/paths";
import { launch, requireCommand, spellCommand, WINDOWS_SHELL } from "../sandbox/launch";
import { chooseSandbox, type IsolationChoice } from "../sandbox/sandbox";
import { SignalRelay } from "../sandbox/signals";
import { treeDigest } from "../shadow/digest";
import { Shadow } from "../shadow/shadow";
import { Slot } from "../shadow/slot";
import { announceCheck } from "./checks";
import { requireNoConflict } from "./commit";
import { addEvidence } from "./evidence";
import { followWorkspace } from "./revise";
import { type Part, partOf } from "./split";
import { requireInHand, statusOf } from "./status";
import type { Seen } from "./tasks";
import type { Workspace } from "./workspace";

const KEPT_OUTPUT_BYTES = 16 * 1024;

export interface Trial extends Part {
  command: readonly string[];
  /** What the ledger calls it, and what a required check is matched by. */
  label?: string;
  folder?: WorkspacePath;
  isolation?: IsolationChoice;
  /** Without this, the end of what it prints is kept with its result. */
  stdio?: StdioOptions;
  deadlineMs?: number;
}

export function shellCommand(line: string): Pick<Trial, "command" | "label"> {
  const shell = process.platform === "win32" ? WINDOWS_SHELL : ["/bin/sh", "-c"];
  return { command: [...shell, line], label: line };
}

/** Runs a command on a copy of the workspace with the chosen changes applied. Returns its exit code. */
export async function tryCommand(workspace: Workspace, seen: Seen, trial: Trial): Promise<number> {
  const { store } = workspace;
  requireCommand(trial.command);
  const sandbox = await chooseSandbox(store, trial.isolation ?? "auto");
  const { chosen, rest } = await workspace.write(async (locked) => {
    requireInHand(workspace.tasks.asSeen(seen));
    await followWorkspace(locked, workspace.tasks.transaction(seen.id));
    const stored = workspace.tasks.asSeen(seen);
    const parts = partOf(stored, trial);
    requireNoConflict(statusOf(stored), parts.chosen);
    return parts;
  });
  const stored = workspace.tasks.transaction(seen.id);
  const { command, folder = "", label: line = spellCommand(command) } = trial;
  // The same words in another folder are another check.
  const label = folder === "" ? line : `cd ${spellCommand([folder])} && ${line}`;
  const [digest, isPart] = [digestOf(chosen), rest.length > 0];
  using _announced = announceCheck(stored, label, digest);
  // Taken before the copy, so that a change in between makes the result out of date rather than wrong.
  const key = treeDigest(store);
  using slot = Slot.take(store, `try-${sandbox.isolation}`);
  const shadow = await Shadow.checkout(slot, { sandbox, work: chosen });

  using output = openScratchFile(join(slot.folder, "output"));
  const stdio: StdioOptions = trial.stdio ?? ["ignore", output.descriptor, output.descriptor];
  const { installation } = workspace.host;
  using signals = new SignalRelay();
  const options = { runId: uniqueName(), command, folder, env: {}, stdio, installation, exposed: [] };
  const running = launch(sandbox, shadow, options);
  signals.target = running;
  const deadline =
    trial.deadlineMs === undefined
      ? undefined
      : setTimeout(() => running.signal("SIGKILL"), trial.deadlineMs);
  const exitCode = await running.exited.finally(() => clearTimeout(deadline));

  await addEvidence(
    stored,
    { producer: "check", digest, key, command: label, exitCode, isPart },
    endOf(output.path),
  );
  const summary = `${label} on ${isPart ? "the chosen part" : "the proposed tree"} (${digest.slice(0, 12)})`;
  stored.log([{ kind: "check", origin: "reviewer", summary, exitCode }]);
  return exitCode;
}

function endOf(file: string): string {
  const start = Math.max(0, (disk.stat(file)?.size ?? 0) - KEPT_OUTPUT_BYTES);
  const [bytes] = disk.chunks(file, start, KEPT_OUTPUT_BYTES);
  return stripVTControlCharacters(bytes?.toString() ?? "");
}
