import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { restore } from "../../src/engine/decisions";
import { bringHere, editProposal, resolveConflict, viewConflict } from "../../src/engine/reviewer-edits";
import { undo } from "../../src/engine/undo";
import { StagingSession } from "../../src/routes/staging/session";
import { lines } from "../commit/support/trees";
import { LiveShell } from "../support/live-shell";
import { open, refusal, write } from "./support";

const EMPTY_COMMIT = "git commit -q --allow-empty -m more";

describe("work held on a branch", () => {
  test("is a conflict on another, which names both, until it is brought here", async () => {
    const { project } = open({ a: "1\n" }, { git: true });
    project.sh("git checkout -qb feature/a");
    const { id, branch } = await project.run("echo 2 > a");
    project.sh("git checkout -q main");
    expect(branch).toBe("feature/a");
    expect(await project.json("commit", id)).toMatchObject({
      code: 3,
      state: "stale",
      conflicts: [{ path: ".", reason: expect.stringMatching(/feature\/a.*main/) }],
      error: { message: expect.stringMatching(/feature\/a.*main.*--here/) },
    });
    expect(project.read("a")).toBe("1\n");
    expect(await project.json("commit", id, "--here")).toMatchObject({ code: 0, branch: "main" });
    expect(project.read("a")).toBe("2\n");
  });

  test.each([
    ["a new branch from the same commit", "git checkout -qb new", undefined],
    ["a new branch that has moved on since", `git checkout -qb new && ${EMPTY_COMMIT}`, undefined],
    ["a new branch from later on its own", `${EMPTY_COMMIT} && git checkout -qb new`, undefined],
    ["its own branch under a new name", "git branch -m renamed", undefined],
    ["its own commit, detached", "git checkout -q --detach", undefined],
    ["another branch and back", "git checkout -q ahead && git checkout -q main", undefined],
    ["an older branch at the same commit", "git checkout -q twin", "twin"],
    ["an older branch that is ahead", "git checkout -q ahead", "ahead"],
    ["a new branch from another", "git checkout -qb new ahead", "new"],
    ["a new branch from an earlier commit", "git checkout -qb new HEAD~", "new"],
    ["an earlier commit, detached", "git checkout -q HEAD~", "a detached HEAD"],
  ])("on %s", async (_name, moves, elsewhere) => {
    const { project, offer, shown } = open({}, { git: true });
    project.sh(
      `${EMPTY_COMMIT} && git branch twin && git checkout -qb ahead && git commit -q --allow-empty -m theirs && git checkout -q main`,
    );
    const held = await offer(write("a", "a"));
    project.sh(moves);
    expect(await shown(held)).toMatchObject({ elsewhere, state: elsewhere ? "stale" : "pending" });
  });

  test("is known in a linked worktree, and before the first commit", async () => {
    const { project, offer, shown } = open();
    project.sh("git init -q");
    const held = await offer(write("a", "a"));
    project.sh(`${EMPTY_COMMIT} && git branch other && git worktree add -q ../linked -b linked`);
    expect(await shown(held)).toMatchObject({ branch: "main", state: "pending" });
    project.root = project.path("../linked");
    const { id } = await project.run("touch b");
    project.sh("git checkout -q other");
    expect(await project.json("commit", id)).toMatchObject({ code: 3, branch: "linked" });
  });

  test("stays waiting on a branch that already has all of it", async () => {
    const { project, workspace, offer, shown } = open({ a: "1\n" }, { git: true });
    project.sh("git checkout -qb other && echo 2 > a && git commit -qam two && git checkout -q main");
    const held = await offer(write("a", "2\n"));
    project.sh("git checkout -q other");
    expect(await shown(held)).toMatchObject({ state: "stale", digest: held.digest });
    expect(await bringHere(workspace, held)).toMatchObject({ state: "empty" });
  });

  test("is not undone on a branch that never had it", async () => {
    const { project, workspace, offer } = open({ a: "1\n" }, { git: true });
    project.sh("git branch other");
    const landed = await commit(workspace, await offer(write("a", "2\n")));
    project.sh("git commit -qam two && git checkout -q other");
    await expect(undo(workspace, landed)).rejects.toMatchObject(refusal("conflict", "main, and other"));
    project.sh("git checkout -q main");
    await undo(workspace, landed);
    expect(project.read("a")).toBe("1\n");
  });

  test("belongs where the user had gone before the agent began", async () => {
    const { project } = open({}, { git: true });
    project.sh("git branch other");
    const shell = await LiveShell.start(project, "copy");
    project.sh("git checkout -q other");
    await shell.review({ branch: "other" });
    await shell.do("touch a");
    expect(await shell.end()).toMatchObject({ state: "pending", branch: "other" });
  });
});

describe.each(["the reviewer's edit", "staging again"])(
  "%s, on a branch that has some of the work,",
  (way) => {
    test.each([
      ["another file", { a: lines({ 1: "agent" }) }],
      ["another part of the same file", { b: lines({ 1: "agent" }) }],
      [
        "both, beside a change of its own",
        { a: lines({ 1: "agent" }), b: lines({ 1: "agent", 30: "other" }) },
      ],
    ])("loses nothing in %s", async (_name, there) => {
      const { project, workspace, shown } = open({ a: lines(), b: lines() }, { git: true });
      project.sh("git checkout -qb other");
      project.write(there);
      project.sh("git commit -qam there && git checkout -q main");
      const session = new StagingSession(workspace, "agent");
      await session.stage(write("a", lines({ 1: "agent" })));
      await session.stage(write("b", lines({ 1: "agent", 10: "agent too" })));
      const { id } = await session.submit("Edit both");

      project.sh("git checkout -q other");
      await shown({ id });
      const edited = Buffer.from((await session.read("b")).bytes)
        .toString()
        .replace("line 20\n", "again\n");
      if (way === "staging again") await session.stage(write("b", edited));
      else await editProposal(workspace, { id }, "b", Buffer.from(edited));
      await session.close();

      project.sh("git checkout -q main");
      await commit(workspace, await shown({ id }));
      expect([project.read("a"), project.read("b")]).toEqual([
        lines({ 1: "agent" }),
        lines({ 1: "agent", 10: "agent too", 20: "again" }),
      ]);
    });
  },
);

test.each([
  ["workspace", "user"],
  ["proposal", "agent"],
] as const)("keeping the %s's side of a conflict keeps the clean lines of both", async (side, winner) => {
  const { project, workspace, offer, shown } = open({ a: lines() });
  const held = await offer(write("a", lines({ 1: "agent", 20: "clean" })));
  project.write({ a: lines({ 1: "user", 40: "mine" }) });
  const stale = await shown(held);
  await commit(
    workspace,
    await resolveConflict(workspace, stale, "a", viewConflict(workspace, stale, "a").inWorkspace, side),
  );
  expect(project.read("a")).toBe(lines({ 1: winner, 20: "clean", 40: "mine" }));
});

test("a review that the reviewer has edited back to nothing can be restored", async () => {
  const { project, workspace, offer } = open({ a: "1\n" });
  const held = await offer(write("a", "2\n"));
  expect(await editProposal(workspace, held, "a", Buffer.from("1\n"))).toMatchObject({ state: "discarded" });
  await commit(workspace, await restore(workspace, held));
  expect(project.read("a")).toBe("2\n");
});
