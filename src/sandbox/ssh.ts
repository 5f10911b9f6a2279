import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { disk } from "../disk/disk";
import { realPathSoFar, removeTree } from "../disk/files";
import { readGitFile as textOf } from "../git/copy";
import { hasErrno } from "../model/errors";

/**
 * In a user namespace root's files belong to nobody, and ssh refuses a configuration file that is neither
 * root's nor the user's. Returns a copy of each that is the user's own, with the file that it is to cover.
 */
export function sshConfigCopies(folder: string): [copy: string, original: string][] {
  removeTree(folder);
  if (process.getuid?.() === 0) return [];
  const found = new Set<string>();
  collect("/etc/ssh/ssh_config", "/etc/ssh", found);
  collect(join(homedir(), ".ssh", "config"), join(homedir(), ".ssh"), found);
  return [...found]
    .filter((file) => disk.stat(file)?.uid === 0)
    .map((file, index) => {
      const copy = join(folder, String(index));
      disk.ensureFolder(folder);
      disk.create(copy, [disk.read(file)], 0o600);
      return [copy, file];
    });
}

/** A file and all that it includes, as ssh_config(5) has it. A relative name starts from `home`. */
function collect(spelled: string, home: string, found: Set<string>): void {
  const file = realPathSoFar(spelled);
  const text = found.has(file) ? "" : textOf(file);
  if (text === "") return;
  found.add(file);
  for (const [, names = ""] of text.matchAll(/^[ \t]*include[ \t=]+(.+)$/gim))
    for (const [bare, quoted = bare] of names.matchAll(/"([^"]+)"|\S+/g))
      for (const included of expand(resolve(home, quoted.replace(/^~(?=\/)/, homedir()))))
        collect(included, home, found);
}

function expand(pattern: string): string[] {
  if (!/[*?[]/.test(pattern)) return [pattern];
  const matches = picomatch(basename(pattern));
  return expand(dirname(pattern)).flatMap((folder) => {
    try {
      return disk.list(folder).flatMap((name) => (matches(name) ? join(folder, name) : []));
    } catch (error) {
      if (hasErrno(error, "EACCES")) return [];
      throw error;
    }
  });
}
