import { basename, join } from "node:path/posix";
import { hasOption, type Invocation, operandsOf, pathOf, shellPath } from "./invocation";
import { findActions, programOf, wrappedBy } from "./wrappers";

const REMOVER = /^(rm|rmdir|unlink|shred|srm|rimraf|del-cli|trash)$/;
const COPIER = /^(cp|mv|ln|install|rsync)$/;
const REWRITER = /^(tee|sponge|truncate|touch|chmod|chown|chgrp|chattr|vim?|nano|ed|ex)$/;
/** Tests that narrow what `find` acts on. */
const FIND_FILTER = /^-(i?(l?name|path|regex|wholename)|[acm](time|min)|newer\w*|size|empty|user|perm|inum)$/;
const ONLY_LINKS = /(?<!!|-not|-or?) -x?type l (?!-or? )/;

export interface Removal {
  /** A folder whose whole content goes counts as the folder. */
  path: string;
  extent: "file" | "some" | "tree";
}

/** What a program takes away from where it is. */
export function removalsOf(invocation: Invocation): Removal[] {
  const { program, args } = invocation;
  const at = (words: readonly string[], extent: Removal["extent"]): Removal[] =>
    words.map((word) => ({
      path: pathOf(
        invocation,
        extent === "tree" ? shellPath(word).replace(/(^|\/)(\.?\*+\/?)+$/, "$1.") : word,
      ),
      extent,
    }));
  if (REMOVER.test(program)) {
    const isRecursive = program === "rimraf" || hasOption(args, "rR", "--recursive");
    return at(operandsOf(args), isRecursive ? "tree" : "file");
  }
  if (program === "rsync" && args.some((arg) => arg.startsWith("--del")))
    return at(operandsOf(args).slice(-1), "some");
  if (program !== "find" || !(args.includes("-delete") || findActions(args).some(removes))) return [];
  const words = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const starts = words.slice(
    0,
    words.findIndex((arg) => /^[-(!]/.test(arg)),
  );
  const isNarrowed = args.some((arg) => FIND_FILTER.test(arg)) || ONLY_LINKS.test(args.join(" "));
  return at(starts.length > 0 ? starts : ["."], isNarrowed ? "some" : "tree");
}

function removes([spelled = "", ...args]: readonly string[]): boolean {
  const program = programOf(spelled);
  return REMOVER.test(program) || wrappedBy(program, args, undefined).some(removes);
}

export function movedBy(invocation: Invocation): string[] {
  const sources = invocation.program === "mv" ? sourcesAndTarget(invocation.args).sources : [];
  return sources.map((word) => pathOf(invocation, word));
}

/** The paths that a program is known to write. */
export function writtenBy(invocation: Invocation): string[] {
  const redirected = invocation.writes.map(({ file }) => file);
  return [...redirected, ...writtenArguments(invocation)].map((word) => pathOf(invocation, word));
}

/** Those of them whose content is gone afterwards. */
export function replacedBy(invocation: Invocation): string[] {
  const { program, args, writes } = invocation;
  const keeps = hasOption(args, program === "tee" ? "a" : "n", "--append", "--no-clobber");
  return [
    ...writes.flatMap(({ file, appends }) => (appends ? [] : [file])),
    ...(/^(cp|mv|tee|dd|truncate)$/.test(program) && !keeps ? writtenArguments(invocation) : []),
  ].map((word) => pathOf(invocation, word));
}

function writtenArguments({ program, args }: Invocation): string[] {
  const following = (option: RegExp): string[] => args.filter((_, at) => option.test(args[at - 1] ?? ""));
  if (REWRITER.test(program)) return operandsOf(args, /^-s$/).slice(program.startsWith("ch") ? 1 : 0);
  if (/^(g?sed|perl|yq)$/.test(program) && args.some((arg) => /^(-[a-zE]{0,3}i|--in-?place)/.test(arg))) {
    const scripts = /^-[a-z]*[ef]$/;
    const operands = operandsOf(args, scripts).filter(Boolean);
    return args.some((arg) => scripts.test(arg)) ? operands : operands.slice(1);
  }
  if (program === "dd") return args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3));
  if (program === "curl") return following(/^(-[a-zA-Z]*o|--output)$/);
  if (program === "wget") return following(/^(-[a-z]*O|--output-document)$/);
  if (!COPIER.test(program)) return [];
  const { sources, target } = sourcesAndTarget(args);
  // The target may be a folder, in which each source keeps its name.
  return target === undefined
    ? []
    : [target, ...sources.map((source) => join(target, basename(shellPath(source))))];
}

function sourcesAndTarget(args: readonly string[]): { sources: string[]; target: string | undefined } {
  const sources = operandsOf(args, /^-t$/);
  return { sources, target: args.includes("-t") ? args[args.indexOf("-t") + 1] : sources.pop() };
}
