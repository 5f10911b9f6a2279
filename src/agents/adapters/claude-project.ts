// Claude Code keeps what it knows of a project under the project's path, and a copy has another path.
import { mkdirSync, rmdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { readIfPresent, realPathSoFar, replaceFile } from "../../disk/files";
import { tryParseJson } from "../../model/loose-json";
import type { Place } from "../../routes/run/reporter";
import { shareFolder } from "./home-folders";

const LONGEST_NAME = 200;
/** What the user has chosen for a project, as against the figures that each session leaves there. */
const CHOICE = /trust|mcp|allowed|approved/i;

const stateSchema = z.looseObject({ projects: z.record(z.string(), z.looseObject({})).default({}) });
type Choices = Record<string, unknown>;

/**
 * Gives a copy the workspace's conversations, memory, trust and MCP servers. Returns what to call after the
 * run, to keep for the workspace what the user chose meanwhile.
 */
export function shareProject(claudeFolder: string, { real, seen, folder }: Place): () => void {
  const folders = [...new Set(["", folder])].map((each) => [join(seen, each), join(real, each)] as const);
  const projects = join(claudeFolder, "projects");
  const giveBack = folders.map(([copy, own]) => {
    shareFolder(join(projects, nameOf(copy)), join(projects, nameOf(own)));
    const lent = choicesFor(own);
    choose(copy, lent);
    return (): void => {
      const changed = Object.entries(choicesFor(copy)).filter(
        ([key, value]) => !isDeepStrictEqual(value, lent[key]) && (key in lent || !isBlank(value)),
      );
      choose(own, { ...choicesFor(own), ...Object.fromEntries(changed) });
    };
  });
  return () => {
    for (const each of giveBack) each();
  };
}

function nameOf(project: string): string {
  const name = project.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= LONGEST_NAME) return name;
  const hash = project.split("").reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}

function stateFile(): string {
  return realPathSoFar(join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"));
}

function readState(): z.infer<typeof stateSchema> | undefined {
  return stateSchema.safeParse(tryParseJson(readIfPresent(stateFile())?.toString() ?? "")).data;
}

function keyOf(project: string): string {
  return process.platform === "win32" ? project.replaceAll("\\", "/") : project;
}

function choicesFor(project: string): Choices {
  const entry = readState()?.projects[keyOf(project)] ?? {};
  return Object.fromEntries(Object.entries(entry).filter(([key]) => CHOICE.test(key)));
}

function isBlank(value: unknown): boolean {
  return value instanceof Object ? Object.keys(value).length === 0 : !value;
}

/** Under Claude Code's own lock. If a session has that just now, Claude Code only asks its questions again. */
function choose(project: string, choices: Choices): void {
  if (isDeepStrictEqual(choicesFor(project), choices)) return;
  const file = stateFile();
  try {
    mkdirSync(`${file}.lock`);
  } catch {
    return;
  }
  try {
    const state = readState();
    if (!state) return;
    const rest = Object.entries(state.projects[keyOf(project)] ?? {}).filter(([key]) => !CHOICE.test(key));
    state.projects[keyOf(project)] = { ...Object.fromEntries(rest), ...choices };
    replaceFile(file, JSON.stringify(state, null, 2), (disk.stat(file)?.mode ?? 0o600) & 0o777);
  } finally {
    rmdirSync(`${file}.lock`);
  }
}
