/*
 * Replays a repository's history as an agent's git commits: `tsx test/tools/replay-commits.ts REPOSITORY [COUNT]`.
 * Each guarded run makes a few of the commits anew and pushes them. Nothing may move until `commit --git --push`,
 * and then the workspace and its remote must be at the original commit. The isolations take turns.
 */
import { deepStrictEqual, equal } from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { removeTree } from "../../src/disk/files";
import { CLI } from "../support/built";
import { snapshot } from "../support/snapshot";

const COMMITS_IN_A_RUN = 4;

/** Given the source and some commits. What a merge brings in is fetched, as an agent would. */
const AGENT = `source=$0
for commit; do
  for other in $(git -C "$source" rev-parse "$commit^@" | tail -n +2); do
    git fetch -q --no-tags "$source" "+$other:refs/remotes/upstream/$other"
  done
  git -C "$source" diff --binary "$commit^" "$commit" | git apply --index --allow-empty --whitespace=nowarn
  git write-tree >/dev/null
  git update-ref -m commit HEAD "$(git -C "$source" cat-file commit "$commit" | git hash-object -t commit -w --stdin)"
done
git push -q origin HEAD`;

const [repository, wanted = "200"] = process.argv.slice(2);
if (!repository) throw new Error("Usage: tsx test/tools/replay-commits.ts REPOSITORY [COUNT]");

const temp = realpathSync(mkdtempSync(join(tmpdir(), "anteroom-replay-")));
const [source, workspace, remote] = ["source", "workspace", "remote"].map((name) => join(temp, name));
const env = { PATH: process.env.PATH, HOME: join(temp, "home"), ANTEROOM_HOME: join(temp, "state") };
const exec = (cwd: string, file: string, ...args: string[]) =>
  execFileSync(file, args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 }).trim();
const anteroom = (...args: string[]) => JSON.parse(exec(workspace, process.execPath, CLI, "--json", ...args));
const tips = () => [workspace, remote].map((each) => exec(each, "git", "rev-parse", "main"));

function replay(commits: string[], isolation: string) {
  const before = [snapshot(workspace), tips()];
  const held = anteroom("run", "--isolation", isolation, "--", "sh", "-ec", AGENT, source, ...commits);
  deepStrictEqual([snapshot(workspace), tips()], before, `${commits[0]} was not held`);
  deepStrictEqual(
    held.git.commits.map(({ id }) => id),
    commits,
  );
  anteroom("commit", held.id, "--digest", held.digest, "--git", "--push");
  deepStrictEqual(tips(), [commits.at(-1), commits.at(-1)]);
  equal(exec(workspace, "git", "status", "--porcelain"), "");
}

try {
  mkdirSync(env.HOME);
  exec(temp, "git", "clone", "-q", "--bare", "--shared", resolve(repository), source);
  exec(temp, "git", "config", "--global", "user.name", "Replay");
  exec(temp, "git", "config", "--global", "user.email", "replay@example.com");
  const range = ["--first-parent", "--reverse", `-${Number(wanted) + 1}`, "HEAD"];
  const [start, ...commits] = exec(source, "git", "rev-list", ...range).split("\n");
  exec(temp, "git", "init", "-q", "--bare", "--initial-branch=main", remote);
  exec(source, "git", "push", "-q", remote, `${start}:refs/heads/main`);
  exec(temp, "git", "clone", "-q", remote, workspace);

  for (let run = 0; run * COMMITS_IN_A_RUN < commits.length; run++)
    replay(commits.slice(run * COMMITS_IN_A_RUN, (run + 1) * COMMITS_IN_A_RUN), run % 2 ? "copy" : "mount");
  exec(workspace, "git", "fsck", "--connectivity-only");
  console.log(`${commits.length} commits landed with their own ids, and the remote is at ${tips()[1]}`);
} finally {
  removeTree(temp);
}
