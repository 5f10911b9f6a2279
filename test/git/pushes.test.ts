import { describe, expect, test } from "vitest";
import which from "which";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { undo } from "../../src/engine/undo";
import { refusal } from "../engine/support";
import { ISOLATIONS } from "../support/isolations";
import { repository, TWO_COMMITS } from "./support";

const REMOTE = "-C ../remote.git";
const andPush = { git: { push: true } };

describe.each(ISOLATIONS)("in %s isolation", (isolation) => {
  test("every way to push is held, while fetches and other repositories' pushes work", async () => {
    const { project, git } = repository();
    const url = project.path("../remote.git");
    project.sh(`git remote add second ${url} && git remote set-url --push second ${url}`);
    const before = git(`${REMOTE} for-each-ref`);
    const script = `git checkout -qb work && ${TWO_COMMITS}
      git push -u origin work
      ${which.sync("git")} push --no-verify second HEAD:by-pushurl
      git push --force ${url} HEAD:refs/heads/by-url
      git push --dry-run origin HEAD:dry
      git remote add late ${url} && git config remote.late.pushurl ${url} && git -C . push late HEAD:late
      git worktree add -q .git/tree -b in-worktree && git -C .git/tree push origin in-worktree
      git fetch -q --all
      cd "$(mktemp -d)" && git init -q --bare own.git && git clone -q own.git own && cd own
      git commit -q --allow-empty -m test && git push -q origin HEAD && git -C ../own.git log --oneline && rm -rf "\${PWD%/*}"`;
    const held = await project.run(script, isolation);
    expect(held).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("refs/heads/work is not on the remote until"),
    });
    expect(held.git.pushes.map(({ remote, ref }) => `${remote} ${ref.slice("refs/heads/".length)}`)).toEqual([
      "origin work",
      "second by-pushurl",
      `${url} by-url`,
      "late late",
      "origin in-worktree",
    ]);
    expect(git(`${REMOTE} for-each-ref`)).toBe(before);

    const landed = await project.json("commit", held.id, "--git", "--push");
    expect(landed).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("late is not one of your remotes"),
    });
    expect([git(`${REMOTE} rev-parse work`), git("rev-parse @{upstream}")]).toEqual([
      held.git.commits[1].id,
      held.git.commits[1].id,
    ]);
  });
});

test("the setting lets a push through", async () => {
  const { project, workspace, git } = repository();
  await configure(workspace, "git.holdPushes", false);
  await project.run(`${TWO_COMMITS} && git push -q origin main`);
  expect(git(`${REMOTE} log -1 --format=%s`)).toBe("Two");
});

test("what is pushed is what landed, never another branch's commits, and undo says that it stays", async () => {
  const { project, workspace, git } = repository();
  const script = `git checkout -qb side && touch unreviewed && git add -A && git commit -qm Side && git push -q origin side
    git checkout -q main && ${TWO_COMMITS} && git tag v1 && git push -q origin main v1`;
  const held = await project.run(script);
  await setUnticked(workspace, held, [{ path: "new/file" }], true);
  workspace.tasks
    .transaction(held.id)
    .log([{ kind: "command", origin: "agent", summary: "git push && gh pr create --fill" }]);
  await commit(workspace, held, andPush);
  expect(git(`${REMOTE} for-each-ref --format='%(refname) %(objectname)'`)).toBe(
    `refs/heads/main ${git("rev-parse HEAD")}`,
  );
  expect(git(`${REMOTE} cat-file --batch-all-objects --batch`)).not.toMatch(/two|unreviewed/);
  expect(project.notices).toEqual([
    expect.stringContaining("refs/heads/side was not pushed"),
    expect.stringContaining("refs/tags/v1"),
  ]);
  expect(reviewOf(workspace, held.id).pullRequest).toBe("gh pr create --fill");
  expect((await undo(workspace, { id: held.id })).decision?.reason).toMatch(
    /stays on the remote: origin refs\/heads\/main/,
  );
});

test.each([
  ["goes through over the tip that was reviewed", "true", "Amended"],
  [
    "fails once the remote has moved, and leaves the commit",
    `git ${REMOTE} update-ref refs/heads/main $(git ${REMOTE} commit-tree -p main -m Theirs main^{tree})`,
    "Theirs",
  ],
])("a forced push is marked, and %s", async (_name, meanwhile, onRemote) => {
  const { project, workspace, git, subjects } = repository();
  const held = await project.run(
    "touch c && git add c && git commit -q --amend -m Amended && git push -qf origin main",
  );
  expect(held.git.pushes).toMatchObject([{ ref: "refs/heads/main", forced: true }]);
  project.sh(meanwhile);
  const pushing = commit(workspace, held, andPush);
  if (onRemote === "Amended") await pushing;
  else
    await expect(pushing).rejects.toMatchObject(
      refusal("failed", "To try again: git push --force-with-lease=refs/heads/main:"),
    );
  expect([subjects(), git(`${REMOTE} log -1 --format=%s`)]).toEqual([["Amended"], onRemote]);
});
