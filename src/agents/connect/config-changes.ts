import { isUtf8 } from "node:buffer";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "jsonc-parser";
import { disk } from "../../disk/disk";
import { readIfPresent, realPathSoFar, replaceDurably } from "../../disk/files";
import { AnteroomError } from "../../model/errors";
import { field } from "../../model/loose-json";
import type { ConfigPart, JsonEntry } from "../adapters/adapter";
import { ADAPTERS } from "../adapters/adapters";
import { type AgentName, IDLE_EVENT, momentOf } from "../names";
import { withEntries } from "./json-entries";
import { callsLauncher, hookCommand, launchersIn } from "./launchers";

/** One file of an agent's configuration. Null is no file. */
export interface ConfigChange {
  file: string;
  before: string | null;
  after: string | null;
}

/** What must change for an agent's configuration to call Anteroom, or to call it no more. */
export function configChanges(stateFolder: string, agent: AgentName, isWanted: boolean): ConfigChange[] {
  return partsFor(stateFolder, agent).flatMap((part) => {
    const before = textOf(part.file);
    const after = isWanted ? added(part, before) : removed(part, before);
    return after === before ? [] : [{ file: part.file, before, after }];
  });
}

/**
 * A file that lacks some of what holds an agent's edits. What an earlier version wrote will do, for as long as
 * it calls the same hooks.
 */
export function fileLackingHooks(stateFolder: string, agent: AgentName): string | undefined {
  const isNeeded = (text: string): boolean => callsLauncher(text, "hook") && !text.includes(IDLE_EVENT);
  return partsFor(stateFolder, agent).find((part) => {
    const text = textOf(part.file) ?? "";
    if ("entries" in part) return added(part, text) !== text && !part.entries.every(isIn(text));
    if (part.file.endsWith(".json")) return text !== part.content;
    return part.content.split("\n").some((line) => isNeeded(line) && !text.includes(line));
  })?.file;
}

function isIn(text: string): (entry: JsonEntry) => boolean {
  const document: unknown = parse(text);
  return ({ section, key, value }) =>
    momentOf(key) === "before-model" ||
    [field(field(document, section), key)]
      .flat()
      .some((found) => isDeepStrictEqual(essenceOf(found), essenceOf(value)));
}

/** Edits are held without the hook that wakes the agent, and the command blocks when it fails. */
function essenceOf(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null), (key, part: unknown) => {
    if (key === "onFailure") return undefined;
    // Either option tells the server which folder the editor has open.
    if (part === "-C") return "--from";
    return Array.isArray(part) ? part.filter((each) => !JSON.stringify(each).includes(IDLE_EVENT)) : part;
  });
}

/** Refuses them all if any file is no longer as it was shown. */
export async function applyChanges(changes: readonly ConfigChange[]): Promise<void> {
  const moved = changes.find(({ file, before }) => textOf(file) !== before);
  if (moved)
    throw new AnteroomError(
      "conflict",
      `${moved.file} has changed meanwhile, so nothing was written. Try again.`,
    );
  for (const { file, after } of changes) {
    const real = behindLinks(file);
    if (after === null) {
      disk.remove(real);
      continue;
    }
    disk.ensureFolder(dirname(real));
    await replaceDurably(real, after, (disk.stat(real)?.mode ?? 0o600) & 0o777);
  }
}

/** Many keep these files in a repository of their own, and link to them. The target may be still to come. */
function behindLinks(file: string): string {
  const real = realPathSoFar(file);
  return disk.stat(real)?.isSymbolicLink() ? behindLinks(resolve(dirname(real), disk.readLink(real))) : real;
}

function partsFor(stateFolder: string, agent: AgentName): ConfigPart[] {
  const adapter = ADAPTERS[agent];
  const hooks = adapter.configure((event) => hookCommand(stateFolder, agent, event));
  if (agent !== "cursor") return hooks;
  const server = {
    command: launchersIn(stateFolder).mcp,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in.
    args: ["--agent", agent, "--from", "${workspaceFolder}"],
  };
  const entries = [{ section: "mcpServers", key: "anteroom", value: server, isItem: false }];
  return [{ file: join(adapter.folder(), "mcp.json"), entries }, ...hooks];
}

function added(part: ConfigPart, before: string | null): string {
  const isOurs = oursIn(part);
  if ("entries" in part)
    return withEntries(part.file, before?.trim() ? before : blank(part.base), part.entries, isOurs);
  if (before === null || isOurs(before)) return part.content;
  throw new AnteroomError(
    "conflict",
    `${part.file} is there already, and is not Anteroom's. Nothing was changed.`,
  );
}

function removed(part: ConfigPart, before: string | null): string | null {
  const isOurs = oursIn(part);
  if (before === null || !isOurs(before)) return before;
  if (!("entries" in part)) return null;
  const after = withEntries(part.file, before, [], isOurs);
  return after === blank(part.base) && !disk.stat(part.file)?.isSymbolicLink() ? null : after;
}

function blank(base: object = {}): string {
  return `${JSON.stringify(base, null, 2)}\n`;
}

/** An MCP server that the user has added to a file in which Anteroom keeps only hooks is theirs. */
function oursIn(part: ConfigPart): (text: string) => boolean {
  const isServer = "entries" in part && part.entries.some(({ section }) => section === "mcpServers");
  return (text) => callsLauncher(text, isServer ? "mcp" : "hook");
}

function textOf(file: string): string | null {
  const bytes = readIfPresent(file);
  if (bytes && !isUtf8(bytes))
    throw new AnteroomError("invalid", `${file} is not UTF-8. Nothing was changed.`);
  return bytes?.toString() ?? null;
}
