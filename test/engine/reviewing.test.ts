import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { discard, restore } from "../../src/engine/decisions";
import { setUnticked } from "../../src/engine/marks";
import { editProposal, resolveConflict, viewConflict } from "../../src/engine/reviewer-edits";
import { proposeUndo, undo } from "../../src/engine/undo";
import type { Selection } from "../../src/model/change";
import { ABSENT } from "../../src/model/file-state";
import { recoverWorkspace } from "../../src/routes/recovery";
import { file, hold, lines } from "../commit/support/trees";
import { open, refusal, write } from "./support";

describe("a partial commit", () => {
  test("by path lands those files, and holds the rest as a new transaction", async () => {
    const { project, offer } = open({ old: lines() });
    const { id } = await offer(write("d/a", "a"), write("e/b", "b"), {
      kind: "move",
      from: "old",
      to: "new",
    });
    const { code, restIn, changes } = await project.json("commit", id, "--only", "d", "old");
    expect({ code, changes }).toMatchObject({ code: 0, changes: [{ path: "d/a" }, { path: "new" }] });
    expect(Object.keys(project.snapshot())).toEqual(["d", "d/a", "new"]);
    expect(await project.json("show", restIn)).toMatchObject({
      state: "pending",
      changes: [{ path: "e/b" }],
    });
  });

  test("by hunk lands those lines, and each part can be undone alone", async () => {
    const { project, workspace, offer } = open({ a: lines() });
    const held = await offer(write("a", lines({ 1: "x", 20: "y", 40: "z" })));
    await setUnticked(workspace, held, [{ path: "a", hunks: [1] }], true);
    const { id, restIn = "" } = await commit(workspace, held);
    expect(project.read("a")).toBe(lines({ 1: "x", 40: "z" }));
    await setUnticked(workspace, { id: restIn }, [{ path: "a" }], false);
    await commit(workspace, { id: restIn });
    await undo(workspace, { id });
    expect(project.read("a")).toBe(lines({ 20: "y" }));
  });

  test("leaves a conflict or a denial behind with the rest", async () => {
    const { project, workspace, offer, shown } = open({ b: "old\n" });
    const held = await offer(write("a", "a"), write("b", "new\n"), write(".git/x", "x"));
    project.write({ b: "mine\n" });
    const stale = await commit(workspace, held, { only: ["a"] });
    expect(await shown({ id: stale.restIn ?? "" })).toMatchObject({
      state: "stale",
      findings: expect.arrayContaining([expect.objectContaining({ severity: "deny" })]),
    });
    expect(Object.keys(project.snapshot())).toEqual(["a", "b"]);
  });

  test.each([
    [{ only: ["nothing"] }, "does not change nothing"],
    [{ only: [] }, "No change is chosen"],
    [{ only: ["f/inner"] }, "f becomes the folder of a chosen file"],
    [{ unticked: [{ path: "f", hunks: [0] }] }, "f becomes the folder of a chosen file"],
    [{ unticked: [{ path: "d/inner" }] }, "What is in d must go first"],
  ])("of %j is refused", async (part: { only?: string[]; unticked?: Selection }, message) => {
    const { project, workspace } = open({ a: "old\n", f: "a file\n", "d/inner": "in a folder\n" });
    const before = project.snapshot();
    const held = await hold(workspace, { a: file("new\n"), "f/inner": file("1"), d: file("2") });
    await setUnticked(workspace, held, part.unticked ?? [], true);
    await expect(commit(workspace, held, part)).rejects.toMatchObject(refusal("invalid", message));
    expect(project.snapshot()).toEqual(before);
  });

  test("includes a listed ignored file that is named", async () => {
    const { project, workspace, offer, shown } = open();
    const held = await offer(write("a", "a"));
    const after = { kind: "file", ...workspace.store.blobs.put(Buffer.from("built")), mode: 0o644 } as const;
    const leftOut = { ignored: [{ path: "out/x", before: ABSENT, after }], uncarried: [] };
    workspace.tasks
      .transaction(held.id)
      .task.note({ type: "left-out", transaction: held.id, leftOut, effects: [] });
    expect((await shown(held)).includable).toEqual(["out/x"]);
    const committed = await commit(workspace, held, { only: ["out/x"] });
    expect(project.snapshot()).toEqual({ out: "folder", "out/x": file("built") });
    await undo(workspace, committed);
    expect(project.snapshot()).toEqual({});
  });
});

