import { join } from "node:path";
import { spellCommand } from "../../engine/isolation";

/** The shell command that reports one event to a run's inbox. With `waits`, it prints the run's answer. */
export function reportCommand(installation: string, inbox: string, event: string, waits = false): string {
  const words = [
    process.execPath,
    join(installation, "report.js"),
    inbox,
    event,
    ...(waits ? ["--wait"] : []),
  ];
  return `${process.versions.electron ? "ELECTRON_RUN_AS_NODE=1 " : ""}${spellCommand(words)}`;
}
