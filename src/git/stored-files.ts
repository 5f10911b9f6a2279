import { createHash } from "node:crypto";
import type { WorkspacePath } from "../model/paths";
import { Git } from "./git";

const SHA1_LENGTH = 40;

/** Files as a commit has them. One that it lacks is left out. Undefined if git cannot tell. */
export function filesAt(
  root: string,
  commit: string,
  paths: readonly WorkspacePath[],
): Map<WorkspacePath, Buffer> | undefined {
  const asked = paths.filter((path) => !/[\r\n]/.test(path));
  const names = [commit, ...asked.map((path) => `${commit}:./${path}`)];
  const output = new Git(root).bytes(["cat-file", "--batch"], `${names.join("\n")}\n`);
  if (!output) return undefined;
  let at = 0;
  const [own, ...files] = names.map(() => {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString("latin1", at, start)) ?? [];
    at = type ? start + Number(size) + 1 : start;
    return type ? output.subarray(start, at - 1) : undefined;
  });
  return own && new Map(asked.flatMap((path, index) => (files[index] ? [[path, files[index]]] : [])));
}

/** Those of these files whose content git could not give back, but for the ones that it ignores. */
export function unstoredFiles(
  root: string,
  commit: string,
  files: readonly [WorkspacePath, Buffer][],
): WorkspacePath[] {
  const idOf = (bytes: Buffer): string =>
    createHash(commit.length > SHA1_LENGTH ? "sha256" : "sha1")
      .update(`blob ${bytes.length}\0`)
      .update(bytes)
      .digest("hex");
  // Git may have stored it with other line endings.
  const ids = files.map(([, bytes]) =>
    [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")].map(idOf),
  );
  const git = new Git(root);
  const stored = new Set(
    git.lines(["cat-file", "--batch-check=%(objectname)"], `${ids.flat().join("\n")}\n`),
  );
  const paths = files.filter((_, index) => !ids[index]?.some((id) => stored.has(id))).map(([path]) => path);
  const ignored = new Set(
    git.bytes(["check-ignore", "-z", "--stdin"], paths.join("\0"))?.toString().split("\0"),
  );
  return paths.filter((path) => !ignored.has(path));
}
