import { doubt, type Invocation, type Objection, operandsOf, UNKNOWN } from "./invocation";
import { scriptOf } from "./wrappers";

const DOWNLOADER = /^(curl|wget|https?|xh|nc|ncat)$/;
const DESTRUCTIVE_CALL = /rmtree|\brm(Sync)?\s*\(.*recursive|rm_rf|\brm -\w*r|remove_tree/s;

export function isInterpreter(program: string): boolean {
  return /^(python[\d.]*|node|deno|bun|ruby|perl|php|osascript)$/.test(program);
}

/** Objections to running code that the command line does not show. */
export function unseenCodeIn({ program, args, input, piped, substituted }: Invocation): Objection[] {
  if (program.includes(UNKNOWN)) return doubt("runs a program that is known only when it runs");
  if (
    /^(nc|ncat|netcat|socat)$/.test(program) &&
    args.some((arg) => /^(-[ec]$|--(sh-)?exec|exec:)/i.test(arg))
  )
    return doubt("gives a shell to another machine");
  const script = scriptOf(program, args);
  const runsInput =
    script === null || (isInterpreter(program) && operandsOf(args).every((arg) => arg === "-"));
  const runsWords = /^((ba|da|z|k|pw)?sh|powershell|eval|source|\.)$/.test(program) || isInterpreter(program);
  const sources = [...(runsInput ? piped : []), ...(runsWords ? substituted : [])];
  if (sources.some((source) => DOWNLOADER.test(source.program))) return doubt("runs code that it downloads");
  const isSpelledOut = input !== undefined || /^(echo|printf)$/.test(piped.at(-1)?.program ?? "echo");
  if (script === null && !isSpelledOut) return doubt("runs a script that another program prints");
  return isInterpreter(program) && DESTRUCTIVE_CALL.test([...args, input].join(" "))
    ? doubt("runs code that deletes folders")
    : [];
}
