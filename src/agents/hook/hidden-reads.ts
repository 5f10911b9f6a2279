import { resolve } from "node:path";
import { disk } from "../../disk/disk";
import { pathWithin, realPathSoFar } from "../../disk/files";
import { walk } from "../../disk/walk";
import { findOwnRepository } from "../../git/git";
import { IgnoreRules } from "../../git/ignore-rules";
import { field } from "../../model/loose-json";
import { childOf, nameOf, type WorkspacePath } from "../../model/paths";
import { POLICY_PATH } from "../../model/policy";
import { pathMatcher } from "../../policy/globs";
import { HiddenPaths } from "../../policy/hidden-paths";
import type { ToolUse } from "../adapters/adapter";
import { pathsIn } from "./payload";

/** The agents' tools that print what they find in many files. */
const SEARCH_TOOL = /^(grep(_search)?|rg|search_file_content|read_many_files)$/i;
const FOLDER_KEYS = ["path", "dir_path", "paths"];
const GLOB_KEYS = ["glob", "include", "include_pattern", "includePattern"];

/** Why a call that neither edits nor runs anything is refused, if it would read what the policy hides. */
export function whyHidden(root: string, cwd: string, { name, input }: ToolUse): string | undefined {
  const hidden = new HiddenPaths(root);
  if (hidden.isEmpty) return undefined;
  const textsAt = (keys: readonly string[]): string[] =>
    keys.flatMap((key) => field(input, key)).filter((value) => typeof value === "string");
  const spelled = [...pathsIn(input), ...textsAt(FOLDER_KEYS)];
  const [named] = spelled.flatMap((path) => hidden.at(resolve(cwd, path)) ?? []);
  if (named) return `${named} is hidden from agents by ${POLICY_PATH}. Do not try to read it in another way.`;
  if (!SEARCH_TOOL.test(name)) return undefined;

  const folders = (spelled.length > 0 ? spelled : ["."]).map((path) => realPathSoFar(resolve(cwd, path)));
  const starts = folders.flatMap((folder) =>
    pathWithin(folder, root) === undefined ? (pathWithin(root, folder) ?? []) : "",
  );
  const found = firstSearched(root, hidden, starts, textsAt(GLOB_KEYS));
  return (
    found &&
    `This search would read ${found}, which ${POLICY_PATH} hides from agents. Give it a folder or a glob that leaves that out.`
  );
}

/** As ripgrep does, a search passes over what git ignores, unless a glob names it. */
function firstSearched(
  root: string,
  hidden: HiddenPaths,
  starts: readonly WorkspacePath[],
  globs: readonly string[],
): WorkspacePath | undefined {
  const rules = new IgnoreRules(root, findOwnRepository(root));
  const wanted = globs.flatMap((glob) => glob.split(/[\s,]+(?![^{]*\})/)).filter((glob) => glob !== "");
  const isNarrowed = wanted.some((glob) => !glob.startsWith("!"));
  const matches = pathMatcher(isNarrowed ? wanted : ["*", ...wanted]);
  for (const start of starts) {
    const heedsRules = start === "" || !rules.ignores(start, true);
    const isIgnored = (path: WorkspacePath, isFolder: boolean): boolean =>
      heedsRules && rules.ignores(path, isFolder);
    const namesIn = (folder: WorkspacePath): string[] =>
      folder !== start && (nameOf(folder) === ".git" || isIgnored(folder, true))
        ? []
        : disk.list(`${root}/${folder}`);
    const tops = namesIn(start).map((name) => childOf(start, name));
    for (const [path, stats] of walk(root, tops, namesIn)) {
      if (!stats.isFile() || !hidden.has(path)) continue;
      const isNamed = matches(path) || (start !== "" && matches(path.slice(start.length + 1)));
      if (isNamed && (isNarrowed || !isIgnored(path, false))) return path;
    }
  }
  return undefined;
}
