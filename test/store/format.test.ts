import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { restore } from "../../src/engine/decisions";
import { reviewOf } from "../../src/engine/review";
import { listTransactions } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import { migrate } from "../../src/migration/migrate";
import { recoverWorkspace } from "../../src/routes/recovery";
import { file, hold } from "../commit/support/trees";
import { Project, snapshot } from "../support/project";

const FIXTURE = join(import.meta.dirname, "../fixtures/store-format-1");

describe("a store of format 1", () => {
  /** The fixture's workspace was killed in a commit of `halfwy`, with `notes.txt` already replaced. */
  async function open() {
    const project = new Project();
    const { folder } = project.workspace().store;
    fs.cpSync(join(FIXTURE, "project"), project.root, { recursive: true });
    project.sh("find . -type f -exec chmod 644 {} +");
    // A workspace's folder is named after its path, which differs from test to test.
    fs.cpSync(join(FIXTURE, "store"), folder, { recursive: true });
    fs.copyFileSync(join(FIXTURE, "format.json"), join(project.stateFolder, "format.json"));
    const workspace = project.workspace();
    await migrate(workspace);
    return { project, workspace, recovered: await recoverWorkspace(workspace) };
  }

  test("is recovered and read", async () => {
    const { project, workspace, recovered } = await open();
    expect(recovered.write).toEqual({ transaction: "halfwy", outcome: "rolled-back", kept: [] });
    expect(project.snapshot()).toEqual({ "done.txt": file("after\n"), "notes.txt": file("one\n") });
    const { transactions, damaged } = listTransactions(workspace);
    expect(damaged).toEqual([]);
    expect(Object.fromEntries(transactions.map(({ id, state }) => [id, state]))).toEqual({
      landed: "committed",
      waitng: "pending",
      turned: "discarded",
      halfwy: "pending",
    });
    expect(reviewOf(workspace, "waitng")).toMatchObject({
      changes: expect.arrayContaining([
        expect.objectContaining({ kind: "rename", from: "notes.txt", path: "docs/notes.txt" }),
      ]),
      effects: [{ kind: "read", path: "done.txt" }],
      settings: { "storage.keepDays": 90 },
    });
    expect(workspace.store.audit.entries().map(({ event }) => event)).toContain("committed");
  });

  test("commits, undoes and restores, with its digests unchanged", async () => {
    const { project, workspace } = await open();
    await commit(workspace, reviewOf(workspace, "waitng"));
    await undo(workspace, { id: "landed" });
    await commit(workspace, await restore(workspace, { id: "turned" }));
    expect(project.snapshot()).toEqual({
      "done.txt": file("before\n"),
      docs: "folder",
      "docs/notes.txt": file("one\n"),
      latest: "-> docs/notes.txt",
      "run.sh": file("echo hello\n", 0o755),
      "idea.txt": file("an idea\n"),
    });
  });
});

test("a store of a newer format is refused untouched, also by a process that is already running", async () => {
  const project = new Project();
  const workspace = project.workspace();
  const { id } = await hold(workspace, { a: file("a\n") });
  fs.writeFileSync(join(project.stateFolder, "format.json"), '{"format":3,"more":true}');
  const before = snapshot(project.temp);

  await expect(commit(workspace, { id })).rejects.toThrow(/has format 3.*Update Anteroom/);
  for (const args of [["list"], ["run", "--", "touch", "b"]])
    expect(await project.cli(args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("has format 3"),
    });
  expect(snapshot(project.temp)).toEqual(before);
});

test("a damaged format file is reported with its way out", async () => {
  const project = new Project();
  const { id } = await hold(project.workspace(), { a: file("a\n") });
  fs.writeFileSync(join(project.stateFolder, "format.json"), "");
  expect(() => project.workspace()).toThrow(/format\.json is damaged.*delete that file/);
  fs.rmSync(join(project.stateFolder, "format.json"));
  expect(await commit(project.workspace(), { id })).toMatchObject({ state: "committed" });
});

test("everything in the store is for its owner alone", async () => {
  const project = new Project({ a: "old\n" });
  fs.mkdirSync(project.stateFolder, { mode: 0o755 });
  const workspace = project.workspace();
  await configure(workspace, "storage.keepDays", 7);
  await undo(workspace, await commit(workspace, await hold(workspace, { a: file("new\n", 0o777) })));
  const paths = ["", ...Object.keys(snapshot(project.stateFolder))];
  expect(paths.length).toBeGreaterThan(15);
  expect(paths.filter((path) => fs.statSync(join(project.stateFolder, path)).mode & 0o077)).toEqual([]);
});
