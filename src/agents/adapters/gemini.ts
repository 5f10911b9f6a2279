import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { pathWithin, realPathSoFar } from "../../disk/files";
import { hashBytes } from "../../disk/read-state";
import type { Place } from "../../routes/run/reporter";
import type { Adapter, HookCommand, JsonEntry, Program, Resumed, RunHooks, ToolUse } from "./adapter";
import { addContext } from "./answers";
import { bringBack, shareFolder, standInFor } from "./home-folders";
import { hookEntries, hooksDocument, nativeCommand, writeFiles } from "./hook-config";
import {
  edit,
  GO_ON,
  lastNumber,
  path,
  promptField,
  read,
  replacing,
  replyIn,
  shell,
  usualToolUse,
} from "./payloads";
import { settingIn } from "./settings";

const EVENTS = ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "BeforeTool"];
const STEERED = [...EVENTS, "BeforeModel"];
/** On Windows, a shell takes too long to start before each call of the model. */
const CONNECTED = process.platform === "win32" ? EVENTS : STEERED;
const EXTENSION = ["extensions", "anteroom-run"];
const PROJECT_MARKER = ".project_root";

const trustSchema = z.record(z.string(), z.string()).catch({});
const responseSchema = z.object({
  tool_response: z
    .object({
      llmContent: z.string().catch(""),
      error: z.object({ message: z.string() }).optional().catch(undefined),
    })
    .optional(),
});

const program: Program = {
  binary: "gemini",
  package: "@google/gemini-cli",
  grammar: {
    switches: /^(-[dsy]|--(debug|skip-trust|sandbox|yolo|screen-reader|.*acp|.*raw-output.*|no-.*))$/,
    lists: /^(-e|--(extensions|(admin-)?policy|allowed-.*|include-directories))$/,
  },
  onlyPrompt: (args) => args.value("-p", "--prompt"),
  isSandboxed(args, workspace): boolean {
    const files = [join(workspace, ".gemini"), gemini.folder()].map((folder) =>
      join(folder, "settings.json"),
    );
    const chosen =
      process.env.GEMINI_SANDBOX || args.has("-s", "--sandbox") || settingIn(files, "tools", "sandbox");
    return Boolean(chosen) && chosen !== "0" && chosen !== "false";
  },
  resumed(args): Resumed | undefined {
    if (!args.has("-r", "--resume")) return undefined;
    const id = args.value("-r", "--resume") || "latest";
    // A number is a place in the agent's own list.
    return id === "latest" ? id : /^\d+$/.test(id) ? "picked" : { id };
  },
  resume(args, session, prompt): string[] {
    const said = args.has("-p", "--prompt")
      ? [`--prompt=${prompt ?? GO_ON}`]
      : prompt
        ? [`--prompt-interactive=${prompt}`]
        : [];
    const kept = args.optionsBut(/^(-[pirw]|--(prompt.*|resume|session-(id|file)|worktree|.*acp))$/);
    return [...kept, "--resume", session ?? "latest", ...said];
  },
};

