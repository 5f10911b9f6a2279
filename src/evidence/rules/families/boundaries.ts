import { pathsOf } from "../../../model/change";
import { LIMITS } from "../../../model/limits";
import { ancestorsOf, foldPath, isAtOrUnder, isInGitDirectory, isWorkspacePath } from "../../../model/paths";
import { POLICY_PATH, type Policy, policyPathAbove, withOuterPolicies } from "../../../model/policy";
import { count, listSome, printable } from "../../../model/text";
import { pathMatcher, policyMatcher } from "../../../policy/globs";
import { type FileCheck, hitIf, type Rule, type Scope } from "../rule";

/** In `agentPaths`, stands for every agent that has no entry of its own. */
const OTHER_AGENTS = "*";

/** Denies a change when either of its paths is out of bounds, since a rename changes both. */
function boundary(
  id: string,
  prepare: (scope: Scope) => { isOut(path: string): boolean; message: string },
): Rule {
  return {
    id,
    severity: "deny",
    prepare(scope): FileCheck {
      const { isOut, message } = prepare(scope);
      return ({ diff }) => hitIf(pathsOf(diff).some(isOut), message);
    },
  };
}

/** An absolute path of any platform, in the spelling that workspace paths are compared in. */
export function foldAbsolute(path: string): string {
  return foldPath(path).replaceAll("\\", "/").replace(/\/$/, "");
}

function globsOf(agent: string, policy: Policy): string[] | undefined {
  const entries = Object.entries(policy.agentPaths);
  const named = (wanted: string): string[] | undefined =>
    entries.find(([name]) => foldPath(name) === wanted)?.[1];
  return named(foldPath(agent)) ?? named(OTHER_AGENTS);
}

export const BOUNDARY_RULES: Rule[] = [
  boundary("outside-workspace", ({ diffs }) => {
    const links = new Set(
      diffs.filter(({ after }) => after.kind === "symlink").map(({ path }) => foldPath(path)),
    );
    const written = new Set(diffs.filter(({ kind }) => kind !== "delete").map(({ path }) => path));
    return {
      isOut: (path) =>
        !isWorkspacePath(path) ||
        /(^|[\\/])\.\.([\\/]|$)|^([a-z]:[\\/]|\\\\)/i.test(path) ||
        (written.has(path) && ancestorsOf(foldPath(path)).some((folder) => links.has(folder))),
      message: "The path leads outside the workspace, or through a symlink.",
    };
  }),
  boundary("git-directory", () => ({
    isOut: isInGitDirectory,
    message: "The path lies inside .git, which a commit never writes.",
  })),
  boundary("anteroom-state", ({ root, stateFolder }) => {
    const [workspace, state] = [foldAbsolute(root), foldAbsolute(stateFolder)];
    return {
      isOut: (path) => isAtOrUnder(`${workspace}/${foldPath(path)}`, state),
      message: "The path lies inside Anteroom's own state folder.",
    };
  }),
  boundary("protected-path", ({ policy }) => ({
    isOut: policyMatcher(policy, "protectedPaths"),
    message: `${POLICY_PATH} protects this path.`,
  })),
  boundary("hidden-path", ({ policy }) => ({
    isOut: policyMatcher(policy, "hiddenPaths"),
    message: `${POLICY_PATH} hides this path from agents, so none may write it.`,
  })),
  boundary("agent-path", ({ agent, policy }) => {
    const limits = withOuterPolicies(policy).flatMap(({ policy, workspace }) => {
      const globs = globsOf(agent, policy);
      if (!globs) return [];
      const given = globs.length > 0 ? `only ${listSome(globs)}` : "nothing";
      const says = `${policyPathAbove(workspace)} lets ${agent} change ${given}.`;
      return [{ isGiven: pathMatcher(globs, workspace), says }];
    });
    return {
      isOut: (path) => limits.some(({ isGiven }) => !isGiven(path)),
      message: printable(limits.map(({ says }) => says).join(" ")),
    };
  }),
  {
    id: "size-limit",
    severity: "deny",
    prepare({ diffs }): FileCheck {
      const tooMany = new Set(diffs.slice(LIMITS.filesPerTransaction));
      const tooManyMessage = `A transaction holds at most ${count(LIMITS.filesPerTransaction, "file")}.`;
      const tooLargeMessage = `The file is larger than the limit of ${count(LIMITS.bytesPerFile, "byte")}.`;
      return ({ diff }) => [
        ...hitIf(diff.after.kind === "file" && diff.after.size > LIMITS.bytesPerFile, tooLargeMessage),
        ...hitIf(tooMany.has(diff), tooManyMessage),
      ];
    },
  },
];
