import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { undo } from "../../src/engine/undo";
import { file, hold } from "../commit/support/trees";
import { Project, snapshot } from "../support/project";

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
