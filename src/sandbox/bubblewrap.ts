import { spawnSync } from "node:child_process";
import { join } from "node:path";
import which from "which";
import { disk } from "../disk/disk";
import { readIfPresent, removeTree, uniqueName } from "../disk/files";
import type { Overlay } from "../shadow/overlays";

export interface Bubblewrap {
  binary: string;
  /** Without overlays, large ignored folders are cloned as in `copy` isolation. */
  hasOverlays: boolean;
}

/** Later entries cover earlier ones, in the order of the fields. */
export interface Mounts {
  readOnly: readonly string[];
  binds: readonly (readonly [from: string, to: string])[];
  overlays: readonly (Overlay & { at: string })[];
  /** Replaced by an empty, read-only folder, but for `exposed`. */
  hidden: string;
  exposed: readonly { from: string; to: string; writable: boolean }[];
}

const PROCESS_ISOLATION = ["--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL", "--die-with-parent"];

/**
 * Ctrl-C reaches every process in the terminal, and would kill bubblewrap and the agent with it. So
 * bubblewrap starts with those signals ignored, and the command inside gets their defaults back.
 */
const DEAFEN = ["/bin/sh", "-c", 'trap "" INT QUIT; exec "$@"', "sh"];
const UNDEAFEN = ["/usr/bin/env", "--default-signal=INT,QUIT", "/bin/sh", "-c", 'exec "$@"', "anteroom"];

/** Tries it for real, as some systems have bubblewrap and forbid it. Returns the reason when it fails. */
export function probeBubblewrap(scratchFolder: string): Bubblewrap | string {
  if (process.platform !== "linux") return "it needs Linux";
  const binary = which.sync("bwrap", { nothrow: true });
  if (!binary) return "bubblewrap (bwrap) is not on the PATH";

  const scratch = join(scratchFolder, `probe-${uniqueName()}`);
  const [lower, upper, work] = [join(scratch, "lower"), join(scratch, "upper"), join(scratch, "work")];
  const failureOf = (mounts: string[]): string | undefined => {
    const args = [
      "--dev-bind",
      "/",
      "/",
      ...mounts,
      ...PROCESS_ISOLATION,
      "--",
      ...UNDEAFEN,
      "/bin/sh",
      "-c",
      ":",
    ];
    const { status, stderr, error } = spawnSync(binary, args, { encoding: "utf8" });
    return status === 0 ? undefined : (error?.message ?? stderr.trim());
  };
  try {
    for (const folder of [lower, upper, work]) disk.ensureFolder(folder);
    if (failureOf(["--overlay-src", lower, "--overlay", upper, work, lower]) === undefined)
      return { binary, hasOverlays: true };
    return failureOf([]) ?? { binary, hasOverlays: false };
  } finally {
    removeTree(scratch);
  }
}

export function wrapCommand(
  { binary }: Bubblewrap,
  mounts: Mounts,
  folder: string,
  command: readonly string[],
): string[] {
  return [
    ...DEAFEN,
    binary,
    ...["--dev-bind", "/", "/"],
    ...mounts.readOnly.flatMap((path) => ["--ro-bind-try", path, path]),
    ...mounts.binds.flatMap(([from, to]) => ["--bind", from, to]),
    ...mounts.overlays.flatMap(({ at, upper, work }) => ["--overlay-src", at, "--overlay", upper, work, at]),
    ...["--tmpfs", mounts.hidden],
    ...mounts.exposed.flatMap(({ from, to, writable }) => [writable ? "--bind" : "--ro-bind", from, to]),
    // Or writes to the hidden folder would seem to succeed, and vanish.
    ...["--remount-ro", mounts.hidden],
    ...PROCESS_ISOLATION,
    ...["--chdir", folder, "--"],
    ...UNDEAFEN,
    ...command,
  ];
}

/** The command's own process: bubblewrap's child is the namespace's init, and the command is init's. */
export function wrappedProcess(bubblewrapPid: number): number | undefined {
  const firstChild = (pid: number | undefined): number | undefined =>
    Number.parseInt(readIfPresent(`/proc/${pid}/task/${pid}/children`)?.toString() ?? "", 10) || undefined;
  return firstChild(firstChild(bubblewrapPid));
}
