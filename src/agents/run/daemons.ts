import { join } from "node:path";
import { disk } from "../../disk/disk";
import { exists } from "../../disk/files";
import { AnteroomError } from "../../model/errors";
import type { RunOptions } from "../../routes/run/guarded-run";
import { ADAPTERS } from "../adapters/adapters";
import { parseCommand } from "./command";

const CODEX_DAEMON_FOLDERS = ["app-server-control", "app-server-daemon"];

/**
 * An agent's daemon runs tools outside the guard, on the real files. Any command may start an agent, so
 * every run is kept from them.
 */
export function withoutDaemons(): RunOptions["surroundings"] {
  const hidden = exists(ADAPTERS.codex.folder())
    ? CODEX_DAEMON_FOLDERS.map((name) => join(ADAPTERS.codex.folder(), name))
    : [];
  // The daemon may start later, and only a folder that is there can be covered.
  for (const folder of hidden) disk.ensureFolder(folder);
  return {
    hidden,
    env: {
      CLAUDE_CODE_DISABLE_AGENT_VIEW: "1",
      // Codex joins no daemon once this is set, and takes an empty address for its own process.
      CODEX_EXEC_SERVER_URL: process.env.CODEX_EXEC_SERVER_URL === "none" ? "none" : "",
    },
  };
}

/** Refuses a command that names a server in which to run the agent's tools. */
export function requireOwnProcess(command: readonly string[]): void {
  const found = parseCommand(command);
  const word = found?.program.joinsServer?.(found.args);
  if (found && word)
    throw new AnteroomError(
      "invalid",
      `With ${word}, ${ADAPTERS[found.agent].title} works in another process, where its edits cannot be held. Run it without ${word}.`,
    );
}
