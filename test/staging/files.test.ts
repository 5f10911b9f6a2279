import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { disk } from "../../src/disk/disk";
import { commit } from "../../src/engine/commit";
import { reviewOf } from "../../src/engine/review";
import { refresh } from "../../src/engine/revise";
import { locateInRoots } from "../../src/routes/staging/roots";
import { type Files, Project } from "../support/project";
import { inProcess } from "./client";

function setUp(files: Files = {}, script = "true") {
  const project = new Project(files);
  project.sh(script);
  const agent = inProcess(project);
  const review = () => reviewOf(agent.workspace, agent.seen().id);
  return { project, ...agent, review, land: () => commit(agent.workspace, agent.seen()) };
}
const replace = (path: string, oldText = "a", newText = "b") => ({ path, oldText, newText });

test("modes, line endings, a BOM and legacy bytes stay", async () => {
  const files = {
    run: "a\n",
    key: "a\n",
    dos: "\ufeffa\r\nc\r\n",
    old: Uint8Array.of(0x61, 0x0a, 0x99, 0x0a),
  };
  const { project, ok, land } = setUp(files, "chmod 755 run; chmod 600 key");
  for (const path of ["run", "old"]) await ok("edit", replace(path));
  expect(await ok("read", { path: "dos" })).toBe("1\ta\n2\tc");
  await ok("write", { path: "dos", content: "b\nc\n" });
  await ok("write", { path: "key", content: "b\n" });
  await land();
  expect(project.snapshot()).toEqual({
    run: "755 b\n",
    key: "600 b\n",
    dos: "644 \xef\xbb\xbfb\r\nc\r\n",
    old: "644 b\n\x99\n",
  });
});

test.for([
  ["ln -s deep/er/f link", "link", "deep/er/f"],
  ['ln -s "$PWD/deep" link', "link/er/f", "deep/er/f"],
  ["ln -s ../project/deep/f link", "link", "deep/f"],
  ["ln -s deep/er hop; ln -s hop/../f link", "link", "deep/f"],
])("after `%s`, an edit of %s changes %s and keeps the link", async ([script, spelled, real]) => {
  const { project, ok, review, land } = setUp({ f: "a\n", "deep/f": "a\n", "deep/er/f": "a\n" }, script);
  const before = project.snapshot();
  await ok("edit", replace(spelled));
  expect(review().changes).toMatchObject([{ path: real, kind: "modify" }]);
  await land();
  expect(project.snapshot()).toEqual({ ...before, [real]: "644 b\n" });
  expect(project.read(spelled)).toBe("b\n");
});

test("no tool reaches outside the workspace or into .git", async () => {
  const { project, ok, refused, session } = setUp(
    { "../outside/s": "hidden\n", "sub/f": "a\n", "sub/.git/config": "hidden\n", ".git/config": "hidden\n" },
    "ln -s ../outside out; ln -s .git git-link; ln -s loop loop",
  );
  const paths = ["../outside/s", "sub/../sub/f", "out/s", project.path("../outside/s"), "~/.gitconfig"];
  for (const path of [...paths, ".git/config", ".Git/hooks/x", "sub/.git/config", "git-link/config"]) {
    const calls = {
      read: { path },
      list: { path },
      search: { path, pattern: "." },
      write: { path, content: "" },
      edit: replace(path, "hiden"),
      move: { from: path, to: "copy" },
      delete: { path },
    };
    for (const [tool, input] of Object.entries(calls)) expect(await refused(tool, input)).toContain("denied");
    expect(await refused("move", { from: "sub/f", to: path })).toContain("denied");
  }
  const copy = "diff --git a/.git/config b/c\nsimilarity index 100%\ncopy from .git/config\ncopy to c\n";
  expect(await refused("patch", { patch: copy })).toContain("denied");
  expect(await refused("delete", { path: "sub" })).toContain("holds a git repository");
  expect(await refused("delete", { path: "." })).toContain("the workspace itself");
  expect(await refused("read", { path: "loop" })).toContain("loop of symlinks");
  expect(await ok("search", { pattern: "hidden" })).toBe("Nothing matches.");
  expect(await ok("list", { depth: 5 })).toBe(
    "git-link -> .git\nloop -> loop\nout -> ../outside\nsub/\nsub/f",
  );
  expect(session.transaction()).toBeUndefined();
});

test("a symlink swapped in after staging lets nothing out", async () => {
  const { project, ok, refused, land } = setUp({ "d/f": "a\n", "../outside/f": "a\n" });
  await ok("edit", replace("d/f"));
  project.sh("rm -r d; ln -s ../outside d");
  expect(await refused("read", { path: "d/f" })).toContain("outside");
  await expect(land()).rejects.toMatchObject({ code: "denied" });
  expect(project.read("../outside/f")).toBe("a\n");
});

