import { basename, dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { exists } from "../../disk/files";
import { POLICY_PATH } from "../../model/policy";
import { printable, wildcards } from "../../model/text";
import type { HiddenPaths } from "../../policy/hidden-paths";
import { deny, type Invocation, type Objection, pathOf, UNKNOWN } from "./invocation";

/** These say a file's name, or that it is there, and nothing of what is in it. */
const ONLY_NAMES =
  /^(echo|printf|ls|dir|test|\[\[?|stat|find|basename|dirname|realpath|git (check-ignore|status|ls-files))( |$)/;
const EXCLUDING = /^--exclude(-dir)?$/;

/** Objections to a program that is given a file which the policy hides. */
export function hiddenFilesGivenTo(invocation: Invocation, hidden: HiddenPaths | undefined): Objection[] {
  if (!hidden || hidden.isEmpty) return [];
  const { program, args, reads, writes } = invocation;
  const given = ONLY_NAMES.test(`${program} ${args[0] ?? ""}`)
    ? []
    : args.filter(
        (arg, at) => !EXCLUDING.test(arg.split("=")[0] ?? "") && !EXCLUDING.test(args[at - 1] ?? ""),
      );
  const [found] = [
    ...given.map((arg) => arg.replace(/^[\w-]+=@?|^@/, "")),
    ...reads,
    ...writes.map(({ file }) => file),
  ]
    .flatMap((word) => filesAt(pathOf(invocation, word)))
    .flatMap((file) => hidden.at(file) ?? []);
  return found ? deny(`uses ${printable(found)}, which ${POLICY_PATH} hides from agents`) : [];
}

/** Those that are there. A word that only looks like a path, as in a commit message, names none. */
function filesAt(path: string): string[] {
  if (path.includes(UNKNOWN)) return [];
  const native = process.platform === "win32" ? path.replace(/^\/([a-z])\//i, "$1:/") : path;
  const [folder, name] = [dirname(native), basename(native)];
  try {
    if (!name.includes("*")) return exists(native) ? [native] : [];
    const isListed = (each: string): boolean => name.startsWith(".") || !each.startsWith(".");
    return disk
      .list(folder)
      .filter(isListed)
      .filter(wildcards(name))
      .map((each) => join(folder, each));
  } catch {
    // What cannot be looked up, as a word that is too long for a name, cannot be opened either.
    return [];
  }
}
