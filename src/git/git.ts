import { execFile, type SpawnSyncReturns, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { realPathSoFar } from "../disk/files";
import { findPrograms } from "../disk/programs";
import { AnteroomError, messageOf } from "../model/errors";
import { nameFromBytes, nameToBytes } from "../model/name-bytes";
import { shorten } from "../model/text";

/** These would point git at one repository whatever folder it runs in. */
export const GIT_LOCATION_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

/**
 * An agent can write the user's own configuration. These close the ways in which that could start a program
 * from the few commands that read the real repository: a hook, a file monitor, or a fetch of a missing object.
 */
const INERT = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "--no-optional-locks"];
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

/** Paths in the state folder are longer than the workspace's own, and may pass what git on Windows takes unasked. */
const OPTIONS = [...INERT, "-c", "core.longpaths=true"];

const LONGEST_FAILURE = 600;

export interface Repository {
  top: string;
  /** For a linked worktree or a submodule, these two lie elsewhere than `top/.git`. */
  gitFolder: string;
  commonFolder: string;
}

let program: string | undefined;

/** Runs git in a folder of the user's. For a git directory that an agent can write, use a `GitCopy`. */
export class Git {
  constructor(
    protected readonly folder: string,
    private readonly env: NodeJS.ProcessEnv = withoutVariables(GIT_LOCATION_VARIABLE),
  ) {}

  /** Git's output, or undefined when it fails or is not installed. */
  bytes(args: readonly string[], input?: string | Buffer): Buffer | undefined {
    const result = this.run(args, input);
    return result?.status === 0 ? result.stdout : undefined;
  }

  /** For a command that has to work. A failure is thrown in git's own words. */
  output(args: readonly string[], input?: string | Buffer, env?: NodeJS.ProcessEnv): Buffer {
    const result = this.run(args, input, env);
    if (result?.status === 0) return result.stdout;
    throw failure(
      result ? result.stderr?.toString() || messageOf(result.error ?? result.signal) : "it is not installed",
    );
  }

  /** The same, as one trimmed text. */
  must(args: readonly string[], input?: string | Buffer, env?: NodeJS.ProcessEnv): string {
    return this.output(args, input, env).toString().trim();
  }

  /** For a command that the user has asked to reach a remote. */
  async online(args: readonly string[]): Promise<void> {
    await promisify(execFile)(this.program ?? "git", ["-C", this.folder, ...OPTIONS, ...args], {
      env: this.env,
      windowsHide: true,
    }).catch((error: unknown) => {
      throw failure(error instanceof Error && "stderr" in error ? String(error.stderr) : messageOf(error));
    });
  }

  lines(args: readonly string[], input?: string): string[] {
    return this.bytes(args, input)?.toString().split("\n").filter(Boolean) ?? [];
  }

  /** For commands given `-z`. */
  paths(args: readonly string[], input?: readonly string[]): string[] {
    return nameFromBytes(this.bytes(args, input && endedWithNul(input)) ?? new Uint8Array())
      .split("\0")
      .filter(Boolean);
  }

  private get program(): string | undefined {
    // The first call is always made in a workspace.
    program ??= findPrograms("git", this.folder)[0];
    return program;
  }

  private run(
    args: readonly string[],
    input?: string | Buffer,
    env?: NodeJS.ProcessEnv,
  ): SpawnSyncReturns<Buffer> | undefined {
    if (!this.program) return undefined;
    return spawnSync(this.program, ["-C", this.folder, ...OPTIONS, ...args], {
      env: { ...this.env, ...OFFLINE, ...env },
      input,
      maxBuffer: Number.POSITIVE_INFINITY,
      windowsHide: true,
    });
  }
}

/** The input of a command given `-z --stdin`. */
export function endedWithNul(entries: readonly string[]): Buffer {
  return Buffer.concat(entries.map((entry) => nameToBytes(`${entry}\0`)));
}

function failure(said: string): AnteroomError {
  const lines = said.split("\n").filter((line) => line.trim() !== "" && !line.startsWith("hint:"));
  return new AnteroomError(
    "failed",
    `Git failed: ${shorten(lines.join(" ").replace(/\s+/g, " "), LONGEST_FAILURE)}`,
  );
}

export function withoutVariables(names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !names.test(name)));
}

/** The repository that a folder is in. */
export function findRepository(folder: string): Repository | undefined {
  const [top, gitFolder, commonFolder] = new Git(folder)
    .lines(["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"])
    .map((path) => realPathSoFar(resolve(folder, path)));
  return top && gitFolder && commonFolder ? { top, gitFolder, commonFolder } : undefined;
}

/** The repository that a workspace belongs to. One that ignores the workspace whole is not it. */
export function findOwnRepository(root: string): Repository | undefined {
  const repository = findRepository(root);
  const isIgnored =
    repository && repository.top !== root && new Git(repository.top).bytes(["check-ignore", "-q", root]);
  return isIgnored ? undefined : repository;
}