describe("a reviewer's edit", () => {
  test("is a new revision that lands exactly, and the agent is told", async () => {
    const { project, workspace, offer } = open({ a: "0" });
    const held = await offer(write("a", "1"));
    const edited = await editProposal(workspace, held, "a", Buffer.from("2"));
    await expect(commit(workspace, held)).rejects.toMatchObject(
      refusal("conflict", "has changed since you reviewed"),
    );
    await commit(workspace, edited);
    expect(project.read("a")).toBe("2");
    expect(
      workspace.tasks
        .transaction(held.id)
        .task.untold()
        .map(({ text }) => text),
    ).toEqual(["The reviewer edited a", "Committed 1 file: a."]);
  });

  test("survives a later merge, and is judged by the rules", async () => {
    const { project, workspace, offer, shown } = open({ a: lines() });
    const held = await offer(write("a", lines({ 1: "agent" })));
    await editProposal(workspace, held, "a", Buffer.from(lines({ 1: "reviewer" })));
    project.write({ a: lines({ 40: "user" }) });
    await commit(workspace, await shown(held));
    expect(project.read("a")).toBe(lines({ 1: "reviewer", 40: "user" }));
    const other = await offer(write("b", "b"));
    expect(await editProposal(workspace, other, ".git/x", Buffer.from("x"))).toMatchObject({
      state: "denied",
    });
  });

  test("of a file that was to go keeps its mode and its folder", async () => {
    const { project, workspace } = open({ "d/secret": "old" });
    project.sh("chmod 600 d/secret");
    const held = await hold(workspace, {});
    const first = await editProposal(workspace, held, "d/secret", Buffer.from("new"));
    await commit(workspace, await editProposal(workspace, first, "d/more", Buffer.from("more")));
    expect(project.snapshot()).toEqual({
      d: "folder",
      "d/secret": file("new", 0o600),
      "d/more": file("more"),
    });
  });

  test.each(["../a", "/a", ""])("of %j is refused, and leaves the transaction sound", async (path) => {
    const { workspace, offer, shown } = open();
    const held = await offer(write("a", "a"));
    await expect(editProposal(workspace, held, path, Buffer.from("x"))).rejects.toMatchObject(
      refusal("invalid"),
    );
    expect(await shown(held)).toMatchObject({ revision: 1 });
  });
});

describe("a conflict", () => {
  async function conflicted() {
    const opened = open({ a: "base\n" });
    const held = await opened.offer(write("a", "agent\n"), write("b", "b"));
    opened.project.write({ a: "user\n" });
    await opened.shown(held);
    return { ...opened, held, view: viewConflict(opened.workspace, held, "a") };
  }

  test.each([
    ["workspace" as const, "user\n"],
    ["proposal" as const, "agent\n"],
    [Buffer.from("both\n"), "both\n"],
  ])("is resolved with %s, and undo brings the user's version back", async (resolution, text) => {
    const { project, workspace, held, view } = await conflicted();
    expect(Buffer.from(view.marked ?? []).toString()).toBe(
      "<<<<<<< workspace\nuser\n=======\nagent\n>>>>>>> proposal\n",
    );
    const resolved = await resolveConflict(workspace, held, "a", view.inWorkspace, resolution);
    expect(resolved).toMatchObject({ state: "pending", conflicts: [] });
    await commit(workspace, resolved);
    expect([project.read("a"), project.read("b")]).toEqual([text, "b"]);
    await undo(workspace, resolved);
    expect(project.read("a")).toBe("user\n");
  });

  test("is not resolved over an edit that the reviewer has not seen", async () => {
    const { project, workspace, held, view } = await conflicted();
    project.write({ a: "newer\n" });
    await expect(resolveConflict(workspace, held, "a", view.inWorkspace, "proposal")).rejects.toMatchObject(
      refusal("conflict", "changed in the workspace again"),
    );
  });
});

