import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { editBytes } from "../../src/cli/editor";
import { EditableHunk } from "../../src/diff/edit-hunk";
import { diffChange } from "../../src/diff/file-diff";
import { setUnticked } from "../../src/engine/marks";
import type { Workspace } from "../../src/engine/workspace";
import { bytes, numbered, spell } from "../diff/samples";
import { MemoryBlobs } from "../support/deltas";
import { Project } from "../support/project";
import { hasTerminal, onTerminal } from "../support/terminal";

const pathsOf = ({ changes }: { changes: { path: string }[] }) => changes.map(({ path }) => path);
const editor = (script: string) => ({
  GIT_EDITOR: `edit() { sed '${script}' "$1" > "$1.new"; mv "$1.new" "$1"; }; edit`,
});

/** Holds a change of the file `a` from one text to another. */
async function changing(before: string, after: string, more = "") {
  const project = new Project({ a: before, "../after": after });
  return { project, ...(await project.run(`cp '${project.path("../after")}' a; ${more}`)) };
}

test("--only and --except take globs, a path that exists is no glob, and a discarded part can be restored", async () => {
  const project = new Project();
  const { id } = await project.run(
    "mkdir -p 'app/[id]' app/i; for f in 'app/[id]/page.js' 'app/[id]/x.css' app/i/page.js app/i/a.md b.md c; do echo $f > \"$f\"; done",
  );
  expect(await project.json("commit", id, "--except", "*.mdd")).toMatchObject({ code: 2 });
  const { stderr, ...held } = await project.json("discard", "--only", "*.md");
  expect(pathsOf(held)).toEqual(["app/[id]/page.js", "app/[id]/x.css", "app/i/page.js", "c"]);
  expect(pathsOf(await project.json("commit", "--only", "app/[id]/page.js"))).toEqual(["app/[id]/page.js"]);
  expect(pathsOf(await project.json("commit", "--except", "app/[id]/*"))).toEqual(["app/i/page.js", "c"]);
  const [, part] = /anteroom restore (\w+)/.exec(stderr) ?? [];
  await project.json("restore", part);
  expect(pathsOf(await project.json("commit", part))).toEqual(["app/i/a.md", "b.md"]);
});

test("commit -p takes, splits, edits and leaves hunks, and never offers what is unticked", async () => {
  const changes = { 2: "two\n", 5: "five\n", 20: "twenty\n", 30: "thirty\n", 40: "forty\n" };
  const { project, ...held } = await changing(numbered(50), numbered(50, changes), "touch b c");
  await setUnticked(project.workspace(), held, [{ path: "a", hunks: [2] }], true);
  const { code, stderr } = await project.cli(["commit", "-p"], {
    input: "s\ny\nk\nn\ny\ne\nn\ny\nq\n",
    env: editor("s/twenty/XX/"),
  });
  expect([code, stderr]).toEqual([0, expect.not.stringContaining("thirty")]);
  expect(["a", "b", "c"].map((path) => project.read(path))).toEqual([
    numbered(50, { 5: "five\n", 20: "XX\n" }),
    "",
    undefined,
  ]);
  const rest = (await project.cli(["diff"])).stdout;
  expect(rest.match(/^\+.*/gm)).toEqual(["+two", "+thirty", "+forty"]);
});

