import { existsSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hasMount, ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { CLI, DIST, Project } from "../support/project";

const summaries = (result, kind: string) =>
  result.effects.filter((effect) => effect.kind === kind).map((effect) => effect.summary);

const EVERY_KIND = `
  seq 40 > long.txt; echo old > gone.txt; echo run > tool.sh; echo secret > private; chmod 600 private
  mkdir -p folder/inner emptied to-file; echo a > folder/inner/a; echo b > emptied/b; echo c > to-file/c
  echo f > to-folder; echo l > to-link; ln -s long.txt link; ln -s folder link-to-folder; ln -s gone.txt link-to-file
  printf '\\377\\376a\\000\\n\\000' > utf16.txt; printf 'a\\n\\231\\n' > legacy.txt; echo case > a.md; mkdir was-empty`;

const CHANGE_EVERY_KIND = `
  mv long.txt moved.txt; echo 41 >> moved.txt; rm gone.txt; chmod +x tool.sh; echo more >> private
  mv folder renamed; rm emptied/b; rm -r to-file; echo now-file > to-file
  rm to-folder; mkdir to-folder; echo in > to-folder/in; rm to-link; ln -s tool.sh to-link; ln -sf moved.txt link
  rm link-to-folder; mkdir link-to-folder; echo own > link-to-folder/own; rm link-to-file; echo plain > link-to-file
  printf 'b\\000\\n\\000' >> utf16.txt; printf '\\223\\372' >> legacy.txt; mv a.md A.md; rmdir was-empty; mkdir -p new/empty
  printf '\\000\\001\\002' > data.bin; : > nothing
  echo 1 > 'with space'; echo 2 > 'qu"ote'; echo 3 > 'new
line'; echo 4 > '日本語'; echo 5 > "$(printf 'bad\\377name')"; echo 6 > 'back\\slash'; echo 7 > ./-dash; echo 8 > ...
  mkdir "$(printf '\\376dir')"; echo 9 > "$(printf '\\376dir')/in"; ln -s "$(printf 'bad\\377name')" bad-link`;

describe.each(ISOLATIONS)("a guarded run in %s isolation", (isolation) => {
  test("holds every kind of change to any name, commits exactly that, and undoes it", async () => {
    const [project, unguarded] = [new Project(), new Project()];
    project.sh(EVERY_KIND);
    unguarded.sh(`${EVERY_KIND}\n${CHANGE_EVERY_KIND}`);
    const before = project.snapshot();

    const held = await project.run(CHANGE_EVERY_KIND, isolation);
    expect(held).toMatchObject({
      code: 0,
      state: "pending",
      isolation,
      missingEvidence: ["Jev is off"],
      verdict: null,
    });
    expect(project.snapshot()).toEqual(before);
    expect(held.changes).toEqual(
      expect.arrayContaining(
        [
          { path: "moved.txt", kind: "rename", from: "long.txt" },
          { path: "A.md", kind: "rename", from: "a.md" },
          { path: "tool.sh", kind: "mode" },
          { path: "gone.txt", kind: "delete" },
          { path: "new/empty", kind: "create" },
          { path: "data.bin", content: "binary" },
        ].map((change) => expect.objectContaining(change)),
      ),
    );

    expect(await project.json("commit", held.id, "--digest", held.digest)).toMatchObject({
      code: 0,
      state: "committed",
    });
    expect(project.snapshot()).toEqual(unguarded.snapshot());
    expect(await project.run("true", isolation)).toMatchObject({ state: "empty" });
    expect(await project.json("undo", held.id)).toMatchObject({ code: 0, state: "undone" });
    expect(project.snapshot()).toEqual(before);
    expect(await project.run(CHANGE_EVERY_KIND, isolation)).toMatchObject({ digest: held.digest });
  });

  test("reuses its shadow, which starts each time as the workspace is then", async () => {
    const project = new Project({ kept: "kept\n", edited: "old\n", deleted: "x\n", "folder/saved": "1\n" });
    const first = await project.cli([
      "run",
      "--isolation",
      isolation,
      "--",
      "sh",
      "-c",
      "pwd; ls -i kept; echo agent > edited; rm deleted; mkdir d; echo > d/new",
    ]);
    project.sh("echo 2 > folder/saved; echo > added");
    const second = await project.cli([
      "run",
      "--isolation",
      isolation,
      "--",
      "sh",
      "-c",
      "pwd; ls -i kept; cat edited folder/saved; ls",
    ]);
    expect(second.stdout).toBe(`${first.stdout}old\n2\nadded\ndeleted\nedited\nfolder\nkept\n`);
    expect((await project.json("list")).map(({ state }) => state)).toEqual(["empty", "pending"]);
  });

  test("sees an edit that keeps a file's size and modification time", async () => {
    const project = new Project({ a: "1111\n", b: "1111\n" });
    project.sh("touch -d 2020-01-01 a b");
    await project.run("true", isolation);
    project.sh("echo 2222 > b; touch -d 2020-01-01 b");
    const held = await project.run("cat b > a; touch -d 2020-01-01 a", isolation);
    await project.json("commit", held.id);
    expect(project.read("a")).toBe("2222\n");
  });

  test("gives two runs at once a shadow each", async () => {
    const project = new Project();
    const [one, two] = await Promise.all([
      LiveShell.start(project, isolation),
      LiveShell.start(project, isolation),
    ]);
    await one.do("echo 1 > one");
    expect(await two.do("echo 2 > two; ls")).toBe("two");
    expect((await one.end()).changes).toMatchObject([{ path: "one" }]);
    expect((await two.end()).changes).toMatchObject([{ path: "two" }]);
  });

  test("passes on the exit code, and holds the work of a command that fails or is killed", async () => {
    const project = new Project();
    const failed = await project.run("echo 1 > a; exit 7", isolation);
    expect(failed).toMatchObject({ code: 7, exitCode: 7, state: "pending", changes: [{ path: "a" }] });
    expect(await project.run("echo 1 > b; kill -9 $$", isolation)).toMatchObject({
      code: 137,
      changes: [{ path: "b" }],
    });
  });

  test("passes a signal on to the command, and holds what it writes as it ends", async () => {
    const project = new Project();
    const shell = await LiveShell.start(project, isolation);
    await shell.do(`trap 'echo bye > last; exit 9' TERM`);
    shell.process.stdin.write("while :; do sleep 0.05; done\n");
    shell.process.kill("SIGTERM");
    expect(await shell.result()).toMatchObject({ code: 9, changes: [{ path: "last" }] });
  });

  test("captures the work at the next start when Anteroom itself was killed", async () => {
    const project = new Project({ a: "old\n" });
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo new > a; echo b > b");
    await shell.kill();
    await expect.poll(() => project.json("list")).toMatchObject([{ state: "pending", stats: { files: 2 } }]);
    const [{ id }] = await project.json("list");
    expect(summaries(await project.json("show", id), "gap").join()).toContain("The run was killed");
    expect(await project.run("true", isolation)).toMatchObject({ state: "empty" });
    await project.json("commit", id);
    expect([project.read("a"), project.read("b")]).toEqual(["new\n", "b\n"]);
  });

  test("keeps Jev's key and the deciding verbs from the agent", async () => {
    const project = new Project();
    const { id } = await project.run("echo 1 > a", isolation);
    const verbs = [
      `commit ${id}`,
      `discard ${id}`,
      `undo ${id}`,
      `restore ${id}`,
      "config set jev.mode enforce",
      "recover",
    ];
    const script = `env | grep TYPESAFE; ${verbs.map((verb) => `"${process.execPath}" "${CLI}" -C "${project.root}" ${verb}; echo $?`).join(";")}`;
    const { stdout } = await project.cli(["run", "--isolation", isolation, "--", "sh", "-c", script], {
      env: { TYPESAFE_API_KEY: "dummy" },
    });
    expect(stdout).toBe("4\n".repeat(verbs.length));
    expect(await project.json("show", id)).toMatchObject({ state: "pending" });
  });

  test("reports what it cannot carry, and holds the rest", async () => {
    const project = new Project();
    project.sh("mkfifo old-pipe");
    const held = await project.run("mkfifo pipe; echo 1 > a; truncate -s 5G huge", isolation);
    expect(held.changes).toMatchObject([{ path: "a" }]);
    expect(summaries(held, "gap").join()).toContain("does not see them: old-pipe");
    expect(held.missingEvidence.join()).toContain("pipe is a socket, pipe or device");
    const kept = /huge has more than .* kept at (.*)\.$/m.exec(summaries(held, "gap").join("\n"))?.[1];
    await project.run("true", isolation);
    expect(statSync(kept as string).size).toBe(5 * 2 ** 30);
  });

  test("holds a write through a symlink inside the workspace at the real path, absolute links too", async () => {
    const project = new Project({ real: "1\n", other: "1\n" });
    project.sh(`ln -s real relative; ln -s "$PWD/other" absolute`);
    const before = project.snapshot();
    const held = await project.run(`echo 2 > relative; echo 2 > absolute; ln -s "$PWD/real" made`, isolation);
    expect(project.snapshot()).toEqual(before);
    expect(held.changes.map(({ path }) => path)).toEqual(["made", "other", "real"]);
    await project.json("commit", held.id);
    expect(project.snapshot().made).toBe(`-> ${project.path("real")}`);
  });

  test("starts in the user's subfolder of a known workspace, and holds writes above it", async () => {
    const project = new Project({ "src/a": "1\n" }, { git: true });
    await project.run("true", isolation);
    const args = ["run", "--json", "--isolation", isolation, "--", "sh", "-c", "echo 2 > a; echo 2 > ../top"];
    const { stdout } = await project.cli(args, { cwd: project.path("src") });
    expect(JSON.parse(stdout).changes).toMatchObject([{ path: "src/a" }, { path: "top" }]);
  });

  test("passes standard input and output through untouched", async () => {
    const { stdout } = await new Project().cli(["run", "--isolation", isolation, "--", "cat"], {
      input: "a\r\n\u001b[1mb",
    });
    expect(stdout).toBe("a\r\n\u001b[1mb");
  });
});

describe("copy isolation", () => {
  test("holds what a process writes after its run has ended", async () => {
    const project = new Project();
    const { stdout } = await project.cli(["run", "--isolation", "copy", "--", "pwd"]);
    project.sh(`echo late > "${stdout.trim()}/late"`);
    const next = await project.run("test ! -e late", "copy");
    const id = /held as (\w+)/.exec(next.stderr)?.[1] as string;
    expect(next.code).toBe(0);
    expect(await project.json("show", id)).toMatchObject({ state: "pending", changes: [{ path: "late" }] });
  });

  test("keeps and names what the agent writes beside the workspace", async () => {
    const project = new Project();
    const { stderr } = await project.cli([
      "run",
      "--isolation",
      "copy",
      "--",
      "sh",
      "-c",
      "echo note > ../notes.md",
    ]);
    const kept = /\.\.\/notes\.md lies outside the workspace.* kept at (.*)\.$/m.exec(stderr)?.[1];
    expect(await project.run("test ! -e ../notes.md", "copy")).toMatchObject({ code: 0 });
    expect(project.sh(`cat "${kept}"`)).toBe("note\n");
  });

  test.each([
    ["has lost files", "rm -r tree/project/src"],
    ["has lost its base", "rm base.log"],
    ["has a damaged layout", ": > layout.json"],
    ["has a damaged list of clones", "echo { > clones.log"],
    ["has a damaged record of a run", ": > run.json"],
    ["has a read-only folder", "chmod 555 tree/project/src"],
  ])("starts cleanly, proposing nothing, when its shadow %s", async (_name, damage) => {
    const project = new Project({ "src/a": "1\n" });
    await project.run("true", "copy");
    project.sh(`echo 2 > src/a; cd "$ANTEROOM_HOME"/workspaces/*/shadows/copy-1; ${damage}`);
    expect(await project.run("grep -x 2 src/a; ls -ld src | grep ^drwx", "copy")).toMatchObject({ code: 0 });
    expect((await project.json("list")).map(({ state }) => state)).toEqual(["empty", "empty"]);
  });

  test.each([
    ["cut short", "truncate -s -20 base.log"],
    ["garbled", "sed -i s/blob/blot/ base.log"],
  ])("holds apart what a base that is %s no longer accounts for", async (_name, damage) => {
    const project = new Project({ "src/a": "1\n" });
    await project.run("true", "copy");
    project.sh(`echo 2 > src/a; cd "$ANTEROOM_HOME"/workspaces/*/shadows/copy-1; ${damage}`);
    expect(await project.run("grep -x 2 src/a", "copy")).toMatchObject({ code: 0, state: "empty" });
    expect((await project.json("list")).map(({ state }) => state)).toEqual(["empty", "stale", "empty"]);
  });

  test("outlives a signal that comes before it has learned that the command started", async () => {
    const project = new Project();
    // Holds Anteroom inside its call to spawn until the command has signalled it.
    const stall = `const cp = require("child_process"), { spawn } = cp;
      cp.spawn = (...args) => {
        const child = spawn(...args);
        const { SIGNALLED } = args[2].env;
        while (SIGNALLED && !require("fs").existsSync(SIGNALLED));
        return child;
      };`;
    project.write({ "../stall.cjs": stall });
    const env = {
      NODE_OPTIONS: `--require ${project.path("../stall.cjs")}`,
      SIGNALLED: project.path("../home/sent"),
    };
    const script = `trap 'echo bye > last; exit 9' TERM; kill $PPID; : > "$SIGNALLED"; while :; do sleep 0.05; done`;
    const args = ["run", "--isolation", "copy", "--", "sh", "-c", `exec >/dev/null 2>&1; ${script}`];
    expect(await project.cli(args, { env })).toMatchObject({
      code: 9,
      stderr: expect.stringContaining("last"),
    });
  });

  test("keeps the whole tree when a run changes more files than a transaction takes", async () => {
    const project = new Project({ a: "1\n" });
    const { code, error } = await project.run(
      "echo 2 > a; mkdir many; cd many; seq 100001 | xargs touch",
      "copy",
    );
    expect([code, error.message]).toEqual([2, expect.stringContaining("at most 100,000 files")]);
    expect(await project.run("grep -x 1 a; test ! -e many", "copy")).toMatchObject({
      code: 0,
      state: "empty",
    });
    expect(project.sh(`cat "${/kept at (.*)\.$/.exec(error.message)?.[1]}/a"`)).toBe("2\n");
  });

  test("is what auto falls back to without bubblewrap, where asking for mount fails", async () => {
    const project = new Project();
    project.env.PATH = project.temp;
    const auto = await project.json("run", "--", "/bin/sh", "-c", "echo 1 > a");
    expect(auto).toMatchObject({ isolation: "copy", changes: [{ path: "a" }] });
    const mount = await project.json("run", "--isolation", "mount", "--", "/bin/sh", "-c", "echo 1 > a");
    expect(mount).toMatchObject({
      code: 1,
      error: { message: expect.stringContaining("Mount isolation is not available") },
    });
    expect(project.snapshot()).toEqual({});
  });
});

describe.runIf(hasMount)("mount isolation", () => {
  test("holds a write to the workspace's absolute path", async () => {
    const project = new Project();
    expect((await project.run(`cd /; echo 1 > "${project.root}/a"`, "mount")).changes).toMatchObject([
      { path: "a" },
    ]);
    expect(project.snapshot()).toEqual({});
  });

  test("hides the state, and refuses writes to it, the installation, the editor's settings and linked folders", async () => {
    const project = new Project({
      "../home/.config/Code/User/settings.json": "{}",
      "../outside/file": "1\n",
    });
    project.sh("ln -s ../outside link");
    const targets = [
      '"$ANTEROOM_HOME/x"',
      `"${CLI}.x"`,
      `"${DIST}/../media/bin/anteroom"`,
      '"$HOME/.config/Code/User/settings.json"',
      "link/file",
    ];
    const script = `ls -A "$ANTEROOM_HOME"; ${targets.map((target) => `touch ${target} 2>/dev/null || echo refused`).join(";")}`;
    const { stdout } = await project.cli(["run", "--isolation", "mount", "--", "sh", "-c", script]);
    expect(stdout).toBe("refused\n".repeat(targets.length));
    expect(existsSync(`${CLI}.x`)).toBe(false);
  });
});
