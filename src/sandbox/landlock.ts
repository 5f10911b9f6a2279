import { spawnSync } from "node:child_process";
import { homedir, release, tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { pinPath } from "../disk/descriptors";
import { disk } from "../disk/disk";
import { exists, pathWithin, realPathSoFar, removeTree, uniqueName } from "../disk/files";
import { hasErrno } from "../model/errors";
import type { Bounds, Confinement, Setting } from "./confine";
import { foldersAbove } from "./folders";
import { carryOn, StandInHome } from "./stand-in-home";

/** Before this, Landlock lets a file be truncated. */
const OLDEST_KERNEL = "6.2";

/** On any kernel but the newest, the launcher prints a remark that would land on the agent's screen. */
const MUTE = ["/bin/sh", "-c", 'exec "$@" 9>&2 2>/dev/null', "sh"];
const UNMUTE = ["/bin/sh", "-c", 'exec 2>&9 9>&- && exec "$@"', "anteroom"];

/**
 * Landlock only grants, and a grant covers all that is below it. So each folder above a guarded one is closed:
 * what is in it is granted one by one, and nothing new can be made there. Programs need to make things in
 * the home folder and the temporary one, so where those are closed the command is given others.
 */
export function landlock({ guarded, allowed }: Bounds, { stateFolder, installation }: Setting): Confinement {
  const launcher = workingLauncher(installation);
  // A snap starts through a privileged helper, and most agents need Node.
  if (which.sync("node", { nothrow: true })?.startsWith("/snap/bin/"))
    throw new Error("Node is a snap here, and no snap starts under Landlock");
  const closed = foldersAbove(guarded);
  const [home, temporary] = [realPathSoFar(homedir()), realPathSoFar(tmpdir())];
  if (guarded.some((folder) => [home, temporary].some((needed) => pathWithin(folder, needed) !== undefined)))
    throw new Error("the home folder or the temporary one is inside the workspace");

  const ownTemporary = closed.has(temporary) ? join(temporary, `anteroom-${uniqueName()}`) : undefined;
  const standIn = closed.has(home) ? StandInHome.open(stateFolder, home, closed, guarded) : undefined;
  if (ownTemporary) disk.ensureFolder(ownTemporary);
  const beside = [...closed]
    .flatMap(entriesOf)
    .filter((path) => !closed.has(path) && !guarded.includes(path));
  // The launcher would follow a link, and gives up if a path has gone by the time that it starts.
  const grants = [...beside, ...allowed, ...(standIn ? [standIn.folder] : [])].flatMap(
    (path) => pinPath(path) ?? [],
  );
  return {
    name: "Landlock",
    prefix: [
      ...MUTE,
      launcher,
      "--ro",
      "/",
      ...grants.flatMap(({ path }) => ["--rw", path]),
      "--",
      ...UNMUTE,
    ],
    environment: (env) => ({
      ...(standIn?.environment(env) ?? env),
      ...(ownTemporary && { TMPDIR: ownTemporary }),
    }),
    [Symbol.dispose](): void {
      for (const grant of grants) grant[Symbol.dispose]();
      standIn?.[Symbol.dispose]();
      if (ownTemporary) carryOn(() => removeTree(ownTemporary));
    },
  };
}

function workingLauncher(installation: string): string {
  const launcher = join(installation, "landlock", `landlock-run-${process.arch}`);
  if (!exists(launcher)) throw new Error(`this installation has no Landlock launcher for ${process.arch}`);
  const { status, stdout, error } = spawnSync(launcher, ["--probe"], { encoding: "utf8" });
  if (error) throw new Error(`the Landlock launcher does not start (${error.message})`);
  if (status !== 0) throw new Error("Landlock is turned off in this kernel, or in this container");
  const isOld = release().localeCompare(OLDEST_KERNEL, "en", { numeric: true }) < 0;
  // Some distributions bring a newer Landlock to an old kernel.
  if (isOld && !stdout.includes("fully")) throw new Error(`Landlock needs Linux ${OLDEST_KERNEL} or later`);
  return launcher;
}

function entriesOf(folder: string): string[] {
  try {
    return disk.list(folder).map((name) => join(folder, name));
  } catch (error) {
    // As `/home` on a shared machine. What is in it is other people's.
    if (hasErrno(error, "EACCES")) return [];
    throw error;
  }
}
