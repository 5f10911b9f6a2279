import type { Stats } from "node:fs";
import { dirname, resolve } from "node:path";
import type { disk } from "../../../src/disk/disk";

export interface Traits {
  ignoresCase?: boolean;
  lacksHardLinks?: boolean;
}

interface Entry {
  name: string;
  ino: number;
}

interface Inode {
  kind: "file" | "folder" | "symlink";
  mode: number;
  mtimeMs: number;
  links: number;
  /** A file's bytes or a symlink's target. Never changed in place, so copies of a disk can share it. */
  data: Buffer;
  syncedData: Buffer;
  entries?: Map<string, Entry>;
  syncedEntries?: Map<string, Entry>;
}

/** One call's change to names. It reaches the platter whole or not at all. */
export interface NameChange {
  path: string;
  ino: number;
  edits: { folder: number; key: string; entry?: Entry }[];
}

const ROOT = 1;
const EMPTY = Buffer.alloc(0);

export function errno(code: string, path = "") {
  return Object.assign(new Error(`${code}: ${path}`), { code });
}

/**
 * A file system in memory that knows what has been synced, and promises little else:
 * - A file's bytes last once the file is synced, and a change of names once one of its folders is.
 *   Syncing a file or a folder does nothing for its own name.
 * - Unsynced changes of names may reach the platter in any order, except that two which concern the same
 *   name or the same file keep theirs. A rename is never torn.
 */
export class MemoryDisk {
  unsynced: NameChange[] = [];
  private inodes = new Map<number, Inode>();
  private nextIno = ROOT;

  constructor(readonly traits: Traits = {}) {
    this.allocate("folder", 0o755);
  }

  /** What a killed process leaves: the system still has everything, synced or not. */
  copy() {
    const copy = new MemoryDisk(this.traits);
    for (const [ino, inode] of this.inodes) {
      const { entries, syncedEntries } = inode;
      const folder = entries && { entries: new Map(entries), syncedEntries: new Map(syncedEntries) };
      copy.inodes.set(ino, { ...inode, ...folder });
    }
    copy.nextIno = this.nextIno;
    copy.unsynced = [...this.unsynced];
    return copy;
  }

  /** What a power cut leaves, if these changes of names got through. Half of any unsynced bytes are lost. */
  afterPowerCut(surviving: readonly NameChange[]) {
    const copy = this.copy();
    copy.persist(surviving);
    copy.unsynced = [];
    for (const inode of copy.inodes.values()) {
      inode.links = 0;
      inode.entries &&= new Map(inode.syncedEntries);
      const { data, syncedData } = inode;
      if (data !== syncedData) inode.data = data.subarray(0, (syncedData.length + data.length) >> 1);
      inode.syncedData = inode.data;
    }
    for (const { inode } of copy.walk()) inode.links += 1;
    return copy;
  }

  /** These changes, and the earlier ones that cannot be overtaken by them. */
  withCauses(changes: readonly NameChange[]) {
    const all = new Set(changes);
    for (const earlier of this.unsynced.toReversed())
      if ([...all].some((later) => this.mustPrecede(earlier, later))) all.add(earlier);
    return this.unsynced.filter((change) => all.has(change));
  }

  /** Every unsynced change but this one, and those that cannot overtake it. */
  allBut(change: NameChange) {
    const lost = [change];
    for (const later of this.unsynced)
      if (lost.some((earlier) => this.mustPrecede(earlier, later))) lost.push(later);
    return this.unsynced.filter((other) => !lost.includes(other));
  }

  settle() {
    this.persist(this.unsynced);
    for (const inode of this.inodes.values()) inode.syncedData = inode.data;
  }

  *walk(ino = ROOT, folder = ""): Generator<{ path: string; ino: number; inode: Inode }> {
    for (const entry of this.inode(ino).entries?.values() ?? []) {
      const path = `${folder}/${entry.name}`;
      yield { path, ino: entry.ino, inode: this.inode(entry.ino) };
      yield* this.walk(entry.ino, path);
    }
  }

  /** As a program does that keeps a file open: its writes follow the file, whatever becomes of the name. */
  open(path: string) {
    const inode = this.inode(this.existing(path, true).ino);
    return {
      write(text: string) {
        inode.data = Buffer.from(text);
        inode.syncedData = inode.data;
      },
    };
  }

