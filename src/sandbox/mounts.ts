import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { disk } from "../disk/disk";
import { pathWithin, realPathSoFar, replaceFile } from "../disk/files";
import type { Mirror } from "../git/mirror";
import type { WorkspacePath } from "../model/paths";
import type { Shadow } from "../shadow/shadow";
import type { Mounts } from "./bubblewrap";

const EDITORS = ["Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor", "Windsurf"];
const EDITOR_SERVERS = [".vscode-server", ".vscode-server-insiders", ".cursor-server"];

/** The workspace's symlinks that lead out of it, with where they lead. */
export function linksLeadingOutside({ base, store }: Shadow): { path: WorkspacePath; target: string }[] {
  return base.landmarks().flatMap(({ path, state }) => {
    if (state.kind !== "symlink") return [];
    const target = realPathSoFar(resolve(dirname(`${store.root}/${path}`), state.target));
    return pathWithin(store.root, target) === undefined ? [{ path, target }] : [];
  });
}

/** Whether a folder can be made read-only without taking away what every program needs. */
export function canBeReadOnly(path: string, root: string): boolean {
  const isWithin = (folder: string): boolean => pathWithin(folder, path) !== undefined;
  return (
    !holdsEssentials(path) &&
    pathWithin(path, root) === undefined &&
    ![root, "/dev", "/proc", "/sys"].some(isWithin)
  );
}

function holdsEssentials(folder: string): boolean {
  return [homedir(), tmpdir()].some((needed) => pathWithin(folder, realPathSoFar(needed)) !== undefined);
}

/** What a `mount` run sees. `writable` are the parts of the state folder that it may use. */
export function mountsFor(shadow: Shadow, installation: string, writable: readonly string[]): Mounts {
  const { root, stateFolder } = shadow.store;
  const readOnly = [
    installation,
    // The package around the bundles has the launcher that is on the PATH of the editor's terminals.
    dirname(installation),
    ...editorSettingsFolders(),
    ...shadow.mirrors.map(({ real }) => real.commonFolder),
    ...linksLeadingOutside(shadow).map(({ target }) => target),
  ];
  const outer = shadow.mirrors.filter(({ real }) => pathWithin(root, real.top) === undefined);
  return {
    readOnly: [
      // The rest of a subfolder's repository is real, and git would write there without being told to.
      ...outer.map(({ real }) => real.top).filter((top) => !holdsEssentials(top)),
      ...[...new Set(readOnly.map(realPathSoFar))].filter((path) => canBeReadOnly(path, root)),
    ],
    binds: [[shadow.root, root], ...outer.map(coverFor)],
    overlays: shadow.ignored.overlays.map((overlay) => ({ ...overlay, at: `${root}/${overlay.path}` })),
    hidden: stateFolder,
    exposed: [
      ...shadow.mirrors.map(({ real, borrowed }) => ({
        from: join(real.commonFolder, "objects"),
        to: borrowed,
        writable: false,
      })),
      ...[...writable, ...outer.map(({ top }) => join(top, ".git"))].map((path) => ({
        from: path,
        to: path,
        writable: true,
      })),
    ],
  };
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
