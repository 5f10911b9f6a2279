import type { Dialect } from "../adapters/tool-kinds";
import { inlineCodeOf } from "./inline-code";
import { type Invocation, operandsOf, pathOf, type Surroundings, UNKNOWN } from "./invocation";
import { packageScriptsOf } from "./package-scripts";
import { PastLimit, ScriptReader } from "./read-script";
import { recipesOf } from "./recipes";
import { Scope } from "./scope";
import { textAt } from "./seen-files";
import { scriptOf } from "./wrappers";

const MOST_SCRIPTS = 200;
const RUNS_FILE = /^((ba|da|z|k|pw)?sh|powershell|source|\.)$/;
const SHELL_SHEBANG = /^#!.*\b(ba|da|z|k)?sh\b/;
const CONTAINER_OPTION =
  /^(-[efuvwpnc]|--(env(-file)?|user|workdir|volume|publish|name|net(work)?|mount|platform|file|project-name|profile|index|app))$/;
const SSH_OPTION = /^-[bcDEeFIiJLlmOopQRSWw]$/;

interface Script {
  text: string;
  cwd: string;
  dialect?: Dialect;
  args?: string[];
}

/**
 * The programs that these would start in turn: from package scripts, recipes, shell scripts and inline code, in a
 * container, or over ssh. Past the limits for one command, the rest is not read.
 */
export async function calledBy(direct: readonly Invocation[], around: Surroundings): Promise<Invocation[]> {
  const reader = new ScriptReader();
  const seen = new Set<string>();
  const follow = async (caller: Invocation): Promise<void> => {
    const scopeAt = (cwd: string): Scope => Scope.initial({ ...around, cwd });
    const [contained, remote] = [inContainer(caller), overSsh(caller)];
    if (contained)
      await reader.calledBy(caller, "container", () => reader.run(contained, scopeAt(UNKNOWN), caller));
    else if (remote)
      await reader.calledBy(caller, "remote", () => reader.read(remote, "bash", scopeAt(UNKNOWN)));
    if (caller.machine) return;
    const scripts = [packageScriptsOf, recipesOf, scriptFileOf, inlineCodeOf].flatMap<Script>((find) =>
      find(caller, around),
    );
    for (const script of scripts) {
      const key = JSON.stringify(script);
      if (seen.has(key) || seen.size >= MOST_SCRIPTS) continue;
      seen.add(key);
      const scope = Object.assign(scopeAt(script.cwd), { args: script.args });
      await reader.calledBy(caller, undefined, () =>
        reader.read(script.text, script.dialect ?? "bash", scope),
      );
    }
  };
  try {
    for (const caller of direct) await follow(caller);
    // It grows as it is read.
    for (const caller of reader.invocations) await follow(caller);
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
  }
  return reader.invocations;
}

function scriptFileOf(invocation: Invocation, around: Surroundings): Script[] {
  const { program, spelled, args, cwd } = invocation;
  const isGiven = RUNS_FILE.test(program);
  if (isGiven ? scriptOf(program, args) !== undefined || args.includes("-n") : !/[/\\]/.test(spelled))
    return [];
  const file = isGiven ? (operandsOf(args, /^(-\w*o|-ex\w*)$/i)[0] ?? "") : spelled;
  const text = textAt(pathOf(invocation, file), around);
  const dialect = /\.ps1$/i.test(file) ? "powershell" : "bash";
  if (!text || !(isGiven || /\.(sh|ps1)$/i.test(file) || SHELL_SHEBANG.test(text.slice(0, 100)))) return [];
  return [{ text, cwd, dialect, args: isGiven ? args.slice(args.indexOf(file) + 1) : args }];
}

function inContainer({ program, args }: Invocation): string[] | undefined {
  const verb = args.findIndex((arg) => arg === "exec" || arg === "run");
  if (verb === -1 || !/^((docker|podman)(-compose)?|nerdctl|kubectl|oc|heroku)$/.test(program))
    return undefined;
  const rest = args.slice(verb + 1);
  if (/^(kubectl|oc)$/.test(program))
    return rest.includes("--") ? rest.slice(rest.indexOf("--") + 1) : undefined;
  return afterOptions(rest, CONTAINER_OPTION).slice(program === "heroku" ? 0 : 1);
}

function overSsh({ program, args, input }: Invocation): string | undefined {
  if (program !== "ssh") return undefined;
  return [afterOptions(args, SSH_OPTION).slice(1).join(" "), input ?? ""].join("\n").trim();
}

function afterOptions(args: readonly string[], valued: RegExp): string[] {
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !valued.test(args[index - 1] ?? ""));
  return at === -1 ? [] : args.slice(at);
}
