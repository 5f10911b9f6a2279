import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { hashBytes } from "../../src/disk/read-state";
import { commit } from "../../src/engine/commit";
import { listTransactions } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import { Workspace } from "../../src/engine/workspace";
import { UnsavedBuffers } from "../../src/store/unsaved-buffers";
import { file, hold, lines } from "../commit/support/trees";
import { open, refusal, reviewing, write } from "./support";

test("edits that do not overlap are merged, and the merge is what gets reviewed", async () => {
  const { project, offer } = open({ a: lines() });
  const { id, digest } = await offer(write("a", lines({ 40: "agent" })));
  project.write({ a: lines({ 1: "user" }) });

  const merged = await project.json("commit", id);
  expect(merged).toMatchObject({ code: 3, state: "pending" });
  expect(merged.digest).not.toBe(digest);
  expect(await project.json("commit", id, "--digest", digest)).toMatchObject({
    code: 3,
    digest: merged.digest,
  });
  expect(project.read("a")).toBe(lines({ 1: "user" }));

  expect(await project.json("commit", id, "--digest", merged.digest)).toMatchObject({
    code: 0,
    state: "committed",
  });
  expect(project.read("a")).toBe(lines({ 1: "user", 40: "agent" }));
});

test("a digest too short to name one content is refused", async () => {
  const { workspace, offer } = open();
  const { id, digest } = await offer(write("a", "a"));
  for (const short of ["", digest.slice(0, 2)])
    await expect(commit(workspace, { id, digest: short })).rejects.toMatchObject(
      refusal("invalid", "at least 8"),
    );
});

test("when one file of two conflicts, neither changes", async () => {
  const { project, workspace, offer, shown } = open({ a: "a\n", b: lines() });
  const held = await offer({ kind: "delete", path: "a" }, write("b", lines({ 5: "agent" })));
  project.write({ b: lines({ 5: "user" }) });
  const before = project.snapshot();
  await expect(commit(workspace, held)).rejects.toMatchObject(
    refusal("conflict", "b (both sides changed line 5)"),
  );
  expect(project.snapshot()).toEqual(before);
  expect(await shown(held)).toMatchObject({ state: "stale", conflicts: [{ path: "b" }] });
});

test("an edit of the same size and time is noticed", async () => {
  const { project, workspace, offer } = open({ a: "one\n" });
  const pinTime = () => fs.utimesSync(project.path("a"), 1e9, 1e9);
  pinTime();
  const held = await offer(write("a", "two\n"));
  project.write({ a: "uno\n" });
  pinTime();
  await expect(commit(workspace, held)).rejects.toMatchObject(refusal("conflict"));
  expect(project.read("a")).toBe("uno\n");
});

test.each([
  ["deleted", { "d/a": "old\n" }, write("d/a", "new\n"), "rm d/a", "d/a"],
  ["renamed", { "d/a": "old\n" }, write("d/a", "new\n"), "mv d/a d/b", "d/a"],
  [
    "renamed, although it is to move elsewhere",
    { a: "old\n" },
    { kind: "move", from: "a", to: "b" } as const,
    "mv a c",
    "a",
  ],
  ["created too", {}, write("a", "new\n"), "echo mine > a", "a"],
  [
    "edited, although it is to go",
    { a: "old\n" },
    { kind: "delete", path: "a" } as const,
    "echo mine >> a",
    "a",
  ],
  ["made a folder", { a: "old\n" }, write("a", "new\n"), "rm a; mkdir a", "a"],
  ["left with a file for its folder", { "d/x": "" }, write("d/a", "new\n"), "rm -r d; touch d", "d/a"],
  ["binary, and changed too", { a: "\0old" }, write("a", Buffer.from("\0new")), "printf '\\0mine' > a", "a"],
])("a file that was %s is a named conflict", async (_name, files, edit, script, path) => {
  const { project, workspace, offer, shown } = open(files);
  const held = await offer(edit);
  project.sh(script);
  const before = project.snapshot();
  await expect(commit(workspace, held)).rejects.toMatchObject(refusal("conflict", path));
  expect(await shown(held)).toMatchObject({ state: "stale", conflicts: [{ path }] });
  expect(project.snapshot()).toEqual(before);
});

test.each([
  ["conflicts", lines({ 5: "other" }), "stale"],
  ["merges", lines({ 30: "other" }), "pending"],
  ["has the change already", lines({ 5: "agent" }), "empty"],
])("after a visit to a branch that %s, the proposal is what it was", async (_name, there, state) => {
  const { project, workspace, offer, shown } = open({ a: lines() }, { git: true });
  const held = await offer(write("a", lines({ 5: "agent" })));
  project.write({ a: there });
  project.sh("git switch -qc other && git commit -qam other");
  expect(await shown(held)).toMatchObject({ state });
  project.sh("git switch -q main");
  expect(await shown(held)).toMatchObject({ state: "pending", digest: held.digest, conflicts: [] });
  await commit(workspace, held);
  expect(project.read("a")).toBe(lines({ 5: "agent" }));
});

