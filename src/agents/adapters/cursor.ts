import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { Action, Adapter } from "./adapter";
import { hookEntries, nativeCommand } from "./hook-config";
import { promptField, shell, usualToolUse } from "./payloads";

const redirected = z.unknown().transform(
  (): Action => ({
    kind: "opaque",
    advice:
      "Make the change with the anteroom_edit, anteroom_write, anteroom_move and anteroom_delete tools, then call anteroom_submit.",
  }),
);

/** From its documentation alone, which does not give the shape of its edits. So they go to the staging tools. */
export const cursor: Adapter = {
  title: "Cursor",
  folder: () => join(homedir(), ".cursor"),
  scratch: ["plans/**"],
  defaultTimeoutSeconds: 30,
  editing: { isKnown: false },

  tools: {
    Write: redirected,
    Delete: redirected,
    Shell: z.object({ command: z.string() }).transform(({ command }) => shell(command)),
  },
  toolUse: usualToolUse,
  prompt: promptField,
  stop: () => ({}),

  deny: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  tell: (_event, text) => ({ additional_context: text }),

  // No `failClosed`: it takes silence for a failure, and silence is the answer in every other folder.
  // The command itself turns a crash into the exit code that blocks.
  configure: (hook) => [
    {
      file: join(cursor.folder(), "hooks.json"),
      entries: hookEntries(["preToolUse"], (event) => ({
        command: nativeCommand(hook(event)),
        timeout: hook(event).timeoutSeconds,
      })),
      base: { version: 1 },
    },
  ],
  whenSilent:
    "Restart Cursor, turn on the anteroom server in its MCP settings, and give the agent a task in this folder.",
};
