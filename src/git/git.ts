import { spawnSync } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { exists, realPathSoFar } from "../disk/files";
import { nameFromBytes } from "../model/name-bytes";

/** These would point git at one repository whatever folder it runs in. */
export const GIT_LOCATION_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

/** A mirror's configuration is the agent's to write, so nothing in it may run as us. */
const INERT = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "--no-optional-locks"];

export interface Repository {
  top: string;
  /** For a linked worktree or a submodule, these two lie elsewhere than `top/.git`. */
  gitFolder: string;
  commonFolder: string;
}

/** Git's output, or undefined when it fails or is not installed. */
export function gitBytes(
  folder: string,
  args: readonly string[],
  input?: string | Buffer,
): Buffer | undefined {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !GIT_LOCATION_VARIABLE.test(key)),
  );
  const result = spawnSync("git", ["-C", folder, ...INERT, ...args], {
    env,
    input,
    maxBuffer: Number.POSITIVE_INFINITY,
    windowsHide: true,
  });
  return result.status === 0 ? result.stdout : undefined;
}

export function gitLines(folder: string, args: readonly string[], input?: string): string[] {
  return gitBytes(folder, args, input)?.toString().split("\n").filter(Boolean) ?? [];
}

/** For commands given `-z`. */
export function gitPaths(folder: string, args: readonly string[]): string[] {
  return nameFromBytes(gitBytes(folder, args) ?? new Uint8Array())
    .split("\0")
    .filter(Boolean);
}

/** The repository that a folder is in. */
export function findRepository(folder: string): Repository | undefined {
  const [top, gitFolder, commonFolder] = gitLines(folder, [
    "rev-parse",
    "--show-toplevel",
    "--git-dir",
    "--git-common-dir",
  ]).map((path) => realPathSoFar(resolve(folder, path)));
  return top && gitFolder && commonFolder ? { top, gitFolder, commonFolder } : undefined;
}

/** A folder and those above it, as far as the nearest with a `.git`. Empty if there is none. It starts no process. */
export function foldersUpToTop(folder: string): string[] {
  if (exists(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? [] : foldersUpToTop(dirname(folder));
  return above.length > 0 ? [folder, ...above] : [];
}

/** The repository that a workspace belongs to. One that ignores the workspace whole is not it. */
export function findOwnRepository(root: string): Repository | undefined {
  const repository = findRepository(root);
  const isIgnored =
    repository && repository.top !== root && gitBytes(repository.top, ["check-ignore", "-q", root]);
  return isIgnored ? undefined : repository;
}
