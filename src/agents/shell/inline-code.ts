import { posixWords } from "../quoting";
import type { Invocation, Surroundings } from "./invocation";
import { isInterpreter } from "./unseen-code";

/** A string that is spelled out whole. Its text is the group `text`. */
const LITERAL = String.raw`r?(?<quote>["'\x60])(?<text>(?:(?!\k<quote>)[^\n{$]){1,1000})\k<quote>`;
/** Such as `os.path.expanduser(` and `Path(`. */
const AS_PATH = String.raw`(?:[\w.]{0,20}(?:expanduser|expand_path|Path)\(\s*)?`;

const DELETES = [
  String.raw`\b(?:rmtree|os\.remove|unlink(?:Sync)?|rm(?:dir)?(?:Sync)?|rm_rf?|File\.delete)\(\s*${AS_PATH}${LITERAL}`,
  String.raw`\bPath\(\s*${LITERAL}\s*\)(?:\.expanduser\(\))?\.unlink\(`,
].map((source) => new RegExp(source, "g"));
const RUNS =
  /\b(?:system|popen|exec(?:Sync)?|subprocess\.\w+|(?:spawn|execFile)(?:Sync)?)\(\s*(?<words>[^()]{1,1000})/g;

/**
 * What code on an interpreter's command line, or in its here-document, deletes and runs, as shell text. Only paths
 * and commands that are spelled out are found.
 */
export function inlineCodeOf(
  { program, args, input = "", cwd }: Invocation,
  { home }: Surroundings,
): { text: string; cwd: string }[] {
  if (!isInterpreter(program)) return [];
  const code = [...args, input].join("\n");
  const deleted = DELETES.flatMap((call) => textsOf(call, code)).map((path) =>
    posixWords(["rm", "-r", "--", path.replace(/^~(?=\/|$)/, () => home)]),
  );
  const run = [...code.matchAll(RUNS)].map(({ groups }) =>
    textsOf(new RegExp(LITERAL, "g"), groups?.words ?? "").join(" "),
  );
  return [...deleted, ...run].filter(Boolean).map((text) => ({ text, cwd }));
}

function textsOf(pattern: RegExp, code: string): string[] {
  return [...code.matchAll(pattern)].flatMap(({ groups }) => groups?.text ?? []);
}
