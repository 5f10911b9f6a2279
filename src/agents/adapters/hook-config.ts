// The parts from which the adapters build an agent's hook configuration.

import { dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { replaceFile } from "../../disk/files";
import type { Adapter, HookLine, JsonEntry } from "./adapter";
import { print } from "./answers";

/** For an agent into which Anteroom puts code of its own. That code sends the prompt that the hook prints. */
export const THROUGH_PLUGIN: Adapter["waking"] = {
  isPossible: () => true,
  wake: (prompt) => print({ prompt }),
};

/** What such code starts to run a hook. */
export function shellWordsFor({ posix, powershell }: HookLine): string[] {
  return process.platform === "win32"
    ? ["powershell", "-NoProfile", "-Command", powershell]
    : ["/bin/sh", "-c", posix];
}

/** For an agent that runs hooks in the platform's own shell. */
export function nativeCommand({ posix, powershell }: HookLine): string {
  return process.platform === "win32" ? powershell : posix;
}

export function hookEntries(events: readonly string[], itemFor: (event: string) => object): JsonEntry[] {
  return events.map((key) => ({ section: "hooks", key, value: itemFor(key), isItem: true }));
}

/** The same entries as a document of their own. */
export function hooksDocument(entries: readonly JsonEntry[], rest: object = {}): string {
  const hooks = Object.fromEntries(entries.map(({ key, value }) => [key, [value]]));
  return `${JSON.stringify({ ...rest, hooks }, null, 2)}\n`;
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    disk.ensureFolder(dirname(join(folder, name)));
    replaceFile(join(folder, name), content);
  }
}
