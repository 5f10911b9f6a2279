import { chmodSync, cpSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import which from "which";
import { sandboxedAgentIn } from "../../src/agents/run/command";
import { provenConfinement } from "../../src/sandbox/confine";
import { foldersAbove } from "../../src/sandbox/folders";
import { chooseSandbox } from "../../src/sandbox/sandbox";
import { StandInHome } from "../../src/sandbox/stand-in-home";
import { hasLandlock } from "../support/isolations";
import { DIST, Project, snapshot } from "../support/project";

const gapsOf = ({ effects }) =>
  effects.flatMap(({ kind, summary }) => (kind === "gap" ? summary : [])).join("\n");

/** Puts a script in bubblewrap's place, with only the system's programs behind it. */
function standInForBubblewrap(project: Project, script: string) {
  project.write({ "../bin/bwrap": `#!/bin/sh\n${script}\n` });
  chmodSync(project.path("../bin/bwrap"), 0o755);
  for (const name of ["sh", "git"]) symlinkSync(which.sync(name), project.path(`../bin/${name}`));
  return project.path("../bin");
}

describe.runIf(hasLandlock)("a confined copy", () => {
  test("cannot change the workspace, its repository, the state or the installation", async () => {
    const project = new Project({ "a/f": "1\n", "../outside/file": "1\n" });
    project.sh(
      "ln -s ../outside link; git init -q; git add -A; git commit -qm base; git worktree add -q ../linked",
    );
    const main = project.root;
    project.root = project.path("../linked");
    const before = [project.snapshot(), snapshot(main), snapshot(project.path("../outside"))];
    const attempts = [
      "echo 2 > $R/a/f",
      "echo 2 >> $R/a/f",
      "touch $R/new",
      "rm $R/a/f",
      "mv $R/a $R/b",
      "mv $R $R-moved",
      "ln $R/a/f hard",
      "mkdir $R/folder",
      "ln -s f $R/a/link",
      "echo 2 > $R/link/file",
      "git -C $R branch other",
      "touch $ANTEROOM_HOME/new",
      "echo 2 > $ANTEROOM_HOME/format.json",
      "echo 2 > ../../base.log",
      `touch ${DIST}/new`,
    ];
    const script = attempts.map((attempt) => `if (${attempt}) 2>/dev/null; then echo '${attempt}' >&2; fi`);
    const work =
      'echo 3 > "$(mktemp)"; mkdir c; ln a/f c/f; git add -A; git commit -qm work; cat $R/a/f > copied';

    const held = await project.run([`R=${project.root}`, ...script, work].join("\n"));

    expect(held).toMatchObject({ code: 0, stderr: "", isolation: "copy", enforced: true });
    expect(held.changes).toMatchObject([{ path: "c/f" }, { path: "copied" }]);
    expect(gapsOf(held)).not.toMatch(/Weaker|not held/);
    expect([project.snapshot(), snapshot(main), snapshot(project.path("../outside"))]).toEqual(before);
  });

  test("takes over where bubblewrap is refused, and a changed mode is left to a person", async () => {
    const project = new Project({ f: "1\n" });
    project.env.PATH = standInForBubblewrap(
      project,
      "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    );

    const held = await project.run(`/bin/chmod 755 ${project.root}/f; echo 1 > g`, "auto");

    expect(held).toMatchObject({ isolation: "copy", enforced: true });
    expect(gapsOf(held)).toContain("setting up uid map");
    expect(held.missingEvidence.join()).toContain("f changed mode in the real workspace");
    await project.json("undo", /anteroom undo (\w+)/.exec(gapsOf(held))?.[1] as string);
    expect(statSync(project.path("f")).mode & 0o777).toBe(0o644);
  });

  test("saves what a program makes in the home folder that holds the workspace", async () => {
    const project = new Project({
      "../home/code/app/f": "1\n",
      "../home/.agent.json": '{"login":"old","theme":"dark"}',
      "../home/.history": "first\n",
      "../home/.token": "secret",
    });
    const home = project.env.HOME;
    project.root = join(home, "code/app");
    project.isOrdinaryUser = true;
    project.env.ANTEROOM_HOME = join(home, ".local/share/anteroom");
    project.env.XDG_DATA_HOME = join(home, ".local/share");
    const child = project.start([
      "--json",
      "run",
      "--isolation",
      "copy",
      "--",
      "sh",
      "-ec",
      `
      echo started >&2; read go
      echo '{"login":"new","theme":"dark"}' > ~/.agent.tmp; mv ~/.agent.tmp ~/.agent.json
      echo inside >> ~/.history; rm ~/.token; git config --global core.editor ed
      mkdir -p ~/.cache/tool $XDG_DATA_HOME/tool ~/.local/bin; echo 1 > ~/.cache/tool/a; echo 1 > $XDG_DATA_HOME/tool/v2
      ln -s $XDG_DATA_HOME/tool/v2 ~/.local/bin/tool
      if echo 2 > ~/code/app/f; then exit 9; fi
      rm ~/code/app; mkdir ~/code/app; echo 2 > ~/code/app/f`,
    ]);
    await new Promise((resolve) => child.stderr.once("data", resolve));
    project.sh(
      `cd; echo '{"login":"old","theme":"light"}' > new; mv new .agent.json; echo outside >> .history`,
    );
    child.stdin.end("\n");
    expect(await new Promise((resolve) => child.once("exit", resolve))).toBe(0);
    project.sh("rm -r ~/.local/share/anteroom");

    const inHome = (path: string) => project.read(`../../${path}`);
    expect(JSON.parse(inHome(".agent.json") as string)).toEqual({ login: "new", theme: "light" });
    expect(inHome(".history")).toBe("first\noutside\ninside\n");
    expect(inHome(".gitconfig")).toContain("editor = ed");
    expect([".cache/tool/a", ".local/bin/tool", "code/app/f"].map(inHome)).toEqual(["1\n", "1\n", "1\n"]);
    expect(readdirSync(home).sort()).toEqual([
      ".agent.json",
      ".cache",
      ".gitconfig",
      ".history",
      ".local",
      "code",
    ]);
  });

  test("does not bring back a folder that the user has renamed since the last run", () => {
    const project = new Project({ "../home/code/work/app/f": "1\n" });
    const home = project.env.HOME;
    for (const top of ["code", "src"]) {
      const root = join(home, top, "work/app");
      StandInHome.open(project.stateFolder, home, foldersAbove([root]), [root])[Symbol.dispose]();
      if (top === "code") renameSync(join(home, "code"), join(home, "src"));
    }
    expect(readdirSync(home)).not.toContain("code");
  });

  test("is not trusted when its probe gets through", () => {
    const project = new Project({ "../allowed/.keep": "" });
    const installation = project.path("../installation");
    cpSync(join(DIST, "landlock"), join(installation, "landlock"), { recursive: true });
    const prove = () =>
      provenConfinement(
        { guarded: [project.root], allowed: [project.path("../allowed")] },
        { installation, stateFolder: project.stateFolder },
      );
    using sound = prove() as Disposable;
    expect(sound).toMatchObject({ name: "Landlock" });

    const launcher = `../installation/landlock/landlock-run-${process.arch}`;
    project.write({
      [launcher]:
        '#!/bin/sh\n[ $1 = --probe ] && exec echo fully\nuntil [ "$1" = -- ]; do shift; done; shift; exec "$@"',
    });
    expect(prove()).toBe(`Landlock let a probe write in ${project.root}`);
    expect(readdirSync(project.root)).toEqual([]);
  });
});

test("with the sandbox off, a write that escapes is shown with its diff and can be taken back", async () => {
  const project = new Project({
    ".gitignore": ".env\n",
    ".env": "KEY=mine\n",
    changed: "old\n",
    "gone/f": "mine\n",
  });
  await project.json("config", "set", "run.sandbox", "false");
  const before = project.snapshot();

  const held = await project.run(
    `echo 1 > held; cd ${project.root}; echo new > changed; rm -r gone; echo 1 > made; echo 1 > .env`,
    "auto",
  );

  expect(held).toMatchObject({ enforced: false, changes: [{ path: "held" }] });
  expect(held.effects.filter(({ mark }) => mark === "not-held").map(({ path }) => path)).toEqual(
    expect.arrayContaining(["changed", "gone/f", "made", ".env"]),
  );
  expect(gapsOf(held)).toMatch(/Weaker guard.*run\.sandbox is off/);
  const id = /anteroom undo (\w+)/.exec(gapsOf(held))?.[1] as string;
  expect((await project.cli(["show", id])).stdout).toMatch(/-old\n.*\+new/);
  await project.json("undo", id);
  expect(project.snapshot()).toEqual(before);
});

describe("an agent with a sandbox of its own", () => {
  test.for([
    ["codex exec hi", "Codex"],
    ["cd api && FOO=1 codex", "Codex"],
    ["codex exec -s danger-full-access hi", undefined],
    ["codex -c sandbox_mode='danger-full-access'", undefined],
    ["codex --yolo", undefined],
    ["gemini -s", "Gemini CLI"],
    ["claude -p codex", "Claude Code"],
    ["claude --settings off.json", undefined],
    ["make test", undefined],
  ])("is recognised in %s", ([line, title]) => {
    const { root } = new Project({
      ".claude/settings.json": '{"sandbox":{"enabled":true}}',
      "off.json": '{"sandbox":{"enabled":false}}',
    });
    expect(sandboxedAgentIn(["sh", "-c", line as string], root)).toBe(title);
  });

  test("is judged by the agent's default when its settings cannot be read", () => {
    const { root } = new Project({
      ".codex/config.toml": "sandbox_mode = ",
      ".claude/settings.json/is-a-folder": "",
    });
    expect(sandboxedAgentIn(["codex"], root)).toBe("Codex");
    expect(sandboxedAgentIn(["claude"], root)).toBeUndefined();
  });

  test("is recognised in a script that wraps it, but not in that script's comments", () => {
    const { root } = new Project({
      wraps: '#!/bin/sh\nexec codex "$@"\n',
      mentions: "#!/bin/sh\n# no codex\nmake\n",
    });
    expect(sandboxedAgentIn(["./wraps"], root)).toBe("Codex");
    expect(sandboxedAgentIn(["./wraps", "--yolo"], root)).toBeUndefined();
    expect(sandboxedAgentIn(["./mentions"], root)).toBeUndefined();
  });

  test("keeps it where bubblewrap does not nest", async ({ onTestFinished }) => {
    const project = new Project();
    const { store } = project.workspace();
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("PATH", standInForBubblewrap(project, 'case "$*" in *"$0"*) echo refused >&2; exit 1; esac'));
    expect(await chooseSandbox(store, "auto")).toMatchObject({ isolation: "mount" });
    expect(await chooseSandbox(store, "auto", "Codex")).toMatchObject({
      isolation: "copy",
      whyNoMount: expect.stringContaining("cannot start inside it (refused)"),
      whyWeaker: expect.stringContaining("Codex keeps its own sandbox"),
    });
  });
});
