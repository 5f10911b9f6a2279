import type { StdioOptions } from "node:child_process";
import { constants } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import spawn from "cross-spawn";
import { disk } from "../disk/disk";
import { pathWithin } from "../disk/files";
import { GIT_LOCATION_VARIABLE } from "../git/git";
import { AnteroomError, hasErrno, messageOf } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import type { Shadow } from "../shadow/shadow";
import { type Bubblewrap, wrapCommand, wrappedProcess } from "./bubblewrap";
import { mountsFor } from "./mounts";

/** Set inside every guarded run, to the run's id. */
export const RUN_VARIABLE = "ANTEROOM_RUN";

/** Jev's key is not the agent's, and the rest would lead it back to the real workspace. */
const WITHHELD = /^(TYPESAFE_.*|ELECTRON_RUN_AS_NODE|OLDPWD|INIT_CWD)$/i;

export const WINDOWS_SHELL = ["cmd.exe", "/d", "/s", "/c"];

export interface Launch {
  runId: string;
  command: readonly string[];
  /** The working directory, within the workspace. */
  folder: WorkspacePath;
  env: Record<string, string>;
  stdio: StdioOptions;
  /** Undefined for `copy` isolation. */
  bubblewrap: Bubblewrap | undefined;
  /** Anteroom's own files, which the command may read and not write. */
  installation: string;
  /** Parts of the state folder that the command may write. */
  exposed: readonly string[];
}

export interface Running {
  pid: number | undefined;
  /** The exit code as a shell would report it: 128 and the number, for a signal. */
  exited: Promise<number>;
  signal(name: NodeJS.Signals): void;
}

/** Starts a command on a shadow. It gets the caller's own terminal, so keys and resizes reach it directly. */
export function launch(shadow: Shadow, options: Launch): Running {
  const { bubblewrap, command } = options;
  const folder = join(shadow.agentRoot, options.folder);
  const mounts = bubblewrap && mountsFor(shadow, options.installation, options.exposed);
  const [file = "", ...args] =
    bubblewrap && mounts ? wrapCommand(bubblewrap, mounts, folder, command) : command;
  // cmd.exe reads its line raw, so Node must not escape the quotes in it.
  const isWindowsLine = isDeepStrictEqual(command.slice(0, -1), WINDOWS_SHELL);
  const child = spawn(file, isWindowsLine ? args.with(-1, `"${args.at(-1)}"`) : args, {
    windowsVerbatimArguments: isWindowsLine,
    windowsHide: !process.stderr.isTTY,
    // A working directory from before the mount would still be the real workspace.
    cwd: bubblewrap ? "/" : folder,
    env: { ...environmentFor(shadow), ...options.env, PWD: folder, [RUN_VARIABLE]: options.runId },
    stdio: options.stdio,
  });

  const exited = new Promise<number>((resolve, reject) => {
    child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    child.once("error", (error) =>
      reject(new AnteroomError("invalid", `Could not start ${command[0]}: ${messageOf(error)}`)),
    );
  });
  const signal = (name: NodeJS.Signals): void => {
    const inner =
      bubblewrap && child.pid !== undefined && child.exitCode === null && wrappedProcess(child.pid);
    try {
      if (inner) process.kill(inner, name);
      else child.kill(name);
    } catch (error) {
      if (!hasErrno(error, "ESRCH")) throw error;
    }
  };
  return { pid: child.pid, exited, signal };
}

/** Paths into the workspace, as in `PATH` or `VIRTUAL_ENV`, lead into the shadow instead. */
function environmentFor({ store, agentRoot, folder }: Shadow): NodeJS.ProcessEnv {
  const inShadow = (entry: string): string => {
    const inner = isAbsolute(entry) ? pathWithin(store.root, entry) : undefined;
    return inner === undefined || agentRoot === store.root ? entry : join(agentRoot, inner);
  };
  const inherited = Object.entries(process.env)
    .filter(([key]) => !WITHHELD.test(key) && !GIT_LOCATION_VARIABLE.test(key))
    .map(([key, value = ""]) => [key, value.split(delimiter).map(inShadow).join(delimiter)]);
  // With no repository of its own, git in the shadow must not find one that the state folder happens to be in.
  const ceilings = [process.env.GIT_CEILING_DIRECTORIES, disk.realPath(folder)]
    .filter(Boolean)
    .join(delimiter);
  return { ...Object.fromEntries(inherited), GIT_CEILING_DIRECTORIES: ceilings };
}
