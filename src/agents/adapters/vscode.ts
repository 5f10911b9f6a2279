import { join } from "node:path";
import * as z from "zod";
import type { Action, Adapter, ConfigPart } from "./adapter";
import { addContext, permission } from "./answers";
import { homeFolder } from "./home-folders";
import { hookEntries, hooksDocument, nativeCommand } from "./hook-config";
import { edit, path, promptField, read, replacing, shell, usualToolUse } from "./payloads";

const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];

const replacement = z
  .object({ filePath: path, oldString: z.string(), newString: z.string() })
  .transform(({ filePath, oldString, newString }) => replacing(filePath, oldString, newString));
const opaque = z
  .unknown()
  .transform(
    (): Action => ({ kind: "opaque", advice: "Use replace_string_in_file, or the anteroom_edit tool." }),
  );

/**
 * Copilot Chat's Local harness, from its documentation alone. Its Copilot harness is Copilot CLI's runtime,
 * which runs these same hooks and is answered by that adapter.
 */
export const vscode: Adapter = {
  title: "Copilot in VS Code",
  folder: () => homeFolder(".copilot", "COPILOT_HOME"),
  scratch: [],
  defaultTimeoutSeconds: 30,
  // It edits the editor's buffer, and saves later.
  editing: { isKnown: false },

  tools: {
    read_file: z.object({ filePath: path }).transform(({ filePath }) => read(filePath)),
    create_file: z
      .object({ filePath: path, content: z.string() })
      .transform(({ filePath, content }) => edit({ kind: "create", path: filePath, content })),
    replace_string_in_file: replacement.transform((one) => edit(one)),
    multi_replace_string_in_file: z
      .object({ replacements: z.array(replacement).min(1) })
      .transform(({ replacements }) => edit(...replacements)),
    apply_patch: z
      .object({ input: z.string() })
      .transform(({ input }) => edit({ kind: "patch", patch: input })),
    insert_edit_into_file: opaque,
    edit_notebook_file: opaque,
    run_in_terminal: z.object({ command: z.string() }).transform(({ command }) => shell(command)),
  },
  toolUse: usualToolUse,
  prompt: promptField,
  stop: () => ({}),

  deny: permission("deny"),
  ask: permission("ask"),
  tell: addContext,

  configure(hook): ConfigPart[] {
    const entries = hookEntries(EVENTS, (event) => ({
      type: "command",
      command: nativeCommand(hook(event)),
      timeout: hook(event).timeoutSeconds,
    }));
    return [
      { file: join(vscode.folder(), "hooks", "anteroom-vscode.json"), content: hooksDocument(entries) },
    ];
  },
  whenSilent:
    "Start a new chat in this folder. With the Local harness, the setting chat.useHooks must be on.",
};
