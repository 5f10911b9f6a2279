/*
 * Replays a repository's history as guarded runs: `tsx test/tools/replay.ts REPOSITORY [COUNT]`.
 * For each commit, git makes the change inside a run, the workspace must be untouched, and after
 * `anteroom commit` it must equal git's own checkout. The first half runs in `mount`, the second in `copy`.
 */
import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { removeTree } from "../../src/disk/files";
import { CLI } from "../support/built";
import { snapshot } from "../support/snapshot";

const [repository, wanted = "200"] = process.argv.slice(2);
if (!repository) throw new Error("Usage: tsx test/tools/replay.ts REPOSITORY [COUNT]");

const temp = realpathSync(mkdtempSync(join(tmpdir(), "anteroom-replay-")));
const [workspace, reference] = [join(temp, "workspace"), join(temp, "reference")];
const env = { PATH: process.env.PATH, HOME: join(temp, "home"), ANTEROOM_HOME: join(temp, "state") };
const exec = (cwd: string, file: string, ...args: string[]) =>
  execFileSync(file, args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 });
const anteroom = (...args: string[]) => JSON.parse(exec(workspace, process.execPath, CLI, "--json", ...args));

function replay(commit: string, isolation: string) {
  const before = snapshot(workspace);
  const held = anteroom("run", "--isolation", isolation, "--", "git", "read-tree", "--reset", "-u", commit);
  deepStrictEqual(snapshot(workspace), before, `${commit} was not held`);

  // A commit may add a file that the rules before it ignore, which takes including it by name.
  const paths = [...held.changes.map(({ path }) => path), ...held.ignored.map(({ path }) => path)];
  if (held.ignored.length > 0) anteroom("commit", held.id, "--digest", held.digest, "--only", ...paths);
  else if (held.state !== "empty") anteroom("commit", held.id, "--digest", held.digest);
  exec(reference, "git", "reset", "-q", "--hard", commit);
  deepStrictEqual(
    snapshot(workspace, false),
    snapshot(reference, false),
    `${commit} differs from git's tree`,
  );
  exec(workspace, "git", "reset", "-q", commit);
  return { changes: held.changes.length, included: held.includable.length };
}

try {
  mkdirSync(env.HOME);
  for (const clone of [workspace, reference])
    exec(temp, "git", "clone", "-q", "--shared", resolve(repository), clone);
  const history = exec(
    workspace,
    "git",
    "rev-list",
    "--first-parent",
    "--reverse",
    `-${Number(wanted) + 1}`,
    "HEAD",
  );
  const [start, ...commits] = history.trim().split("\n");
  for (const clone of [workspace, reference]) exec(clone, "git", "checkout", "-q", "--detach", start);

  const half = Math.floor(commits.length / 2);
  for (const [isolation, part] of Object.entries({
    mount: commits.slice(0, half),
    copy: commits.slice(half),
  })) {
    const results = part.map((commit) => replay(commit, isolation));
    const total = (key: "changes" | "included") => results.reduce((sum, result) => sum + result[key], 0);
    console.log(
      `${isolation}: ${part.length} commits equal git's (${total("changes")} changes, ${total("included")} ignored files included)`,
    );
  }
} finally {
  removeTree(temp);
}
