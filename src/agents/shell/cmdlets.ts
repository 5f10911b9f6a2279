// PowerShell's commands, spelled as the POSIX programs that do the same, so that the checks know one vocabulary.
import { type Invocation, operandsOf, UNKNOWN } from "./invocation";

/** Those that take no value. Any start of a name stands for it. */
const SWITCHES =
  "recurse force whatif verbose append nonewline passthru wait nonewwindow usebasicparsing raw directory".split(
    " ",
  );
/** The switches of cmd.exe's `rd` and `del`. */
const CMD_SWITCH = /^(\/[sqfa])+$/i;

const ALIASES: Record<string, string> = {
  "Remove-Item": "rm ri del erase rd rmdir",
  "Copy-Item": "cp cpi copy",
  "Move-Item": "mv mi move",
  "Get-Content": "cat gc type",
  "Get-ChildItem": "ls gci dir",
  "Set-Location": "cd sl chdir pushd",
  "Add-Content": "ac",
  "Clear-Content": "clc",
  "New-Item": "ni",
  "Invoke-Expression": "iex",
  "Invoke-WebRequest": "iwr irm",
  "Start-Process": "start saps",
};

class Parameters {
  readonly positional: string[] = [];
  private readonly named: [name: string, value: string][] = [];

  constructor(
    args: readonly string[],
    readonly source: Invocation | undefined,
  ) {
    const rest = args.filter((arg) => !/^\$(true|false)$/i.test(arg));
    for (let at = 0; at < rest.length; at++) {
      const arg = rest[at] ?? "";
      const name = arg.slice(1).toLowerCase();
      if (CMD_SWITCH.test(arg) || /^-(rf|fr)$/.test(arg))
        this.named.push([/[sr]/i.test(arg) ? "r" : "force", ""]);
      else if (!/^-[a-z]/i.test(arg)) this.positional.push(arg);
      else if ([...SWITCHES, "confirm"].some((each) => each.startsWith(name))) this.named.push([name, ""]);
      else this.named.push([name, rest[++at] ?? ""]);
    }
  }

  get(...names: string[]): string[] {
    return this.named.flatMap(([name, value]) =>
      names.some((each) => each.startsWith(name)) ? [value] : [],
    );
  }

  has(name: string): boolean {
    return this.get(name).length > 0;
  }

  option(name: string, option: string): string[] {
    return this.get(name).flatMap((value) => [option, value]);
  }

  get paths(): string[] {
    return [...this.get("path", "literalpath", "filepath").filter(Boolean), ...this.positional];
  }
}

type Translation = (given: Parameters) => string[];

const writing: Translation = (given) => [
  "tee",
  ...(given.has("append") ? ["-a"] : []),
  ...given.paths.slice(0, 1),
];
const appending: Translation = ({ paths }) => ["tee", "-a", ...paths.slice(0, 1)];
const entering: Translation = ({ paths }) => ["cd", ...paths];
const printing: Translation = ({ positional }) => ["echo", ...positional];
const requesting: Translation = (given) => [
  "curl",
  ...given.option("method", "-X"),
  ...given.option("body", "-d"),
  ...given.option("infile", "-T"),
  ...given.option("outfile", "-o"),
  ...given.option("proxy", "-x"),
  ...given.get("uri"),
  ...given.positional,
];

const CMDLETS = new Map<string, Translation>([
  ["remove-item", removing],
  ["copy-item", (given): string[] => ["cp", ...given.paths, ...given.get("destination")]],
  ["move-item", (given): string[] => ["mv", ...given.paths, ...given.get("destination")]],
  ["get-content", ({ paths }): string[] => ["cat", ...paths]],
  ["get-childitem", listing],
  ["set-content", writing],
  ["clear-content", writing],
  ["out-file", writing],
  ["tee-object", writing],
  ["add-content", appending],
  ["new-item", appending],
  ["set-location", entering],
  ["push-location", entering],
  ["write-output", printing],
  ["write-host", printing],
  ["invoke-webrequest", requesting],
  ["invoke-restmethod", requesting],
  [
    "invoke-expression",
    (given): string[] => ["powershell", "-Command", given.get("command")[0] ?? given.paths[0] ?? "-"],
  ],
  ["start-process", ({ paths }): string[] => paths],
  ["stop-process", (given): string[] => ["pkill", ...given.get("name")]],
  ["stop-computer", (): string[] => ["shutdown"]],
  ["restart-computer", (): string[] => ["reboot"]],
]);

/** The cmdlet for which a name stands in PowerShell, or else the name. */
export function cmdletCalled(name: string): string {
  const isAlias = (cmdlet: string): boolean =>
    Boolean(ALIASES[cmdlet]?.split(" ").includes(name.toLowerCase()));
  return Object.keys(ALIASES).find(isAlias) ?? name;
}

/** `source` is what is piped into it. Any other program's words come back as they are. */
export function inPosixWords(words: readonly string[], source: Invocation | undefined): readonly string[] {
  const [name = "", ...args] = words;
  const translate = CMDLETS.get(name.toLowerCase());
  if (!translate) return words;
  const given = new Parameters(args, source);
  if (given.has("whatif")) return [];
  const [program = "", ...rest] = translate(given);
  const passed = /^start-/i.test(name) ? [...given.get("argumentlist", "args"), ...rest] : undefined;
  return [program, ...(passed?.flatMap((each) => each.split(/\s+/)) ?? rest)];
}

function removing(given: Parameters): string[] {
  const listed = given.source?.program === "ls" ? operandsOf(given.source.args) : [UNKNOWN];
  const paths = given.paths.length > 0 ? given.paths : listed;
  const isNarrowed = given.has("include") || given.get("filter").some(Boolean);
  const isTree = given.has("recurse") && !isNarrowed;
  return ["rm", ...(isTree ? ["-r"] : []), ...paths.filter((path) => !/^(env|variable|alias):/i.test(path))];
}

/** As the pattern of what it lists, which the next command may act on. */
function listing(given: Parameters): string[] {
  const [folder = ".", filter = given.get("filter", "include").find(Boolean) ?? "*"] = given.paths;
  if (/^env:[\\*]?$/i.test(folder)) return ["env"];
  return ["ls", folder.includes("*") ? folder : `${folder}/${filter}`];
}
