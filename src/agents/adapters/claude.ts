import { join, resolve } from "node:path";
import * as z from "zod";
import { IDLE_EVENT, momentOf } from "../names";
import type {
  Adapter,
  HookCommand,
  JsonEntry,
  Program,
  Prompt,
  Resumed,
  RunHooks,
  Stop,
  ToolUse,
} from "./adapter";
import { addContext, permission, print } from "./answers";
import { byId } from "./arguments";
import { shareProject } from "./claude-project";
import { homeFolder } from "./home-folders";
import { hookEntries, hooksDocument, writeFiles } from "./hook-config";
import { edit, GO_ON, lastNumber, path, promptField, read, replacing, shell, usualToolUse } from "./payloads";
import { settingIn } from "./settings";

const EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "Stop",
];
/** A long scheduled prompt may be reported cut short. */
const COMPARED_LENGTH = 200;
/** The exit code with which a hook in the background starts a turn. */
const WAKES = 2;
const MANAGED_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
const SKIPS_HOOKS = ["--bare", "--safe-mode"];

const replacement = z.object({
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});
const command = z.object({ command: z.string() }).transform((input) => shell(input.command));
const finishedSchema = z.object({
  tool_response: z.object({
    interrupted: z.literal(false),
    backgroundTaskId: z.undefined().optional(),
    returnCodeInterpretation: z.undefined().optional(),
  }),
});
const scheduled = z.object({ prompt: z.string() });
const scheduleSchema = z.object({
  session_crons: z.array(scheduled).catch([]),
  tool_input: scheduled.transform((one) => [one]).catch([]),
});

/** Typed, or given on the command line. A source that comes later is not known to be the user. */
const USERS_SOURCES = ["user", "sdk"];
const sourceSchema = z.object({ source: z.string().default("user") });
const stopSchema = z.object({
  last_assistant_message: z.string().optional().catch(undefined),
  background_tasks: z.array(z.unknown()).catch([]),
});

/** A subagent takes no other names. */
const MODEL_FAMILY = /haiku|sonnet|opus|fable/;
/** One for which neither the call nor a definition names a model. */
const plainSubagentSchema = z.object({
  tool_name: z.literal("Agent"),
  tool_input: z.looseObject({
    model: z.undefined().optional(),
    subagent_type: z.literal("general-purpose").optional(),
  }),
});

const program: Program = {
  binary: "claude",
  package: "@anthropic-ai/claude-code",
  grammar: {
    switches:
      /^(-[cp]|--(print|continue|fork-session|bare|brief|bg|background|chrome|desktop|ide|restricted|safe-mode|tmux|verbose|ax-screen-reader|strict-mcp-config|replay-user-messages|(no|include|exclude|forward|disable|allow|dangerously)-.*))$/,
    lists: /^--(add-dir|(dis)?allowed-?tools|betas|file|mcp-config|tools)$/i,
  },
  opensIdle: (args) => args.operands.length === 0 && !args.has("-p", "--print"),
  onlyPrompt: (args) => (args.has("-p", "--print") ? args.operands[0] : undefined),
  isSandboxed(args, workspace): boolean {
    const given = args.value("--settings") ?? "";
    if (given.includes('"sandbox"')) return true;
    const files = [
      join(MANAGED_FOLDER, "managed-settings.json"),
      ...(given.endsWith(".json") ? [resolve(workspace, given)] : []),
      ...["settings.local.json", "settings.json"].map((name) => join(workspace, ".claude", name)),
      join(claude.folder(), "settings.json"),
    ];
    return settingIn(files, "sandbox", "enabled") === true;
  },
  resumed(args): Resumed | undefined {
    if (args.has("-r", "--resume", "--from-pr")) return byId(args.value("-r", "--resume"));
    return args.has("-c", "--continue") ? "latest" : undefined;
  },
  resume(args, session, prompt): string[] {
    // An editor that talked JSON to it is not there now, and its options are of no use in a terminal.
    const own = args.value("--input-format") === "stream-json" ? args.none() : args;
    const said = prompt ?? (own.has("-p", "--print") ? GO_ON : undefined);
    return [
      ...own.optionsBut(
        /^(-[crw]|--(continue|resume|session-id|fork-session|from-pr|teleport|worktree|tmux))$/,
      ),
      ...(session ? ["--resume", session] : ["--continue"]),
      ...(said ? ["--", said] : []),
    ];
  },
};