describe("undo", () => {
  test("keeps a later commit to the same file", async () => {
    const { project, workspace, offer } = open({ a: lines() });
    const first = await commit(workspace, await offer(write("a", lines({ 1: "A" }))));
    await commit(workspace, await offer(write("a", lines({ 1: "A", 40: "B" }))));
    await undo(workspace, first);
    expect(project.read("a")).toBe(lines({ 40: "B" }));
  });

  test("takes a later edit back to the old name", async () => {
    const { project, workspace, offer } = open({ a: lines() });
    const renamed = await commit(workspace, await offer({ kind: "move", from: "a", to: "d/b" }));
    project.write({ "d/b": lines({ 1: "user" }) });
    await undo(workspace, renamed);
    expect([Object.keys(project.snapshot()), project.read("a")]).toEqual([["a"], lines({ 1: "user" })]);
  });

  test("does not bring back a renamed file that the user has deleted since", async () => {
    const { project, workspace, offer } = open({ a: lines() });
    const renamed = await commit(workspace, await offer({ kind: "move", from: "a", to: "b" }));
    project.sh("rm b");
    await expect(undo(workspace, renamed)).rejects.toMatchObject(refusal("conflict", "b ("));
    expect(project.snapshot()).toEqual({});
  });

  test.each([
    ["a line added to a created file", "echo mine >> created", "created"],
    ["an edit of the same line", "echo mine > edited", "edited"],
    ["a new file at a deleted one's path", "echo mine > deleted", "deleted"],
  ])("writes nothing over %s, which can be resolved in a review", async (_name, script, path) => {
    const { project, workspace, offer, shown } = open({ edited: "old\n", deleted: "doomed\n" });
    const held = await offer(write("created", "fresh\n"), write("edited", "new\n"), {
      kind: "delete",
      path: "deleted",
    });
    await commit(workspace, held);
    project.sh(script);
    const before = project.snapshot();
    await expect(undo(workspace, held)).rejects.toMatchObject(refusal("conflict", `${path} (`));
    expect(project.snapshot()).toEqual(before);
    expect(await shown(held)).toMatchObject({ state: "committed" });

    const { id, conflicts } = await proposeUndo(workspace, held);
    expect(conflicts).toMatchObject([{ path }]);
    expect(await proposeUndo(workspace, held)).toMatchObject({ id });
    expect(project.snapshot()).toEqual(before);
    await resolveConflict(
      workspace,
      { id },
      path,
      viewConflict(workspace, { id }, path).inWorkspace,
      "workspace",
    );
    const { restIn = "" } = await commit(
      workspace,
      { id },
      { only: [path === "edited" ? "created" : "edited"] },
    );
    expect(await shown(held)).toMatchObject({ state: "committed" });
    await commit(workspace, { id: restIn });
    expect(await shown(held)).toMatchObject({ state: "undone" });
    const undone = { created: undefined, edited: "old\n", deleted: "doomed\n" };
    const kept = path === "created" ? "fresh\nmine\n" : "mine\n";
    for (const [each, text] of Object.entries({ ...undone, [path]: kept }))
      expect(project.read(each)).toBe(text);
    await undo(workspace, { id: restIn });
    expect(await shown(held)).toMatchObject({ state: "committed" });
  });

  test("that is refused prints only why, and --resolve prints the review to go on with", async () => {
    const { project, workspace, offer } = open({ a: "old\n" });
    const { id } = await commit(workspace, await offer(write("a", "new\n")));
    project.write({ a: "mine\n" });
    expect(await project.cli(["undo", id])).toMatchObject({ code: 3, stdout: "" });
    const reverse = await project.json("undo", id, "--resolve");
    expect(reverse).toMatchObject({ code: 0, state: "stale", conflicts: [{ path: "a" }] });
  });

  test("leaves a folder that holds the user's file", async () => {
    const { project, workspace, offer } = open();
    const held = await commit(workspace, await offer(write("d/a", "a")));
    project.write({ "d/mine": "mine" });
    await undo(workspace, held);
    expect(Object.keys(project.snapshot())).toEqual(["d", "d/mine"]);
  });
});

test("a committed file that the user deletes stays deleted after a restart", async () => {
  const { project, workspace, offer, shown } = open();
  const held = await commit(workspace, await offer(write("a", "a")));
  project.sh("rm a");
  await recoverWorkspace(project.workspace());
  await shown(held);
  await expect(commit(workspace, held)).rejects.toMatchObject(refusal("conflict", "already committed"));
  expect(project.snapshot()).toEqual({});
});

test("restore brings back what was discarded or undone, merged with the workspace, and nothing else", async () => {
  const { project, workspace, offer } = open({ a: lines() });
  const { id } = await offer(write("a", lines({ 1: "agent" })));
  for (const act of [restore, undo])
    await expect(act(workspace, { id })).rejects.toMatchObject(refusal("conflict", "is pending"));
  await discard(workspace, { id });
  await expect(commit(workspace, { id })).rejects.toMatchObject(refusal("conflict", "Restore it first"));
  project.write({ a: lines({ 40: "user" }) });
  await undo(workspace, await commit(workspace, await restore(workspace, { id })));
  expect(project.read("a")).toBe(lines({ 40: "user" }));
  await commit(workspace, await restore(workspace, { id }));
  expect(project.read("a")).toBe(lines({ 1: "agent", 40: "user" }));
});
