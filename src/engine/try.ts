import type { StdioOptions } from "node:child_process";
import { digestOf } from "../diff/digest";
import { uniqueName } from "../disk/files";
import { type Delta, isFolderOnly } from "../model/change";
import type { WorkspacePath } from "../model/paths";
import { requireCommand, runToEnd, spellCommand, WINDOWS_SHELL } from "../sandbox/launch";
import { chooseSandbox, type IsolationChoice } from "../sandbox/sandbox";
import { SHADOW_ONLY, Shadow } from "../shadow/shadow";
import { Slot } from "../shadow/slot";
import { announceCheck, checkKey } from "./checks";
import { requireNoConflict } from "./commit";
import { deltasBetween } from "./content";
import { addEvidence } from "./evidence";
import { followWorkspace } from "./revise";
import { type Part, partOf, type Split } from "./split";
import { requireInHand, statusOf } from "./status";
import type { Seen } from "./tasks";
import type { Workspace } from "./workspace";

export interface Trial extends Part {
  command: readonly string[];
  /** What the ledger calls it, and what a required check is matched by. */
  label?: string;
  folder?: WorkspacePath;
  isolation?: IsolationChoice;
  /** Without this, the end of what it prints is kept with its result. */
  stdio?: StdioOptions;
  deadlineMs?: number;
  /** The copy is ready, and the command is about to start. */
  onStart?(): void;
  /** Hears of the files that the command changed in the copy, which are dropped with it. */
  onEdits?(paths: WorkspacePath[]): void;
  stop?: AbortSignal;
}

export function shellCommand(line: string): Pick<Trial, "command" | "label"> {
  const shell = process.platform === "win32" ? WINDOWS_SHELL : ["/bin/sh", "-c"];
  return { command: [...shell, line], label: line };
}

/**
 * Runs a command on a copy of the workspace with the chosen changes applied, and with the task's ignored files
 * and git state. Returns its exit code.
 */
export async function tryCommand(workspace: Workspace, seen: Seen, trial: Trial): Promise<number> {
  const { store } = workspace;
  requireCommand(trial.command);
  const sandbox = await chooseSandbox(store, trial.isolation ?? "auto");
  const { chosen, rest } = await partToRun(workspace, seen, trial);
  const stored = workspace.tasks.transaction(seen.id);
  const { command, folder = "", label: line = spellCommand(command) } = trial;
  // The same words in another folder are another check.
  const label = folder === "" ? line : `cd ${spellCommand([folder])} && ${line}`;
  const [digest, isPart] = [digestOf(chosen), rest.length > 0];
  using _announced = announceCheck(stored, label, digest);
  // Taken before the copy, so that a change in between makes the result out of date rather than wrong.
  const key = checkKey(stored);
  using slot = Slot.take(store, `try-${sandbox.isolation}`);
  const parked = stored.task.parkedFolder;
  const shadow = await Shadow.checkout(slot, { sandbox, work: chosen, parked, asItWouldLand: true });

  const options = {
    runId: uniqueName(),
    command,
    folder,
    env: {},
    stdio: trial.stdio,
    installation: workspace.host.installation,
    exposed: [],
    stop: trial.stop,
  };
  trial.onStart?.();
  const { exitCode, output } = await runToEnd(sandbox, shadow, trial.deadlineMs, options);

  await addEvidence(stored, { producer: "check", digest, key, command: label, exitCode, isPart }, output);
  const summary = `${label} on ${isPart ? "the chosen part" : "the proposed tree"} (${digest.slice(0, 12)})`;
  stored.log([{ kind: "check", origin: "reviewer", summary, exitCode }]);
  trial.onEdits?.(editsIn(shadow, chosen));
  return exitCode;
}

function editsIn(shadow: Shadow, given: Delta[]): WorkspacePath[] {
  // A copy that has grown past a limit cannot be compared.
  if (shadow.scan(SHADOW_ONLY).refusal) return [];
  const edits = deltasBetween({ deltas: given }, shadow.snapshot());
  return edits.filter((delta) => !isFolderOnly(delta)).map(({ path }) => path);
}

/** What a commit would write at this moment. */
export function partToRun(workspace: Workspace, seen: Seen, part?: Part): Promise<Split> {
  return workspace.write(async (locked) => {
    requireInHand(workspace.tasks.asSeen(seen));
    await followWorkspace(locked, workspace.tasks.transaction(seen.id));
    const stored = workspace.tasks.asSeen(seen);
    const parts = partOf(stored, part);
    requireNoConflict(statusOf(stored), parts.chosen);
    return parts;
  });
}
