import { expect } from "vitest";
import type { Draft, DraftEntry } from "../../src/edits/draft";
import { applyEdit, type Edit, editSchema } from "../../src/edits/edit";
import { AnteroomError } from "../../src/model/errors";
import { ancestorsOf, isAtOrUnder } from "../../src/model/paths";
import { bytes, spell, type Tree } from "../diff/samples";

/** Throws a plain error for whatever a file system would not allow. Links lead to paths from the root. */
export class MemoryDraft implements Draft {
  readonly entries = new Map<string, DraftEntry>();

  constructor(tree: Tree) {
    for (const [path, item] of Object.entries(tree)) {
      if (typeof item === "string") this.write(path, bytes(item));
      else if ("run" in item) this.write(path, bytes(item.run), { executable: true });
      else this.link(path, item.link);
    }
  }

  read(path: string, options?: { link: boolean }) {
    return this.entries.get(options?.link ? path : this.follow(path));
  }

  write(path: string, content: Uint8Array, options?: { executable?: boolean }) {
    const old = this.read(path);
    if (old?.kind === "file") this.remove(this.follow(path));
    const executable = options?.executable ?? (old?.kind === "file" && old.executable);
    this.add(this.follow(path), { kind: "file", bytes: content, executable });
  }

  link(path: string, target: string) {
    this.add(path, { kind: "symlink", target });
  }

  remove(path: string) {
    if (!this.entries.has(path)) throw new Error(`no ${path}`);
    for (const [each] of this.within(path)) this.entries.delete(each);
  }

  move(from: string, to: string) {
    const moving = this.within(from);
    this.remove(from);
    for (const [path, entry] of moving) this.add(to + path.slice(from.length), entry);
  }

  isEmptyFolder(path: string) {
    return this.entries.get(path)?.kind === "directory" && this.within(path).length === 1;
  }

  /** An empty folder shows as its name and a slash. */
  tree() {
    const tree: Tree = {};
    for (const [path, entry] of this.entries) {
      if (entry.kind === "symlink") tree[path] = { link: entry.target };
      else if (entry.kind === "file")
        tree[path] = entry.executable ? { run: spell(entry.bytes) } : spell(entry.bytes);
      else if (this.isEmptyFolder(path)) tree[`${path}/`] = "";
    }
    return tree;
  }

  private follow(path: string) {
    const entry = this.entries.get(path);
    return entry?.kind === "symlink" ? entry.target : path;
  }

  private within(folder: string) {
    return [...this.entries].filter(([path]) => isAtOrUnder(path, folder));
  }

  private add(path: string, entry: DraftEntry) {
    if (this.entries.has(path)) throw new Error(`${path} exists`);
    for (const folder of ancestorsOf(path).reverse()) {
      if (this.entries.get(folder)?.kind !== "directory") this.add(folder, { kind: "directory" });
    }
    this.entries.set(path, entry);
  }
}

export function edited(tree: Tree, ...edits: Edit[]) {
  const draft = new MemoryDraft(tree);
  for (const edit of edits) applyEdit(draft, editSchema.parse(edit));
  return draft.tree();
}

export function refusalOf(tree: Tree, edit: Edit) {
  try {
    return `not refused: ${JSON.stringify(edited(tree, edit))}`;
  } catch (error) {
    if (!(error instanceof AnteroomError)) throw error;
    expect(error.code).toBe("invalid");
    return error.message;
  }
}
