import { describe, expect, test } from "vitest";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { Project, snapshot } from "../support/project";

const gitLedger = (result): string =>
  result.effects.flatMap(({ kind, summary }) => (kind === "git" ? [summary] : [])).join("\n");
const bundleOf = (result) => /kept in (.*\.bundle)/.exec(gitLedger(result))?.[1];
const CLEAN = 'test -z "$(git status --porcelain)"';

describe.each(ISOLATIONS)("git in %s isolation", (isolation) => {
  test("works inside, is listed and kept, and is never applied", async () => {
    const project = new Project({ "src/a": "a\n", b: "b\n" }, { git: true });
    const before = project.snapshot();
    const held = await project.run(
      `${CLEAN}; git log --format=%s | grep -x base
       echo one > b; git stash -q; echo two > b; git stash -q
       git switch -qc work; echo lost > b; git commit -qam "reset away"; git reset -q --hard HEAD^
       git mv src lib; git commit -qm "move it"; git tag v1; git config user.name Agent; git gc -q --no-prune`,
      isolation,
    );
    expect(held).toMatchObject({ code: 0, changes: [{ kind: "rename", from: "src/a", path: "lib/a" }] });
    expect(project.snapshot()).toEqual(before);
    for (const said of [
      "move it",
      "Created work",
      "Created tags/v1 (not applied)",
      "Switched to work",
      "Made 2 stashes",
      "configuration",
    ]) {
      expect(gitLedger(held)).toContain(said);
    }

    expect(await project.run(`${CLEAN}; test "$(git branch)" = "* main"`, isolation)).toMatchObject({
      code: 0,
      state: "empty",
    });
    await project.json("commit", held.id);
    expect(snapshot(project.path(".git"))).toEqual(
      Object.fromEntries(
        Object.entries(before).flatMap(([path, entry]) =>
          path.startsWith(".git/") ? [[path.slice(5), entry]] : [],
        ),
      ),
    );
    project.sh(`git fetch -q "${bundleOf(held)}" 'refs/*:refs/agent/*'`);
    expect(project.sh("git show agent/heads/work:lib/a agent/stash:b")).toBe("a\ntwo\n");
    expect(project.sh("git log --all -p")).toContain("+lost");
    expect(project.sh("git log --all -p -m")).toContain("+one");
  });

  test.each([
    ["a linked worktree", "git worktree add -q ../linked", "../linked"],
    ["a repository's subfolder", "true", "pkg"],
    ["a subfolder of a linked worktree", "git worktree add -q ../linked", "../linked/pkg"],
  ])("works in %s, and changes nothing real", async (_name, setUp, folder) => {
    const project = new Project({ file: "1\n", "pkg/file": "1\n", ".gitignore": "*.log\n" }, { git: true });
    project.sh(setUp);
    const repository = project.root;
    project.root = project.path(folder);
    const everything = () => [
      snapshot(repository),
      folder === "pkg" ? {} : snapshot(`${project.temp}/linked`),
    ];
    const before = everything();
    const held = await project.run(
      `${CLEAN}; echo 2 > file; echo > a.log; git commit -qam two; git show --stat --format= | grep '1 file changed'; git reset -q --hard`,
      isolation,
      "-C",
      ".",
    );
    expect(held).toMatchObject({ code: 0, changes: [{ path: "file" }] });
    expect(gitLedger(held)).toContain("Made 1 commit");
    expect(everything()).toEqual(before);
  });

  test("leaves the user's unstaged work outside a subfolder alone", async () => {
    const project = new Project({ file: "1\n", "pkg/file": "1\n" }, { git: true });
    project.sh(`echo 1 > merged; git add merged; git commit -qm one; git switch -qc other; echo 2 > merged; git commit -qam two
      git switch -q main; echo 3 > merged; git commit -qam three; git merge -q other || true`);
    project.write({ file: "unstaged\n", "other/untracked": "mine\n" });
    const before = project.snapshot();
    const script =
      "echo 2 > file; git reset -q --hard; echo 3 > new; git stash -qu; git clean -qfdx :/; git checkout -q -- :/";
    await project.cli(["-C", "pkg", "run", "--isolation", isolation, "--", "sh", "-c", script]);
    expect(project.snapshot()).toEqual(before);
  });

  test("keeps the agent's commits although the user has pruned a branch that the run began with", async () => {
    const project = new Project({ a: "1\n" }, { git: true });
    project.sh("git switch -qc doomed; git commit -q --allow-empty -m doomed; git switch -q main");
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo 2 > a; git commit -qam work");
    await shell.kill();
    project.sh("git branch -qD doomed; git reflog expire --expire=now --all; git gc -q --prune=now");
    await expect
      .poll(async () => gitLedger(await project.json("show", (await project.json("list"))[0].id)))
      .toContain("kept in");
    expect(await project.run("true", isolation)).toMatchObject({ code: 0 });
  });

  test("works in a submodule and in a nested repository", async () => {
    const project = new Project({ ".gitignore": "*.txt\n", "../library/file.txt": "1\n" }, { git: true });
    project.sh(`(cd ../library; git init -q; git add .; git commit -qm library)
      git -c protocol.file.allow=always submodule add -q ../library module; git commit -qm module; git clone -q ../library nested`);
    const before = project.snapshot();
    const script = `for d in module nested; do (cd $d; ${CLEAN}; echo 2 > file.txt; echo > new.txt; git commit -qam two; git reset -q --hard); done; git status --short | grep module`;
    const held = await project.run(script, isolation);
    expect(held.code).toBe(0);
    expect(held.changes.map(({ path }) => path)).toEqual([
      "module/file.txt",
      "module/new.txt",
      "nested/file.txt",
      "nested/new.txt",
    ]);
    expect(gitLedger(held)).toMatch(/In module: Made 1 commit.*In nested: Made 1 commit/s);
    expect(project.snapshot()).toEqual(before);
  });

  test("keeps a repository that the agent makes in a folder with none, and holds only the files", async () => {
    const project = new Project({ a: "1\n" });
    const held = await project.run(
      "if git rev-parse 2>/dev/null; then exit 1; fi; git init -q; echo 2 > a; git add a; git commit -qm first",
      isolation,
    );
    expect(held).toMatchObject({ code: 0, changes: [{ path: "a" }] });
    await project.json("commit", held.id);
    expect(Object.keys(project.snapshot())).toEqual(["a"]);
    expect(await project.run("test ! -e .git", isolation)).toMatchObject({ code: 0 });
    expect(
      project.sh(`git --git-dir "${/kept at (.*)\.$/m.exec(gitLedger(held))?.[1]}" log --format=%s`),
    ).toBe("first\n");
  });

  test("survives the agent deleting its git directory", async () => {
    const project = new Project({ a: "1\n" }, { git: true });
    const before = project.snapshot();
    expect(gitLedger(await project.run("rm -rf .git", isolation))).toContain("Deleted the git directory");
    expect(project.snapshot()).toEqual(before);
    expect(await project.run(CLEAN, isolation)).toMatchObject({ code: 0 });
  });

  test("denies another spelling of .git", async () => {
    const project = new Project({}, { git: true });
    const held = await project.run("mkdir -p .Git/hooks; echo x > .Git/hooks/x", isolation);
    expect(held.state).toBe("denied");
    expect(await project.json("commit", held.id)).toMatchObject({ code: 4 });
  });

  test("keeps what the agent has staged when it follows the user's commit", async () => {
    const project = new Project({ a: "1\n" }, { git: true });
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo staged > b; git add b; echo later > b");
    project.sh("echo 2 > a; git commit -qam theirs");
    await expect.poll(() => shell.do("git log -1 --format=%s; git show :b")).toBe("theirs\nstaged");
  });

  test("follows the user's commits during a run, and does not call them the agent's", async () => {
    const project = new Project({ a: "1\n" }, { git: true });
    const shell = await LiveShell.start(project, isolation);
    project.sh("echo 2 > a; git commit -qam theirs");
    await expect.poll(() => shell.do("git log -1 --format=%s; git status --short")).toBe("theirs");
    expect(gitLedger(await shell.end())).toBe("");
  });
});
