import * as fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { disk } from "../../src/disk/disk";
import { hashBytes } from "../../src/disk/read-state";
import { commit } from "../../src/engine/commit";
import { restore } from "../../src/engine/decisions";
import { undo } from "../../src/engine/undo";
import { LIMITS } from "../../src/model/limits";
import { propose } from "../../src/routes/staging/propose";
import { Machine } from "../commit/support/machine";
import { EVERY_CHANGE } from "../commit/support/scenarios";
import { file, hold, lines, withFolders, writeTree } from "../commit/support/trees";
import { open, refusal, write } from "./support";

test.each(["755", "600", "444"])("an edit keeps the mode %s", async (octal) => {
  const { project, workspace, offer } = open({ a: "old" });
  project.sh(`chmod ${octal} a`);
  await commit(workspace, await offer(write("a", "new")));
  expect(project.snapshot()).toEqual({ a: `${octal} new` });
});

test.runIf(process.getuid?.() === 0)("an edit by root keeps the owner", async () => {
  const { project, workspace, offer } = open({ a: "old" });
  fs.chownSync(project.path("a"), 1234, 5678);
  await commit(workspace, await offer(write("a", "new")));
  expect(fs.statSync(project.path("a"))).toMatchObject({ uid: 1234, gid: 5678 });
});

test("an edit through a symlink shows and changes the real path, and the link stays", async () => {
  const { project, workspace, offer, shown } = open({ "real/a": "old" });
  project.sh("ln -s real/a link");
  const held = await offer(write("link", "new"));
  expect((await shown(held)).changes).toMatchObject([{ path: "real/a" }]);
  await commit(workspace, held);
  expect(project.snapshot()).toMatchObject({ link: "-> real/a" });
  expect(project.read("real/a")).toBe("new");
});

test("a hard link splits, and a finding says so beforehand", async () => {
  const { project, workspace, offer, shown } = open({ a: "old" });
  project.sh("ln a b");
  const held = await offer(write("a", "new"));
  expect((await shown(held)).findings).toMatchObject([
    { path: "a", message: expect.stringMatching(/hard link/i) },
  ]);
  await commit(workspace, held);
  expect([project.read("a"), project.read("b")]).toEqual(["new", "old"]);
});

test("a hard-linked file that is renamed has that finding too", async () => {
  const { project, offer, shown } = open({ a: "old" });
  project.sh("ln a b");
  const { findings } = await shown(await offer({ kind: "move", from: "a", to: "c" }));
  expect(findings.map(({ rule }) => rule)).toContain("hard-link-split");
});

test.each([true, false])(
  "a move to another case is made and undone (case ignored: %s)",
  async (ignoresCase) => {
    const before = withFolders({ "a.md": file("a"), "docs/b": file("b") });
    const machine = Machine.with(before, { ignoresCase });
    const held = await propose(machine.workspace, { agent: "agent", request: null }, [
      { kind: "move", from: "a.md", to: "A.md" },
      { kind: "move", from: "docs", to: "Docs" },
    ]);
    await commit(machine.workspace, held);
    expect(machine.tree()).toEqual(withFolders({ "A.md": file("a"), "Docs/b": file("b") }));
    await undo(machine.workspace, held);
    expect(machine.tree()).toEqual(before);
  },
);

test("editor settings are judged alike in any spelling", async () => {
  const { offer, shown } = open();
  const rulesFor = async (path: string) =>
    (await shown(await offer(write(path, '{"chat.tools.autoApprove": true}\n')))).findings.map(
      ({ rule }) => rule,
    );
  const usual = await rulesFor(".vscode/settings.json");
  expect(usual).not.toEqual([]);
  expect(await rulesFor(".VSCode/settings.json")).toEqual(usual);
});

test("code replaced by a placeholder draws a warning", async () => {
  const code = Array.from({ length: 200 }, (_, index) => `export const value${index} = ${index};\n`);
  const { offer, shown } = open({ "a.ts": code.join("") });
  const held = await offer(write("a.ts", `${code.slice(0, 5).join("")}// ... rest of the code\n`));
  expect((await shown(held)).findings).toContainEqual(
    expect.objectContaining({ severity: "warn", path: "a.ts" }),
  );
});

