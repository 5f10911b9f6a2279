import type { StdioOptions } from "node:child_process";
import { digestOf } from "../diff/digest";
import { uniqueName } from "../disk/files";
import type { Selection } from "../model/change";
import type { WorkspacePath } from "../model/paths";
import { launch, requireCommand, SignalRelay, spellCommand, WINDOWS_SHELL } from "../sandbox/launch";
import { chooseSandbox, type IsolationChoice } from "../sandbox/sandbox";
import { Shadow } from "../shadow/shadow";
import { Slot } from "../shadow/slot";
import { requireNoConflict } from "./commit";
import { addEvidence } from "./evidence";
import { tickedPart } from "./marks";
import { followWorkspace } from "./revise";
import { selectPaths, split } from "./split";
import { requireHeld, statusOf } from "./status";
import type { Seen } from "./tasks";
import type { Workspace } from "./workspace";

export interface Trial {
  command: readonly string[];
  /** What the ledger calls it, and what a required check is matched by. */
  label?: string;
  selection?: Selection;
  only?: readonly WorkspacePath[];
  folder?: WorkspacePath;
  isolation?: IsolationChoice;
  stdio: StdioOptions;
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
  const { chosen, isWhole } = await workspace.write(async (locked) => {
    requireHeld(workspace.tasks.asSeen(seen));
    await followWorkspace(locked, workspace.tasks.transaction(seen.id));
    const stored = workspace.tasks.asSeen(seen);
    const content = workspace.contents.of(stored);
    const { chosen, rest } = split(
      store.blobs,
      content,
      tickedPart(stored, trial.only ? selectPaths(content, trial.only) : trial.selection),
    );
    requireNoConflict(statusOf(stored), chosen);
    return { chosen, isWhole: rest.length === 0 };
  });

  using slot = Slot.take(store, `try-${sandbox.isolation}`);
  const shadow = await Shadow.checkout(slot, { sandbox, work: chosen });

  const { command, stdio, folder = "", label: line = spellCommand(command) } = trial;
  // The same words in another folder are another check.
  const label = folder === "" ? line : `cd ${spellCommand([folder])} && ${line}`;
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

  const digest = digestOf(chosen);
  const stored = workspace.tasks.transaction(seen.id);
  await addEvidence(stored, { producer: "check", digest, key: digest, command: label, exitCode }, "");
  const summary = `${label} on ${isWhole ? "the proposed tree" : "the chosen part"} (${digest.slice(0, 12)})`;
  stored.log([{ kind: "check", origin: "reviewer", summary, exitCode }]);
  return exitCode;
}
