import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { launch } from "../../src/sandbox/launch";
import { chooseSandbox } from "../../src/sandbox/sandbox";
import { treeDigest } from "../../src/shadow/digest";
import { SHADOW_ONLY, Shadow } from "../../src/shadow/shadow";
import { Slot } from "../../src/shadow/slot";
import { ISOLATIONS } from "../support/isolations";
import { DIST, Project } from "../support/project";

/** One sitting of a task, whose parked work is in the folder of that name. */
async function sit(project: Project, isolation, task: string, script: string, work = [], hidden = []) {
  const { store } = project.workspace();
  const [parked, output] = [join(store.folder, task), join(project.temp, "output")];
  const sandbox = await chooseSandbox(store, isolation);
  using slot = Slot.take(store, isolation);
  const shadow = await Shadow.checkout(slot, { sandbox, work, parked });
  const command = ["sh", "-ec", `exec >"${output}" 2>&1; ${script}`];
  const options = { runId: "", folder: "", env: project.env, installation: DIST, exposed: [], hidden };
  const code = await launch(sandbox, shadow, { ...options, command, stdio: "ignore" }).exited;
  const printed = fs.readFileSync(output, "utf8");
  expect(code, printed).toBe(0);
  shadow.sync(shadow.scan(SHADOW_ONLY));
  const { deltas, leftOut, park } = shadow.snapshot();
  const left = leftOut(join(store.folder, "kept"), true);
  await store.blobs.flush();
  await park(parked);
  await shadow.release();
  return { printed, deltas, paths: deltas.map(({ path }) => path), ...left };
}

function withDependencies() {
  const dependencies = Array.from({ length: 210 }, (_, n) => [`node_modules/dep/${n}.js`, `${n}\n`]);
  const files = { ".gitignore": "node_modules/\n.env\n*.bin\n.venv\n", ".env": "A=1\n", a: "1\n", b: "1\n" };
  return new Project(
    { ...files, "node_modules/old/a": "", ...Object.fromEntries(dependencies) },
    { git: true },
  );
}

const PAIRS = ISOLATIONS.map((first, index) => [first, ISOLATIONS.at(index - 1)]);

