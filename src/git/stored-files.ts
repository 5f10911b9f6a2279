import { gitBlobId } from "../diff/git-format";
import { nameFromBytes } from "../model/name-bytes";
import { childOf, parentOf, type WorkspacePath } from "../model/paths";
import { Git } from "./git";
import { type GitObject, readObjects } from "./log";

const SHA1_LENGTH = 40;

type File = readonly [path: WorkspacePath, bytes: Uint8Array];

/** These files as a commit has them. One that it lacks is left out. Undefined if git cannot tell. */
export function filesAt(
  root: string,
  commit: string,
  files: readonly File[],
): Map<WorkspacePath, Uint8Array> | undefined {
  const git = new Git(root);
  const asked = files.filter(([path]) => !/[\r\n]/.test(path));
  // Git walks down from the commit for each name, so it is asked for each folder, and not for each file.
  const folders = [...new Set(asked.map(([path]) => parentOf(path)))];
  const [own, ...trees] = readObjects(git, [commit, ...folders.map((folder) => `${commit}:./${folder}`)]);
  if (!own) return undefined;
  const ids = new Map(folders.flatMap((folder, index) => entriesOf(trees[index], folder, commit.length / 2)));
  const found = new Map(asked.filter(([path]) => ids.has(path)));
  const changed = [...found].flatMap(([path, bytes]) => (ids.get(path) === idOf(bytes, commit) ? [] : path));
  const contents = readObjects(
    git,
    changed.flatMap((path) => ids.get(path) ?? []),
  );
  for (const [index, path] of changed.entries()) {
    if (contents[index]) found.set(path, contents[index].bytes);
    else found.delete(path);
  }
  return found;
}

/** Each entry of a tree is a mode, a space, a name, a NUL and an id. */
function entriesOf(
  tree: GitObject | undefined,
  folder: WorkspacePath,
  idBytes: number,
): [WorkspacePath, id: string][] {
  if (tree?.type !== "tree") return [];
  const { bytes } = tree;
  const entries: [WorkspacePath, string][] = [];
  for (let at = 0, end = bytes.indexOf(0); end !== -1; at = end + 1 + idBytes, end = bytes.indexOf(0, at)) {
    const name = nameFromBytes(bytes.subarray(bytes.indexOf(" ", at) + 1, end));
    entries.push([childOf(folder, name), bytes.toString("hex", end + 1, end + 1 + idBytes)]);
  }
  return entries;
}

/** What git calls some content, in the repository that has this commit. */
function idOf(bytes: Uint8Array, commit: string): string {
  return gitBlobId(bytes.length, [bytes], commit.length > SHA1_LENGTH ? "sha256" : "sha1");
}

/** Those of these files whose content git could not give back, but for the ones that it ignores. */
export function unstoredFiles(
  root: string,
  commit: string,
  files: readonly [WorkspacePath, Buffer][],
): WorkspacePath[] {
  // Git may have stored it with other line endings.
  const ids = files.map(([, bytes]) =>
    [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")].map((each) =>
      idOf(each, commit),
    ),
  );
  const git = new Git(root);
  const stored = new Set(
    git.lines(["cat-file", "--batch-check=%(objectname)"], `${ids.flat().join("\n")}\n`),
  );
  const paths = files.filter((_, index) => !ids[index]?.some((id) => stored.has(id))).map(([path]) => path);
  const ignored = new Set(git.paths(["check-ignore", "-z", "--stdin"], paths));
  return paths.filter((path) => !ignored.has(path));
}
