import { describe, expect, test } from "vitest";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { Project } from "../support/project";

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, n) => `${changed[n + 1] ?? n + 1}\n`).join("");
const edit = (line: number, text: string, file = "f") =>
  `sed -i.bak '${line}s/.*/${text}/' ${file}; rm ${file}.bak`;
const changes = (result) => result.changes.map(({ kind, path }) => `${kind} ${path}`);

/** The branch `old`, a feature on `main` since then, and a remote that has moved on from `old` in its own way. */
function withHistory() {
  const project = new Project(
    { f: lines(), g: "g\n", "legacy/x": "x\n", ".gitignore": "scratch/\n" },
    { git: true },
  );
  project.sh(`git branch old; git clone -q . ../upstream; git remote add origin ../upstream
    git remote set-url origin "$(cd ../upstream; pwd)"
    (cd ../upstream; ${edit(10, "upstream")}; mkdir up; echo up > up/new; git add .; git commit -qm upstream)
    ${edit(1, "feature")}; mkdir feature; echo feature > feature/new; git rm -qr legacy; git add .; git commit -qm feature
    git config pull.rebase false; git config pull.ff true`);
  return project;
}

const AGENT = edit(20, "agent");
const SCRIPTS = {
  "switches to an older branch": `git switch -q old; ${AGENT}`,
  "commits on a branch made from an older one": `git switch -qc fix old; ${AGENT}; git commit -qam agent`,
  "pulls, and then edits": `git pull -q --no-edit origin main; ${AGENT}`,
  "commits, and then merges": `${AGENT}; git commit -qam agent; git fetch -q; git merge -q --no-edit origin/main`,
  "has not concluded a merge": `git fetch -q; git merge -q --no-commit origin/main; ${AGENT}`,
  "rebases its commit and the user's": `${AGENT}; git commit -qam agent; git pull -q --rebase origin main`,
  "fast-forwards": `git switch -q old; git pull -q origin main; ${AGENT}`,
  "amends the user's commit": `${AGENT}; git commit -qa --amend -m amended`,
  "squashes the user's commit with its own": `git reset -q --soft old; ${AGENT}; git commit -qam squashed`,
  "returns to what it has pushed": `git switch -qc fix; ${AGENT}; git commit -qam agent; git push -q origin fix
    git switch -q main; git branch -qD fix; git switch -q fix`,
  "merges from a worktree": `git worktree add -qb side scratch/side; (cd scratch/side; ${AGENT}; git commit -qam agent)
    git merge -q side`,
};

test.each(Object.entries(SCRIPTS))("the review is the agent's own edit when it %s", async (name, script) => {
  const project = withHistory();
  const isolation = ISOLATIONS[name.length % ISOLATIONS.length];
  const before = project.snapshot({ git: false });
  const held = await project.run(script, isolation);
  expect(held).toMatchObject({ code: 0, state: "pending", stats: { files: 1, added: 1, removed: 1 } });
  expect(await project.json("list")).toHaveLength(1);
  expect(await project.json("commit", held.id)).toMatchObject({ code: 0 });
  expect(project.read("f")).toBe(lines({ 1: "feature", 20: "agent" }));
  expect(project.snapshot({ git: false })).toEqual({ ...before, f: expect.anything() });
});

test.each([
  ["is stashed", `git stash -qu; ${AGENT}`],
  ["is stashed for a switch", `git stash -qu; git switch -q old; ${AGENT}`],
  ["is dropped by a forced switch", `git switch -qf old; ${AGENT}`],
  [
    "comes along through a pull",
    `git pull -q --no-edit --autostash origin main; ${AGENT}; git add .; git commit -qm all`,
  ],
])("the user's uncommitted work is neither credited nor lost when it %s", async (_name, script) => {
  const project = withHistory();
  project.sh(`${edit(28, "mine")}; echo mine >> g; echo mine > untracked`);
  const held = await project.run(script);
  expect(held).toMatchObject({ code: 0, state: "pending", stats: { files: 1, added: 1, removed: 1 } });
  await project.json("commit", held.id);
  expect(["f", "g", "untracked"].map((path) => project.read(path))).toEqual([
    lines({ 1: "feature", 20: "agent", 28: "mine" }),
    "g\nmine\n",
    "mine\n",
  ]);
});

test.each([
  [
    "takes back the user's commit",
    "git reset -q --hard HEAD^",
    ["modify f", "delete feature/new", "create legacy/x"],
  ],
  ["takes one file from another branch", "git checkout -q old -- f", ["modify f"]],
  ["adds to a folder of another branch", "git switch -q old; echo y > legacy/y", ["create legacy/y"]],
])("it is the agent's work when it %s", async (_name, script, expected) => {
  const project = withHistory();
  const held = await project.run(script);
  expect(changes(held)).toEqual(expected);
  expect(await project.json("commit", held.id)).toMatchObject({ code: 0 });
});

