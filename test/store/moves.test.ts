import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ISOLATIONS } from "../support/isolations";
import { Project } from "../support/project";

const PATCH = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n";

/** Commands name their folder, from the one that holds them all. */
function setUp({ git = true } = {}) {
  const project = new Project({ a: "old\n", "sub/a": "old\n" }, { git });
  project.root = project.temp;
  const cli = async (folder: string, args: string[], input?: string) => {
    const { stdout, stderr } = await project.cli(["--json", ...args], {
      cwd: join(project.temp, folder),
      input,
    });
    return Object.assign(JSON.parse(stdout), { stderr });
  };
  const hold = async (folder: string, ...args: string[]): Promise<string> =>
    (await cli(folder, [...args, "propose"], PATCH)).id;
  const listed = async (folder: string) => (await cli(folder, ["list"])).map(({ id }: { id: string }) => id);
  return { project, cli, hold, listed };
}

test.each([
  ["renamed", true, "mv project moved"],
  ["renamed, with no git", false, "mv project moved"],
  ["moved to another disk", true, "cp -r project moved; rm -rf project"],
])("a workspace that is %s keeps its work and its settings", async (_name, git, move) => {
  const { project, cli, hold } = setUp({ git });
  const id = await hold("project");
  await cli("project", ["config", "set", "rules.profile", "strict"]);
  project.sh(move);
  expect(await cli("moved", ["commit", id])).toMatchObject({
    state: "committed",
    stderr: expect.stringContaining("Found 1 task"),
  });
  expect(project.read("moved/a")).toBe("new\n");
  expect(await cli("moved", ["config", "get"])).toMatchObject({ "rules.profile": "strict", stderr: "" });
});

test("a workspace that is one folder of a moved repository is found from there", async () => {
  const { project, hold, listed } = setUp();
  const id = await hold("project/sub", "-C", ".");
  project.sh("mv project moved");
  expect([await listed("moved"), await listed("moved/sub")]).toEqual([[], [id]]);
});

test.each([
  ["a copy", "cp -a project other", "other", "project"],
  ["a copy of what is then renamed", "cp -a project other; mv project moved", "other", "moved"],
  ["a clone", "git clone -q project other; mkdir far; mv project far/moved", "other", "far/moved"],
  ["an empty folder at its path", "mv project moved; mkdir project", "project", "moved"],
  [
    "another repository at its path",
    "mkdir far; mv project far/moved; git init -q project",
    "project",
    "far/moved",
  ],
])("%s does not get a workspace's work", async (_name, script, other, owner) => {
  const { project, hold, listed } = setUp();
  const id = await hold("project");
  project.sh(script);
  expect([await listed(other), await listed(owner)]).toEqual([[], [id]]);
});

test("a fresh clone in the place of a deleted one carries on", async () => {
  const { project, hold, listed } = setUp();
  const id = await hold("project");
  project.sh("git clone -q --bare project origin; rm -rf project; git clone -q origin project");
  expect(await listed("project")).toEqual([id]);
});

test("two workspaces that swap names keep their own work", async () => {
  const { project, hold, listed } = setUp();
  project.sh("cp -a project other");
  const ids = [await hold("project"), await hold("other")];
  project.sh("mv project x; mv other project; mv x other");
  expect([await listed("other"), await listed("project")]).toEqual(ids.map((id) => [id]));
});

test.each(["git worktree remove ../linked", "rm -rf ../linked"])(
  "after %s, its work waits in the main worktree, and knows its branch",
  async (remove) => {
    const { project, cli, hold, listed } = setUp();
    project.sh("cd project; git worktree add -q ../linked -b topic; git worktree add -q ../third");
    const [own, id] = [await hold("project"), await hold("linked")];
    project.sh(`cd project; ${remove}`);
    expect([await listed("third"), await listed("project")]).toEqual([[], [id, own]]);
    expect((await cli("project", ["commit", id])).error.message).toMatch(/topic.*main/);
    await cli("project", ["commit", id, "--here"]);
    expect(project.read("project/a")).toBe("new\n");
  },
);

test("a worktree that git has moved keeps its work", async () => {
  const { project, hold, listed } = setUp();
  project.sh("cd project; git worktree add -q ../linked");
  const id = await hold("linked");
  project.sh("mkdir far; cd project; git worktree move ../linked ../far/linked");
  expect([await listed("project"), await listed("far/linked")]).toEqual([[], [id]]);
});

test.each(ISOLATIONS)(
  "a run in %s is captured and continued after a move, and not before it ends",
  async (kind) => {
    const { project, cli } = setUp();
    const run = ["run", "--isolation", kind];
    const script = "echo new > a; git commit -qam mine; echo ready; exec sleep 600";
    const child = project.start([...run, "--", "sh", "-ec", script], { cwd: project.path("project") });
    await once(child.stdout, "data");
    process.kill(-(child.pid as number), "SIGSTOP");
    project.sh("mv project moved");
    expect((await cli("moved", ["list"])).stderr).toContain("still under way");

    process.kill(-(child.pid as number), "SIGKILL");
    await once(child, "close");
    const [{ id }] = await cli("moved", ["list"]);
    await cli("moved", [
      ...run,
      "--continue",
      id,
      "--",
      "sh",
      "-ec",
      "cat a > b; git log -1 --format=%s >> b",
    ]);
    await cli("moved", ["commit", id]);
    expect(project.read("moved/b")).toBe("new\nmine\n");
  },
);

test("hooks go on holding edits in a workspace that has just been renamed", async () => {
  const { project, cli, listed } = setUp();
  await cli("project", ["connect", "claude", "--hooks", "--yes"]);
  project.sh("mv project moved");
  const tool_input = { file_path: project.path("moved/b"), content: "b" };
  const input = JSON.stringify({ cwd: project.path("moved/sub"), tool_name: "Write", tool_input });
  const { stdout } = await project.cli(["hook", "claude", "PreToolUse", "--wait", "1"], { input });
  expect(stdout).toContain('"deny"');
  expect(await listed("moved")).toHaveLength(1);
});