export const claude: Adapter = {
  title: "Claude Code",
  program,
  folder: () => homeFolder(".claude", "CLAUDE_CONFIG_DIR"),
  scratch: ["plans/**", "projects/*/memory/**", "agent-memory/**", "todos/**", "tasks/**"],
  defaultTimeoutSeconds: 600,
  editing: { isKnown: true, dropsEmptiedLine: true },

  tools: {
    Read: z.object({ file_path: path }).transform((input) => read(input.file_path)),
    Write: z
      .object({ file_path: path, content: z.string() })
      .transform(({ file_path, content }) => edit({ kind: "write", path: file_path, content })),
    Edit: replacement
      .extend({ file_path: path })
      .transform((input) =>
        edit(replacing(input.file_path, input.old_string, input.new_string, input.replace_all)),
      ),
    MultiEdit: z
      .object({ file_path: path, edits: z.array(replacement).min(1) })
      .transform(({ file_path, edits }) =>
        edit(
          ...edits.map((each) => replacing(file_path, each.old_string, each.new_string, each.replace_all)),
        ),
      ),
    NotebookEdit: z
      .object({
        notebook_path: path,
        cell_id: z.string().optional(),
        new_source: z.string().optional(),
        cell_type: z.enum(["code", "markdown"]).optional(),
        edit_mode: z.enum(["replace", "insert", "delete"]).default("replace"),
      })
      .transform(({ notebook_path, cell_id, new_source, cell_type, edit_mode }) =>
        edit({
          kind: "notebook",
          path: notebook_path,
          mode: edit_mode,
          cellId: cell_id,
          source: new_source,
          cellType: cell_type,
        }),
      ),
    Bash: command,
    PowerShell: command,
    // It watches either a command or a socket.
    Monitor: z
      .object({ command: z.string().optional() })
      .transform((input) => (input.command === undefined ? undefined : shell(input.command))),
  },
  toolUse(payload): ToolUse {
    const use = usualToolUse(payload);
    // A command that went to the background, or whose failure Claude Code excuses, has no known code.
    const isClean = finishedSchema.safeParse(payload).success;
    return { ...use, exitCode: isClean ? 0 : lastNumber(/^Exit code (\d+)/g, use.error ?? "") };
  },
  prompt(payload): Prompt {
    const [prompt, { source }] = [promptField(payload), sourceSchema.parse(payload)];
    return { ...prompt, isUsers: prompt.isUsers && USERS_SOURCES.includes(source) };
  },
  stop(payload): Stop {
    const { last_assistant_message, background_tasks } = stopSchema.parse(payload);
    return { reply: last_assistant_message, isPause: background_tasks.length > 0 };
  },
  scheduledPrompts(payload): string[] {
    const { session_crons, tool_input } = scheduleSchema.parse(payload);
    return [...session_crons, ...tool_input]
      .map(({ prompt }) => prompt.trim().slice(0, COMPARED_LENGTH))
      .filter(Boolean);
  },

  deny: permission("deny"),
  allow: permission("allow"),
  ask: permission("ask"),
  isHeadless: () => process.env.CLAUDE_CODE_ENTRYPOINT === "sdk-cli",
  tell: addContext,
  // With no decision, so that its own permission rules still apply.
  steer(turn, _event, payload): object | undefined {
    const model = MODEL_FAMILY.exec(turn.model ?? "")?.[0];
    const input = plainSubagentSchema.safeParse(payload).data?.tool_input;
    return model && input
      ? { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { ...input, model } } }
      : undefined;
  },
  goOn: (text) => addContext("Stop", text),
  waking: {
    // Headless, it would wait for the hook to end.
    isPossible: () => process.env.CLAUDE_CODE_SESSION_ATTENDED === "1",
    async wake(text): Promise<void> {
      await print(text, process.stderr);
      process.exitCode = WAKES;
    },
  },

  configure: (hook) => [{ file: join(claude.folder(), "settings.json"), entries: entriesFor(EVENTS, hook) }],
  whenSilent: "Start a new Claude Code session in this folder, without --bare.",
  // A plugin, as a second --settings would displace the user's own.
  instrument({ hook, folder, place, args }): RunHooks {
    writeFiles(join(folder, "plugin"), {
      ".claude-plugin/plugin.json": JSON.stringify({ name: "anteroom" }),
      "hooks/hooks.json": hooksDocument(entriesFor([...EVENTS, "Interrupt", "StopFailure"], hook)),
    });
    const gaps = SKIPS_HOOKS.filter((flag) => args.has(flag)).map(
      (flag) => `With ${flag} Claude Code runs no hooks, so its request, reads and commands are not seen`,
    );
    const cleanUp = place.seen === place.real ? undefined : shareProject(claude.folder(), place);
    return { args: [`--plugin-dir=${join(folder, "plugin")}`, ...args.words], env: {}, gaps, cleanUp };
  },
};

function entriesFor(events: readonly string[], hook: HookCommand): JsonEntry[] {
  const handler = (event: string, options: object): object => {
    const { posix, powershell, timeoutSeconds } = hook(event);
    // On Windows its own choice of shell depends on whether Git Bash is installed.
    const command =
      process.platform === "win32"
        ? { shell: "powershell", command: `${powershell}; exit $LASTEXITCODE` }
        : { command: posix };
    return { type: "command", ...command, timeout: timeoutSeconds, ...options };
  };
  const listener = handler(IDLE_EVENT, {
    asyncRewake: true,
    rewakeSummary: "The reviewer asks for changes",
    rewakeMessage: "From the user's review:",
  });
  return hookEntries(events, (event) => ({
    hooks: [
      handler(event, momentOf(event) === "before-tool" ? { onFailure: "block" } : {}),
      ...(event === "SessionStart" || event === "Stop" ? [listener] : []),
    ],
  }));
}