export const gemini: Adapter = {
  title: "Gemini CLI",
  program,
  folder: () => join(home(), ".gemini"),
  scratch: ["tmp/*/**"],
  defaultTimeoutSeconds: 60,
  // On Windows it gives new files CRLF.
  editing: { isKnown: process.platform !== "win32" },

  tools: {
    read_file: z.object({ file_path: path }).transform((input) => read(input.file_path)),
    write_file: z
      .object({ file_path: path, content: z.string() })
      .transform(({ file_path, content }) => edit({ kind: "write", path: file_path, content })),
    replace: z
      .object({
        file_path: path,
        old_string: z.string(),
        new_string: z.string(),
        allow_multiple: z.boolean().optional(),
      })
      .transform((input) =>
        edit(replacing(input.file_path, input.old_string, input.new_string, input.allow_multiple)),
      ),
    run_shell_command: z
      .object({ command: z.string(), dir_path: z.string().optional() })
      .transform(({ command, dir_path }) => shell(command, dir_path)),
  },
  toolUse(payload): ToolUse {
    const { llmContent = "", error } = responseSchema.parse(payload).tool_response ?? {};
    // A command that ran to its end names its process group, and its code unless that is 0.
    const isClean = !error && /^Process Group PGID/m.test(llmContent) && !/^Signal: /m.test(llmContent);
    const exitCode = lastNumber(/^Exit Code: (\d+)$/gm, llmContent) ?? (isClean ? 0 : undefined);
    return { ...usualToolUse(payload), error: error?.message, exitCode };
  },
  prompt: promptField,
  stop: replyIn("prompt_response"),

  deny: (reason) => ({ decision: "deny", reason }),
  ask: (reason) => ({ decision: "ask", reason, systemMessage: reason }),
  tell: addContext,
  // Its hook for choosing tools is of no use. Google refuses a list of them unless the model is made to call one.
  steer: ({ model }, event) =>
    event === "BeforeModel" && model
      ? { hookSpecificOutput: { hookEventName: event, llm_request: { model } } }
      : undefined,
  goOn: (reason) => ({ decision: "deny", reason }),

  configure: (hook) => [
    { file: join(gemini.folder(), "settings.json"), entries: entriesFor(CONNECTED, hook) },
  ],
  whenSilent:
    "Start a new Gemini CLI session in this folder, and trust the folder. /hooks lists what it has loaded.",
  // No flag adds hooks, so for this run its home is a stand-in that has one more extension.
  instrument({ hook, folder, place, args, steering }): RunHooks {
    const trust = place.seen === place.real ? {} : shareProject(place);
    const standIn = join(folder, "home");
    // So that its conversations go through a link, and outlast a run that is killed.
    disk.ensureFolder(join(gemini.folder(), "tmp"));
    standInFor(home(), standIn, [".gemini", ...EXTENSION]);
    writeFiles(join(standIn, ".gemini", ...EXTENSION), {
      "gemini-extension.json": JSON.stringify({
        name: "anteroom-run",
        version: "1.0.0",
        excludeTools: steering?.hiddenTools,
      }),
      "hooks/hooks.json": hooksDocument(entriesFor(steering ? STEERED : EVENTS, hook)),
    });
    const cleanUp = (): void => bringBack(gemini.folder(), join(standIn, ".gemini"), EXTENSION, place.real);
    return { args: [...args.words], env: { ...trust, GEMINI_CLI_HOME: standIn }, cleanUp };
  },
};

/** Gives a copy the workspace's conversations and memory. Returns the variable that gives it the same trust. */
function shareProject({ real, seen, folder }: Place): Record<string, string> {
  const [own, theirs] = [projectFolder(join(seen, folder)), projectFolder(join(real, folder))];
  for (const name of ["chats", "memory"]) shareFolder(join(own, name), join(theirs, name));
  const file = process.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(gemini.folder(), "trustedFolders.json");
  const [, level] =
    Object.entries(trustSchema.parse(settingIn([file])))
      .filter(([path, level]) => {
        const covered = realPathSoFar(level === "TRUST_PARENT" ? dirname(path) : path);
        return pathWithin(covered, join(real, folder)) !== undefined;
      })
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  if (!level || process.env.GEMINI_CLI_TRUST_WORKSPACE) return {};
  return { GEMINI_CLI_TRUST_WORKSPACE: String(level.startsWith("TRUST_")) };
}

/** Gemini CLI knows its folder for a project by a marker in it, and adopts one that it finds. */
function projectFolder(project: string): string {
  const owner = process.platform === "win32" ? project.toLowerCase() : project;
  const all = join(gemini.folder(), "tmp");
  const isOwned = (name: string): boolean =>
    disk.stat(join(all, name, PROJECT_MARKER)) !== undefined &&
    disk
      .read(join(all, name, PROJECT_MARKER))
      .toString()
      .trim() === owner;
  const name = disk.list(all).find(isOwned) ?? `project-${hashBytes(owner).slice(0, 12)}`;
  if (!isOwned(name)) writeFiles(join(all, name), { [PROJECT_MARKER]: owner });
  return join(all, name);
}

function home(): string {
  return process.env.GEMINI_CLI_HOME || homedir();
}

function entriesFor(events: readonly string[], hook: HookCommand): JsonEntry[] {
  return hookEntries(events, (event) => ({
    hooks: [
      {
        type: "command",
        name: "anteroom",
        command: nativeCommand(hook(event)),
        timeout: hook(event).timeoutSeconds * 1000,
      },
    ],
  }));
}
