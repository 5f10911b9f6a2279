import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { discard } from "../../src/engine/decisions";
import { ignoredFiles } from "../../src/engine/ignored";
import { reviewOf } from "../../src/engine/review";
import { includeIgnored } from "../../src/engine/reviewer-edits";
import { shellCommand, tryCommand } from "../../src/engine/try";
import { undo } from "../../src/engine/undo";
import { open, write } from "../engine/support";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";

const paths = (review) => review.changes.map(({ path }) => path);
const fill = (folder: string, files: number) =>
  `mkdir -p ${folder}; for n in $(seq ${files}); do echo $n > ${folder}/$n.js; done`;
const TOKEN = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");

describe.each(ISOLATIONS)("ignored folders in %s isolation", (isolation) => {
  test("a generated app is its sources and one row, which the rules still read", async () => {
    const { project, workspace } = open({ a: "1\n" }, { git: true });
    const held = await project.run(
      `git init -q app; cd app; printf 'node_modules\nlocal\n*.log\n' > .gitignore; echo > index.js
       ${fill("node_modules/dep", 100)}; echo 'token = "${TOKEN}"' > node_modules/dep/50.js
       mkdir local; echo > local/only; echo > run.log
       ${fill("../.venv/bin", 2)}; echo '*' > ../.venv/.gitignore; echo "#!$(cd ..; pwd)/.venv/bin/python" > ../.venv/bin/tool`,
      isolation,
    );
    expect(paths(held)).toEqual(["app/.gitignore", "app/index.js", "app/local/only", "app/run.log"]);
    expect(held.ignored).toEqual([
      { path: ".venv", files: 4 },
      { path: "app/node_modules", files: 100 },
    ]);
    expect(held.findings).toContainEqual(expect.objectContaining({ path: "app/node_modules/dep/50.js" }));

    await includeIgnored(workspace, held, [".venv"]);
    const check = 'test -f app/node_modules/dep/7.js; grep -x "#!$PWD/.venv/bin/python" .venv/bin/tool';
    expect(await tryCommand(workspace, { id: held.id }, { ...shellCommand(check), isolation })).toBe(0);
    await commit(workspace, { id: held.id });
    expect([".venv/bin/tool", "app/node_modules/dep/7.js"].map((path) => project.read(path))).toEqual([
      `#!${project.root}/.venv/bin/python\n`,
      undefined,
    ]);
  });
});

test("a folder can be included in part or whole, with its deletions, and undone", async () => {
  const { project, workspace } = open({ ".gitignore": "out/\n", "web/a": "1\n" });
  project.sh(`${fill("web/out/old", 3)}; ${fill("web/out/same", 3)}`);
  const before = project.snapshot();
  const held = await project.run(
    `echo 2 > web/a; cd web; rm -r out; ${fill("out/same", 3)}; ${fill("out/one", 30)}; ${fill("out/two", 30)}`,
  );
  expect(held.ignored).toEqual([{ path: "web/out", files: 63 }]);
  expect((await project.cli(["show", held.id, "--ignored", "web/out/old"])).stdout).toMatch(
    /^(Deleted +web\/out\/old\/\d\.js\n){3}$/,
  );

  const first = await commit(workspace, held, { only: ["web/out/one"] });
  const rest = { id: first.restIn };
  expect(reviewOf(workspace, rest.id).ignoredRows).toMatchObject([{ files: 33 }]);
  expect(ignoredFiles(workspace.tasks.transaction(rest.id), "web/out/two")).toHaveLength(30);
  await includeIgnored(workspace, rest, ["web/out"]);
  expect(reviewOf(workspace, rest.id).ignoredRows).toEqual([]);
  await commit(workspace, rest);
  expect(project.sh("ls web/out; cat web/out/*/30.js")).toBe("one\nsame\ntwo\n30\n30\n");
  for (const each of [rest, first]) await undo(workspace, { id: each.id });
  expect(project.snapshot()).toEqual(before);
});

test("ignored files that the agent commits land with its commit", async () => {
  const { project } = open({ ".gitignore": "dist\n" }, { git: true });
  const held = await project.run(
    `${fill("dist", 1)}; ${fill("new", 2)}; echo new >> .gitignore; git add -f .; git commit -qm all`,
  );
  await project.json("commit", held.id, "--git");
  expect(project.sh("git rev-parse HEAD; git status --short; cat dist/* new/*")).toBe(
    `${held.git.commits[0].id}\n1\n1\n2\n`,
  );
});

test("while the agent is still there, a try has its packages, and a discard does not put them up for review", async () => {
  const { project, workspace } = open({ "src/a": "1\n" });
  const shell = await LiveShell.start(project, ISOLATIONS.at(-1));
  await shell.do(`${fill("src/deps", 30)}; echo deps > .gitignore; echo 2 > src/a`);
  const { id } = await shell.review({ state: "pending", ignoredRows: [{ path: "src/deps", files: 30 }] });
  expect(await tryCommand(workspace, { id }, shellCommand("grep -x 7 src/deps/7.js"))).toBe(0);
  // Naming a folder does not include the ignored one in it.
  const { restIn } = await commit(workspace, { id }, { only: ["src"] });
  expect(project.read("src/deps/7.js")).toBeUndefined();
  await discard(workspace, { id: restIn });
  await shell.sees(".gitignore", undefined);
  await shell.do("echo 3 > src/a");
  expect(paths(await shell.end())).toEqual(["src/a"]);
});

test.each([
  ["a lock file's own tool", { "pnpm-lock.yaml": "" }, ["package.json"], ["pnpm install"]],
  ["npm, once", {}, ["package.json", "package-lock.json"], ["npm install"]],
  [
    "a monorepo's root",
    { "package.json": '{"workspaces":[]}', "yarn.lock": "" },
    ["a/package.json"],
    ["yarn install"],
  ],
  ["a project of its own", { "package.json": "{}", "yarn.lock": "" }, ["a/package.json"], ["a: npm install"]],
  [
    "the environment's pip",
    { ".venv/pyvenv.cfg": "" },
    ["requirements-dev.txt"],
    [".venv/bin/pip install -r requirements-dev.txt"],
  ],
  ["each language's", { "pyproject.toml": "" }, ["go.mod", "uv.lock"], ["go mod download", "uv sync"]],
  ["nothing for settings or samples", {}, ["pyproject.toml", "fixtures/package.json", "a.js"], []],
  ["nothing once the packages came along", {}, ["package.json", "node_modules/a/package.json"], []],
])("after a commit, the install command is %s", async (_name, files, changed, expected) => {
  const { workspace, offer } = open(files);
  const { id } = await offer(...changed.map((path) => write(path, "{}\n")));
  const offered = () =>
    reviewOf(workspace, id).installs.map(({ folder, command }) =>
      folder ? `${folder}: ${command}` : command,
    );
  expect(offered()).toEqual([]);
  await commit(workspace, { id });
  expect(offered()).toEqual(expected);
});
