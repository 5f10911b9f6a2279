import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { onTestFinished } from "vitest";
import { canonicalChanges } from "../../src/diff/canonical";
import { gitPatch } from "../../src/diff/git-patch";
import { ABSENT, DIRECTORY } from "../../src/model/file-state";
import { nameFromBytes, nameToBytes } from "../../src/model/name-bytes";
import { ancestorsOf } from "../../src/model/paths";
import { MemoryBlobs } from "../support/deltas";

/** Bytes spelled one to a character, such as `"\x99\n"`. */
export const bytes = (text: string) => Buffer.from(text, "latin1");
export const spell = (content: Uint8Array) => Buffer.from(content).toString("latin1");
export const utf8 = (text: string) => spell(Buffer.from(text));
export const utf16 = (text: string) => spell(Buffer.from(`\ufeff${text}`, "utf16le"));
export const utf16be = (text: string) => spell(Buffer.from(`\ufeff${text}`, "utf16le").swap16());

export const numbered = (length: number, changes: Record<number, string> = {}) =>
  Array.from({ length }, (_, index) => changes[index + 1] ?? `line ${index + 1}\n`).join("");

/** A file's spelled bytes, an executable's, or a symlink. */
export type Item = string | { run: string } | { link: string };
export type Tree = Record<string, Item>;

const line = fc.constantFrom(
  ...["a\n", "b\n", "c\n", "d\r\n", "\n", "\r\n", "e\r", "no end", "\x99\n", utf8("é\n"), " \t\n"],
  ...[
    "-- a/x\n",
    "++ b/x\n",
    "- \n",
    "@@ -1 +1 @@\n",
    "\\ x\n",
    "*** Begin Patch\n",
    "```\n",
    "\xef\xbb\xbf",
  ],
);
export const anyText = fc.array(line, { maxLength: 30, size: "max" }).map((lines) => lines.join(""));
const anyContent = fc.oneof(
  { weight: 4, arbitrary: anyText },
  fc.constantFrom("", numbered(20), numbered(20, { 2: "x\n", 18: "y\n" }), numbered(21)),
  fc.constantFrom(numbered(20), numbered(21)),
  anyText.map(utf16),
  fc.uint8Array({ maxLength: 200, size: "max" }).map((content) => `\0${spell(content)}`),
);
const anyItem = fc.oneof(
  { weight: 4, arbitrary: anyContent },
  fc.record({ run: anyContent }, { noNullPrototype: true }),
  fc.record({ link: fc.constantFrom("nowhere", "../no where", "日本語") }, { noNullPrototype: true }),
);
const ODD_NAMES = ["with space", "ends ", 'q"uo\\te', "new\nline", "tab\t", "bad\udcff"];
const anyName = fc.oneof(
  { weight: 2, arbitrary: fc.constantFrom("a", "b") },
  // Only Linux can hold every name.
  fc.constantFrom("日本", "-x", ...(process.platform === "linux" ? ODD_NAMES : [])),
);
const anyPath = fc.array(anyName, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));

function treeOf(entries: [string, Item][]): Tree {
  const tree = Object.fromEntries(entries);
  return Object.fromEntries(entries.filter(([name]) => !ancestorsOf(name).some((folder) => folder in tree)));
}

/** Two trees that share paths and content often enough for every kind of change to arise. */
export const anyTwoTrees = fc
  .array(fc.tuple(anyPath, anyItem, fc.option(anyPath, { freq: 2 }), fc.option(anyItem, { freq: 3 })), {
    minLength: 1,
    maxLength: 6,
  })
  .map((rows) => ({
    before: treeOf(rows.map(([name, item]) => [name, item])),
    after: treeOf(rows.map(([name, item, newName, newItem]) => [newName ?? name, newItem ?? item])),
  }));

export function patchBetween(before: Tree, after: Tree) {
  const blobs = new MemoryBlobs();
  const stateIn = (tree: Tree, name: string) => {
    const item = tree[name];
    if (item === undefined)
      return Object.keys(tree).some((each) => each.startsWith(`${name}/`)) ? DIRECTORY : ABSENT;
    if (typeof item === "string") return blobs.state(bytes(item));
    return "run" in item
      ? blobs.state(bytes(item.run), 0o755)
      : ({ kind: "symlink", target: item.link } as const);
  };
  const names = new Set(Object.keys({ ...before, ...after }).flatMap((name) => [name, ...ancestorsOf(name)]));
  const deltas = [...names].map((name) => ({
    path: name,
    before: stateIn(before, name),
    after: stateIn(after, name),
  }));
  return Buffer.concat([...gitPatch(canonicalChanges(deltas, blobs.read), blobs.read)]);
}

/** A temporary folder where real git runs, with none of the user's configuration. */
export class GitFolder {
  readonly root = fs.mkdtempSync(path.join(os.tmpdir(), "anteroom-git-"));

  constructor() {
    onTestFinished(() => fs.rmSync(this.root, { recursive: true, force: true }));
    this.git(["init", "--quiet", "--template="]);
  }

  git(args: string[], input?: Uint8Array) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    const env = { PATH: process.env.PATH, HOME: this.root, GIT_CONFIG_NOSYSTEM: "1" };
    return spawnSync("git", [...identity, ...args], { cwd: this.root, env, input, maxBuffer: 2 ** 28 });
  }

  fill(tree: Tree) {
    for (const name of this.list("")) fs.rmSync(this.at(name), { recursive: true });
    for (const [name, item] of Object.entries(tree)) {
      fs.mkdirSync(this.at(path.posix.dirname(name)), { recursive: true });
      if (typeof item === "string") fs.writeFileSync(this.at(name), bytes(item));
      else if ("run" in item) fs.writeFileSync(this.at(name), bytes(item.run), { mode: 0o755 });
      else fs.symlinkSync(item.link, this.at(name));
    }
  }

  tree(folder = ""): Tree {
    const tree: Tree = {};
    for (const name of this.list(folder)) {
      const stats = fs.lstatSync(this.at(name));
      if (stats.isDirectory()) Object.assign(tree, this.tree(`${name}/`));
      else if (stats.isSymbolicLink()) tree[name] = { link: fs.readlinkSync(this.at(name)) };
      else {
        const content = fs.readFileSync(this.at(name), "latin1");
        tree[name] = stats.mode & 0o100 ? { run: content } : content;
      }
    }
    return tree;
  }

  private list(folder: string) {
    const names = fs.readdirSync(this.at(folder), "buffer").map((name) => folder + nameFromBytes(name));
    return names.filter((name) => name !== ".git");
  }

  private at(name: string) {
    return Buffer.from(nameToBytes(`${this.root}/${name}`));
  }
}