test.each([
  ["a nested repository", "git init -q inner"],
  [
    "a submodule",
    "git clone -q . ../origin && git -c protocol.file.allow=always submodule add -q $PWD/../origin inner",
  ],
  ["a linked worktree", "git worktree add -q inner"],
  ["a folder with no git", "rm -rf .git && mkdir inner"],
])("a commit into %s changes its file and nothing of git's", async (_name, script) => {
  const { project, workspace, offer } = open({}, { git: true });
  project.sh(script);
  const before = project.snapshot();
  await commit(workspace, await offer(write("inner/a", "new")));
  expect(project.snapshot()).toEqual({ ...before, "inner/a": file("new") });
});

test("any name and any bytes are committed and undone", async () => {
  const { project, workspace } = open();
  const names = [
    "a b",
    '"q"',
    "new\nline",
    "日本語",
    "-rf",
    "x".repeat(255),
    "__proto__ ",
    "bad\udcff/\udc80",
  ];
  const goal = withFolders(Object.fromEntries(names.map((name) => [name, file("\x00\xff\x99\r\n")])));
  const held = await hold(workspace, { ...goal, "empty/folder": "folder" });
  await commit(workspace, held);
  expect(project.snapshot()).toEqual({ ...goal, empty: "folder", "empty/folder": "folder" });
  await undo(workspace, held);
  expect(project.snapshot()).toEqual({});
});

test("`show --patch` gives git apply every kind of change", async () => {
  const { project, workspace } = open();
  const merged = (side: "before" | "after") =>
    Object.assign({}, ...EVERY_CHANGE.map((scenario) => scenario[side]));
  const before = {
    ...merged("before"),
    "old name": file(lines()),
    image: file("\x00\x01"),
    crlf: file("a\r\nb"),
  };
  const after = {
    ...merged("after"),
    'né "w"': file(lines({ 9: "\x99" })),
    image: file("\x00\xff"),
    crlf: file("a\r\nc"),
    empty: file(""),
  };
  writeTree(project.root, before);
  const { id } = await hold(workspace, after);
  const child = project.start(["show", id, "--patch"]);
  fs.writeFileSync(project.path("../change.patch"), Buffer.concat(await child.stdout.toArray()));
  project.sh("umask 022 && git init -q && git apply ../change.patch");
  expect(project.snapshot({ git: false })).toEqual(after);
});

function lowerLimits(limits: Partial<Record<keyof typeof LIMITS, number>>) {
  const usual = { ...LIMITS };
  Object.assign(LIMITS, limits);
  onTestFinished(() => void Object.assign(LIMITS, usual));
}

test.each([
  ["a file too large", { bytesPerFile: 10 }],
  ["too many files", { filesPerTransaction: 1 }],
])("with %s, the work stays held and what fits can be committed", async (_name, limits) => {
  const { project, workspace, shown } = open();
  lowerLimits(limits);
  const held = await hold(workspace, { a: file("small"), b: file("more than ten bytes") });
  await expect(commit(workspace, held)).rejects.toMatchObject(refusal("denied", "b ("));
  const { restIn = "" } = await commit(workspace, held, { only: ["a"] });
  expect(project.snapshot()).toEqual({ a: file("small") });
  expect((await shown({ id: restIn })).changes).toMatchObject([{ path: "b" }]);
});

test("a patch past the limit is refused, and nothing is held", async () => {
  const { workspace, offer } = open();
  lowerLimits({ patchBytes: 10 });
  const patch = "--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+a\n";
  await expect(offer({ kind: "patch", patch })).rejects.toMatchObject(
    refusal("invalid", "limit of 10 bytes"),
  );
  expect(workspace.tasks.all()).toEqual([]);
});

test("a file too large to diff is never read whole, and never merged", async () => {
  const { project, workspace, shown } = open({ big: lines() });
  lowerLimits({ diffBytes: 100 });
  const wholeReads = vi.spyOn(disk, "read");
  const held = await hold(workspace, { big: file(lines({ 1: "agent" })) });
  await undo(workspace, await commit(workspace, held));
  const versions = [lines(), lines({ 1: "agent" })].map(hashBytes);
  expect(wholeReads.mock.calls.filter(([path]) => versions.some((end) => path.endsWith(end)))).toEqual([]);
  wholeReads.mockRestore();

  project.write({ big: lines({ 40: "user" }) });
  await restore(workspace, held);
  expect((await shown(held)).conflicts).toMatchObject([
    { reason: expect.stringContaining("too large to merge") },
  ]);
});