test("a branch's files are read with the line endings that git checks out", async () => {
  const project = withHistory();
  project.sh("git config core.autocrlf true; rm f g feature/new; git checkout -q .");
  expect(changes(await project.run("git switch -q old; echo 2 > g"))).toEqual(["modify g"]);
});

test("an agent on an older branch stays on it through a commit and a discard", async () => {
  const project = withHistory();
  const shell = await LiveShell.start(project, "copy");
  await shell.do(`git switch -q old; ${AGENT}`);
  const first = await shell.review({ state: "pending", stats: { files: 1, added: 1 } });
  await project.json("commit", first.id);
  await shell.review({ id: expect.not.stringMatching(first.id) });
  await shell.do(edit(25, "unwanted"));
  await project.json("discard", (await shell.review({ state: "pending", stats: { files: 1, added: 1 } })).id);
  await shell.sees("f", lines({ 20: "agent" }));
  await shell.do(edit(21, "more"));
  await project.json("commit", (await shell.end()).id);
  expect(project.read("f")).toBe(lines({ 1: "feature", 20: "agent", 21: "more" }));
});

test("a worktree's work can be continued, and what was discarded there stays out of the next review", async () => {
  const project = withHistory();
  const first = await project.run(`git worktree add -q scratch/x; cd scratch/x; ${AGENT}`);
  const resume = (script: string) => project.run(`cd scratch/x; ${script}`, "copy", "--continue", first.id);
  expect(await resume("echo 2 > g")).toMatchObject({ id: first.id, stats: { files: 2 } });
  await project.json("discard", first.id);
  await project.json("commit", (await resume(edit(25, "later"))).id);
  expect([project.read("f"), project.read("g")]).toEqual([lines({ 1: "feature", 25: "later" }), "g\n"]);
});

test("a change of the sparse checkout is no change of the files", async () => {
  const project = new Project({ "a/1": "1\n", "b/2": "2\n", "c/3": "3\n" }, { git: true });
  project.sh("git sparse-checkout set a c");
  const held = await project.run("git sparse-checkout set a b; test -f b/2 -a ! -e c; echo 2 > a/1");
  expect([held.code, changes(held)]).toEqual([0, ["modify a/1"]]);
});

describe.each(ISOLATIONS)("in %s isolation", (isolation) => {
  test.each(["scratch/x", "inside", "../beside"])(
    "the edits in the agent's worktree %s are a transaction of their own",
    async (folder) => {
      const project = withHistory();
      const held = await project.run(
        `echo 2 > g; git worktree add -q ${folder} old; cd ${folder}
         ${AGENT}; git commit -qam agent; echo new > new; mkdir scratch; echo > scratch/ignored`,
        isolation,
      );
      expect([changes(held), held.includable]).toEqual([["modify g"], []]);
      const other = (await project.json("list")).find(({ id }) => id !== held.id);
      expect(changes(await project.json("show", other.id))).toEqual(["modify f", "create new"]);
      await project.json("commit", other.id);
      expect(project.read("f")).toBe(lines({ 1: "feature", 20: "agent" }));
    },
  );

  test("nothing that the agent writes chooses a program for Anteroom", async () => {
    const project = withHistory();
    const [ran, trap] = [project.path("../ran"), project.path("../trap")];
    project.write({ "../trap": `#!/bin/sh\necho "$0 $*" >> ${ran}\nexit 1\n` });
    project.sh(`chmod +x ${trap}; mkdir -p scratch ../home/bin; cp ${trap} scratch/bwrap`);
    project.env.PATH = `${project.path("scratch")}:${project.env.HOME}/bin:${project.env.PATH}`;
    const settings = [
      "gpg.program",
      "core.fsmonitor",
      "core.pager",
      "core.sshCommand",
      "core.alternateRefsCommand",
    ];
    const drivers = [
      "diff.external",
      "diff.x.textconv",
      "filter.x.clean",
      "filter.x.smudge",
      "merge.x.driver",
    ];
    const script = `git switch -q old; git worktree add -q scratch/x main; ${AGENT}; git commit -qam agent
      git reset -q --soft $(git cat-file commit HEAD | awk '{ print } /^committer/ { print "gpgsig -----BEGIN PGP SIGNATURE-----\\n x\\n -----END PGP SIGNATURE-----" }' | git hash-object -t commit -w --stdin)
      echo '* filter=x diff=x merge=x' | tee .git/info/attributes > scratch/x/.gitattributes; touch scratch/x/f
      for name in ${[...settings, ...drivers].join(" ")}; do git config -f "$HOME/included" $name ${trap}; done
      git config -f "$HOME/included" log.showSignature true
      git config include.path "$HOME/included"; git config --global include.path "$HOME/included"
      for name in reference-transaction post-index-change post-checkout; do cp ${trap} .git/hooks/$name; done
      cp ${trap} "$HOME/bin/git"`;
    const held = await project.run(script, isolation);
    expect([held.code, changes(held)]).toEqual([0, ["modify f"]]);
    expect(await project.run("true", isolation)).toMatchObject({ code: 0 });
    expect(project.read("../ran")).toBeUndefined();
  });
});
