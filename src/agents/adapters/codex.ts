import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import * as z from "zod";
import { hashBytes } from "../../disk/read-state";
import type { Place } from "../../routes/run/reporter";
import { agentArguments } from "../agent-process";
import { IDLE_EVENT } from "../names";
import type { Adapter, HookCommand, Program, Resumed, RunHooks } from "./adapter";
import { addContext, blockStop, permission } from "./answers";
import { Arguments, byId } from "./arguments";
import { homeFolder } from "./home-folders";
import { hookEntries, nativeCommand } from "./hook-config";
import { edit, GO_ON, path, promptField, read, replyIn, shell, usualToolUse } from "./payloads";
import { settingIn } from "./settings";

const OF_A_RUN = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "SubagentStop",
  "Stop",
  "Interrupt",
];
const CONNECTED = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "PreToolUse"];
/** Codex gives this hook no longer, and hashes the time-out that it gives. */
const INTERRUPT_SECONDS = 3;
const QUEUE_PATIENCE_MS = 20_000;
/** The name under which Codex files what `-c` sets. */
const FLAGS_SOURCE =
  process.platform === "win32" ? "C:\\<session-flags>\\config.toml" : "/<session-flags>/config.toml";

const EXEC = /^(exec|e)$/;
/** They choose a conversation, or belong to its first prompt. */
const OF_ONE_SITTING =
  /^(-i|--(image|last|all|include-non-interactive|worktree|uncommitted|base|commit|title))$/;

const program: Program = {
  binary: "codex",
  package: "@openai/codex",
  grammar: {
    switches:
      /^--(last|all|oss|cloud|search|worktree|json|trust|ephemeral|uncommitted|strict-config|approve-for-me|full-auto|yolo|(no|skip|ignore|include|dangerously)-.*)$/,
    lists: /^(-i|--image)$/,
  },
  joinsServer: (args) => args.among("--remote"),
  onlyPrompt: (args) =>
    isExec(args) && args.operands.length === 2 && !/^(resume|review|-)$/.test(args.operands[1] ?? "")
      ? args.operands[1]
      : undefined,
  isSandboxed(args, workspace): boolean {
    if (args.has("--yolo", "--dangerously-bypass-approvals-and-sandbox")) return false;
    const set = args.words.map((word) => /\bsandbox_mode\s*=\W*([\w-]+)/.exec(word)?.[1]).findLast(Boolean);
    const [ofProject, ofUser] = [join(workspace, ".codex"), codex.folder()].map((folder) =>
      settingIn([configIn(folder)], "sandbox_mode"),
    );
    const isOverruled = args.has("-p", "--profile", "--full-auto") || (ofProject ?? ofUser) !== ofUser;
    return (args.value("-s", "--sandbox") ?? set ?? (isOverruled || ofUser)) !== "danger-full-access";
  },
  resumed(args): Resumed | undefined {
    const [verb, id] = args.operands.slice(isExec(args) ? 1 : 0);
    if (verb !== "resume" && verb !== "fork") return undefined;
    return args.has("--last") ? "latest" : byId(id);
  },
  resume(args, session, prompt): string[] {
    const resume = ["resume", session ?? "--last"];
    if (!isExec(args) && args.operands[0] !== "review") {
      const own = args.operands[0] === "app-server" ? args.none() : args;
      return [...own.optionsBut(OF_ONE_SITTING), ...resume, ...(prompt ? ["--", prompt] : [])];
    }
    // Some options are known only before `exec`, and some only between it and `resume`.
    const [before = [], after = []] = args.aroundVerb().map((part) => part.optionsBut(OF_ONE_SITTING));
    return [...before, "exec", ...after, ...resume, "--", prompt ?? GO_ON];
  },
};

