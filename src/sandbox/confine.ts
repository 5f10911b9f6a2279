import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { exists, pathWithin, realPathSoFar, removeTree, uniqueName } from "../disk/files";
import { AnteroomError, messageOf } from "../model/errors";
import type { Shadow } from "../shadow/shadow";
import type { Store } from "../store/store";
import { canBeReadOnly, holdsEssentials } from "./folders";
import { landlock } from "./landlock";
import type { Access, Sandbox } from "./sandbox";
import { seatbelt } from "./seatbelt";

/** Where a command may write: anywhere but in `guarded`, except for the folders `allowed` there. All are real paths. */
export interface Bounds {
  guarded: readonly string[];
  allowed: readonly string[];
}

/** What one system does to keep a command within bounds. It lasts until it is disposed. */
export interface Confinement extends Disposable {
  name: string;
  /** The words to put before the command. */
  prefix: readonly string[];
  environment?: Sandbox["environment"];
}

export interface Setting {
  stateFolder: string;
  installation: string;
}

/** A link may lead to one of the system's programs, and a package manager must still be able to add others. */
const SYSTEM_FOLDER = /^\/(usr|s?bin|lib\w*|etc|opt)\//;

/** Takes a file that it must be able to make, and then those that it must not. */
const PROBE = `true >"$1" || exit; shift
for file do if true 2>/dev/null >"$file"; then exit; fi; done
echo refused`;

/**
 * Puts the system's own sandbox around a copy, for one command. The result is enforced only if a probe in that
 * very sandbox has been refused. Otherwise the command runs without it.
 */
export function confine(sandbox: Sandbox, shadow: Shadow, access: Access): Sandbox & Disposable {
  const asItIs = { ...sandbox, [Symbol.dispose]: (): void => undefined };
  if (sandbox.isEnforced || sandbox.whyWeaker) return asItIs;
  const { root, stateFolder } = shadow.slot.store;
  const canProtect = (path: string): boolean => canBeReadOnly(path, root) && !SYSTEM_FOLDER.test(path);
  const own = [access.installation, dirname(access.installation)].map(realPathSoFar);
  const guarded = [
    root,
    stateFolder,
    ...own.filter((folder) => canBeReadOnly(folder, root)),
    ...shadow.mirrors.map(({ real }) => real.commonFolder),
    // The rest of a subfolder's repository.
    ...shadow.mirrors.map(({ real }) => real.top).filter((top) => !holdsEssentials(top)),
    ...shadow.linksLeadingOutside().flatMap(({ target }) => (canProtect(target) ? [target] : [])),
  ];
  const allowed = [join(shadow.slot.folder, "tree"), ...access.exposed];
  const proven = provenConfinement({ guarded, allowed }, { stateFolder, installation: access.installation });
  if (typeof proven === "string") {
    if (sandbox.mustBeEnforced) throw new AnteroomError("conflict", `Nothing was run, because ${proven}.`);
    return { ...asItIs, whyWeaker: proven };
  }
  const undisposed = [proven];
  return {
    ...sandbox,
    isEnforced: true,
    canProtect,
    wrap: (_shadow, command, cwd) => ({ command: [...proven.prefix, ...command], cwd }),
    environment: proven.environment,
    [Symbol.dispose]: (): void => undisposed.pop()?.[Symbol.dispose](),
  };
}

/** What would confine a copy of this workspace, or the reason why nothing would. */
export function tryConfinement(
  { root, stateFolder, folder }: Store,
  installation: string,
): { name: string } | string {
  const scratch = join(folder, `probe-${uniqueName()}`);
  disk.ensureFolder(scratch);
  try {
    const proven = provenConfinement(
      { guarded: [root, stateFolder], allowed: [scratch] },
      { stateFolder, installation },
    );
    if (typeof proven !== "string") proven[Symbol.dispose]();
    return proven;
  } finally {
    removeTree(scratch);
  }
}

/** For work that nobody watches: the same sandbox, which starts nothing unless it is enforced. Undefined if it would not be. */
export function onlyEnforced(sandbox: Sandbox, store: Store, installation: string): Sandbox | undefined {
  const isPossible =
    sandbox.isEnforced || (!sandbox.whyWeaker && typeof tryConfinement(store, installation) !== "string");
  return isPossible ? { ...sandbox, mustBeEnforced: true } : undefined;
}

/** Returns the reason when there is none. */
export function provenConfinement(spelled: Bounds, setting: Setting): Confinement | string {
  const bounds = { guarded: outermost(spelled.guarded), allowed: spelled.allowed.map(realPathSoFar) };
  let confinement: Confinement | undefined;
  try {
    confinement = open(bounds, setting);
    probe(confinement, bounds);
    return confinement;
  } catch (error) {
    confinement?.[Symbol.dispose]();
    return messageOf(error);
  }
}

function open(bounds: Bounds, setting: Setting): Confinement {
  if (process.platform === "linux") return landlock(bounds, setting);
  if (process.platform === "darwin") return seatbelt(bounds);
  throw new Error("this system has no sandbox that Anteroom can use");
}

function probe({ name, prefix }: Confinement, { guarded, allowed }: Bounds): void {
  const folders = [...allowed.slice(0, 1), ...guarded.filter((path) => disk.stat(path)?.isDirectory())];
  const files = folders.map((folder) => join(folder, `.anteroom-probe-${uniqueName()}`));
  const [program = "", ...args] = [...prefix, "/bin/sh", "-c", PROBE, "sh", ...files];
  const { stdout, stderr, error } = spawnSync(program, args, { encoding: "utf8", cwd: "/", env: {} });
  const written = files.filter(exists);
  for (const file of written) disk.remove(file);
  if (written.length > 1) throw new Error(`${name} let a probe write in ${dirname(written.at(-1) ?? "")}`);
  if (stdout !== "refused\n")
    throw new Error(`${name} could not run a probe (${error?.message ?? (stderr.trim() || "no answer")})`);
}

function outermost(paths: readonly string[]): string[] {
  const real = [...new Set(paths.map(realPathSoFar))];
  return real.filter(
    (path) => !real.some((other) => other !== path && pathWithin(other, path) !== undefined),
  );
}
