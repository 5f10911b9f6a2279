import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import {
  exists,
  pathWithin,
  readIfPresent,
  realPathSoFar,
  removeTree,
  replaceFile,
  uniqueName,
} from "../disk/files";
import { findPrograms } from "../disk/programs";
import { lentLargeFiles } from "../git/large-files";
import type { Mirror } from "../git/mirror";
import { pinnedObjects } from "../git/pinned-objects";
import type { Shadow } from "../shadow/shadow";
import { canBeReadOnly, holdsEssentials } from "./folders";
import type { Access, Sandbox, Wrapped } from "./sandbox";
import { sshConfigCopies } from "./ssh";

const REAL_ROOT = ["--dev-bind", "/", "/"];
const PROCESS_ISOLATION = ["--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL", "--die-with-parent"];

/**
 * Ctrl-C reaches every process in the terminal, and would kill bubblewrap and the agent with it. So
 * bubblewrap starts with those signals ignored, and the command inside gets their defaults back.
 */
const DEAFEN = ["/bin/sh", "-c", 'trap "" INT QUIT; exec "$@"', "sh"];
const UNDEAFEN = ["/usr/bin/env", "--default-signal=INT,QUIT", "/bin/sh", "-c", 'exec "$@"', "anteroom"];

/**
 * Tries it for real, as some systems have bubblewrap and forbid it, and others forbid a second one inside it.
 * Returns the reason when it fails.
 */
export function probeBubblewrap(
  scratchFolder: string,
  workspace = process.cwd(),
  mustNest = false,
): Sandbox | string {
  if (process.platform !== "linux") return "it needs Linux";
  let best: Sandbox | string | undefined;
  for (const binary of findPrograms("bwrap", workspace)) {
    const probed = probe(binary, scratchFolder, mustNest);
    if (typeof probed !== "string" && probed.hasOverlays) return probed;
    if (typeof best !== "object") best = probed;
  }
  return best ?? "bubblewrap (bwrap) is not on the PATH";
}

function probe(binary: string, scratchFolder: string, mustNest: boolean): Sandbox | string {
  const scratch = join(scratchFolder, `probe-${uniqueName()}`);
  const [lower, upper, work] = [join(scratch, "lower"), join(scratch, "upper"), join(scratch, "work")];
  const failureOf = (mounts: string[], inner: string[] = []): string | undefined => {
    const args = [
      ...REAL_ROOT,
      ...mounts,
      ...PROCESS_ISOLATION,
      "--",
      ...UNDEAFEN,
      ...inner,
      "/bin/sh",
      "-c",
      ":",
    ];
    const { status, stderr, error } = spawnSync(binary, args, { encoding: "utf8" });
    return status === 0 ? undefined : (error?.message ?? stderr.trim());
  };
  try {
    for (const folder of [lower, upper, work]) disk.ensureFolder(folder);
    const hasOverlays = failureOf(["--overlay-src", lower, "--overlay", upper, work, lower]) === undefined;
    const failure = hasOverlays ? undefined : failureOf([]);
    if (failure !== undefined) return failure;
    const nested = mustNest ? failureOf([], [binary, "--unshare-user", ...REAL_ROOT, "--"]) : undefined;
    if (nested !== undefined) return `the agent's own sandbox cannot start inside it (${nested})`;
    return bubblewrap(binary, hasOverlays);
  } finally {
    removeTree(scratch);
  }
}

function bubblewrap(binary: string, hasOverlays: boolean): Sandbox {
  return {
    isolation: "mount",
    keepsPath: true,
    isEnforced: true,
    hasOverlays,
    canProtect: canBeReadOnly,
    wrap(shadow, command, folder, access): Wrapped {
      const options = [...mountsFor(shadow, access), ...PROCESS_ISOLATION, "--chdir", folder];
      // A working directory from before the mounts would still be the real workspace.
      return { command: [...DEAFEN, binary, ...options, "--", ...UNDEAFEN, ...command], cwd: "/" };
    },
    innerProcess,
  };
}