  readonly calls: Omit<typeof disk, "watch"> = {
    stat: (path) => {
      const entry = this.find(path, false)?.entry;
      if (!entry) return undefined;
      const { kind, mode, mtimeMs, links, data } = this.inode(entry.ino);
      return {
        ...{ mode, mtimeMs, ino: entry.ino, dev: 1, nlink: links, size: data.length, uid: 0, gid: 0 },
        blocks: Math.ceil(data.length / 512),
        isFile: () => kind === "file",
        isDirectory: () => kind === "folder",
        isSymbolicLink: () => kind === "symlink",
      } as Stats;
    },
    list: (folder) => {
      const entry = this.find(folder, true)?.entry;
      return [...((entry && this.inode(entry.ino).entries?.values()) ?? [])].map(({ name }) => name).sort();
    },
    read: (path) => {
      const { kind, data } = this.inode(this.existing(path, true).ino);
      if (kind === "folder") throw errno("EISDIR", path);
      return data;
    },
    chunks: (path, start, length) => this.chunks(path, start, length),
    readLink: (path) => {
      const { kind, data } = this.inode(this.existing(path, false).ino);
      if (kind !== "symlink") throw errno("EINVAL", path);
      return data.toString();
    },
    realPath: (path) => this.existing(path, true).real,
    create: (path, chunks, mode = 0o600) => {
      const inode = this.make(path, "file", mode);
      for (const chunk of chunks) inode.data = Buffer.concat([inode.data, chunk]);
    },
    rewrite: (path, chunks, mode) => {
      const inode = Object.assign(this.inode(this.existing(path, false).ino), { data: EMPTY, mode });
      for (const chunk of chunks) inode.data = Buffer.concat([inode.data, chunk]);
    },
    append: (path, content) => {
      const entry = this.find(path, true)?.entry;
      const inode = entry ? this.inode(entry.ino) : this.make(path, "file", 0o600);
      inode.data = Buffer.concat([inode.data, Buffer.from(content)]);
    },
    clone: (from, to) => this.calls.create(to, [this.calls.read(from)], this.calls.stat(from)?.mode),
    makeFolder: (path) => void this.make(path, "folder", 0o755),
    ensureFolder: (path) => {
      if (this.find(path, true)?.entry) return;
      this.calls.ensureFolder(dirname(path));
      this.make(path, "folder", 0o700);
    },
    symlink: (target, path) => {
      const inode = this.make(path, "symlink", 0o777);
      inode.data = Buffer.from(target);
      inode.syncedData = inode.data;
    },
    hardLink: (from, to) => {
      const { ino } = this.existing(from, false);
      const { folder, key, name } = this.vacant(to);
      if (this.traits.lacksHardLinks) throw errno("EPERM", to);
      this.change(to, ino, [{ folder, key, entry: { name, ino } }]);
    },
    rename: (from, to) => {
      const { ino, ...source } = this.existing(from, false);
      const { folder, key, name, entry } = this.find(to, false) ?? this.vacant(to);
      const isSameName = folder === source.folder && key === source.key;
      if (entry?.ino === ino && !isSameName) return;
      if (entry && !isSameName) {
        const [moving, replaced] = [this.inode(ino).entries, this.inode(entry.ino).entries];
        if (!moving !== !replaced) throw errno(moving ? "ENOTDIR" : "EISDIR", to);
        if (replaced?.size) throw errno("ENOTEMPTY", to);
      }
      this.change(to, ino, [
        { folder: source.folder, key: source.key },
        { folder, key, entry: { name, ino } },
      ]);
    },
    remove: (path) => {
      const { folder, key, entry } = this.find(path, false) ?? {};
      if (!folder || !key || !entry) return;
      if (this.inode(entry.ino).entries) throw errno("EISDIR", path);
      this.change(path, entry.ino, [{ folder, key }]);
    },
    removeAsync: async (path) => this.calls.remove(path),
    removeEmptyFolder: (path) => {
      const { folder, key, ino } = this.existing(path, false);
      const { entries } = this.inode(ino);
      if (entries?.size !== 0) throw errno(entries ? "ENOTEMPTY" : "ENOTDIR", path);
      this.change(path, ino, [{ folder, key }]);
    },
    chmod: (path, mode) => {
      this.inode(this.existing(path, true).ino).mode = mode;
    },
    chown: () => undefined,
    copyAttributes: () => undefined,
    setModified: (path, epochMs) => {
      this.inode(this.existing(path, true).ino).mtimeMs = epochMs;
    },
    sync: async (path) => {
      const { ino } = this.existing(path, true);
      this.inode(ino).syncedData = this.inode(ino).data;
      const inside = this.unsynced.filter(({ edits }) => edits.some(({ folder }) => folder === ino));
      if (inside.length > 0) this.persist(this.withCauses(inside));
    },
  };

