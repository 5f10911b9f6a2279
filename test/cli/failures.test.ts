import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { CLI, Project } from "../support/project";

const edit = (path: string) => `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-old\n+new\n`;

async function holding(...paths: string[]) {
  const project = new Project(Object.fromEntries(paths.map((path) => [path, "old\n"])));
  project.isOrdinaryUser = true;
  const { stdout } = await project.cli(["--json", "propose"], { input: paths.map(edit).join("") });
  return { project, id: JSON.parse(stdout).id as string };
}

test.runIf(existsSync("/dev/full"))(
  "output that cannot be written is one line, and stops nothing",
  async () => {
    const { project, id } = await holding("a");
    for (const verb of [`show ${id} --patch`, `commit ${id}`]) {
      const script = `"$0" "$1" ${verb} > /dev/full`;
      const options = { cwd: project.root, env: project.env, encoding: "utf8" } as const;
      expect(spawnSync("sh", ["-c", script, process.execPath, CLI], options)).toMatchObject({
        status: 1,
        stderr:
          "anteroom: The command was carried out, but its output could not be written: no space left on device.\n",
      });
    }
    expect(project.read("a")).toBe("new\n");
  },
);

test("a commit into a read-only folder names the folder", async () => {
  const { project, id } = await holding("a", "locked/b");
  project.sh("chmod 555 locked");
  expect(await project.cli(["commit", id])).toMatchObject({
    code: 1,
    stderr: "anteroom: Nothing was written: the folder locked cannot be changed (permission denied).\n",
  });
  expect(project.sh("ls -A; cat a")).toBe("a\nlocked\nold\n");
});

test.each(["0 d/secret", "111 d", "0 d"])(
  "after chmod %s, that file conflicts and the rest goes on",
  async (how) => {
    const { project, id } = await holding("a", "d/secret");
    project.sh(`chmod ${how}`);
    expect(await project.json("show", id)).toMatchObject({
      code: 0,
      changes: [{ path: "a" }, { path: "d/secret" }],
      conflicts: [{ path: "d/secret", reason: expect.stringContaining("cannot be read") }],
    });
    expect(await project.json("commit", id)).toMatchObject({ code: 3 });
    const { restIn } = await project.json("commit", id, "--only", "a");
    project.sh("chmod 755 d; chmod 644 d/secret");
    expect(await project.json("show", restIn)).toMatchObject({ state: "pending", conflicts: [] });
    await project.json("commit", restIn);
    expect(project.sh("cat a d/secret")).toBe("new\nnew\n");
  },
);

test("a hook names what is wrong with its input in one line", async () => {
  const project = new Project();
  await project.cli(["connect", "claude", "--hooks", "--yes"]);
  const hook = async (input: string) =>
    (await project.cli(["hook", "claude", "PostToolUse"], { input })).stderr;
  expect(await hook("junk")).toMatch(/^.* is not JSON\.\n$/);
  expect(await hook("{}")).toMatch(/^.*"tool_name" is missing or wrong\.\n$/);
});

test.each(["hook claude PreToolUse", "mcp", "propose"])(
  "endless input to %s is refused at a limit",
  async (verb) => {
    const child = new Project().start(verb.split(" "));
    const chunk = Buffer.alloc(1024 * 1024, "a");
    new Readable({
      read(this: Readable) {
        this.push(chunk);
      },
    })
      .pipe(child.stdin)
      .on("error", () => undefined);
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^.*limit of [\d,]+ \w+\.\n$/)]);
  },
);

test("a file of over a million lines is held, and says that its lines were not read", async () => {
  const held = await new Project().run("yes 'a \\' | head -c 10000000 > Makefile");
  expect(held).toMatchObject({
    state: "pending",
    changes: [{ content: "too-large", notes: [expect.stringContaining("1,000,000 lines")] }],
    findings: [{ rule: "content-unchecked" }],
  });
});

test("show cuts a line of 10 MB, and says so", async () => {
  const project = new Project();
  const { id } = await project.run("head -c 10000000 /dev/zero | tr '\\0' a > long");
  const { stdout } = await project.cli(["show", id]);
  expect(stdout).toContain("a… [cut: the line has 10,000,000 characters");
  expect(stdout.length).toBeLessThan(5000);
});
