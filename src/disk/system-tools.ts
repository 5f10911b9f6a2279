// What Node has no call for, done by the system's own programs. Reach these through `disk`.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname } from "node:path";
import { nameToBytes } from "../model/name-bytes";
import { isWindows, native } from "./native";

/** Never the user's PATH, which may lead into the workspace. */
const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/** On APFS, copies a whole folder by sharing its blocks, which Node cannot. False if it may not all be there. */
export function cloneTree(from: string, to: string): boolean {
  return (
    process.platform === "darwin" && spawnSync("/bin/cp", ["-cR", from, to], { stdio: "ignore" }).status === 0
  );
}

/**
 * Copies ACLs and extended attributes as far as the system allows, and perhaps modes and bytes with them.
 * Node has no call for it, so one `cp` does them all: it copies a folder of links to the sources over a folder
 * of links to the targets. Both are made in `scratch`, which must not exist.
 */
export function copyAttributes(
  pairs: readonly (readonly [from: string, to: string])[],
  scratch: string,
): void {
  if (isWindows) return;
  // Each goes by way of a link to its folder. A long link takes a block of the disk, which is slow to free.
  const parents = [...new Set(pairs.flat().map((path) => dirname(path)))];
  const numbers = new Map(parents.map((parent, number) => [parent, number]));
  for (const [side, folder] of ["from", "to"].entries()) {
    fs.mkdirSync(`${scratch}/${folder}`, { recursive: true });
    for (const [index, path] of pairs.map((pair) => pair[side] as string).entries()) {
      const target = `../${numbers.get(dirname(path))}/${basename(path)}`;
      fs.symlinkSync(native(target), `${scratch}/${folder}/${index}`);
    }
  }
  for (const [parent, number] of numbers) fs.symlinkSync(native(parent), `${scratch}/${number}`);
  const options = process.platform === "linux" ? ["--attributes-only", "--preserve=mode,xattr"] : ["-p"];
  const { stderr } = spawnSync("cp", ["-RL", ...options, "from/.", "to"], {
    cwd: scratch,
    env: { PATH: SYSTEM_PATH, LC_ALL: "C" },
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  // Its other complaints are of what this file system does not have, or this user may not set.
  const [failure] =
    /No space left on device|Dis[ck] quota exceeded|Input\/output error/.exec(`${stderr}`) ?? [];
  if (failure) throw new Error(`a file's attributes could not be kept (${failure})`);
}

/**
 * Hands files and folders to the drive, and does not wait for it to empty its cache. Node has no such call on
 * macOS, and the system's Perl has. False if it may not have been done.
 */
export function writeOut(paths: readonly string[]): boolean {
  const script = 'chomp; open(my $file, "<", $_) or die; $file->sync or die';
  const input = nameToBytes(paths.map((path) => `${path}\0`).join(""));
  return spawnSync("/usr/bin/perl", ["-MIO::Handle", "-0ne", script], { input, env: {} }).status === 0;
}
