import { describe, expect, test } from "vitest";
import { applyDeltas } from "../../src/commit/apply";
import { disk } from "../../src/disk/disk";
import { exists } from "../../src/disk/files";
import { commit } from "../../src/engine/commit";
import { undo } from "../../src/engine/undo";
import { messageOf } from "../../src/model/errors";
import { ABSENT, DIRECTORY } from "../../src/model/file-state";
import { propose } from "../../src/routes/staging/propose";
import { Project } from "../support/project";
import { callsOf, intercepting } from "./support/door";
import { Machine, ROOT } from "./support/machine";
import { commitOf, stageScenario } from "./support/scenarios";
import { file, hold, readTree, writeTree } from "./support/trees";

const write = (project: Project, path: string) =>
  propose(project.workspace(), { agent: "agent", request: null }, [
    { kind: "write", path, content: "new\n" },
  ]);
const DENIED = { code: "denied" };

describe("a folder that becomes a symlink before any call of a commit", () => {
  const OUTSIDE = "/home/outside";
  // The outside has the same names and bytes, so no check of content can tell it from the workspace.
  const inner = { edited: file("old\n"), deleted: file("doomed\n") };
  const before = { "d/edited": inner.edited, "d/deleted": inner.deleted };

  test.each([
    { what: "edits", after: { "d/edited": file("new\n"), "d/created": file("fresh\n") }, folder: "d" },
    { what: "empties", after: {}, folder: "d" },
    {
      what: "makes",
      after: { ...before, "new/created": file("fresh\n"), "new/edited": file("new\n") },
      folder: "new",
    },
  ])("leaves the outside as it was, when the commit $what that folder", async ({ after, folder }) => {
    const { ready, act } = await stageScenario(commitOf("", before, after));
    writeTree(OUTSIDE, inner);
    const healthy = Machine.from(ready);
    for (const { index, method } of await callsOf(() => act(healthy))) {
      const machine = Machine.from(ready);
      const swap = () => {
        if (exists(`${ROOT}/${folder}`)) disk.rename(`${ROOT}/${folder}`, "/home/moved");
        disk.symlink(OUTSIDE, `${ROOT}/${folder}`);
      };
      await intercepting(
        (call) => call.index === index && swap(),
        () => act(machine),
      ).catch(messageOf);
      expect(readTree(OUTSIDE), `before call ${index}, ${method}`).toEqual(inner);
    }
  });
});

describe("a symlink swapped in after review", () => {
  test.each([
    ["../outside", /leads outside the workspace through the symlink d/],
    [".git", /leads into a git directory through the symlink d/],
  ])("to %s is denied, for a commit and for an undo", async (target, message) => {
    const project = new Project({ "d/a": "old\n", "../outside/a": "old\n", ".git/a": "old\n" });
    const workspace = project.workspace();
    const { id } = await write(project, "d/a");
    const expectDenied = async (act: typeof undo) => {
      project.sh(`mv d real && ln -s ${target} d`);
      await expect(act(workspace, { id })).rejects.toMatchObject({
        ...DENIED,
        message: expect.stringMatching(message),
      });
      expect(project.read("d/a")).toBe("old\n");
      project.sh("rm d && mv real d");
    };
    await expectDenied(commit);
    await commit(workspace, { id });
    await expectDenied(undo);
  });

  test("in place of the file itself is a conflict, and is not followed", async () => {
    const project = new Project({ a: "old\n", "../outside": "old\n" });
    const { id } = await write(project, "a");
    project.sh("rm a && ln -s ../outside a");
    await expect(commit(project.workspace(), { id })).rejects.toMatchObject({ code: "conflict" });
    expect(project.read("../outside")).toBe("old\n");
  });
});

test.each(["../outside/a", "d/../../outside/a", "link/a"])("a proposal for %s is denied", async (path) => {
  const project = new Project({ "d/a": "", "../outside/a": "old\n" });
  project.sh("ln -s ../outside link");
  await expect(write(project, path)).rejects.toMatchObject(DENIED);
});

const GIT_SPELLINGS = [
  ".git",
  ".Git",
  ".GIT",
  "sub/.git",
  ".git.",
  ".git ",
  "GIT~1",
  ".g\u200cit",
  ".git::$INDEX_ALLOCATION",
  "a\\.git",
];

test.each(GIT_SPELLINGS)("%j is denied by the rules, and by the commit itself", async (folder) => {
  const machine = Machine.with({});
  const { workspace } = machine;
  const { id, state } = await hold(workspace, { [`${folder}/hooks/x`]: file("run\n", 0o755) });
  expect(state).toBe("denied");
  await expect(commit(workspace, { id })).rejects.toMatchObject(DENIED);
  const deltas = [{ path: folder, before: ABSENT, after: DIRECTORY }];
  await expect(
    applyDeltas(workspace.store, deltas, { transaction: id, decisions: [] }),
  ).rejects.toMatchObject(DENIED);
  expect(machine.tree()).toEqual({});
});

test.each([
  ["a file that points to it", "git init -q --separate-git-dir meta"],
  ["a symlink to it", "git init -q && mv .git meta && ln -s meta .git"],
])("a git directory of another name is denied, when .git is %s", async (_name, script) => {
  const project = new Project();
  project.sh(script);
  const before = project.snapshot();
  await expect(
    commit(project.workspace(), await write(project, "meta/hooks/pre-commit")),
  ).rejects.toMatchObject(DENIED);
  expect(project.snapshot()).toEqual(before);
  await commit(project.workspace(), await write(project, "metadata"));
});

test("a git directory is no workspace to commit to", async () => {
  const project = new Project({}, { git: true });
  project.root = project.path(".git");
  await expect(commit(project.workspace(), await write(project, "hooks/pre-commit"))).rejects.toMatchObject(
    DENIED,
  );
});

test("names that only begin like .git are committed", async () => {
  const machine = Machine.with({});
  const goal = { ".github": "folder", ".github/a": file("a"), ".gitignore": file("b"), "x.git": file("c") };
  await commit(machine.workspace, await hold(machine.workspace, goal));
  expect(machine.tree()).toEqual(goal);
});
