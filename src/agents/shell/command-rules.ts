import { wildcards } from "../../model/text";
import type { HiddenPaths } from "../../policy/hidden-paths";
import { type Invocation, UNKNOWN } from "./invocation";
import { programOf, wrappedBy } from "./wrappers";

/** What the user and the policy have said of commands. Each is a program and its words, where `*` is any text. */
export interface CommandRules {
  allowed: readonly string[];
  forbidden: readonly { pattern: string; by: string }[];
  /** The files that no program may be given. */
  hidden?: HiddenPaths;
}

export const NO_RULES: CommandRules = { allowed: [], forbidden: [] };

/** All of its words must fit, so that no more is allowed than was meant. */
export function allows(pattern: string, invocation: Invocation, home: string): boolean {
  const wanted = wordsOf(pattern, home).join(" ");
  const tests = [wanted, wanted.replace(/ \*$/, "")].map(wildcards);
  return spellingsOf(invocation).some((words) => tests.some((fits) => fits(words.join(" "))));
}

/** Other words may stand among its own, so that no option gets round it. */
export function forbids(pattern: string, invocation: Invocation, home: string): boolean {
  const [isProgram, ...wanted] = wordsOf(pattern, home)
    .filter((word, at) => at === 0 || word !== "*")
    .map((word) => ({ isOption: word.startsWith("-"), fits: wildcards(word.toLowerCase()) }));
  return spellingsOf(invocation).some(([program = "", ...spelled]) => {
    if (!isProgram?.fits(program)) return false;
    const args = spelled.map((arg) => arg.toLowerCase());
    let from = 0;
    return wanted.every(({ isOption, fits }) => {
      if (isOption) return args.some((arg) => fits(arg) || fits(arg.split("=")[0] ?? ""));
      from = args.findIndex((arg, at) => at >= from && fits(arg)) + 1;
      return from > 0;
    });
  });
}

/** The rule for this command alone. There is none where its words do not say all that it does. */
export function ruleFor({ program, args, input, reads, piped }: Invocation): string | undefined {
  const isFed = input !== undefined || reads.length > 0 || piped.length > 0;
  if (isFed || program === "" || args.some((arg) => arg.includes(UNKNOWN) || /[*"]/.test(arg)))
    return undefined;
  return [program, ...args.map((arg) => (/[\s']/.test(arg) ? `"${arg}"` : arg))].join(" ");
}

function spellingsOf({ program, args, through }: Invocation): (readonly string[])[] {
  return [[program, ...args], ...through];
}

/** Without its wrappers, as a command's own are: `npx prisma` is `prisma`. */
function wordsOf(pattern: string, home: string): string[] {
  const unwrap = ([spelled = "", ...args]: string[]): string[] => {
    const [inner] = wrappedBy(programOf(spelled), args, "");
    return inner && !inner[0]?.includes("*") ? unwrap(inner) : [programOf(spelled), ...args];
  };
  const words = pattern.match(/("[^"]*"|'[^']*'|\S)+/g) ?? [];
  return unwrap(
    words.map((word) => word.replace(/^~(?=\/|$)/, () => home).replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
  );
}
