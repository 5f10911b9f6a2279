import { homedir } from "node:os";
import { join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { disk } from "../disk/disk";
import { exists, pathWithin } from "../disk/files";
import { remembered } from "../model/maps";
import { ancestorsOf, childOf, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import { findRepository, Git, type Repository } from "./git";

/** What holds throughout one repository, or throughout a workspace that has none. */
interface Scope {
  top: string;
  ignoresCase: boolean;
  /** Patterns from outside the tree: the user's own, and `info/exclude`. */
  excludes: string[];
  /** The files that git tracks, with their folders, relative to `top`. Read once a pattern matches something. */
  tracked?: ReadonlySet<string>;
}

interface FolderRules {
  scope: Scope;
  /** The folder, relative to the scope's top. */
  prefix: string;
  patterns: Ignore;
}

/** Git's ignore rules as the real workspace has them, so that nothing an agent writes changes them. */
export class IgnoreRules {
  /** Of the paths asked about, those that a pattern matches and git tracks all the same. */
  readonly exceptions = new Set<WorkspacePath>();
  private readonly folders = new Map<WorkspacePath, FolderRules>();

  constructor(
    private readonly root: string,
    private readonly repository: Repository | undefined,
    /** Finds the repository that a folder with a `.git` has. */
    private readonly findNested = findRepository,
  ) {}

  /** Those of a tree's `.gitignore` files alone. It runs no git, so the tree may be an agent's. */
  static inFiles(root: string): IgnoreRules {
    return new IgnoreRules(root, undefined, () => undefined);
  }

  ignores(path: WorkspacePath, isFolder: boolean): boolean {
    const { scope, prefix, patterns } = this.rulesIn(parentOf(path));
    const inRepository = childOf(prefix, nameOf(path));
    if (!patterns.ignores(isFolder ? `${inRepository}/` : inRepository)) return false;
    scope.tracked ??= trackedIn(scope.top);
    if (!scope.tracked.has(inRepository)) return true;
    this.exceptions.add(path);
    return false;
  }

  /** Changes when a rule does that is not in one of the workspace's own `.gitignore` files. */
  outerRules(): string {
    const { scope, prefix } = this.rulesIn("");
    const above = prefix === "" ? [] : ["", ...ancestorsOf(prefix)];
    return JSON.stringify([scope.excludes, above.map((folder) => patternsOf(scope, folder))]);
  }

  forget(): void {
    this.folders.clear();
  }

  private rulesIn(folder: WorkspacePath): FolderRules {
    return remembered(this.folders, folder, () =>
      folder === "" ? this.rootRules() : this.innerRules(folder),
    );
  }

  private rootRules(): FolderRules {
    const scope = scopeOf(this.repository?.top ?? this.root, this.repository);
    const prefix = pathWithin(scope.top, this.root) ?? "";
    const downToRoot = prefix === "" ? [] : [prefix, ...ancestorsOf(prefix)].reverse();
    return downToRoot.reduce(descend, topRules(scope));
  }

  private innerRules(folder: WorkspacePath): FolderRules {
    const absolute = `${this.root}/${folder}`;
    const nested = exists(`${absolute}/.git`) ? this.findNested(absolute) : undefined;
    if (nested && pathWithin(this.root, nested.top) === folder) return topRules(scopeOf(nested.top, nested));
    const outer = this.rulesIn(parentOf(folder));
    return descend(outer, pathWithin(outer.scope.top, absolute) ?? folder);
  }
}

function scopeOf(top: string, repository: Repository | undefined): Scope {
  if (!repository) return { top, ignoresCase: false, excludes: [], tracked: new Set() };
  const configFolder = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  const [usersOwn = join(configFolder, "git", "ignore")] = new Git(top).lines([
    "config",
    "--path",
    "core.excludesFile",
  ]);
  return {
    top,
    ignoresCase: new Git(top).lines(["config", "--bool", "core.ignoreCase"])[0] === "true",
    excludes: [resolve(top, usersOwn), join(repository.commonFolder, "info", "exclude")].flatMap(linesOf),
  };
}

/** Git can list just the ignored ones, but then it looks at every file on disk. */
function trackedIn(top: string): Set<string> {
  const tracked = new Set<string>();
  for (const file of new Git(top).paths(["ls-files", "-z"]))
    for (let path = file; path !== "" && !tracked.has(path); path = parentOf(path)) tracked.add(path);
  return tracked;
}

function topRules(scope: Scope): FolderRules {
  return { scope, prefix: "", patterns: emptyPatterns(scope).add(scope.excludes).add(patternsOf(scope, "")) };
}

function descend({ scope, patterns }: FolderRules, prefix: string): FolderRules {
  const own = patternsOf(scope, prefix).map((pattern) => anchorAt(prefix, pattern));
  return {
    scope,
    prefix,
    patterns: own.length === 0 ? patterns : emptyPatterns(scope).add(patterns).add(own),
  };
}

function emptyPatterns({ ignoresCase }: Scope): Ignore {
  return ignore({ ignoreCase: ignoresCase, allowRelativePaths: true });
}

function patternsOf({ top }: Scope, folder: string): string[] {
  const file = `${top}/${childOf(folder, ".gitignore")}`;
  // As in git, a symlink here is not followed.
  return disk.stat(file)?.isFile() ? linesOf(file) : [];
}

function linesOf(file: string): string[] {
  try {
    const lines = new TextDecoder().decode(disk.read(file)).split(/\r?\n/);
    return lines.filter((line) => line.trim() !== "" && !line.startsWith("#"));
  } catch {
    // Git too passes over a file that it cannot read. More is then held, never less.
    return [];
  }
}

export function escapePattern(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&");
}

/** Respells a nested file's pattern from the top, so that one list can order them all as git does. */
function anchorAt(folder: string, line: string): string {
  const negation = line.startsWith("!") ? "!" : "";
  const pattern = line.slice(negation.length);
  const isAnchored = pattern.trimEnd().slice(0, -1).includes("/");
  return `${negation}/${escapePattern(folder)}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}