/** The command's own process: bubblewrap's child is the namespace's init, and the command is init's. */
function innerProcess(bubblewrapPid: number): number | undefined {
  const firstChild = (pid: number | undefined): number | undefined =>
    Number.parseInt(readIfPresent(`/proc/${pid}/task/${pid}/children`)?.toString() ?? "", 10) || undefined;
  return firstChild(firstChild(bubblewrapPid));
}

const EDITORS = ["Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor", "Windsurf"];
const EDITOR_SERVERS = [".vscode-server", ".vscode-server-insiders", ".cursor-server"];

/** What the command sees. Later mounts cover earlier ones. */
function mountsFor(shadow: Shadow, { installation, exposed, hidden = [] }: Access): string[] {
  const { root, stateFolder } = shadow.slot.store;
  const readOnly = [
    installation,
    // The package around the bundles has the launcher that is on the PATH of the editor's terminals.
    dirname(installation),
    ...editorSettingsFolders(),
    ...shadow.mirrors.map(({ real }) => real.commonFolder),
    ...shadow.linksLeadingOutside().map(({ target }) => target),
  ];
  const outer = shadow.mirrors.filter(({ real }) => pathWithin(root, real.top) === undefined);
  const overlays = shadow.overlays.map((overlay) => ({ ...overlay, at: `${root}/${overlay.path}` }));
  const lent = shadow.mirrors.map(({ real, borrowed }) => [join(real.commonFolder, "objects"), borrowed]);
  return [
    REAL_ROOT,
    ...[
      // The rest of a subfolder's repository is real, and git would write there without being told to.
      ...outer.map(({ real }) => real.top).filter((top) => !holdsEssentials(top)),
      ...[...new Set(readOnly.map(realPathSoFar))].filter((path) => canBeReadOnly(path, root)),
    ].map((path) => ["--ro-bind-try", path, path]),
    ...sshConfigCopies(join(shadow.slot.folder, "ssh")).map((paths) => ["--ro-bind", ...paths]),
    ["--bind", shadow.root, root],
    ...outer.map((mirror) => ["--bind", ...coverFor(mirror)]),
    ...overlays.map(({ at, lower, upper, work }) => ["--overlay-src", lower, "--overlay", upper, work, at]),
    ...hidden.filter(exists).map((folder) => ["--tmpfs", realPathSoFar(folder)]),
    ["--tmpfs", stateFolder],
    ...shadow.mirrors.map(pinnedObjects).map((path) => ["--ro-bind-try", path, path]),
    ...lent.map((paths) => ["--ro-bind", ...paths]),
    ...shadow.mirrors
      .flatMap((mirror) => lentLargeFiles(mirror) ?? [])
      .map((large) => ["--dir", large.alternate, "--ro-bind", large.real, large.lent]),
    ...[...exposed, ...outer.map(({ top }) => join(top, ".git"))].map((path) => ["--bind", path, path]),
    // Or writes to the hidden state folder would seem to succeed, and vanish.
    ["--remount-ro", stateFolder],
  ].flat();
}

/** A subfolder's `.git` is above the workspace. A folder can only be covered by a folder, and a file by a file. */
function coverFor({ real, top }: Mirror): [string, string] {
  const [own, theirs] = [join(top, ".git"), realPathSoFar(join(real.top, ".git"))];
  if (disk.stat(theirs)?.isDirectory()) return [own, theirs];
  const pointer = join(dirname(top), "git-pointer");
  replaceFile(pointer, `gitdir: ${own}\n`);
  return [pointer, theirs];
}

function editorSettingsFolders(): string[] {
  const home = homedir();
  return [
    ...EDITORS.map((editor) => join(process.env.XDG_CONFIG_HOME || join(home, ".config"), editor, "User")),
    ...EDITOR_SERVERS.flatMap((server) =>
      ["User", "Machine"].map((name) => join(home, server, "data", name)),
    ),
    ...["User", "Machine"].map((name) => join(home, ".local", "share", "code-server", name)),
  ];
}