test("the rules see staged edits, and the agent hears only of denials", async () => {
  const long = Array.from({ length: 200 }, (_, at) => `export const v${at} = ${at};\n`).join("");
  const policy = '{"protectedPaths":["infra"]}';
  const { project, ok, review } = setUp(
    { a: "a\n", "long.js": long, ".anteroom/policy.json": policy },
    "ln a b",
  );
  await ok("edit", replace("a"));
  await ok("write", { path: "long.js", content: "export const v0 = 0;\n// ... rest of the code\n" });
  const settings = { path: ".VSCode/settings.json", content: '{"chat.tools.autoApprove": true}\n' };
  expect(await ok("write", settings)).not.toContain("rule");
  expect(await ok("write", { path: "infra/x", content: "x\n" })).toContain("A rule denies infra/x");
  await refresh(project.workspace(), review().id);
  const flagged = (path: string) => review().findings.filter((finding) => finding.path === path);
  expect(flagged("a")).toMatchObject([{ message: expect.stringContaining("link") }]);
  for (const path of ["long.js", settings.path])
    expect(flagged(path)).toContainEqual(expect.objectContaining({ severity: "warn" }));
});

test("a change of case, and a file and a folder that swap kinds", async () => {
  const { project, ok, land } = setUp({ "a.md": "text\n", file: "f\n", "folder/x": "x\n" });
  await ok("move", { from: "a.md", to: "A.md" });
  for (const path of ["file", "folder"]) await ok("delete", { path });
  for (const path of ["file/inner", "folder"]) await ok("write", { path, content: "new\n" });
  await land();
  expect(project.snapshot()).toEqual({
    "A.md": "644 text\n",
    file: "folder",
    "file/inner": "644 new\n",
    folder: "644 new\n",
  });
});

test("a refused edit stages nothing, and says why", async () => {
  const { ok, refused, review } = setUp({ a: "a\n", b: "b\n", "d/f": "" }, "mkfifo pipe");
  await ok("write", { path: "c", content: "c\n" });
  const { digest } = review();
  const patch = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n@@\n-other\n+x\n*** End Patch\n";
  const refusals: [string, object, string][] = [
    ["patch", { patch }, "b: "],
    ["write", { path: "a/x", content: "" }, "a is not a folder"],
    ["write", { path: "new/", content: "" }, "names a folder"],
    ["write", { path: "pipe", content: "" }, "pipe or device"],
    ["write", { path: "n".repeat(256), content: "" }, "longer than"],
    ["write", { path: "a" }, "content"],
    ["edit", { path: "a", newText: "x" }, "Give either"],
    ["move", { from: "a", to: "c" }, "already exists"],
    ["move", { from: "a", to: "new/" }, "names a folder"],
    ["move", { from: "d", to: "d/e" }, "into itself"],
    ["read", { path: "a", offset: 9 }, "only 1 line"],
  ];
  for (const [tool, input, why] of refusals) expect(await refused(tool, input)).toContain(why);
  expect(review().digest).toBe(digest);
  expect(review().effects.filter(({ kind }) => kind === "refusal")).toHaveLength(refusals.length);
});

