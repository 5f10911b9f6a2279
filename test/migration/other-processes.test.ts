import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { launcherTarget, writeLaunchers } from "../../src/agents/connect/launchers";
import { listTransactions } from "../../src/engine/status";
import { EngineApi } from "../../src/extension/worker/api";
import { migrate } from "../../src/migration/migrate";
import { Claim } from "../../src/store/claim";
import { UnsavedBuffers } from "../../src/store/unsaved-buffers";
import { callsOf, isWrite } from "../commit/support/door";
import { CLI, Project, snapshot } from "../support/project";
import { unpack } from "./fixtures";

// Claims have not changed since format 1, so one of this process stands for a process of the older version.

/** A state folder of format 1 with two workspaces. */
function twoWorkspaces() {
  const project = new Project();
  const { answers } = unpack("session-killed", project.root, project.stateFolder);
  const other = join(project.temp, "other");
  const { ids, answers: otherAnswers } = unpack("conversation", other, project.stateFolder);
  const name = fs
    .readdirSync(join(project.stateFolder, "workspaces"))
    .find((each) => each.startsWith("other"));
  const otherStore = join(project.stateFolder, "workspaces", name);
  const claim = (folder: string) => new Claim(join(otherStore, folder));
  const format = () => JSON.parse(fs.readFileSync(join(project.stateFolder, "format.json"), "utf8")).format;
  return { project, answers, other, otherAnswers, otherStore, ids, claim, format };
}

const idsOf = (list) => list.map(({ id }) => id);

describe("while the older version is at work in any workspace, nothing is changed", () => {
  test.each([
    ["running a command", () => "shadows/mount-1/lock"],
    ["waiting for a decision", (ids) => `transactions/${ids.waiting}/listeners`],
    ["writing", () => "lock"],
  ])("%s", async (what, folderOf) => {
    const { project, answers, other, ids, claim } = twoWorkspaces();
    const older = claim(folderOf(ids));
    const before = snapshot(project.temp);
    const { code, stdout, stderr } = await project.cli(["list"]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr.trimEnd().split("\n")).toEqual([
      expect.stringMatching(`older version.*process ${process.pid}.*${what}.* in ${other}\\.`),
    ]);
    expect(snapshot(project.temp)).toEqual(before);

    older[Symbol.dispose]();
    expect(idsOf(await project.json("list"))).toEqual(idsOf(answers.list));
  });

  test("and an editor window opens the folder by itself once that has ended", async () => {
    const { project, answers, claim } = twoWorkspaces();
    vi.stubEnv("ANTEROOM_HOME", project.stateFolder);
    const editor = {
      snapshotChanged: vi.fn(),
      reviewsChanged() {},
      notify() {},
      logError() {},
      progress() {},
    };
    const window = new EngineApi(() => editor);
    onTestFinished(() => window.closeAll());
    const older = claim("shadows/copy-1/lock");
    await expect(window.open(project.root)).rejects.toThrow(/older version/);
    older[Symbol.dispose]();
    await expect
      .poll(() => idsOf(editor.snapshotChanged.mock.lastCall?.[1].held ?? []))
      .toEqual(idsOf(answers.list));
  });
});

test("an open window of the older version, or a session whose work is decided, holds nothing up", async () => {
  const { project, ids, claim, format } = twoWorkspaces();
  using _window = new UnsavedBuffers(project.stateFolder);
  using _session = claim(`transactions/${ids.written}/listeners`);
  const briefWrite = claim("lock");
  const migrating = migrate(project.workspace());
  expect(format()).toBe(1);
  briefWrite[Symbol.dispose]();
  await migrating;
  expect(format()).toBe(2);
});

test("a run that began just as the format changed keeps its own workspace as it is", async () => {
  const { project, other, otherStore, claim } = twoWorkspaces();
  await migrate(project.workspace());
  using _run = claim("shadows/copy-1/lock");
  const before = snapshot(otherStore);
  expect(await project.json("-C", other, "list")).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining("older version") },
  });
  expect(snapshot(otherStore)).toEqual(before);
});

test("a workspace that is away, or another user's, holds up no other, and is migrated when it is back", async () => {
  const { project, answers, other, otherAnswers, otherStore } = twoWorkspaces();
  project.isOrdinaryUser = true;
  fs.renameSync(other, `${other}-away`);
  fs.chmodSync(otherStore, 0);
  expect(idsOf(await project.json("list"))).toEqual(idsOf(answers.list));
  fs.renameSync(`${other}-away`, other);
  fs.chmodSync(otherStore, 0o700);
  expect(await project.json("-C", other, "list")).toMatchObject(otherAnswers.list);
});

test("several processes may start at once", async () => {
  const { project, other, otherAnswers } = twoWorkspaces();
  const lists = await Promise.all([1, 2, 3].map(() => project.json("-C", other, "list")));
  expect(lists).toMatchObject([1, 2, 3].map(() => otherAnswers.list));
});

test("connected agents are led to the version that can read the store", async () => {
  const { project } = twoWorkspaces();
  writeLaunchers(project.stateFolder, join(project.temp, "older-version"));
  await project.json("list");
  expect(launcherTarget(project.stateFolder)).toBe(CLI);
});

test("nothing is migrated from inside a guarded run", async () => {
  const { project } = twoWorkspaces();
  const before = snapshot(project.temp);
  expect(await project.cli(["list"], { env: { ANTEROOM_RUN: "1" } })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("inside a guarded run"),
  });
  expect(snapshot(project.temp)).toEqual(before);
});

test("a store is migrated although its format file has been deleted", async () => {
  const { project, answers } = twoWorkspaces();
  fs.rmSync(join(project.stateFolder, "format.json"));
  expect(idsOf(await project.json("list"))).toEqual(idsOf(answers.list));
});

test("a store takes no write before it is migrated, and afterwards the check costs a few calls", async () => {
  const workspace = twoWorkspaces().project.workspace();
  await expect(workspace.write(() => undefined)).rejects.toThrow(/yet to be upgraded/);
  await migrate(workspace);
  expect(listTransactions(workspace).transactions).toHaveLength(1);
  const calls = await callsOf(() => migrate(workspace));
  expect(calls.filter((call) => isWrite(call) || call.method === "list")).toEqual([]);
  expect(calls.length).toBeLessThan(6);
});
