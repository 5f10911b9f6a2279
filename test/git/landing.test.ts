import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { discard } from "../../src/engine/decisions";
import { requestChanges, setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { editProposal } from "../../src/engine/reviewer-edits";
import { refresh } from "../../src/engine/revise";
import { rewind } from "../../src/engine/rewind";
import { undo } from "../../src/engine/undo";
import { propose } from "../../src/routes/staging/propose";
import { lines } from "../commit/support/trees";
import { refusal, write } from "../engine/support";
import { ISOLATIONS } from "../support/isolations";
import { repository, setLine, TWO_COMMITS } from "./support";

const SECRET = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;
const toGit = { git: {} };

test.each(ISOLATIONS)(
  "in %s isolation, the agent's branch and commits land as they are, and undo puts all back",
  async (isolation) => {
    const { project, git, state, subjects } = repository({ c: lines() });
    project.sh(
      `${setLine("b", 1, "staged")} && git add b && ${setLine("b", 40, "unstaged")} && ${setLine("c", 40, "mine")} && touch untracked`,
    );
    const before = state();
    const script = `git checkout -qb work && ${setLine("a", 1, "one")} && git commit -qm One a && ${setLine("c", 1, "left over")}`;
    const held = await project.run(script, isolation, "--intent", "Change the first lines");
    expect(held).toMatchObject({
      git: { branch: "work", commits: [{ subject: "One" }], pushes: [] },
      findings: [],
    });
    expect(state()).toEqual(before);
    expect((await project.cli(["show", held.id])).stdout).toMatch(
      /Git commit \w{40}\n {4}One\n\nM a .*\+one/s,
    );

    expect(await project.json("commit", held.id, "--git")).toMatchObject({
      code: 0,
      landed: { branch: "work", how: "kept" },
    });
    expect([git("branch --show-current"), git("rev-parse HEAD~")]).toEqual(["work", held.git.commits[0].id]);
    expect(subjects()).toEqual(["Change the first lines", "One", "base"]);
    // Unlike `status`, this goes by the file times in the index.
    expect(git("diff-files --name-only")).toBe("b\nc");
    expect(git("status --short")).toBe("MM b\n M c\n?? untracked");
    expect([git("show HEAD:c"), project.read("c")]).toEqual([
      lines({ 1: "left over" }).trimEnd(),
      lines({ 1: "left over", 40: "mine" }),
    ]);
    git("fsck --strict");

    expect(await project.json("undo", held.id)).toMatchObject({ code: 0, state: "undone" });
    expect(state()).toEqual(before);
  },
);

test("a plain commit writes the files alone, and the next transaction's commits still land", async () => {
  const { project, workspace, git, subjects } = repository();
  const first = await project.run(setLine("a", 1, "one"));
  await commit(workspace, first);
  expect([subjects(), git("status --short")]).toEqual([["base"], " M a"]);
  const second = await project.run("git commit -qam One", "copy", "--continue", first.id);
  expect(second).toMatchObject({ state: "pending", changes: [], findings: [] });
  await expect(commit(workspace, second)).rejects.toMatchObject(refusal("invalid", "--git"));
  await commit(workspace, second, toGit);
  expect([subjects(), git("status --short")]).toEqual([["One", "base"], ""]);
});

test("work with no commits becomes one, with the user's identity and without ignored files", async () => {
  const { project, workspace, git } = repository({
    ".gitignore": "*.log\n",
    ".gitattributes": "*.bat text eol=crlf\n",
  });
  const edits = [
    write("run.bat", "x\r\n"),
    write("out.log", "noise"),
    { kind: "delete", path: "b" } as const,
  ];
  await commit(workspace, await propose(workspace, { agent: "agent", request: null }, edits), {
    git: { message: "Tidy" },
  });
  expect(git("show --format=%an:%s --name-status")).toBe("Test:Tidy\n\nD\tb\nA\trun.bat");
  expect([git("cat-file -s HEAD:run.bat"), git("status --short"), project.read("out.log")]).toEqual([
    "2",
    "",
    "noise",
  ]);
});

test("a commit that Anteroom makes is signed if the user's are", async () => {
  const { project, workspace, git } = repository({
    "../sign": `#!/bin/sh\ncat >/dev/null\necho '\n[GNUPG:] SIG_CREATED ' >&2\necho SIGNED`,
  });
  chmodSync(project.path("../sign"), 0o755);
  project.sh('git config commit.gpgSign true && git config gpg.program "$PWD/../sign"');
  await commit(
    workspace,
    await propose(workspace, { agent: "agent", request: null }, [write("c", "c")]),
    toGit,
  );
  expect(git("cat-file commit HEAD")).toContain("gpgsig SIGNED");
});

describe("when the branch has moved", () => {
  test.each([
    ["its own", "true"],
    ["the one that its own was made from", "git checkout -qb work"],
  ])("%s, the commits are replayed", async (_name, start) => {
    const { project, workspace, git, subjects } = repository();
    const { id } = await project.run(`${start} && export GIT_AUTHOR_NAME=Agent && ${TWO_COMMITS}`);
    project.sh(`${setLine("a", 40, "user")} && git commit -qam User`);
    expect(await commit(workspace, await refresh(workspace, id), toGit)).toMatchObject({
      landed: { how: "replayed" },
    });
    expect([subjects(), git("log -1 --format=%an/%cn"), git("status --short")]).toEqual([
      ["Two", "One", "User", "base"],
      "Agent/Test",
      "",
    ]);
    expect(project.read("a")).toBe(lines({ 1: "one", 40: "user" }));
  });

  test("a commit that clashes is a conflict, although the whole merges, and can be squashed", async () => {
    const { project, workspace, state, subjects } = repository();
    const { id } = await project.run(
      `${setLine("a", 40, "x")} && git commit -qam Detour && git revert -n HEAD && touch c && git add c && git commit -qm Back`,
    );
    project.sh(`${setLine("a", 40, "user")} && git commit -qam User`);
    const before = state();
    await expect(commit(workspace, { id }, toGit)).rejects.toMatchObject(
      refusal("conflict", "(Detour) conflicts with it in a"),
    );
    expect(state()).toEqual(before);
    await commit(workspace, { id }, { git: { squash: true } });
    expect(subjects()).toEqual(["Detour", "User", "base"]);
  });
});

test("the checkout follows an agent that switched to an older branch, or pulled", async () => {
  const { project, workspace, git, state } = repository();
  project.sh("git branch old && mkdir feature && echo f > feature/f && git add -A && git commit -qm Feature");
  const before = state();
  const older = await project.run(`git checkout -q old && ${setLine("a", 1, "fix")} && git commit -qam Fix`);
  await commit(workspace, older, toGit);
  expect([git("branch --show-current"), git("rev-parse HEAD"), git("status --short")]).toEqual([
    "old",
    older.git.commits[0].id,
    "",
  ]);
  expect(Object.keys(project.snapshot({ git: false }))).toEqual(["a", "b"]);
  await undo(workspace, older);
  expect(state()).toEqual(before);

  project.sh(
    `git clone -q ../remote.git ../theirs && cd ../theirs && ${setLine("b", 1, "theirs")} && git commit -qam Theirs && git push -q`,
  );
  const pulled = await project.run(
    `git pull -q --no-rebase --no-edit origin main && ${setLine("a", 1, "after")} && git commit -qam After`,
  );
  expect(pulled).toMatchObject({
    changes: [{ path: "a" }],
    git: { commits: [{ subject: expect.stringContaining("Merge") }, { subject: "After" }] },
  });
  await commit(workspace, pulled, toGit);
  expect([git("rev-parse HEAD"), git("status --short"), project.read("b")]).toEqual([
    pulled.git.commits[1].id,
    "",
    lines({ 1: "theirs" }),
  ]);
});

describe("refused content never enters the repository", () => {
  const BAD = `${setLine("a", 1, "good")} && echo refused > bad && git add -A && git commit -qm Both`;
  const MENDED = "git rm -q bad && git commit -qm Mended";
  test.each([
    ["when it is unticked", (workspace, id) => setUnticked(workspace, { id }, [{ path: "bad" }], true)],
    ["when it is edited out", (workspace, id) => editProposal(workspace, { id }, "bad", Buffer.from("fine"))],
    [
      "when the agent has taken it out on request",
      async (workspace, id, project) => {
        await setUnticked(workspace, { id }, [{ path: "bad" }], true);
        await requestChanges(workspace, { id }, "Not that");
        await project.run(MENDED, "copy", "--continue", id);
      },
    ],
    [
      "when it was in a transaction that was discarded",
      async (workspace, id, project) => {
        await discard(workspace, { id });
        return (
          await project.run(
            `${setLine("a", 1, "good")} && git add -A && git commit -qm Again`,
            "copy",
            "--continue",
            id,
          )
        ).id;
      },
    ],
  ])("%s", async (_name, refuse) => {
    const { project, workspace, git, subjects } = repository();
    const held = await project.run(BAD);
    const next = await refuse(workspace, held.id, project);
    const id = typeof next === "string" ? next : held.id;
    expect(reviewOf(workspace, id).git?.squashes).toBe(true);
    await commit(workspace, { id }, { git: { message: "Reviewed" } });
    expect([subjects(), git("show HEAD:a")]).toEqual([["Reviewed", "base"], lines({ 1: "good" }).trimEnd()]);
    expect(git("cat-file --batch-all-objects --batch")).not.toContain("refused");
  });
});

test("the rules read every commit, and a commit of the user's own work draws a warning", async () => {
  const { project, workspace } = repository();
  project.write({ b: lines({ 1: "mine" }) });
  const held = await project.run(
    `echo token=${SECRET} > key && git add -A && git commit -qm Oops && git rm -q key && touch c && git add c && git commit -qm Hide`,
  );
  const commitId = held.git.commits[0].id;
  expect(held.findings).toEqual([
    expect.objectContaining({ rule: "secret-added", path: "key", commit: commitId }),
    expect.objectContaining({ rule: "commits-your-work", path: "b", commit: commitId }),
  ]);
  expect(JSON.stringify(held.findings)).not.toContain(SECRET);
  expect((await commit(workspace, held, toGit)).decision?.past).toHaveLength(2);
  expect(project.read("b")).toBe(lines({ 1: "mine" }));
});

describe("the user's hooks", () => {
  function withHook(name: string, script: string) {
    const scene = repository();
    scene.project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(scene.project.path(`.git/hooks/${name}`), 0o755);
    return scene;
  }

  test("run on a copy with the whole change staged, and one that fails stops the commit", async () => {
    const { project, workspace, state } = withHook("pre-commit", "git diff --cached --name-only; exit 9");
    const held = await project.run(`rm .git/hooks/pre-commit && ${TWO_COMMITS} && touch left`);
    const before = state();
    await expect(commit(workspace, held, toGit)).rejects.toMatchObject(
      refusal("failed", "exit code 9, so nothing was written. It said: a | left | new/file"),
    );
    expect(state()).toEqual(before);
  });

  test("that change files make a new revision, which lands beside the agent's commits", async () => {
    const { project, workspace, git, subjects } = withHook("pre-commit", "sed -i s/two/TWO/ new/file");
    const held = await project.run(`git config core.hooksPath /dev/null && ${TWO_COMMITS}`);
    await expect(commit(workspace, held, toGit)).rejects.toMatchObject(
      refusal("conflict", "hook changed new/file"),
    );
    expect(project.read("new/file")).toBeUndefined();
    await commit(workspace, { id: held.id }, { git: { message: "Format" } });
    expect([subjects(), git("show HEAD:new/file"), git("status --short")]).toEqual([
      ["Format", "Two", "One", "base"],
      "TWO",
      "",
    ]);
  });

  test("can add to a message", async () => {
    const { project, workspace, git } = withHook("commit-msg", 'printf "\\nTicket: 7\\n" >> "$1"');
    await commit(workspace, await project.run("touch c"), { git: { message: "Add c" } });
    expect(git("log -1 --format=%B")).toBe("Add c\n\nTicket: 7");
  });
});

test("once later commits build on it, undo says so and offers the files alone", async () => {
  const { project, workspace, subjects } = repository();
  const held = await project.run(TWO_COMMITS);
  await commit(workspace, held, toGit);
  project.sh("git commit -q --allow-empty -m Later");
  await expect(undo(workspace, held)).rejects.toMatchObject(refusal("conflict", "--files-only"));
  expect(await project.json("undo", held.id, "--files-only")).toMatchObject({
    decision: { reason: "Its git commits stay." },
  });
  expect([subjects(), project.read("a"), project.read("new/file")]).toEqual([
    ["Later", "Two", "One", "base"],
    lines(),
    undefined,
  ]);
});

test("git's plumbing finds a later run's files clean, although the shadow's copies have other ages", async () => {
  const { project } = repository();
  await project.run("true");
  project.sh(`${setLine("a", 1, "mine")} && touch -t 202001010000 a && git commit -qam Mine`);
  expect(await project.run("git diff-files --quiet")).toMatchObject({ code: 0 });
});

test("a rewind goes back to its turn's commits, which land as they are until the agent goes on", async () => {
  const { project, subjects } = repository();
  const workspace = project.workspace();
  const turn = (subject: string, line: number, ...options: string[]) =>
    project.run(`${setLine("a", line, subject)} && git commit -qam ${subject}`, "copy", ...options);
  const { id, git } = await turn("Good", 1);
  await turn("Bad", 20, "--continue", id);
  await rewind(workspace, { id }, 1);
  expect(reviewOf(workspace, id).git).toMatchObject({
    commits: [{ id: git.commits[0].id }],
    squashes: false,
  });
  expect((await turn("Later", 40, "--continue", id)).git.squashes).toBe(true);

  await commit(workspace, await rewind(workspace, { id }, 1), toGit);
  expect(project.sh("git rev-parse HEAD").trim()).toBe(git.commits[0].id);
  expect(subjects()).not.toContain("Bad");
});

test("what can land is not listed as outside the transaction", async () => {
  const { project } = repository();
  const script = `git checkout -qb work && ${TWO_COMMITS} && git config branch.work.remote origin`;
  const { id } = await project.run(script);
  expect((await project.cli(["show", id])).stdout).not.toMatch(/Outside|not applied/);
});

test("a tag of the same name does not change which branch the commits land on", async () => {
  const { project, git, subjects, workspace } = repository();
  const held = await project.run(`git checkout -qb v2 && ${TWO_COMMITS} && git tag v2`);
  await commit(workspace, held, toGit);
  expect(git("symbolic-ref HEAD")).toBe("refs/heads/v2");
  expect(subjects().slice(0, 2)).toEqual(["Two", "One"]);
});