test("edits that are taken back leave nothing, not even a folder", async () => {
  const notebook = `${JSON.stringify({ cells: [{ id: "x", cell_type: "markdown", metadata: {}, source: ["hi"] }], nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
  const { ok, refused, review } = setUp({ "n.ipynb": notebook });
  await ok("edit", { path: "n.ipynb", cellAction: "insert", cellType: "code", newText: "print(1)" });
  expect(await ok("read", { path: "n.ipynb" })).toContain('"print(1)"');
  await ok("write", { path: "x/y/z", content: "z\n" });
  await ok("move", { from: "x/y/z", to: "w/z" });
  await ok("delete", { path: "w/z" });
  await ok("edit", { path: "n.ipynb", cellAction: "delete", cellId: "cell-0" });
  expect(review()).toMatchObject({ state: "empty", changes: [] });
  expect(await refused("submit", { intent: "Nothing" })).toContain("Nothing is staged");
});

test("any series of edits lands as the agent last read it", async () => {
  const path = fc.constantFrom("a", "b", "d", "d/a", "d/e", "d/e/a");
  const call = fc.oneof(
    fc.tuple(fc.constant("write"), fc.record({ path, content: fc.constantFrom("1\n", "2\n") })),
    fc.tuple(fc.constant("move"), fc.record({ from: path, to: path })),
    fc.tuple(fc.constant("delete"), fc.record({ path })),
  );
  const property = fc.asyncProperty(fc.array(call, { minLength: 4, maxLength: 8 }), async (calls) => {
    const agent = setUp({ a: "a\n", "d/e/a": "e\n" });
    for (const [tool, input] of calls) await agent.call(tool, input);
    const look = async () =>
      `${await agent.ok("list", { depth: 9 })}\n${await agent.ok("search", { pattern: "." })}`;
    const staged = (await look()).replaceAll(" (staged)", "");
    if (agent.session.transaction()?.state === "open") await agent.land();
    expect((await look()).replace(/^From the review:.*?\n\n/s, "")).toBe(staged);
  });
  await fc.assert(property, { numRuns: 25 });
});

test("search honours ignore rules, and finds files by glob", async () => {
  const files = {
    ".gitignore": "out\n*.log\n",
    "out/a.js": "(x)\n",
    "a.log": "(x)\n",
    "src/a.ts": "(X)\n",
    bin: "(x)\0",
  };
  const { ok, refused } = setUp(files, "git init -q");
  await ok("write", { path: "mine.log", content: "(x)\n" });
  const query = { pattern: "(x)", literal: true, ignoreCase: true };
  expect(await ok("search", query)).toBe("mine.log:1:(x)\nsrc/a.ts:1:(X)");
  expect(await ok("search", { ...query, path: "out" })).toBe("out/a.js:1:(x)");
  expect(await ok("search", { glob: "*.{ts,js}" })).toBe("src/a.ts");
  expect(await ok("list")).toContain("out/ (ignored)");
  expect(await refused("search", { pattern: "(" })).toContain("set literal");
});

test("a pattern that would never finish is stopped", async () => {
  const { ok, refused } = setUp({ a: `${"a".repeat(100)}!\n` });
  expect(await refused("search", { pattern: "^(a+)+$" })).toContain("takes too long");
  expect(await ok("search", { pattern: "!" })).toContain("a:1:");
});

test("long results say where they stop", async () => {
  const { ok } = setUp({ many: "x\n".repeat(3000), wide: "y".repeat(50_000), image: Uint8Array.of(0, 1) });
  expect(await ok("read", { path: "many" })).toMatch(/2000\tx\n.*3,000 lines.*offset 2001/);
  expect(await ok("read", { path: "many", offset: 3000 })).toBe("3000\tx");
  expect(await ok("read", { path: "wide" })).toContain("[cut: the line has 50,000 characters]");
  expect(await ok("read", { path: "image" })).toBe("image is a binary file of 2 bytes.");
  expect(await ok("search", { pattern: "x" })).toMatch(/many:150:x\n\[Only the first 150/);
});

test("staging an edit looks at no other part of the workspace", async () => {
  const { project, ok } = setUp({ "src/a": "a\n", "src/sibling": "", "elsewhere/x": "" });
  const spies = (["stat", "list", "read", "chunks"] as const).map((name) => vi.spyOn(disk, name));
  onTestFinished(() => void vi.restoreAllMocks());
  await ok("edit", replace("src/a"));
  const touched = spies.flatMap((spy) => spy.mock.calls.map(([path]) => path));
  expect(touched).toContain(project.path("src/a"));
  expect(touched.filter((path) => /elsewhere|sibling/.test(path))).toEqual([]);
});

test("a path among several roots means one of them, or is refused", () => {
  const project = new Project({
    "api/package.json": "api",
    "web/package.json": "web",
    "web/src/a": "a",
    "web/lib/b": "b",
  });
  const roots = ["api", "web", "web/lib"].map((name) => project.path(name));
  const [api, web, lib] = roots;
  const locate = (path: string) => locateInRoots(roots, path);
  expect(locate("api/package.json")).toEqual({ root: api, path: "package.json" });
  expect(readFileSync(locate(project.path("web/package.json")).path, "utf8")).toBe("web");
  expect(
    ["src/a", "src/new", "lib/b", project.path("web/lib/b"), "api/x/y/z"].map((path) => locate(path).root),
  ).toEqual([web, web, lib, lib, api]);
  for (const path of ["package.json", "new.txt", "x/y"]) expect(() => locate(path)).toThrow("ambiguous");
  expect(() => locate(project.path("other"))).toThrow("outside");
  expect(locateInRoots([api], "api/x")).toEqual({ root: api, path: "api/x" });
});

test("on Windows, a name cannot lead to a file's hidden stream", async () => {
  const { ok, refused } = inProcess(new Project({ a: "1\n" }));
  await ok("list");
  using _platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  expect(await refused("write", { path: "a:stream", content: "" })).toContain("Windows");
});
