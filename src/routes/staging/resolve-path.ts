import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { pathWithin, realPathSoFar } from "../../disk/files";
import { AnteroomError } from "../../model/errors";
import { childOf, parentOf, type WorkspacePath } from "../../model/paths";
import type { StagedTree } from "./staged-tree";

const MOST_LINKS = 40;
const LONGEST_NAME = 255;
const LONGEST_PATH = 4096;

export function namesIn(spelled: string): string[] {
  return spelled.split(sep === "/" ? "/" : /[/\\]/).filter((name) => name !== "" && name !== ".");
}

export function deniedPath(spelled: string, why: string): AnteroomError {
  return new AnteroomError("denied", `${spelled} ${why}, so it is denied.`);
}

/** The real path that a spelling means, staged symlinks included. Denies one that leaves the workspace. */
export function resolvePath(tree: StagedTree, spelled: string, keepsFinalLink: boolean): WorkspacePath {
  requireUsable(tree, spelled);
  const { root } = tree.store;
  let ahead = isAbsolute(spelled) ? namesFromRoot(root, spelled, spelled) : namesIn(spelled);
  let at = "";
  let links = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    // Only a link's target has these. As in the system, they step out of where the links so far have led.
    if (name === "..") {
      if (at === "") ahead = namesFromRoot(root, join(root, "..", ...ahead), spelled);
      at = parentOf(at);
      continue;
    }
    at = childOf(at, tree.actualName(at, name));
    const shape = tree.shapeOf(at);
    if (shape.kind !== "symlink" || (keepsFinalLink && ahead.length === 0)) continue;
    links += 1;
    if (links > MOST_LINKS) throw new AnteroomError("invalid", `${spelled} is a loop of symlinks.`);
    [at, ahead] = isAbsolute(shape.target)
      ? ["", namesFromRoot(root, join(shape.target, ...ahead), spelled)]
      : [parentOf(at), [...namesIn(shape.target), ...ahead]];
  }
  return at;
}

function requireUsable(tree: StagedTree, spelled: string): void {
  if (spelled.includes("\0")) throw new AnteroomError("invalid", "A path cannot hold a NUL character.");
  const names = namesIn(spelled);
  // Some systems count a name's bytes, and others its characters.
  const lengthOf = (name: string): number =>
    process.platform === "linux" ? Buffer.byteLength(name) : name.length;
  if (spelled.length > LONGEST_PATH || names.some((name) => lengthOf(name) > LONGEST_NAME))
    throw new AnteroomError("invalid", "The path, or a name in it, is longer than a file system takes.");
  if (names.includes("..")) throw deniedPath(spelled, 'has ".." in it');
  // A colon would name a hidden stream of another file.
  if (process.platform === "win32" && /[<>:"|?*\p{Cc}]/u.test(spelled.replace(/^[a-z]:(?=[/\\])/i, "")))
    throw new AnteroomError("invalid", `${spelled} has a character that Windows takes in no name.`);
  if (/^~[/\\]/.test(spelled) && tree.shapeOf("~").kind === "absent")
    throw deniedPath(spelled, "means the home folder, outside the workspace");
}

/** Undefined outside the workspace, which may itself be reached through a symlink, as /tmp is on macOS. */
export function pathFromRoot(root: string, absolute: string): WorkspacePath | undefined {
  return (
    pathWithin(root, absolute) ??
    pathWithin(root, join(realPathSoFar(dirname(absolute)), basename(absolute))) ??
    (realPathSoFar(absolute) === root ? "" : undefined)
  );
}

function namesFromRoot(root: string, absolute: string, spelled: string): string[] {
  const path = pathFromRoot(root, absolute);
  if (path === undefined) throw deniedPath(spelled, "leads outside the workspace");
  return namesIn(path);
}
