import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findOwnRepository } from "../../src/git/git";
import { IgnoreRules } from "../../src/git/ignore-rules";
import { ancestorsOf } from "../../src/model/paths";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { Project, snapshot } from "../support/project";

const ignoredLedger = (result) =>
  result.effects.flatMap(({ kind, summary }) => (kind === "ignored" ? [summary] : []));
const paths = (result) => result.changes.map(({ path }) => path);

function withDependencies() {
  const dependencies = Object.fromEntries(
    Array.from({ length: 250 }, (_, n) => [`node_modules/dep/${n}.js`, `${n}\n`]),
  );
  return new Project(
    {
      ".gitignore": "node_modules/\n.env\n*.log\nbuild/\n",
      ".env": "A=1\n",
      "build/out": "1\n",
      a: "1\n",
      ...dependencies,
    },
    { git: true },
  );
}

describe.each(ISOLATIONS)("ignored files in %s isolation", (isolation) => {
  test("can be read and written, are listed, and never reach the workspace", async () => {
    const project = withDependencies();
    const before = project.snapshot();
    const held = await project.run(
      `grep -x 7 node_modules/dep/7.js; for n in $(seq 30); do echo x >> node_modules/dep/$n.js; done
       echo B=2 >> .env; rm -r build; mkdir logs; echo > logs/run.log; echo 2 > a`,
      isolation,
    );
    expect(paths(held)).toEqual(["a"]);
    expect(ignoredLedger(held).sort()).toEqual([
      "Changed 30 ignored files in node_modules/ (not applied)",
      "Deleted the ignored build/out (not applied)",
      "Wrote the ignored .env (not applied)",
      "Wrote the ignored logs/run.log (not applied)",
    ]);
    expect(project.snapshot()).toEqual(before);

    project.sh("echo new > node_modules/dep/0.js; rm node_modules/dep/2.js");
    const script = "cat node_modules/dep/[0-2].js .env build/out; ls";
    const next = await project.cli(["run", "--isolation", isolation, "--", "sh", "-c", script]);
    expect(next.stdout).toBe("new\n1\nA=1\n1\na\nbuild\nnode_modules\n");
    expect(next.stderr).not.toContain("ignored");
  });

  test("can be included by name, and the rest stays held", async () => {
    const project = withDependencies();
    const held = await project.run(
      "echo B=2 >> .env; mkdir logs; echo x > logs/run.log; echo x > node_modules/dep/1.js; echo 2 > a",
      isolation,
    );
    expect(held.includable.sort()).toEqual([".env", "logs/run.log", "node_modules/dep/1.js"]);
    const committed = await project.json("commit", held.id, "--only", ...held.includable);
    expect(held.includable.map((path) => project.read(path))).toEqual(["A=1\nB=2\n", "x\n", "x\n"]);
    expect(await project.json("show", committed.restIn)).toMatchObject({
      changes: [{ path: "a" }],
      includable: [],
    });
  });

  test("does not let an included file overwrite the user's newer one", async () => {
    const project = withDependencies();
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo B=2 >> .env");
    project.write({ ".env": "A=mine\n" });
    const held = await shell.end();
    expect(await project.json("commit", held.id, "--only", ".env")).toMatchObject({ code: 3 });
    expect(project.read(".env")).toBe("A=mine\n");
  });

  test("lists and keeps a second edit of one, after the first transaction was decided", async () => {
    const project = withDependencies();
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo A=2 > .env; echo 2 > a");
    await project.json("commit", (await shell.review({ state: "pending", includable: [".env"] })).id);
    await shell.do("echo A=3 > .env");
    const second = await shell.end();
    expect(ignoredLedger(second)).toEqual(["Wrote the ignored .env (not applied)"]);
    await project.json("commit", second.id, "--only", ".env");
    expect(project.read(".env")).toBe("A=3\n");
  });

  test("lets a build remove its output folder", async () => {
    const project = withDependencies();
    project.sh("cd build; seq 300 | xargs touch");
    expect(await project.run("rm -rf build; mkdir build", isolation)).toMatchObject({ code: 0 });
  });

  test("leaves them ignored when the agent renames the package that they are in", async () => {
    const project = new Project({
      "web/.gitignore": "cache\n.env\n",
      "web/.env": "A=1\n",
      "web/cache/x": "x\n",
      "web/a": "1\n",
    });
    expect(paths(await project.run("mv web app", isolation))).toEqual(["app/.gitignore", "app/a"]);
  });

  test.each([
    ["an absolute link", "node_modules", '"$(cd ../other; pwd)/node_modules"'],
    ["a relative link that only a rule for folders names", "node_modules/", "../other/node_modules"],
  ])("reads another checkout through %s, and cannot empty it", async (_name, rule, target) => {
    const project = withDependencies();
    project.write({ ".gitignore": `${rule}\n.env\n` });
    project.sh(
      `mkdir ../other; mv node_modules .env ../other; ln -s ${target} node_modules; ln -s ../other/.env .env`,
    );
    const before = snapshot(project.path("../other"));
    const script = "grep -x 7 node_modules/dep/7.js; grep -x A=1 .env; rm -r node_modules/*; : > .env";
    for (const _time of ["first", "second"])
      expect(await project.run(script, isolation)).toMatchObject({ code: 0, changes: [] });
    expect(snapshot(project.path("../other"))).toEqual(before);
  });

  test("holds a move into an ignored folder as a rename, and a plain deletion as one", async () => {
    const plan = "one\ntwo\nthree\nfour\n";
    const project = new Project(
      { ".gitignore": "scratch/\n", "plan.md": plan, notes: "notes\n", gone: "gone\n" },
      { git: true },
    );
    const held = await project.run(
      "mkdir scratch; git mv plan.md scratch/; echo five >> scratch/plan.md; mv notes scratch/old; rm gone; echo x > scratch/gone",
      isolation,
    );
    expect(held).toMatchObject({
      changes: [{ path: "gone", kind: "delete" }, { from: "notes" }, { from: "plan.md" }],
      includable: ["scratch/gone"],
    });
    await project.json("commit", held.id);
    expect(["scratch/plan.md", "scratch/old"].map((path) => project.read(path))).toEqual([
      `${plan}five\n`,
      "notes\n",
    ]);
  });

  test("takes them along with a renamed folder, in a try, a commit and an undo", async () => {
    const project = withDependencies();
    project.sh("mkdir -p api/src; mv a api/src; mv build node_modules api; mv .env api/src");
    const before = project.snapshot();
    const held = await project.run("mv api server", isolation);
    expect([paths(held), ignoredLedger(held)]).toEqual([["server/src/a"], []]);
    const check =
      "test ! -e api -a -f server/build/out -a -f server/src/.env -a -f server/node_modules/dep/7.js";
    expect(
      await project.cli(["try", held.id, "--isolation", isolation, "--", "sh", "-c", check]),
    ).toMatchObject({ code: 0 });
    await project.json("commit", held.id);
    project.sh(check);
    await project.json("undo", held.id);
    expect(project.snapshot()).toEqual(before);
  });

  test("keeps a large one for the reviewer to include after another run", async () => {
    const project = withDependencies();
    const held = await project.run("yes | head -c 2000000 > large.log", isolation);
    await project.run("test ! -e large.log", isolation);
    await project.json("commit", held.id, "--only", "large.log");
    expect(project.read("large.log")).toHaveLength(2_000_000);
  });

  test("points an installed environment at the agent's code, and not at the real one", async () => {
    const project = new Project({ ".gitignore": ".venv\n", "src/module": "real\n" });
    project.write({ ".venv/lib/app.pth": `${project.root}/src\n${project.root}-sibling\n` });
    project.env.VIRTUAL_ENV = project.path(".venv");
    const script =
      'echo agent > src/module; cat "$(head -1 "$VIRTUAL_ENV/lib/app.pth")/module"; tail -1 .venv/lib/app.pth';
    const held = await project.run(script, isolation);
    expect(held.stderr).toBe(`agent\n${project.root}-sibling\n`);
    expect(ignoredLedger(held)).toEqual([]);
  });

  test("cannot hide a file by ignoring it", async () => {
    const project = new Project({ ".gitignore": "*.log\n" }, { git: true });
    const held = await project.run(
      "echo one >> .gitignore; echo two >> .git/info/exclude; mkdir d; echo '*' > d/.gitignore; touch one two; echo 3 > d/three",
      isolation,
    );
    expect(paths(held)).toEqual([".gitignore", "d/.gitignore", "d/three", "one", "two"]);
  });

  test("holds a file that git tracks although it is ignored", async () => {
    const project = new Project(
      { ".gitignore": "build/\n", "build/kept": "1\n", "build/out": "1\n" },
      { git: true },
    );
    project.sh("git add -f build/kept");
    expect(paths(await project.run("echo 2 > build/kept; echo 2 > build/out", isolation))).toEqual([
      "build/kept",
    ]);
  });

  test("lets go of such a file once git does", async () => {
    const project = withDependencies();
    await project.run("true", isolation);
    project.sh("git add -f build/out");
    const edit = () => project.run("echo 2 > build/out", isolation);
    expect(paths(await edit())).toEqual(["build/out"]);
    await project.run("true", isolation);
    project.sh("git rm -q --cached build/out");
    const ignored = await edit();
    expect([paths(ignored), ignoredLedger(ignored)]).toEqual([
      [],
      ["Wrote the ignored build/out (not applied)"],
    ]);
  });

  test("follows the user's changes to the rules between runs", async () => {
    const project = new Project({ ".gitignore": "one/\n", "one/f": "1\n", "two/f": "1\n" });
    const script =
      "grep -x 1 one/f; grep -x 1 two/f; echo 2 > one/f; echo 2 > two/f; echo > one/new; echo > two/new";
    expect(paths(await project.run(script, isolation))).toEqual(["two/f", "two/new"]);
    project.write({ ".gitignore": "\ufefftwo/\r\n" });
    expect(paths(await project.run(script, isolation))).toEqual(["one/f", "one/new"]);
    expect(await project.json("list")).toHaveLength(2);
  });

  test("holds everything in a folder that an outer repository ignores whole", async () => {
    const project = new Project({ ".gitignore": "*\n", "inner/a": "1\n" }, { git: true });
    project.root = project.path("inner");
    expect(paths(await project.run("echo 2 > a", isolation))).toEqual(["a"]);
  });

  test("brings the user's save of an ignored file to a live run", async () => {
    const project = withDependencies();
    const shell = await LiveShell.start(project, isolation);
    project.write({ ".env": "A=2\n" });
    await shell.sees(".env", "A=2");
    expect(ignoredLedger(await shell.end())).toEqual([]);
  });
});

