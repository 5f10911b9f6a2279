// Reports how often the rules warn or deny on a repository's commits, each with its subject as the request.
// Usage: npx tsx test/tools/measure-rules.ts REPOSITORY [--commits 1000] [--skip 0] [--list]
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { checkChanges } from "../../src/evidence/rules/check";
import { ABSENT, type FileState } from "../../src/model/file-state";
import { byPath } from "../../src/model/paths";
import { inputOf, workspaceOf } from "../rules/support";
import { MemoryBlobs } from "../support/deltas";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "1000" },
    skip: { type: "string", default: "0" },
    list: { type: "boolean", default: false },
  },
});
const [repository] = positionals;
if (!repository) {
  console.error("Usage: measure-rules.ts REPOSITORY [--commits N] [--skip N] [--list]");
  process.exit(2);
}

const SUBMODULE = "160000";
const NO_FILE = "000000";

function git(args: string[], input?: string): Buffer {
  return execFileSync("git", ["-C", repository, ...args], { input, maxBuffer: 2 ** 31 });
}

/** Undefined for an object that a partial clone lacks. */
function readObjects(ids: string[]): Map<string, Buffer> | undefined {
  const output = git(["cat-file", "--batch"], ids.map((id) => `${id}\n`).join(""));
  const objects = new Map<string, Buffer>();
  let at = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    if (Number.isNaN(size)) return undefined;
    objects.set(id, output.subarray(start, start + size));
    at = start + size + 1;
  }
  return objects;
}

const texts = new Map<string, string | undefined>();

/** The workspace as the commit's author found it. */
function workspaceBefore(commit: string) {
  const [, parent] = git(["rev-list", "--parents", "-n1", commit]).toString().trim().split(" ");
  const listing = parent ? git(["ls-tree", "-r", "-z", parent]).toString() : "";
  const ids = new Map([...listing.matchAll(/\d+ blob (\w+)\t([^\0]+)\0/g)].map(([, id, path]) => [path, id]));
  return workspaceOf([...ids.keys()], (path) => {
    const id = ids.get(path) as string;
    if (!texts.has(id)) texts.set(id, readObjects([id])?.get(id)?.toString());
    return texts.get(id);
  });
}

async function findingsOfCommit(commit: string, subject: string) {
  const raw = git(["diff-tree", "-r", "-z", "--root", "--no-commit-id", "--no-renames", commit]).toString();
  const entries = [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)]
    .map(([, oldMode, newMode, oldId, newId, path]) => ({
      path,
      sides: [
        { mode: oldMode, id: oldId },
        { mode: newMode, id: newId },
      ],
    }))
    .filter(({ sides }) => sides.every(({ mode }) => mode !== SUBMODULE));
  const objects = readObjects(
    entries.flatMap(({ sides }) => sides.filter(({ mode }) => mode !== NO_FILE).map(({ id }) => id)),
  );
  if (!objects) return undefined;
  const blobs = new MemoryBlobs();
  const stateOf = ({ mode, id }: { mode: string; id: string }): FileState => {
    const bytes = objects.get(id);
    if (!bytes) return ABSENT;
    if (mode === "120000") return { kind: "symlink", target: bytes.toString() };
    return blobs.state(bytes, Number.parseInt(mode, 8) & 0o777);
  };
  const deltas = entries.map(({ path, sides: [before, after] }) => ({
    path,
    before: stateOf(before),
    after: stateOf(after),
  }));
  return checkChanges(
    inputOf(deltas.sort(byPath), blobs, { prompts: [subject], surroundings: workspaceBefore(commit) }),
  );
}

async function measureCommits() {
  const log = git(["log", "--no-merges", `-n${options.commits}`, `--skip=${options.skip}`, "--format=%h %s"]);
  const commits = log.toString().trimEnd().split("\n");
  const byRule = new Map<string, number>();
  let [measured, alarmed] = [0, 0];
  for (const commit of commits) {
    const findings = await findingsOfCommit(commit.split(" ")[0], commit.slice(commit.indexOf(" ") + 1));
    if (!findings) continue;
    measured++;
    const alarms = new Map(
      findings.filter(({ severity }) => severity !== "note").map((finding) => [finding.rule, finding]),
    );
    if (alarms.size > 0) alarmed++;
    for (const [rule, { path, line, message }] of alarms) {
      byRule.set(rule, (byRule.get(rule) ?? 0) + 1);
      if (options.list) console.log(`${rule} | ${commit.slice(0, 100)} | ${path}:${line ?? ""} ${message}`);
    }
  }
  const share = (amount: number) => `${amount} (${((100 * amount) / measured).toFixed(1)}%)`;
  console.log(
    `${measured} commits from ${commits[0].split(" ")[0]} back, ${commits.length - measured} unreadable`,
  );
  console.log(`warn or deny: ${share(alarmed)}`);
  for (const [rule, amount] of [...byRule].sort((a, b) => b[1] - a[1]))
    console.log(`  ${rule}: ${share(amount)}`);
}

void measureCommits();