test("the user's edit and mode follow a file that the agent renames", async () => {
  const { project, workspace, offer, shown } = open({ a: lines() });
  const held = await offer({ kind: "move", from: "a", to: "d/b" }, write("d/b", lines({ 40: "agent" })));
  project.write({ a: lines({ 1: "user" }) });
  project.sh("chmod 600 a");
  await commit(workspace, await shown(held));
  expect(project.snapshot()).toEqual({ d: "folder", "d/b": file(lines({ 1: "user", 40: "agent" }), 0o600) });
});

test("a folder that is to go stays for the user's new file, and one that has gone is made again", async () => {
  const { project, workspace, offer, shown } = open({ "old/a": "a", "kept/b": "b" });
  const held = await offer({ kind: "delete", path: "old/a" }, write("kept/c", "c"));
  project.sh("printf mine > old/mine; chmod 644 old/mine; rm -r kept");
  await commit(workspace, await shown(held));
  expect(project.snapshot()).toEqual({
    old: "folder",
    "old/mine": file("mine"),
    kept: "folder",
    "kept/c": file("c"),
  });
});

test("a change to a file that the agent read is missing evidence", async () => {
  const { project, workspace, shown } = open({ api: "v1\n" });
  const read = {
    kind: "read",
    origin: "agent",
    summary: "Read api",
    path: "api",
    seen: hashBytes("v1\n"),
  } as const;
  const held = await hold(workspace, { ...project.snapshot(), client: file("uses v1\n") }, [read]);
  expect(JSON.stringify((await shown(held)).gate.missingEvidence)).not.toContain("api");
  project.write({ api: "v2\n" });
  expect(JSON.stringify((await shown(held)).gate.missingEvidence)).toContain("api");
});

describe("an unsaved buffer", () => {
  test("stops a commit and an undo of its file, for as long as it is unsaved", async () => {
    const { project, workspace, offer } = open({ a: "a", b: "b" });
    const held = await offer(write("a", "c"));
    using window = new UnsavedBuffers(project.stateFolder);
    for (const [act, text] of [
      [commit, "a"],
      [undo, "c"],
    ] as const) {
      window.publish([project.path("a")]);
      await expect(act(workspace, held)).rejects.toMatchObject(refusal("conflict", "unsaved changes in a"));
      expect(project.read("a")).toBe(text);
      window.publish([project.path("b")]);
      await act(workspace, held);
    }
  });

  test("counts from another process and through a symlink, until its window closes", async () => {
    const { project, workspace, offer } = open({ a: "a" });
    project.sh("ln -s project ../link");
    const held = await offer({ kind: "delete", path: "a" });
    const window = new UnsavedBuffers(project.stateFolder);
    window.publish([project.path("../link/a")]);
    expect(await project.json("commit", held.id)).toMatchObject({ code: 3, state: "pending" });
    window[Symbol.dispose]();
    expect(await commit(workspace, held)).toMatchObject({ state: "committed" });
  });
});

test("two projects with the same name and files keep their proposals apart", async () => {
  const { project, workspace, offer } = open({ "package.json": "{}", "../other/project/package.json": "{}" });
  const other = new Workspace(project.path("../other/project"), workspace.host, project.stateFolder);
  const held = await offer(write("package.json", "[]"));
  expect(listTransactions(other).transactions).toEqual([]);
  expect(() => other.tasks.resolve(held.id)).toThrow("has no transaction");
  await expect(offer(write(`${other.root}/package.json`, "[]"))).rejects.toMatchObject(refusal("denied"));
  await commit(workspace, held);
  expect([project.read("package.json"), project.read("../other/project/package.json")]).toEqual(["[]", "{}"]);
});

test("an edit that the workspace has for the moment goes along when the agent renames its file", async () => {
  const { project, workspace, shown, agentWrites, session } = await reviewing(
    { a: lines() },
    { a: lines({ 1: "first" }) },
  );
  project.write({ a: lines({ 1: "first" }) });
  await agentWrites({ a: lines({ 1: "first", 20: "second" }) });
  await session.stage({ kind: "move", from: "a", to: "b" });
  project.write({ a: lines() });
  await commit(workspace, await shown());
  expect(project.snapshot()).toEqual({ b: `644 ${lines({ 1: "first", 20: "second" })}` });
});
