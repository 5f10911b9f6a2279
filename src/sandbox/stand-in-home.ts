import type { Stats } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { disk } from "../disk/disk";
import {
  copyTree,
  exists,
  pathWithin,
  readIfPresent,
  realPathSoFar,
  removeTree,
  replaceFile,
  uniqueName,
} from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { hasErrno } from "../model/errors";
import { LIMITS } from "../model/limits";
import { type Claim, tryLock } from "../store/claim";
import { mergeSettings } from "./merge-settings";

/**
 * A home folder in which a command can make things, for when it cannot in the real one. Each entry is a link to
 * the real one, but for two kinds. A closed folder is a stand-in too. A file of settings is a copy, as programs
 * save those by renaming. What the command leaves here goes to the real home afterwards.
 *
 * Programs write down paths that lead through it, so its links stay.
 */
export class StandInHome implements Disposable {
  readonly folder: string;
  /** The copies as they were at the start. */
  private readonly originals: string;

  static open(
    stateFolder: string,
    home: string,
    closed: ReadonlySet<string>,
    guarded: readonly string[],
  ): StandInHome {
    for (let number = 1; ; number += 1) {
      const place = join(stateFolder, "homes", `${hashBytes(home).slice(0, 4)}${number}`);
      const lock = tryLock(join(place, "lock"));
      if (!lock) continue;
      const standIn = new StandInHome(place, lock, home, closed, guarded);
      // The last run here may have been killed.
      standIn.bringBack("");
      removeTree(standIn.originals);
      standIn.fill("");
      return standIn;
    }
  }

  private constructor(
    place: string,
    private readonly lock: Claim,
    private readonly home: string,
    private readonly closed: ReadonlySet<string>,
    private readonly guarded: readonly string[],
  ) {
    [this.folder, this.originals] = [join(place, "home"), join(place, "originals")];
  }

