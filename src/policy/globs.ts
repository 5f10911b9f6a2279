import picomatch from "picomatch";
import { ancestorsOf, childOf, foldPath } from "../model/paths";
import { type Policy, withOuterPolicies } from "../model/policy";

/**
 * Matches as `.gitignore` does, but in any letter case: a glob covers all that lies under what it names, one
 * without an inner `/` matches at any depth, and a later `!glob` makes an exception. Braces work too.
 * The paths that it is given start from `folder`.
 */
export function pathMatcher(globs: readonly string[], folder = ""): (path: string) => boolean {
  const compiled = globs.map(compile);
  return (path) => {
    if (compiled.length === 0) return false;
    const folded = foldPath(childOf(folder, path));
    const candidates = [folded, ...ancestorsOf(folded)];
    const last = compiled.findLast(({ pattern }) => candidates.some((candidate) => pattern.test(candidate)));
    return last !== undefined && !last.isException;
  };
}

/** Whether any policy in force lists a path of the workspace. */
export function policyMatcher(
  policy: Policy,
  ...keys: ("protectedPaths" | "hiddenPaths" | "unsharedPaths")[]
): (path: string) => boolean {
  const matchers = withOuterPolicies(policy).flatMap(({ policy, workspace }) =>
    keys.map((key) => pathMatcher(policy[key], workspace)),
  );
  return (path) => matchers.some((matches) => matches(path));
}

function compile(glob: string): { pattern: RegExp; isException: boolean } {
  const spelled = foldPath(glob).trim().replaceAll("\\", "/");
  const isException = spelled.startsWith("!");
  const names = spelled.slice(Number(isException)).split("/");
  const isAnchored = names[0] === "." || names.slice(1).some((name) => name !== "");
  const body = names.filter((name) => name !== "" && name !== ".").join("/") || "**";
  // Route folders such as `(admin)` are names, and `s` lets a wildcard pass a line break in a name.
  const literal = body.replace(/[()|"]/g, "\\$&");
  const options = { dot: true, nonegate: true, windows: false, flags: "s" };
  return { pattern: picomatch.makeRe(isAnchored ? literal : `**/${literal}`, options), isException };
}
