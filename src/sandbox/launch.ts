import type { StdioOptions } from "node:child_process";
import { constants } from "node:os";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import spawn from "cross-spawn";
import which from "which";
import { openScratchFile } from "../disk/descriptors";
import { disk } from "../disk/disk";
import { pathWithin, readPart } from "../disk/files";
import { GIT_LOCATION_VARIABLE } from "../git/git";
import { PUSH_TOOLS } from "../git/held-pushes";
import { AnteroomError, hasErrno, messageOf } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import type { Shadow } from "../shadow/shadow";
import { confine } from "./confine";
import { pnpmSettings } from "./pnpm";
import { endTreeOnWindows, killTree } from "./process-tree";
import type { Access, Sandbox } from "./sandbox";
import { SignalRelay } from "./signals";

/** Set inside every guarded run, to the run's id. */
export const RUN_VARIABLE = "ANTEROOM_RUN";

/** Jev's key is not the agent's, and the rest would lead it back to the real workspace. */
const WITHHELD = /^(TYPESAFE_.*|ELECTRON_RUN_AS_NODE|OLDPWD|INIT_CWD)$/i;

const KEPT_OUTPUT_BYTES = 16 * 1024;

export const WINDOWS_SHELL = ["cmd.exe", "/d", "/s", "/c"];

export interface Launch extends Access {
  runId: string;
  command: readonly string[];
  /** The working directory, within the workspace. */
  folder: WorkspacePath;
  env: Record<string, string | undefined>;
  stdio: StdioOptions;
  /** It leads a process group of its own, away from the terminal. */
  isApart?: boolean;
}

export interface Running {
  pid: number | undefined;
  /** The exit code as a shell would report it: 128 and the number, for a signal. */
  exited: Promise<number>;
  signal(name: NodeJS.Signals): void;
}

/** Before a shadow is prepared, which can take a while. A path is looked up later, inside the shadow. */
export function requireCommand([name]: readonly string[]): void {
  if (!name) throw new AnteroomError("invalid", "Name a command to run, after --.");
  if (!/[/\\]/.test(name) && !which.sync(name, { nothrow: true })) {
    throw new AnteroomError("invalid", `There is no command "${name}" on the PATH.`);
  }
}

/** For reading, and for matching a required check. It is never run. */
export function spellCommand(command: readonly string[]): string {
  return command
    .map((word) => (/^[\w@%+=:,./\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

/** Starts a command on a shadow. It gets the caller's own terminal, so keys and resizes reach it directly. */
export function launch(sandbox: Sandbox, shadow: Shadow, options: Launch): Running {
  const { command } = options;
  const folder = join(shadow.agentRoot, options.folder);
  const wrapped = sandbox.wrap(shadow, command, folder, options);
  const [file = "", ...args] = wrapped.command;
  // cmd.exe reads its line raw, so Node must not escape the quotes in it.
  const isWindowsLine = isDeepStrictEqual(command.slice(0, -1), WINDOWS_SHELL);
  const env = { ...environmentFor(shadow), ...options.env, PWD: folder, [RUN_VARIABLE]: options.runId };
  const child = spawn(file, isWindowsLine ? args.with(-1, `"${args.at(-1)}"`) : args, {
    windowsVerbatimArguments: isWindowsLine,
    windowsHide: !process.stderr.isTTY,
    detached: options.isApart && process.platform !== "win32",
    cwd: wrapped.cwd,
    env: sandbox.environment?.(env) ?? env,
    stdio: options.stdio,
  });

  const exited = new Promise<number>((resolve, reject) => {
    child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    child.once("error", (error) =>
      reject(new AnteroomError("invalid", `Could not start ${command[0]}: ${messageOf(error)}`)),
    );
  });
  const signal = (name: NodeJS.Signals): void => {
    const isRunning = child.exitCode === null && child.signalCode === null;
    const inner = child.pid !== undefined && isRunning && sandbox.innerProcess(child.pid);
    try {
      if (inner) process.kill(inner, name);
      else if (!isRunning || !endTreeOnWindows(child.pid)) child.kill(name);
    } catch (error) {
      if (!hasErrno(error, "ESRCH")) throw error;
    }
  };
  return { pid: child.pid, exited, signal };
}

interface Errand extends Omit<Launch, "stdio" | "isApart">, Partial<Pick<Launch, "stdio">> {
  keptBytes?: number;
  /** With this, signals are the caller's to handle, and no process that the command starts outlives it. */
  stop?: AbortSignal;
}

/** Runs a command to its end. Unless it is given streams of its own, the end of what it prints is kept. */
export async function runToEnd(
  sandbox: Sandbox,
  shadow: Shadow,
  deadlineMs: number | undefined,
  { stop, keptBytes = KEPT_OUTPUT_BYTES, ...options }: Errand,
): Promise<{ exitCode: number; output: string; isOverdue: boolean }> {
  stop?.throwIfAborted();
  using file = openScratchFile(join(shadow.slot.folder, "output"));
  using confined = confine(sandbox, shadow, options);
  using signals = stop ? undefined : new SignalRelay();
  const running = launch(confined, shadow, {
    ...options,
    stdio: options.stdio ?? ["ignore", file.descriptor, file.descriptor],
    isApart: stop !== undefined,
  });
  if (signals) signals.target = running;
  const kill = (): void =>
    stop && running.pid
      ? killTree(running.pid, `${RUN_VARIABLE}=${options.runId}`)
      : running.signal("SIGKILL");
  let isOverdue = false;
  const giveUp = (): void => {
    isOverdue = true;
    kill();
  };
  const deadline = deadlineMs === undefined ? undefined : setTimeout(giveUp, deadlineMs);
  stop?.addEventListener("abort", kill);
  const exitCode = await running.exited.finally(() => {
    clearTimeout(deadline);
    stop?.removeEventListener("abort", kill);
  });
  if (stop && process.platform !== "win32") kill();
  stop?.throwIfAborted();
  const end = readPart(file.path, Math.max(0, (disk.stat(file.path)?.size ?? 0) - keptBytes), keptBytes);
  return { exitCode, output: stripVTControlCharacters(end.toString()), isOverdue };
}

/** As much as is kept with a result. */
export function endOfOutput(output: string): string {
  return output.slice(-KEPT_OUTPUT_BYTES).toWellFormed();
}

/** Paths into the workspace, as in `PATH` or `VIRTUAL_ENV`, lead into the shadow instead. */
function environmentFor({ slot: { store, folder }, agentRoot, root, mirrors }: Shadow): NodeJS.ProcessEnv {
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
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(inherited),
    ...pnpmSettings(store.root),
    GIT_CEILING_DIRECTORIES: ceilings,
  };
  const tools = mirrors[0] && join(mirrors[0].top, ".git", PUSH_TOOLS);
  if (!tools || !disk.stat(tools) || process.platform === "win32") return env;
  // Git LFS would upload a held push's files from its hook.
  return {
    ...env,
    PATH: `${join(agentRoot, relative(root, tools))}${delimiter}${env.PATH}`,
    GIT_LFS_SKIP_PUSH: "1",
  };
}
