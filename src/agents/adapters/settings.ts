import { parse as parseJsonWithComments } from "jsonc-parser";
import { disk } from "../../disk/disk";
import { realPathSoFar } from "../../disk/files";
import { LIMITS } from "../../model/limits";
import { field } from "../../model/loose-json";
import { parseToml } from "../../syntax/toml";

// Reads an agent's own files. What cannot be read is the agent's to complain of, so it counts as not set.

/** A setting from the first of some JSON or TOML files that has it. With no keys, it is the whole file. */
export function settingIn(files: readonly string[], ...keys: string[]): unknown {
  return files
    .map((file) =>
      keys.reduce<unknown>(
        field,
        orNothing(() => parseSettings(file, textOf(file))),
      ),
    )
    .find((value) => value !== undefined);
}

/** Throws on TOML that is broken. */
export function parseSettings(file: string, text: string): unknown {
  return file.endsWith(".toml") ? parseToml(text) : parseJsonWithComments(text);
}

export function textOf(file: string): string {
  const bytes = orNothing(() => {
    const real = realPathSoFar(file);
    const stats = disk.stat(real);
    return stats?.isFile() && stats.size <= LIMITS.patchBytes ? disk.read(real) : undefined;
  });
  return new TextDecoder().decode(bytes);
}

export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