describe.each(PAIRS)("work parked in %s isolation and resumed in %s", (first, second) => {
  test("has its ignored files, however large or many, and no other run has", async () => {
    const project = withDependencies();
    const made = await sit(
      project,
      first,
      "one",
      `mkdir -p node_modules/new .venv/bin .venv/empty; (cd node_modules/new; seq 30 | xargs touch)
       rm node_modules/dep/1.js; rm -r node_modules/old; mkdir node_modules/old; echo b > node_modules/old/b
       yes | head -c 2000000 > large.bin; echo "$PWD/a" > .venv/bin/tool; ln -s "$PWD/a" .venv/link`,
    );
    expect(made.kept).toEqual(
      expect.arrayContaining([
        { path: "node_modules", files: 33, isFolder: true },
        { path: "large.bin", files: 1, isFolder: false },
      ]),
    );
    await sit(project, first, "two", "test ! -e large.bin -a ! -e node_modules/new -a -e node_modules/old/a");
    project.write({ "node_modules/dep/2.js": "the user's\n" });
    const look = `ls node_modules/new | wc -l; ls node_modules/old; wc -c < large.bin; cat node_modules/dep/2.js
      test ! -e node_modules/dep/1.js -a -d .venv/empty
      test "$(cat .venv/bin/tool) $(readlink .venv/link)" = "$PWD/a $PWD/a"`;
    for (const isolation of [second, first]) {
      const resumed = await sit(project, isolation, "one", look);
      expect([resumed.printed, resumed.paths]).toEqual(["30\nb\n2000000\nthe user's\n", []]);
    }
  });

  test("cannot have an ignored file included over the user's newer one", async () => {
    const project = withDependencies();
    await sit(project, first, "one", "echo B=2 >> .env");
    expect((await sit(project, second, "one", "true")).ignored).toMatchObject([{ before: { kind: "file" } }]);
    project.write({ ".env": "A=mine\n" });
    expect(await sit(project, second, "one", "cat .env")).toMatchObject({
      printed: "A=1\nB=2\n",
      ignored: [{ before: { kind: "absent" } }],
    });
  });

  test("has its branch, commits, index and stash, after the user has rewritten and pruned history", async () => {
    const project = withDependencies();
    const made = await sit(
      project,
      first,
      "one",
      `git switch -qc work; echo stashed > a; git stash -q; echo 2 > a; git commit -qam two
       echo c > c; git add c; git config user.name Agent; git rev-parse HEAD`,
    );
    project.sh(`echo 2 > b; git commit -qa --amend -m rewritten; git branch later
      git reflog expire --expire=now --all; git gc -q --prune=now`);
    await sit(project, first, "two", 'test "$(git branch --show-current)$(git stash list)" = main');
    const look = `git rev-parse HEAD; git fsck --no-dangling; git log --format=%s; git log --format=%s later main
      git diff --cached --name-only; git show stash:a; git branch --show-current; git config user.name; cat a b`;
    for (const isolation of [second, first]) {
      const resumed = await sit(project, isolation, "one", look, made.deltas);
      expect(resumed.printed).toBe(`${made.printed}two\nbase\nrewritten\nc\nstashed\nwork\nAgent\n2\n2\n`);
      expect([resumed.deltas, resumed.effects]).toEqual([made.deltas, []]);
    }
  });

  test("is still on the older branch that it had switched to, with its worktree", async () => {
    const project = withDependencies();
    project.sh("git branch old; echo feature | tee b > c; git add .; git commit -qm feature");
    const script = "git switch -q old; echo 2 > a; git worktree add -q .venv/x main; echo 3 > .venv/x/c";
    const made = await sit(project, first, "one", script);
    const resumed = await sit(
      project,
      second,
      "one",
      "git status --short; git -C .venv/x status --short",
      made.deltas,
    );
    expect(resumed).toMatchObject({ printed: " M a\n M c\n", paths: ["a"], worktrees: made.worktrees });
  });

  test("follows the user's HEAD if it has no commit of its own, and keeps what it staged", async () => {
    const project = withDependencies();
    const made = await sit(project, first, "one", "echo 2 > a; git add a; git tag mine; git init -q inner");
    project.sh("echo 2 > b; git commit -qam later");
    const look = "git log -1 --format=%s; git status --short -uno; git tag; test -f inner/.git/HEAD";
    expect((await sit(project, second, "one", look, made.deltas)).printed).toBe("later\nM  a\nmine\n");
  });
});

test.runIf(ISOLATIONS.length > 1)("a sandbox hides the folders that it is told to", async () => {
  const project = new Project({ "../daemon/socket": "" });
  const hidden = [project.path("../daemon"), project.path("../missing")];
  await sit(
    project,
    "mount",
    "one",
    "test -d ../daemon -a ! -e ../daemon/socket -a ! -e ../missing",
    [],
    hidden,
  );
});

test("an idle slot can be measured and removed, and parked work outlasts it", async () => {
  const project = withDependencies();
  const { store } = project.workspace();
  await sit(project, "copy", "one", "echo kept > large.bin; git commit -q --allow-empty -m kept");
  using busy = Slot.take(store, "busy");
  const idle = Slot.idle(store);
  expect(idle.map(({ bytes }) => bytes > 0)).toEqual([true]);
  idle[0].remove();
  expect(Slot.folders(store)).toEqual([busy.folder]);
  const resumed = await sit(project, "copy", "one", "cat large.bin; git log -1 --format=%s");
  expect(resumed.printed).toBe("kept\nkept\n");
});

test("the tree's digest follows the content that git does not ignore, and nothing else", () => {
  const project = withDependencies();
  const { store } = project.workspace();
  const first = treeDigest(store);
  const after = (script: string) => {
    project.sh(script);
    return treeDigest(store);
  };
  expect(after("touch a; echo 2 > .env; echo > node_modules/x; git commit -q --allow-empty -m x")).toBe(
    first,
  );
  for (const [change, undo] of [
    ["echo 2 > a", "echo 1 > a"],
    ["chmod +x a", "chmod -x a"],
    ["mv a c", "mv c a"],
    ["mkdir d; echo > d/new", "rm -r d"],
    ["ln -s a link", "rm link"],
    ["echo > out", "echo out >> .git/info/exclude"],
  ]) {
    expect(after(change), change).not.toBe(first);
    expect(after(undo), undo).toBe(first);
  }
  expect(after('rm -r "$ANTEROOM_HOME"')).toBe(first);
});
