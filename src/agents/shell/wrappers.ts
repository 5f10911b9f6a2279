import { basename } from "node:path/posix";
import type { Dialect } from "../adapters/tool-kinds";
import { operandsOf, shellPath, UNKNOWN } from "./invocation";

interface Wrapper {
  /** Its options that take the next argument. */
  valued?: RegExp;
  /** How many operands of its own come before the command. */
  own?: number;
  /** The word with which it runs a command, if it also does other things. */
  verb?: RegExp;
}

const PACKAGE_RUNNER: Wrapper = {
  valued: /^(-[pwFC]|--(package|from|with|spec|python|workspace|filter|dir|prefix))$/,
};
const RUNS: Wrapper = {
  verb: /^run$/,
  valued: /^(-[enpf]|--(with|python|project|package|extra|group|env-file|name|spec))$/,
};
const EXECS: Wrapper = { verb: /^(exec|x)$/ };
const LOADS_VARIABLES: Wrapper = { valued: /^-[efv]$/ };

const each = (names: string, wrapper: Wrapper): [string, Wrapper][] =>
  names.split(" ").map((name) => [name, wrapper]);

/** Programs that run the rest of their arguments as a command. */
const WRAPPERS = new Map<string, Wrapper>([
  ["sudo", { valued: /^(-[A-Za-z]*[ugCDhpRrTtU]|--(user|group|chdir|host|prompt))$/ }],
  ["doas", { valued: /^-[uC]$/ }],
  ["env", { valued: /^(-[uCP]|--(unset|chdir))$/ }],
  ["xargs", { valued: /^(-[adEILnPsJ]|--(arg-file|delimiter|max-args|max-procs))$/ }],
  ["parallel", { valued: /^(-[jnN]|--jobs)$/ }],
  ["timeout", { valued: /^(-[ks]|--(kill-after|signal))$/, own: 1 }],
  ["flock", { valued: /^-[wE]$/, own: 1 }],
  ["nice", { valued: /^(-n|--adjustment)$/ }],
  ["ionice", { valued: /^-[cn]$/ }],
  ["stdbuf", { valued: /^-[ioe]$/ }],
  ["time", { valued: /^-[fo]$/ }],
  ["exec", { valued: /^-a$/ }],
  ...each("npx bunx pnpx uvx", PACKAGE_RUNNER),
  ...each("npm pnpm yarn bun", { ...PACKAGE_RUNNER, verb: /^(exec|dlx|x)$/ }),
  ...each(
    "uv poetry pipenv pdm hatch rye pipx pixi conda mamba dotenvx doppler op infisical railway devbox",
    RUNS,
  ),
  ...each("bundle mise asdf rbenv pyenv", EXECS),
  ...each("direnv aws-vault", { ...EXECS, own: 1 }),
  ...each("dotenv dotenv-cli env-cmd", LOADS_VARIABLES),
  ...each("command builtin nohup setsid busybox caffeinate cross-env corepack xvfb-run shx", {}),
]);

const SHELL = /^((ba|da|z|k|a|fi)?sh|su|script)$/;
const POWERSHELL = /^(pwsh|powershell)$/;
const INTERPRETER = /^(python[\d.]*|py|php|ruby|node|tsx|ts-node)$/;
/** A project's own command line, which is started through its interpreter. */
const PROJECT_PROGRAM =
  /(^|\/)((manage|setup)\.py|artisan|ace|bin\/(console|rails|rake)|node_modules\/\.bin\/[^/]+)$/;
const PACKAGE_FILE = /(?:^|\/)node_modules\/(?:@[^/]+\/)?(\w[^/]*)\//;
const FIND_ACTION = /^-(exec|ok)(dir)?$/;

export function programOf(spelled: string): string {
  return basename(shellPath(spelled))
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|ps1)$|(?<=.)@[^@]*$/, "");
}

/** The commands that a program would run, each as its words. `fed` is what its standard input says, if known. */
export function wrappedBy(program: string, args: readonly string[], fed: string | undefined): string[][] {
  if (program === "find") return findActions(args);
  if (INTERPRETER.test(program)) return interpretedBy(program, args);
  if (program === "nix") {
    const at = args.findIndex((arg) => /^(-c|--command)$/.test(arg));
    return at === -1 ? [] : [args.slice(at + 1)];
  }
  const wrapper = WRAPPERS.get(program);
  if (!wrapper || (program === "command" && /^-[vV]$/.test(args[0] ?? ""))) return [];
  const pastOptions = (from: number): number => {
    let at = from;
    for (let arg = args[at]; arg !== undefined && /^-|^\w+=/.test(arg); arg = args[at])
      at += wrapper.valued?.test(arg) ? 2 : 1;
    return at;
  };
  const first = pastOptions(0);
  if (wrapper.verb?.test(args[first] ?? "") === false) return [];
  const rest = args.slice((wrapper.verb ? pastOptions(first + 1) : first) + (wrapper.own ?? 0));
  const isSetApart =
    rest[0] === "--" || (/^(mise|doppler|infisical|aws-vault)$/.test(program) && rest.includes("--"));
  const words = isSetApart ? rest.slice(rest.indexOf("--") + 1) : rest;
  if (words.length === 0) return [];
  return [
    program === "xargs"
      ? [...words.filter((word) => word !== "{}"), ...(fed?.split(/\s+/) ?? [UNKNOWN])]
      : words,
  ];
}

