import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { exists, removeTree, uniqueName } from "../disk/files";
import { hasErrno } from "../model/errors";
import { endedWithNul, Git, withoutVariables } from "./git";

/** What a git directory knows of history, as opposed to how git is set up. */
export const SHARED_DATA = ["packed-refs", "refs", "reftable", "shallow", "logs/refs/stash"];
export const WORKTREE_DATA = /^([A-Z_]*HEAD|MERGE_\w+|index|sharedindex\.\w+|rebase-\w+|sequencer)$/;

/** The names of what belongs to the checked-out commit: HEAD with its log, the index, a merge under way. */
export function worktreeData(gitFolder: string): string[] {
  return ["logs/HEAD", ...disk.list(gitFolder).filter((name) => WORKTREE_DATA.test(name))];
}

/**
 * The only way that Anteroom reads an agent's git directory. Configuration, hooks and attributes can all name
 * programs, so git runs on a private copy of the refs, logs and index, and reads nobody's configuration.
 */
export class GitCopy extends Git implements Disposable {
  readonly gitFolder: string;
  /** Empty, until files are checked out into it. */
  readonly workTree: string;

  /** `worktreeFolder` is a linked worktree's part of the git directory. */
  constructor(scratch: string, source: string, worktreeFolder = source) {
    const folder = join(scratch, uniqueName());
    super(join(folder, "tree"), {
      ...withoutVariables(/^GIT_/i),
      // For the versions of git that know no other way to be told.
      HOME: folder,
      XDG_CONFIG_HOME: folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_DIR: join(folder, "git"),
    });
    this.workTree = this.folder;
    this.gitFolder = join(folder, "git");
    for (const made of ["../tree", "refs", "logs/refs", "objects/info"])
      disk.ensureFolder(join(this.gitFolder, made));
    disk.append(join(this.gitFolder, "objects/info/alternates"), `${join(source, "objects")}\n`);
    if (disk.stat(source)?.isDirectory()) {
      for (const name of SHARED_DATA) copyFiles(join(source, name), join(this.gitFolder, name));
      for (const name of worktreeData(worktreeFolder))
        copyFiles(join(worktreeFolder, name), join(this.gitFolder, name));
    }
    disk.append(join(this.gitFolder, "config"), formatOf(source));
  }

  /** Runs a command that was given `-z --stdin`. */
  feed(args: readonly string[], entries: readonly string[]): boolean {
    return this.bytes(args, endedWithNul(entries)) !== undefined;
  }

  [Symbol.dispose](): void {
    removeTree(dirname(this.gitFolder));
  }
}

/** The text of one of git's own files. Empty if it is missing or no plain file, as a pipe would never end. */
export function readGitFile(path: string): string {
  try {
    return disk.stat(path)?.isFile() ? disk.read(path).toString() : "";
  } catch (error) {
    if (hasErrno(error, "ENOENT", "EACCES")) return "";
    throw error;
  }
}

function formatOf(source: string): string {
  const isSha256 = /^\s*objectformat\s*=\s*sha256/im.test(readGitFile(join(source, "config")));
  return [
    "[core]\nrepositoryFormatVersion = 1\nlogAllRefUpdates = false\ncheckStat = minimal\ntrustctime = false",
    "[extensions]",
    isSha256 ? "objectFormat = sha256" : "",
    exists(join(source, "reftable")) ? "refStorage = reftable\n" : "",
  ].join("\n");
}

/** Plain files and folders only: a symlink would let git write elsewhere. */
function copyFiles(from: string, to: string): void {
  try {
    const stats = disk.stat(from);
    if (stats?.isFile()) {
      disk.clone(from, to);
      disk.setModified(to, stats.mtimeMs);
    } else if (stats?.isDirectory()) {
      disk.ensureFolder(to);
      for (const name of disk.list(from)) copyFiles(`${from}/${name}`, `${to}/${name}`);
    }
  } catch (error) {
    // The agent's git may be moving refs right now.
    if (!hasErrno(error, "ENOENT", "EACCES")) throw error;
  }
}
