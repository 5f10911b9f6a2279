import { resolve } from "node:path/posix";

/** Stands in a word for whatever only running the command would tell. No real word can hold it. */
export const UNKNOWN = "\0";

/** One program that a command line would start, with its wrappers taken off and its words expanded. */
export interface Invocation extends Streams {
  /** In lower case, without its folder. Empty when there are only redirections. */
  program: string;
  /** The program as it was spelled. */
  spelled: string;
  args: string[];
  cwd: string;
  /** The words of each wrapper and script by which it is reached, outermost first. */
  through: (readonly string[])[];
  /** Where it runs, unless that is among this machine's files. */
  machine?: "container" | "remote";
}

export interface Streams {
  /** The files of its redirections. */
  reads: string[];
  writes: { file: string; appends: boolean }[];
  /** A here-document or here-string. */
  input?: string;
  /** What feeds its standard input. */
  piped: Invocation[];
  /** What its words take their text from. */
  substituted: Invocation[];
}

export function noStreams(): Streams {
  return { reads: [], writes: [], piped: [], substituted: [] };
}

/** Absolute paths that decide what a command means. The checks get them as `shellPath` spells them. */
export interface Surroundings {
  root: string;
  cwd: string;
  home: string;
  temp: string;
  stateFolder: string;
  installation: string;
  /** In a guarded run. The command finds `folder` at `root`, and it stands in for the workspace at `of`. */
  shadow?: { folder: string; of: string; holdsPushes: boolean };
}

/** `deny` is plainly harmful. `ask` cannot be taken back. `doubt` may be harmful, depending on the request. */
export interface Objection {
  level: "deny" | "ask" | "doubt";
  /** Follows "This command", in our own words. */
  what: string;
  /** For `ask`: the rules that would answer it for good, if there can be any. */
  rules?: string[];
}

export function deny(what: string): Objection[] {
  return [{ level: "deny", what }];
}

export function doubt(what: string): Objection[] {
  return [{ level: "doubt", what }];
}

/** The arguments that are not options. `valued` matches the options that take the next argument. */
export function operandsOf(args: readonly string[], valued?: RegExp): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const isOperand = (arg: string, at: number): boolean =>
    at > end || !(/^-./.test(arg) || valued?.test(args[at - 1] ?? ""));
  return args.filter(isOperand);
}

/** Whether one of these short options is given, alone or in a cluster, or one of the long ones. */
export function hasOption(args: readonly string[], letters: string, ...long: string[]): boolean {
  return args.some((arg) =>
    /^-[a-z]/i.test(arg)
      ? [...letters].some((letter) => arg.includes(letter))
      : long.some((name) => arg === name || arg.startsWith(`${name}=`)),
  );
}

/** One spelling on every system, which is Git Bash's: `C:\work` is `/c/work`. */
export function shellPath(path: string): string {
  // A lone backslash at the start is an escape, as in a pattern.
  return path.replace(/^([a-z]):(?=[/\\])/i, "/$1").replace(/^\\\\|(?<!^)\\+/g, "/");
}

export function pathOf({ cwd }: Pick<Invocation, "cwd">, word: string): string {
  const path = shellPath(word);
  const whole = path.startsWith("/") || path.startsWith(UNKNOWN) ? path : `${cwd}/${path}`;
  const [, afterUnknown] = whole.split(/\0(.*)/s);
  // Going up from an unknown folder leads to an unknown one.
  if (afterUnknown?.split("/").includes("..")) return UNKNOWN;
  return whole.startsWith(UNKNOWN) ? whole : resolve(whole);
}

/** In any letter case, as some file systems have it. */
export function isWithin(path: string, folder: string): boolean {
  const asFolder = (each: string): string => (each.endsWith("/") ? each : `${each}/`).toLowerCase();
  return asFolder(path).startsWith(asFolder(folder));
}