/** The command, if an interpreter is given a module, or a program of the project or of one of its packages. */
function interpretedBy(interpreter: string, args: readonly string[]): string[][] {
  const at = args.findIndex(
    (arg, index) => !arg.startsWith("-") && !/^(-[WXdr]|--(require|import))$/.test(args[index - 1] ?? ""),
  );
  const [file = "", ...rest] = at === -1 ? [] : args.slice(at);
  const isModule = interpreter.startsWith("py") && args[at - 1] === "-m";
  if (isModule || PROJECT_PROGRAM.test(shellPath(file))) return [[file, ...rest]];
  const [, name] = /\s/.test(file) ? [] : (PACKAGE_FILE.exec(shellPath(file)) ?? []);
  // Anteroom's own files are known by their paths.
  return name && name !== "anteroom" ? [[name, ...rest]] : [];
}

/** The shell text that a program would run. Null when it would run its standard input. */
export function scriptOf(program: string, args: readonly string[]): string | null | undefined {
  if (program === "eval" || program === "cross-env-shell") return args.join(" ");
  if (program === "concurrently")
    return operandsOf(args, /^(-[ncp]|--(names|prefix(-colors)?))$/)
      .map((command) => command.replace(/^npm:/, "npm run "))
      .join("\n");
  if (program === "nix-shell") return after(args, /^--(run|command)$/);
  if (program === "trap") return args[0];
  if (program === "watch") return args.slice(args.findIndex((arg) => !/^(-|[\d.]+$)/.test(arg))).join(" ");
  if (program === "env") return after(args, /^(-S|--split-string)$/);
  if (/^(npx|flock)$/.test(program)) return args.slice(0, 2).includes("-c") ? after(args, /^-c$/) : undefined;
  if (program === "cmd") return allAfter(args, /^\/+[ck]$/i)?.replace(/(?<![&>])&(?!&)/g, ";");
  if (POWERSHELL.test(program)) return powershellScript(args);
  if (!SHELL.test(program)) return undefined;
  const readsInput = args.includes("-s") || args.every((arg) => arg.startsWith("-"));
  return after(args, /^(-[a-zA-Z]*c[a-zA-Z]*|--command)$/) ?? (readsInput ? null : undefined);
}

/** The language of that text. What cmd.exe is given on one line reads well enough as PowerShell. */
export function dialectOf(program: string): Dialect {
  return POWERSHELL.test(program) || program === "cmd" ? "powershell" : "bash";
}

function powershellScript(args: readonly string[]): string | null | undefined {
  const encoded = after(args, /^-e(c|n\w*)?$/i);
  if (encoded) return Buffer.from(encoded, "base64").toString("utf16le");
  const [first = "-", ...rest] = operandsOf(args, /^-(ex\w*|ep|w\w*)$/i);
  const script =
    allAfter(args, /^-c(om\w*)?$/i) ?? (/\.ps1$/i.test(first) ? undefined : [first, ...rest].join(" "));
  return script === "-" ? null : script;
}

function allAfter(args: readonly string[], option: RegExp): string | undefined {
  const at = args.findIndex((arg) => option.test(arg));
  return at === -1 ? undefined : args.slice(at + 1).join(" ");
}

function after(args: readonly string[], option: RegExp): string | undefined {
  const at = args.findIndex((arg) => option.test(arg));
  return at === -1 ? undefined : args.slice(at + 1).find((arg) => !arg.startsWith("-"));
}

/** Without the files that were found: what `find` does to those is judged from where it looks. */
export function findActions(args: readonly string[]): string[][] {
  const actions: string[][] = [];
  let action: string[] | undefined;
  for (const arg of args) {
    if (arg === ";" || arg === "+") action = undefined;
    else if (FIND_ACTION.test(arg)) {
      action = [];
      actions.push(action);
    } else if (arg !== "{}") action?.push(arg);
  }
  return actions;
}
