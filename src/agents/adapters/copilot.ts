import { join } from "node:path";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { LIMITS } from "../../model/limits";
import { tryParseJson } from "../../model/loose-json";
import { IDLE_EVENT } from "../names";
import type { Adapter, HookCommand, Program, Resumed, RunHooks, ToolUse } from "./adapter";
import { blockStop } from "./answers";
import { byId } from "./arguments";
import { homeFolder } from "./home-folders";
import { hookEntries, hooksDocument, shellWordsFor, THROUGH_PLUGIN, writeFiles } from "./hook-config";
import { edit, GO_ON, lastNumber, path, promptField, read, replacing, shell, usualToolUse } from "./payloads";

const EVENTS = [
  "sessionStart",
  "userPromptSubmitted",
  "postToolUse",
  "postToolUseFailure",
  "agentStop",
  "preToolUse",
];
const EXTENSION = "extensions/anteroom/extension.mjs";

const envelope = z.object({
  toolName: z.string(),
  toolArgs: z.unknown(),
  toolResult: z.object({ textResultForLlm: z.string().catch("") }).optional(),
  error: z.string().optional(),
});

const view = z.object({ path }).transform((input) => read(input.path));
const create = z
  .object({ path, file_text: z.string() })
  .transform((input) => edit({ kind: "create", path: input.path, content: input.file_text }));
const replace = z
  .object({ path, old_str: z.string(), new_str: z.string().default("") })
  .transform((input) => edit(replacing(input.path, input.old_str, input.new_str)));
const patch = z.string().transform((text) => edit({ kind: "patch", patch: text }));
const command = z.object({ command: z.string() }).transform((input) => shell(input.command));

const transcriptSchema = z.object({ transcriptPath: z.string().optional() });
const messageSchema = z.object({
  type: z.literal("assistant.message"),
  data: z.object({ content: z.string().min(1) }),
});

const program: Program = {
  binary: "copilot",
  package: "@github/copilot",
  // It takes no operands, so every other word belongs to the option before it.
  grammar: { switches: /^(-s|--continue)$/, lists: /^--((allow|deny)-(tool|url)|.*-tools|secret-env-vars)$/ },
  joinsServer: (args) => args.among("--connect"),
  onlyPrompt: (args) => args.value("-p", "--prompt"),
  resumed(args): Resumed | undefined {
    const naming = ["-r", "--resume", "--session-id"];
    if (args.has(...naming)) return byId(args.value(...naming));
    return args.has("--continue") ? "latest" : undefined;
  },
  resume(args, session, prompt): string[] {
    const said = args.has("-p", "--prompt")
      ? [`--prompt=${prompt ?? GO_ON}`]
      : prompt
        ? [`--interactive=${prompt}`]
        : [];
    const kept = args.optionsBut(
      /^(-[pirn]|--(prompt|interactive|resume|continue|session-id|name|attachment|trust-folder|worktree|acp))$/,
    );
    return [...kept, session ? `--resume=${session}` : "--continue", ...said];
  },
};

export const copilot: Adapter = {
  title: "Copilot CLI",
  program,
  folder: () => homeFolder(".copilot", "COPILOT_HOME"),
  scratch: ["session-state/*/plan.md", "session-state/*/files/**"],
  defaultTimeoutSeconds: 30,
  editing: { isKnown: process.platform !== "win32", dropsEmptiedLine: true },

  tools: {
    ...{ view, create, edit: replace, apply_patch: patch, bash: command, powershell: command },
    // What it calls them when it runs a hook from Claude Code's settings.
    ...{ Read: view, Write: create, Edit: z.union([replace, patch]), Bash: command },
  },
  toolUse(payload): ToolUse {
    if (z.object({ tool_name: z.string() }).safeParse(payload).success) return usualToolUse(payload);
    const { toolName, toolArgs, toolResult, error } = envelope.parse(payload);
    const exitCode = lastNumber(/with exit code (\d+)>/g, toolResult?.textResultForLlm ?? "");
    return { name: toolName, input: toolArgs, exitCode, error };
  },
  prompt: promptField,
  stop: (payload) => ({ reply: lastMessageIn(transcriptSchema.parse(payload).transcriptPath) }),

  deny: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
  allow: (reason) => ({ permissionDecision: "allow", permissionDecisionReason: reason }),
  ask: (reason) => ({ permissionDecision: "ask", permissionDecisionReason: reason }),
  tell: (_event, additionalContext) => ({ additionalContext }),
  goOn: blockStop,
  waking: THROUGH_PLUGIN,

  configure: (hook) => [
    {
      file: join(copilot.folder(), "hooks", "anteroom.json"),
      content: documentFor(EVENTS, hook),
    },
    { file: join(copilot.folder(), EXTENSION), content: extensionFor(hook) },
  ],
  whenSilent: "Start a new Copilot CLI session in this folder.",
  instrument({ hook, folder, place, args: own }): RunHooks {
    writeFiles(join(folder, "plugin"), {
      "plugin.json": JSON.stringify({ name: "anteroom", hooks: "hooks.json" }),
      "hooks.json": documentFor(EVENTS, hook),
    });
    // A conversation would go back to the folder that it last had, which may be the real workspace.
    const cwd = program.resumed(own) && !own.has("-C") ? ["-C", join(place.seen, place.folder)] : [];
    const args = ["--plugin-dir", join(folder, "plugin"), ...cwd, ...own.words];
    if (own.has("-p", "--prompt")) return { args, env: {} };
    writeFiles(join(folder, "plugin"), { [EXTENSION]: extensionFor(hook) });
    const features = [process.env.COPILOT_CLI_ENABLED_FEATURE_FLAGS, "EXTENSIONS"].filter(Boolean);
    return { args, env: { COPILOT_CLI_ENABLED_FEATURE_FLAGS: features.join(",") } };
  },
};

/** Its hooks are not given its last words, but they name its transcript. */
function lastMessageIn(transcript: string | undefined): string | undefined {
  const stats = transcript ? disk.stat(transcript) : undefined;
  if (!transcript || !stats?.isFile() || stats.size > LIMITS.patchBytes) return undefined;
  const lines = disk.read(transcript).toString().split("\n");
  const last = lines.findLast((line) => messageSchema.safeParse(tryParseJson(line)).success);
  return last && messageSchema.parse(tryParseJson(last)).data.content;
}

/** Its hooks cannot run in the background, but an extension can. */
function extensionFor(hook: HookCommand): string {
  return `// Written by Anteroom. "anteroom disconnect copilot" removes it.
import { execFile } from "node:child_process";
import { joinSession } from "@github/copilot-sdk/extension";

const [program, ...args] = ${JSON.stringify(shellWordsFor(hook(IDLE_EVENT)))};
const session = await joinSession({});
let listener;

function listen() {
  if (listener) return;
  listener = execFile(program, args, { maxBuffer: Infinity }, (error, stdout) => {
    listener = undefined;
    if (!error && stdout.trim()) session.send(JSON.parse(stdout)).then(listen);
  });
  const payload = { sessionId: session.sessionId, cwd: process.cwd() };
  listener.stdin.on("error", () => {}).end(JSON.stringify(payload));
}

session.on("session.idle", listen);
listen();
`;
}

function documentFor(events: readonly string[], hook: HookCommand): string {
  const entries = hookEntries(events, (event) => {
    const { posix, powershell, timeoutSeconds } = hook(event);
    return { type: "command", bash: posix, powershell, timeoutSec: timeoutSeconds };
  });
  return hooksDocument(entries, { version: 1 });
}
