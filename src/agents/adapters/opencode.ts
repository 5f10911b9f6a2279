import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { field } from "../../model/loose-json";
import { posixWords } from "../quoting";
import type { Adapter, Program, Prompt, Resumed, RunHooks, RunSetUp, ToolUse } from "./adapter";
import { byId } from "./arguments";
import { THROUGH_PLUGIN, writeFiles } from "./hook-config";
import { opencodePlugin } from "./opencode-plugin";
import { edit, GO_ON, isUsersText, path, read, replacing, replyIn, shell } from "./payloads";

const envelope = z.object({
  input: z.object({ tool: z.string(), callID: z.string().optional(), args: z.unknown().optional() }),
  output: z.object({
    args: z.unknown().optional(),
    error: z.string().optional(),
    metadata: z.object({ exit: z.int().optional().catch(undefined) }).optional(),
  }),
});
const messageSchema = z.object({
  output: z.object({
    parts: z.array(z.object({ text: z.string().optional(), synthetic: z.boolean().optional() })),
  }),
});
const inlineConfigSchema = z.looseObject({ plugin: z.array(z.unknown()).default([]) });

const program: Program = {
  binary: "opencode",
  package: "opencode-ai",
  grammar: {
    switches: /^(-[ci]|--(continue|fork|pure|print-logs|mdns|auto|mini|thinking|interactive|no-.*))$/,
    lists: /^(-f|--(file|cors))$/,
  },
  joinsServer: (args) => (args.operands[0] === "attach" ? "attach" : args.among("--attach")),
  onlyPrompt: ({ operands: [verb, ...words] }) => (verb === "run" ? words.join(" ") : undefined),
  resumed(args): Resumed | undefined {
    if (args.has("-s", "--session")) return byId(args.value("-s", "--session"));
    return args.has("-c", "--continue") ? "latest" : undefined;
  },
  resume(args, session, prompt): string[] {
    const [first = ""] = args.operands;
    const kept = args.optionsBut(/^(-[csf]|--(continue|session|fork|prompt|file|title|command))$/);
    const resume = session ? ["--session", session] : ["--continue"];
    if (first === "run") return ["run", ...kept, ...resume, "--", prompt ?? GO_ON];
    const own = /^(acp|serve|web|pr)$/.test(first) ? [] : [...args.operands, ...kept];
    return [...own, ...resume, ...(prompt ? [`--prompt=${prompt}`] : [])];
  },
};

export const opencode: Adapter = {
  title: "opencode",
  program,
  folder: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
  scratch: ["../../.local/share/opencode/plans/**"],
  // It sets plugins no time-out.
  defaultTimeoutSeconds: 600,
  editing: { isKnown: true },

  tools: {
    read: z.object({ filePath: path }).transform(({ filePath }) => read(filePath)),
    write: z
      .object({ filePath: path, content: z.string() })
      .transform(({ filePath, content }) => edit({ kind: "write", path: filePath, content })),
    edit: z
      .object({
        filePath: path,
        oldString: z.string(),
        newString: z.string(),
        replaceAll: z.boolean().optional(),
      })
      .transform((input) =>
        edit(replacing(input.filePath, input.oldString, input.newString, input.replaceAll)),
      ),
    apply_patch: z
      .object({ patchText: z.string() })
      .transform(({ patchText }) => edit({ kind: "patch", patch: patchText })),
    bash: z
      .object({ command: z.string(), workdir: z.string().optional() })
      .transform(({ command, workdir }) => shell(command, workdir)),
  },
  toolUse(payload): ToolUse {
    const { input, output } = envelope.parse(payload);
    return {
      name: input.tool,
      input: input.args ?? output.args,
      id: input.callID,
      exitCode: output.metadata?.exit,
      error: output.error,
    };
  },
  prompt(payload): Prompt {
    const { output } = messageSchema.parse(payload);
    const typed = output.parts.flatMap(({ text, synthetic }) => (synthetic ? [] : (text ?? [])));
    return { text: typed.join("\n"), isUsers: typed.length > 0 && isUsersText(typed.join("\n")) };
  },
  stop: (payload) => ({ ...replyIn("reply")(payload), isCutShort: field(payload, "failed") === true }),

  deny: (reason) => ({ decision: "deny", reason }),
  tell: (_event, context) => ({ context }),
  waking: THROUGH_PLUGIN,

  configure: (hook) => [
    { file: join(opencode.folder(), "plugins", "anteroom.js"), content: opencodePlugin(hook) },
  ],
  whenSilent:
    "Start a new opencode session in this folder, without --pure. It skips a plugin silently if it cannot load it.",
  instrument(setUp): RunHooks {
    const { hook, folder, place } = setUp;
    writeFiles(folder, { "anteroom-run.mjs": opencodePlugin(hook, place) });
    const config = inlineConfigSchema.parse(parse(process.env.OPENCODE_CONFIG_CONTENT || "{}"));
    const plugin = [...config.plugin, pathToFileURL(join(folder, "anteroom-run.mjs")).href];
    return { ...resumedHere(setUp), env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }) } };
  },
};

/**
 * A conversation keeps to the folder in which it began, and importing it again moves it to this one. Where
 * that cannot be done, the plugin refuses the prompt.
 */
function resumedHere({ folder, place, start, args }: RunSetUp): Pick<RunHooks, "args" | "before"> {
  const resumed = program.resumed(args);
  const session = typeof resumed === "object" ? resumed.id : resumed && place.session;
  if (!session || process.platform === "win32") return { args: [...args.words] };
  const file = join(folder, "session.json");
  const exported = `${posixWords([...start, "export", session])} >${posixWords([file])}`;
  return {
    args: args.words.flatMap((word) => (/^(-c|--continue)$/.test(word) ? ["--session", session] : word)),
    before: `{ ${exported} && ${posixWords([...start, "import", file])}; } </dev/null >/dev/null 2>&1`,
  };
}