test("clones in a tree large enough for threads follow the user, and lose the agent's changes", async () => {
  const files = Array.from({ length: 320 }, (_, n) => [`cache/${n}/file`, "same\n"]);
  const project = new Project({ ".gitignore": "cache/\n", ...Object.fromEntries(files) });
  project.sh("ln -s file cache/5/link; ln -s file cache/95/link");
  const listing = "find cache ! -type d | sort | xargs grep -H ^";
  await project.run("true");
  const agent = await project.run(
    "echo agent > cache/1/file; rm cache/91/file cache/5/link; echo > cache/92/new",
  );
  expect(ignoredLedger(agent).sort()).toEqual([
    "Deleted the ignored cache/5/link (not applied)",
    "Deleted the ignored cache/91/file (not applied)",
    "Wrote the ignored cache/1/file (not applied)",
    "Wrote the ignored cache/92/new (not applied)",
  ]);
  project.sh("echo user > cache/2/file; rm -r cache/93 cache/95/link; mv cache/94/file cache/94/moved");
  const next = await project.cli(["run", "--isolation", "copy", "--", "sh", "-c", listing]);
  expect(next.stdout).toBe(project.sh(listing));
  expect(next.stderr).not.toContain("ignored");
});

test("the ignore rules agree with git's", () => {
  const files = [
    "a/b/c.log",
    "a/b/d",
    "a/build/x",
    "a/c.log",
    "a/[x]/e.log",
    "a/[x]/d",
    "build/b/y",
    "b/d",
    "c.log",
    "d",
  ];
  const project = new Project(Object.fromEntries(files.map((path) => [path, ""])));
  project.sh("git init -q");
  const pattern = fc.constantFrom(
    "*.log",
    "build",
    "build/",
    "/d",
    "d",
    "b/",
    "b/d",
    "**/b",
    "/*",
    "*",
    "a/**",
    "b/*",
    "?",
    "c.*",
    "# d",
    "d ",
  );
  const rules = fc.array(
    fc.tuple(fc.constantFrom("", "", "!"), pattern).map((parts) => parts.join("")),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(rules, rules, rules, rules, (...lists) => {
      const holders = [".gitignore", "a/.gitignore", "a/[x]/.gitignore", ".git/info/exclude"];
      project.write(Object.fromEntries(holders.map((path, index) => [path, lists[index].join("\n")])));
      const ours = new IgnoreRules(project.root, findOwnRepository(project.root));
      const isIgnored = (path: string) =>
        ancestorsOf(path).some((folder) => ours.ignores(folder, true)) || ours.ignores(path, false);
      const gits = project.sh("git ls-files --others --exclude-standard").split("\n");
      expect(files.filter((path) => !isIgnored(path))).toEqual(files.filter((path) => gits.includes(path)));
    }),
    { numRuns: 100 },
  );
});