export const codex: Adapter = {
  title: "Codex",
  program,
  folder: () => homeFolder(".codex", "CODEX_HOME"),
  scratch: ["memories/**", "plans/**", "tmp/**"],
  defaultTimeoutSeconds: 600,
  editing: { isKnown: true, patchKeepsCrlf: true },

  tools: {
    apply_patch: z
      .object({ command: z.string() })
      .transform(({ command }) => edit({ kind: "patch", patch: command })),
    Bash: z.object({ command: z.string() }).transform(({ command }) => shell(command)),
    view_image: z.object({ path }).transform((input) => read(input.path)),
  },
  toolUse: usualToolUse,
  prompt: promptField,
  stop: replyIn("last_assistant_message"),

  deny: permission("deny"),
  tell: addContext,
  goOn: blockStop,
  waking: {
    // `exec` ends with its turn, so what is queued for it is never read.
    isPossible: () => !isExec(Arguments.parse(agentArguments() ?? [], program.grammar)),
    wake: queuePrompt,
  },

  configure: (hook) => [
    {
      file: join(codex.folder(), "hooks.json"),
      entries: hookEntries(CONNECTED, (event) => ({ hooks: handlersFor(hook, event) })),
    },
  ],
  whenSilent:
    "Start Codex in this folder, type /hooks, and trust Anteroom's hooks. Until then Codex skips them.",
  // Trusted by their hashes, for this run. The flag that waives trust would also run a repository's hooks.
  instrument({ hook, place, args }): RunHooks {
    // Not every system shows a hook that its agent is `exec`, so that one gets no hook to wake it.
    const handlersOf = (event: string): ReturnType<typeof handlersFor> =>
      handlersFor(hook, event).filter(({ async }) => !async || !isExec(args));
    const settings = OF_A_RUN.map((event) => {
      const handlers = handlersOf(event).map(
        ({ async = false, command, onFailure, timeout }) =>
          `{type='command',command=${tomlString(command)},timeout=${timeout},async=${async}${onFailure ? `,onFailure='${onFailure}'` : ""}}`,
      );
      return `hooks.${event}=[{hooks=[${handlers.join(",")}]}]`;
    });
    const trust = OF_A_RUN.flatMap((event) =>
      handlersOf(event).map((handler, index) => {
        const name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
        const hash = hashBytes(JSON.stringify({ event_name: name, hooks: [{ async: false, ...handler }] }));
        return `'${FLAGS_SOURCE}:${name}:0:${index}'={trusted_hash='sha256:${hash}'}`;
      }),
    );
    return {
      args: withSettings(keptIn(place, args), [
        ...settings,
        `hooks.state={${trust.join(",")}}`,
        ...settingsFor(place),
      ]),
      env: {},
      gaps: ["Codex does not report the exit codes of its commands"],
    };
  },
};

/** A `-c` after a subcommand displaces all those before it, so these go beside the user's last. */
function withSettings(words: readonly string[], settings: readonly string[]): string[] {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  const last = options.findLastIndex((word) => /^(-c|--config(=|$))/.test(word));
  return words.toSpliced(Math.max(last, 0), 0, ...settings.flatMap((setting) => ["-c", setting]));
}

/** What makes Codex at home in the shadow. */
function settingsFor({ real, seen, folder }: Place): string[] {
  const trusted = [...new Set(["", folder])]
    .filter((each) => seen !== real && isTrusted(join(real, each)))
    .map((each) => `${tomlKey(join(seen, each))}={trust_level='trusted'}`);
  // A conversation would go back to the folder that it last had, which may be the real workspace.
  return ["tui.resume_cwd='current'", ...(trusted.length > 0 ? [`projects={${trusted.join(",")}}`] : [])];
}

/** The user's arguments, with what keeps Codex in the shadow. */
function keptIn({ seen, folder, session }: Place, args: Arguments): string[] {
  const [verb = "resume"] = args.operands;
  const hasScreen = /^(resume|fork|agents)$/.test(verb) || !/^[a-z-]+$/.test(verb);
  const resumed = program.resumed(args);
  // Its own "last" is the last in this very folder, and the task may have begun in another slot.
  const words =
    resumed === "latest" && session
      ? args.words
          .filter((word) => word !== "--last")
          .flatMap((word) => (word === "resume" || word === "fork" ? [word, session] : word))
      : args.words;
  return [
    ...(hasScreen && !args.has("--no-daemon") ? ["--no-daemon"] : []),
    ...(resumed && !args.has("-C", "--cd") ? ["--cd", join(seen, folder)] : []),
    ...words,
  ];
}

function isTrusted(folder: string): boolean {
  return settingIn([configIn(codex.folder())], "projects", folder, "trust_level") === "trusted";
}

function configIn(folder: string): string {
  return join(folder, "config.toml");
}

function tomlKey(text: string): string {
  return /'|\p{Cc}/u.test(text) ? JSON.stringify(text) : `'${text}'`;
}

function isExec({ operands: [verb = ""] }: Arguments): boolean {
  return EXEC.test(verb);
}

/** The keys are in the order in which Codex hashes them. */
function handlersFor(
  hook: HookCommand,
  event: string,
): { async?: boolean; command: string; onFailure?: string; timeout: number; type: string }[] {
  return (event === "Stop" ? [event, IDLE_EVENT] : [event]).map((each) => ({
    ...(each === IDLE_EVENT && { async: true }),
    command: nativeCommand(hook(each)),
    ...(each === "PreToolUse" && { onFailure: "block" }),
    timeout: each === "Interrupt" ? INTERRUPT_SECONDS : hook(each).timeoutSeconds,
    type: "command",
  }));
}

/** Codex looks at its queue every ten seconds, and starts a turn from it when it is idle. */
async function queuePrompt(text: string, session: string): Promise<void> {
  const installed = process.env.CODEX_MANAGED_PACKAGE_ROOT;
  const [file, ...start] = installed ? [process.execPath, join(installed, "bin", "codex.js")] : ["codex"];
  const args = [...start, "queue", `--thread=${session}`, `--message=${text}`];
  await promisify(execFile)(file, args, { timeout: QUEUE_PATIENCE_MS, windowsHide: true });
}

/** With no double quote where it can be helped: in npm's `codex.cmd`, one would expose `&` and `|` to cmd.exe. */
function tomlString(text: string): string {
  return /'''|\p{Cc}/u.test(text) ? JSON.stringify(text) : `'''${text}'''`;
}