  private *chunks(path: string, start = 0, length = Number.POSITIVE_INFINITY) {
    const part = this.calls.read(path).subarray(start, start + length);
    if (part.length > 0) yield part;
  }

  private mustPrecede(earlier: NameChange, later: NameChange) {
    const isRelated =
      earlier.ino === later.ino ||
      earlier.edits.some((a) => later.edits.some((b) => a.folder === b.folder && a.key === b.key));
    return isRelated && this.unsynced.indexOf(earlier) < this.unsynced.indexOf(later);
  }

  private persist(changes: readonly NameChange[]) {
    for (const { folder, key, entry } of changes.flatMap(({ edits }) => edits)) {
      if (entry) this.inode(folder).syncedEntries?.set(key, entry);
      else this.inode(folder).syncedEntries?.delete(key);
    }
    this.unsynced = this.unsynced.filter((change) => !changes.includes(change));
  }

  private change(path: string, ino: number, edits: NameChange["edits"]) {
    for (const { folder, key, entry } of edits) {
      const { entries } = this.inode(folder);
      const replaced = entries?.get(key);
      if (replaced) this.inode(replaced.ino).links -= 1;
      entries?.delete(key);
      if (!entry) continue;
      entries?.set(key, entry);
      this.inode(entry.ino).links += 1;
    }
    this.unsynced.push({ path, ino, edits });
  }

  private make(path: string, kind: Inode["kind"], mode: number) {
    const { folder, key, name } = this.vacant(path);
    const ino = this.allocate(kind, mode);
    this.change(path, ino, [{ folder, key, entry: { name, ino } }]);
    return this.inode(ino);
  }

  private allocate(kind: Inode["kind"], mode: number) {
    const folder = kind === "folder" && { entries: new Map(), syncedEntries: new Map() };
    const inode = { kind, mode, mtimeMs: Date.now(), links: 0, data: EMPTY, syncedData: EMPTY, ...folder };
    this.inodes.set(this.nextIno, inode);
    return this.nextIno++;
  }

  private inode(ino: number) {
    return this.inodes.get(ino) as Inode;
  }

  private vacant(path: string) {
    const found = this.find(path, false);
    if (!found || found.entry) throw errno(found ? "EEXIST" : "ENOENT", path);
    return found;
  }

  private existing(path: string, followsLast: boolean) {
    const found = this.find(path, followsLast);
    if (!found?.entry) throw errno("ENOENT", path);
    return { ...found, ino: found.entry.ino };
  }

  /** Undefined when a folder on the way is missing. */
  private find(
    path: string,
    followsLast: boolean,
    linksLeft = 40,
  ): { folder: number; key: string; name: string; real: string; entry?: Entry } | undefined {
    const names = path.split("/").filter(Boolean);
    let [folder, real] = [ROOT, ""];
    for (let index = 0; index < names.length; index += 1) {
      const name = names[index] as string;
      const key = this.traits.ignoresCase ? name.toLowerCase() : name;
      const entry = this.inode(folder).entries?.get(key);
      const inode = entry && this.inode(entry.ino);
      const isLast = index === names.length - 1;
      if (inode?.kind === "symlink" && (followsLast || !isLast)) {
        if (linksLeft === 0) throw errno("ELOOP", path);
        const onward = resolve(real || "/", inode.data.toString(), ...names.slice(index + 1));
        return this.find(onward, followsLast, linksLeft - 1);
      }
      real += `/${entry?.name ?? name}`;
      if (isLast) return { folder, key, name, real, entry };
      if (!entry || !inode?.entries) return undefined;
      folder = entry.ino;
    }
    return { folder, key: "", name: "", real: "/", entry: { name: "", ino: ROOT } };
  }
}
