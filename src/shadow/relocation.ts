import { isUtf8 } from "node:buffer";
import type { Stats } from "node:fs";
import { isAbsolute } from "node:path";
import { disk } from "../disk/disk";
import { pathWithin, replaceFile } from "../disk/files";
import { modeOf } from "../disk/read-state";
import type { FileState } from "../model/file-state";

/** Moves absolute symlink targets between a workspace and a shadow at another path, so none writes through. */
export class Relocation {
  constructor(
    private readonly workspaceRoot: string,
    /** Where the agent sees the shadow. */
    readonly agentRoot: string,
  ) {}

  intoShadow(target: string): string {
    return move(target, this.workspaceRoot, this.agentRoot);
  }

  outOfShadow(state: FileState): FileState {
    if (state.kind !== "symlink") return state;
    return { kind: "symlink", target: move(state.target, this.agentRoot, this.workspaceRoot) };
  }
}

function move(target: string, from: string, to: string): string {
  const isInside = isAbsolute(target) && target.startsWith(from) && pathWithin(from, target) !== undefined;
  return isInside ? to + target.slice(from.length) : target;
}

/** Editable Python installs, launchers of virtual environments and package managers, and git's worktrees. */
const NAMES_ITS_ROOT =
  /(\.pth|\.egg-link|\/(pyvenv\.cfg|\.git|gitdir)|\/__editable__[^/]*\.py|\/(\.?bin|Scripts)\/[^/]+)$/;
const LARGEST_BYTES = 64 * 1024;
const LARGEST_PROGRAM_BYTES = 512 * 1024;

/**
 * An installed file's content for a shadow at another path, if it names the workspace. Left as it is, tests
 * would import the real code and not the agent's, and an install would write the real environment.
 */
export function relocated(
  file: string,
  stats: Stats,
  workspaceRoot: string,
  agentRoot: string,
): Buffer | undefined {
  if (agentRoot === workspaceRoot || !NAMES_ITS_ROOT.test(file)) return undefined;
  if (/\.exe$/i.test(file) && stats.size <= LARGEST_PROGRAM_BYTES)
    return relocatedProgram(disk.read(file), workspaceRoot, agentRoot);
  if (stats.size > LARGEST_BYTES) return undefined;
  const bytes = disk.read(file);
  if (!bytes.includes(workspaceRoot) || !isUtf8(bytes) || bytes.includes(0)) return undefined;
  const text = bytes.toString();
  const isShell = /\/activate(\.\w*sh)?$/.test(file) || /^#!.*\b(ba)?sh\b/.test(text);
  const lines = text.split("\n").map((line, index) => {
    const interpreter = index === 0 && line.startsWith(`#!${workspaceRoot}/`);
    return interpreter
      ? firstLine(agentRoot, line.slice(`#!${workspaceRoot}`.length))
      : respelled(line, workspaceRoot, agentRoot, isShell);
  });
  return Buffer.from(lines.join("\n"));
}

/** On Windows, pip installs a command as a small program, then a line that names its Python, then a zip file. */
function relocatedProgram(bytes: Buffer, from: string, to: string): Buffer | undefined {
  const end = bytes.lastIndexOf("\nPK\x03\x04");
  const start = end < 0 ? -1 : bytes.lastIndexOf("#!", end);
  const [, quoted, bare, rest] =
    /^#!(?:"([^"]+)"|(\S+))(.*)$/s.exec(start < 0 ? "" : bytes.toString("utf8", start, end)) ?? [];
  const python = quoted ?? bare ?? "";
  const inner = python.slice(from.length);
  if (!python.toLowerCase().startsWith(from.toLowerCase()) || !/^[\\/]/.test(inner)) return undefined;
  return Buffer.concat([
    bytes.subarray(0, start),
    Buffer.from(`#!"${to}${inner}"${rest}`),
    bytes.subarray(end),
  ]);
}

/** The same in place, if the file is there. */
export function relocate(file: string, from: string, to: string): void {
  const stats = disk.stat(file);
  const content = stats?.isFile() && relocated(file, stats, from, to);
  if (stats && content) replaceFile(file, [content], modeOf(stats));
}

const NEEDS_QUOTES = /[^\w@%+=:,./\\-]/;
/** What every system takes of a script's first line. */
const LONGEST_FIRST_LINE = 127;

function respelled(line: string, from: string, to: string, isShell: boolean): string {
  const [first = "", ...rest] = line.split(from);
  return rest.reduce((before, after) => {
    // A sibling folder's name may begin with the workspace's.
    if (/^[\w.-]/.test(after)) return before + from + after;
    const isBare = isShell && !/["']/.test(before.replace(/"[^"]*"|'[^']*'/g, ""));
    return before + (isBare && NEEDS_QUOTES.test(to) ? `"${to}"` : to) + after;
  }, first);
}

/** The system ends an interpreter's path at the first space, and cuts a long one short. */
function firstLine(root: string, rest: string): string {
  const plain = `#!${root}${rest}`;
  if (!/\s/.test(root) && Buffer.byteLength(plain) <= LONGEST_FIRST_LINE) return plain;
  const [, program = "", options = ""] = /^(\S*)(.*)$/.exec(rest) ?? [];
  const command = `"${root}${program}"${options}`;
  // As pip writes it: a command to the shell, and a string to Python.
  if (/\/(python|pypy)[^/]*$/.test(program)) return `#!/bin/sh\n'''exec' ${command} "$0" "$@"\n' '''`;
  return /\s/.test(root) ? `#!/usr/bin/env -S ${command}` : plain;
}
