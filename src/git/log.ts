import type { HeldCommit } from "../model/git-work";
import { nameToBytes } from "../model/name-bytes";
import type { Git } from "./git";

/** A path that differs between two trees. Each side is a mode and an object, as `git ls-files --stage` spells them. */
export interface EntryChange {
  path: string;
  from: string | undefined;
  to: string | undefined;
}

export type LoggedCommit = Pick<HeldCommit, "id" | "parents" | "message" | "author">;

export function readCommits(git: Git, ids: readonly string[]): LoggedCommit[] {
  if (ids.length === 0) return [];
  const format = "--format=%H%n%P%n%an%n%ae%n%ad%n%B";
  const records = git.bytes(
    ["log", "-z", "--no-walk=unsorted", "--date=raw", format, "--stdin"],
    ids.join("\n"),
  );
  return (records?.toString().split("\0") ?? []).filter(Boolean).map((record) => {
    const [id = "", parents = "", name = "", email = "", date = "", ...message] = record.split("\n");
    return {
      id,
      parents: parents.split(" ").filter(Boolean),
      author: { name, email, date },
      message: message.join("\n"),
    };
  });
}

/** `trees` are two trees, or one commit. For a merge it is what differs from every parent, against the first. */
export function entryChanges(git: Git, ...trees: string[]): EntryChange[] {
  const fields = git.paths([
    "diff-tree",
    "-r",
    "-z",
    "-c",
    "--raw",
    "--root",
    "--no-commit-id",
    "--no-renames",
    "--no-abbrev",
    ...trees,
  ]);
  return fields.flatMap((field, index) => {
    if (index % 2 === 1) return [];
    const words = field.replace(/^:+/, "").split(" ");
    const sides = (words.length - 1) / 2;
    const entry = (side: number): string | undefined =>
      Number(words[side]) === 0 ? undefined : `${words[side]} ${words[sides + side]}`;
    return [{ path: fields[index + 1] ?? "", from: entry(0), to: entry(sides - 1) }];
  });
}

export interface GitObject {
  type: string;
  bytes: Buffer;
}

/** In the order of their names. Undefined for each that cannot be read. */
export function readObjects(git: Git, names: readonly string[]): (GitObject | undefined)[] {
  const input = Buffer.from(nameToBytes(`${names.join("\n")}\n`));
  const output = names.length > 0 && git.bytes(["cat-file", "--batch", "--buffer"], input);
  if (!output) return [];
  let at = 0;
  return names.map(() => {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString("latin1", at, start)) ?? [];
    at = type ? start + Number(size) + 1 : start;
    return type ? { type, bytes: output.subarray(start, at - 1) } : undefined;
  });
}

/** The content of each blob that can be read and has at most `mostBytes`. */
export function readBlobs(
  git: Git,
  ids: readonly string[],
  mostBytes: number,
): Map<string, Buffer | undefined> {
  const wanted = git
    .lines(["cat-file", "--batch-check"], ids.join("\n"))
    .map((line) => line.split(" "))
    .flatMap(([id = "", type, size]) => (type === "blob" && Number(size) <= mostBytes ? id : []));
  const objects = readObjects(git, wanted);
  return new Map(wanted.map((id, index) => [id, objects[index]?.bytes]));
}
