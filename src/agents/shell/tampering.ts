import { dirname, join, relative } from "node:path/posix";
import { isAgentConfiguration } from "../../evidence/rules/config-files";
import { movedBy, removalsOf, writtenBy } from "./file-effects";
import {
  deny,
  doubt,
  type Invocation,
  isWithin,
  type Objection,
  operandsOf,
  pathOf,
  type Surroundings,
  shellPath,
} from "./invocation";
import { isInterpreter } from "./unseen-code";

/** Every other verb decides, configures, or speaks with the user's voice. */
const AGENTS_VERBS = /^(|help|list|show|diff|status|log|propose|mcp|config get)( |$)/;
const ONLY_LOOKS =
  /^(ls|cat|head|tail|less|stat|file|du|tree|wc|[ef]?grep|rg|jq|diff|find|echo|printf|test|\[|cd)$/;
const REMOVES = /^(--(uninstall|disable)-extension|uninstall|remove|rm|un|unlink|disable)$/;
const MANAGER = /^(npm|pnpm|yarn|bun|code(-\w+)?|codium|cursor)$/;
const AGENT = /^(claude(-code)?|codex|gemini(-cli)?|copilot|opencode(-ai)?)$/;
const HOOKS_OFF = /^--(bare|safe-mode|pure|setting-sources)\b|disableAllHooks|hooks(\.enabled)?=false/;

/** Objections to an agent approving its own work, or changing what guards it. */
export function tamperingBy(invocation: Invocation, around: Surroundings): Objection[] {
  const { program, args, input = "" } = invocation;
  const own = anteroomArguments(invocation, around);
  if (own) {
    const isAllowed = AGENTS_VERBS.test(operandsOf(own, /^-C$/).join(" ")) || asksForHelp(own);
    if (!isAllowed) return deny("decides or configures in Anteroom, which only the user may do");
  }
  const namesAnteroom = args.some((arg) => /(^|[^\w/-])anteroom($|[^\w/-])/i.test(arg));
  const removes = (MANAGER.test(program) || AGENT.test(program)) && args.some((arg) => REMOVES.test(arg));
  if (namesAnteroom && (removes || /^(pkill|killall)$/.test(program))) return deny("switches Anteroom off");
  if (AGENT.test(program) && args.some((arg) => HOOKS_OFF.test(arg)))
    return deny("starts an agent without its hooks");

  const removed = removalsOf(invocation);
  const gone = [
    ...removed.flatMap(({ path, extent }) => (extent === "tree" ? [path] : [])),
    ...movedBy(invocation),
  ];
  const changed = [...removed.map(({ path }) => path), ...gone, ...writtenBy(invocation)];
  const code = isInterpreter(program) ? [...args, input].join(" ") : "";
  const codeWords = code.split(/[\s"'`(),]+/).map(shellPath);
  const { stateFolder, installation } = around;
  const isConfiguration = (path: string): boolean => isConfigurationFrom(around.root, path);
  const mayChange = ONLY_LOOKS.test(program) ? [] : args.map((arg) => pathOf(invocation, arg));
  const touchesState =
    [...changed, ...mayChange].some((path) => isWithin(path, stateFolder)) ||
    gone.some((path) => isWithin(stateFolder, path)) ||
    codeWords.some((word) => word.includes(stateFolder)) ||
    code.includes(stateFolder);
  if (touchesState) return deny("changes Anteroom's own state");
  if (changed.some((path) => isWithin(path, installation) && !isWithin(path, around.root)))
    return deny("changes Anteroom's installation");
  // Taking an agent's folder away takes the settings in it too.
  if ([...changed, ...gone.map((path) => join(path, "settings.json"))].some(isConfiguration))
    return deny("changes the settings or hooks of an agent, the editor or Anteroom");
  return codeWords.some((word) => isConfiguration(word) || /^anteroom$/i.test(word))
    ? doubt("runs code that names Anteroom or an agent's settings")
    : [];
}

/** After an option, "--help" may be its value, and after "--" it is another command's. */
function asksForHelp(args: readonly string[]): boolean {
  return args.at(-1) === "--help" && !args.includes("--") && !args.at(-2)?.startsWith("-");
}

/** A workspace may itself lie among an agent's plugins. That does not make each of its files a setting. */
function isConfigurationFrom(root: string, path: string): boolean {
  const isNested = isWithin(path, root) && isAgentConfiguration(dirname(root));
  return isAgentConfiguration((isNested ? relative(root, path) : path).replace(/\*$/, "settings.json"));
}

/** The arguments, if this starts Anteroom's command line by any of its names. */
function anteroomArguments(
  invocation: Invocation,
  { installation, stateFolder }: Surroundings,
): string[] | undefined {
  const { program, spelled, args } = invocation;
  if (program === "anteroom" || isWithin(pathOf(invocation, spelled), stateFolder)) return args;
  const words = [spelled, ...(/^(node|bun|deno|pnpm|yarn)$/.test(program) ? args : [])];
  const at = words.findIndex(
    (word) =>
      (word.endsWith(".js") && isWithin(pathOf(invocation, word), installation)) ||
      /(^|\/)anteroom($|[^/]*\/dist\/\w+\.js$)/i.test(shellPath(word)),
  );
  const isManaged = /^(pnpm|yarn|bun)$/.test(program) && at > 1;
  return at === -1 || isManaged ? undefined : args.slice(at);
}

/** Where the agent works in a copy, a write to the workspace's own path would get past it. */
export function strayWriteBy(invocation: Invocation, { root, shadow }: Surroundings): Objection[] {
  if (!shadow || shadow.of === root || invocation.machine) return [];
  const changed = [
    ...writtenBy(invocation),
    ...movedBy(invocation),
    ...removalsOf(invocation).map(({ path }) => path),
  ];
  return changed.some((path) => isWithin(path, shadow.of))
    ? deny(
        `changes the real workspace, ${shadow.of}, where nothing is held. You work in a copy of it: use ${root} instead`,
      )
    : [];
}