  /** A variable that names a closed folder, or something yet to be made in one, leads here instead. */
  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const moved = Object.entries(env).flatMap(([name, value = ""]) => {
      const path = isAbsolute(value) && !value.includes(delimiter) ? value : undefined;
      const inner = path && this.isClosed(path) ? pathWithin(this.home, realPathSoFar(path)) : undefined;
      return inner === undefined ? [] : [[name, join(this.folder, inner)]];
    });
    return { ...env, ...Object.fromEntries(moved), HOME: this.folder };
  }

  [Symbol.dispose](): void {
    using _lock = this.lock;
    for (const name of disk.list(this.originals)) carryOn(() => this.removeIfDeleted(name));
    this.bringBack("");
    removeTree(this.originals);
    carryOn(() => this.mendProgramLinks());
  }

  private isClosed(path: string): boolean {
    try {
      return exists(path) ? this.closed.has(realPathSoFar(path)) : this.isClosed(dirname(path));
    } catch {
      return false;
    }
  }

  private fill(inner: string): void {
    disk.ensureFolder(join(this.folder, inner));
    for (const name of disk.list(join(this.home, inner))) {
      const path = join(inner, name);
      const [real, own] = [join(this.home, path), join(this.folder, path)];
      const stats = disk.stat(real);
      const isSettings =
        inner === "" && name.startsWith(".") && stats?.isFile() && stats.size <= LIMITS.diffBytes;
      if (isSettings || this.closed.has(real)) this.unlink(path);
      if (this.closed.has(real)) this.fill(path);
      else if (isSettings && !exists(own)) carryOn(() => this.copy(name));
      if (!exists(own)) disk.symlink(real, own);
    }
  }

  private copy(name: string): void {
    copyTree(join(this.home, name), join(this.folder, name));
    disk.ensureFolder(this.originals);
    copyTree(join(this.folder, name), join(this.originals, name));
  }

  private unlink(path: string): void {
    if (this.isOwnLink(path)) disk.remove(join(this.folder, path));
  }

  private isOwnLink(path: string): boolean {
    const own = join(this.folder, path);
    return disk.stat(own)?.isSymbolicLink() === true && disk.readLink(own) === join(this.home, path);
  }

  /** What cannot be moved stays, and is tried again after the next run. */
  private bringBack(inner: string): void {
    for (const name of disk.list(join(this.folder, inner))) {
      const path = join(inner, name);
      carryOn(() => {
        if (!exists(join(this.home, path)) && this.onlyStandsIn(path)) removeTree(join(this.folder, path));
        else if (!this.isOwnLink(path)) this.moveToRealHome(path);
      });
    }
  }

  /** A link to the real home, or a folder of nothing else. */
  private onlyStandsIn(path: string): boolean {
    const own = join(this.folder, path);
    if (!disk.stat(own)?.isDirectory()) return this.isOwnLink(path);
    const names = disk.list(own);
    return names.length > 0 && names.every((name) => this.onlyStandsIn(join(path, name)));
  }

  private moveToRealHome(path: string): void {
    const [own, real] = [join(this.folder, path), realPathSoFar(join(this.home, path))];
    const [stats, there] = [disk.stat(own), disk.stat(real)];
    if (stats?.isDirectory() && there?.isDirectory()) {
      this.bringBack(path);
      if (this.closed.has(real) || !disk.list(own).every((name) => this.isOwnLink(join(path, name)))) return;
    } else if (this.guarded.some((folder) => pathWithin(folder, real) !== undefined)) {
      // This runs outside the sandbox, so it must not be a way around it.
      return;
    } else if (stats?.isFile() && (there?.isFile() || exists(join(this.originals, path))))
      this.save(path, real, stats);
    else move(own, there ? `${real}.anteroom-${uniqueName()}` : real);
    removeTree(own);
    if (exists(real)) disk.symlink(join(this.home, path), own);
  }

  private save(path: string, real: string, { mtimeMs, mode }: Stats): void {
    const original = join(this.originals, path);
    // After a power cut an untouched copy may have lost its bytes, but not its age.
    if (Math.abs(mtimeMs - (disk.stat(original)?.mtimeMs ?? 0)) < 1) return;
    const [base, ours, theirs] = [
      readIfPresent(original),
      disk.read(join(this.folder, path)),
      readIfPresent(real),
    ];
    if (base ? base.equals(ours) : mtimeMs < (disk.stat(real)?.mtimeMs ?? 0)) return;
    const merged = base && theirs && !base.equals(theirs) ? mergeSettings(base, ours, theirs) : ours;
    try {
      replaceFile(real, [merged], mode & 0o777);
    } catch (error) {
      // Containers are often given such a file as a mount of its own.
      if (!hasErrno(error, "EBUSY")) throw error;
      disk.rewrite(real, [merged], mode & 0o777);
    }
  }

  /** As in a sign-out. */
  private removeIfDeleted(name: string): void {
    const real = join(this.home, name);
    if (!exists(join(this.folder, name)) && disk.read(join(this.originals, name)).equals(disk.read(real)))
      disk.remove(real);
  }

  /** An agent that updates itself links its new version from the PATH, and that must outlast Anteroom. */
  private mendProgramLinks(): void {
    const folder = join(this.home, ".local", "bin");
    for (const link of disk.list(folder).map((name) => join(folder, name))) {
      const target = disk.stat(link)?.isSymbolicLink() ? disk.readLink(link) : "";
      const inner = isAbsolute(target) ? pathWithin(this.folder, target) : undefined;
      if (inner === undefined) continue;
      disk.remove(link);
      disk.symlink(join(this.home, inner), link);
    }
  }
}

/** One file that cannot be read or moved must not cost the others, or the run. */
export function carryOn(step: () => void): void {
  try {
    step();
  } catch (error) {
    if (!(error instanceof Error && "errno" in error)) throw error;
  }
}

function move(from: string, to: string): void {
  try {
    disk.rename(from, to);
  } catch (error) {
    if (!hasErrno(error, "EXDEV")) throw error;
    copyTree(from, to);
    removeTree(from);
  }
}