test.each([
  [
    "a\r\nb\r\n\x99",
    "a\r\nB\r\n\x99",
    (draft: string) => draft.replace("+B", "+X\n+Y"),
    "a\r\nX\r\nY\r\n\x99",
  ],
  ["a\nb", "a\nB", (draft: string) => draft.replace("-b", " b"), "a\nb\nB"],
  [
    "a\n\nb\n",
    "a\n\nB\n",
    (draft: string) => draft.replace(/ +$/gm, "").replaceAll("\n", "\r\n"),
    "a\n\nB\n",
  ],
  ["a\nb\n", "a\nB\n", (draft: string) => draft.replace(" a", " other"), undefined],
  ["a\nb\n", "a\nB\n", () => "", undefined],
])("an edited hunk of %j changes no other byte, or is refused", (before, after, edit, expected) => {
  const blobs = new MemoryBlobs();
  const [delta] = blobs.deltas({ a: [bytes(before), bytes(after)] });
  const [{ lines }] = diffChange({ ...delta, kind: "modify" }, blobs.read).hunks;
  const hunk = new EditableHunk(bytes(before), bytes(after), lines);
  const result = () => spell(hunk.fileAfter(bytes(edit(spell(hunk.draft)))));
  if (expected === undefined) expect(result).toThrow("does not fit");
  else expect(result()).toBe(expected);
});

test("a conflict shows both sides, and is resolved by a side or in the editor, with the workspace untouched", async () => {
  const { project, id } = await changing(
    numbered(20),
    numbered(20, { 2: "agent\n", 18: "clean\n" }),
    "echo agent > b",
  );
  const mine = numbered(20, { 2: "mine\n" });
  project.write({ a: mine, b: "mine\n" });
  const { stdout } = await project.cli(["show"]);
  expect(stdout).toMatch(/line 1\n<<<<<<< workspace.*\nmine\n=======\nagent\n>>>>>>> proposal.*\nline 3\n/);
  expect(stdout).toContain(`anteroom resolve ${id} a --mine`);

  const unfinished = await project.cli(["resolve", "b", "--edit"], { env: editor("s/agent/typed/") });
  expect(unfinished.code).toBe(3);
  expect(readFileSync(/kept at (.*)/.exec(unfinished.stderr)?.[1] ?? "", "utf8")).toContain("typed");
  await project.cli(["resolve", "b", "--edit"], { env: editor("/^[<=>]/d") });
  expect(await project.json("resolve", id, "a", "--mine")).toMatchObject({ state: "pending", conflicts: [] });
  expect(project.read("a")).toBe(mine);
  await project.json("commit");
  expect([project.read("a"), project.read("b")]).toEqual([
    numbered(20, { 2: "mine\n", 18: "clean\n" }),
    "mine\nagent\n",
  ]);
});

test("what is typed into a conflict is merged with what the workspace gains meanwhile", async () => {
  const { project } = await changing(numbered(20), numbered(20, { 2: "agent\n" }));
  project.write({ a: numbered(20, { 2: "mine\n" }) });
  const { GIT_EDITOR } = editor("/^[<=>]/d");
  const env = { GIT_EDITOR: `echo later >> '${project.path("a")}'; ${GIT_EDITOR}` };
  expect(await project.cli(["resolve", "a", "--edit"], { env })).toMatchObject({ code: 0 });
  await project.json("commit");
  expect(project.read("a")).toBe(`${numbered(20, { 2: "mine\nagent\n" })}later\n`);
});

test("the editor gets the path of its file as it is, whatever a shell would make of it", () => {
  const project = new Project();
  const store = { folder: join(project.temp, '$HOME `x` "it\'s"') };
  mkdirSync(store.folder);
  vi.stubEnv("GIT_EDITOR", editor("s/old/new/").GIT_EDITOR);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(String(editBytes({ root: project.root, store } as Workspace, "a.js", bytes("old\n")))).toBe("new\n");
});

test("a commit shows what a merge has changed, and on a terminal asks whether to go on", async () => {
  const { project } = await changing(numbered(20), numbered(20, { 2: "agent\n" }));
  project.write({ a: numbered(20, { 18: "pulled\n" }) });
  expect(await project.cli(["commit"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("+pulled"),
  });
  if (!hasTerminal) return;
  project.write({ a: numbered(20, { 18: "again\n" }) });
  expect(await onTerminal(project, "commit", "y")).toMatchObject({
    code: 0,
    wasAsked: true,
    output: expect.stringContaining("+again"),
  });
  expect(project.read("a")).toBe(numbered(20, { 2: "agent\n", 18: "again\n" }));
});
