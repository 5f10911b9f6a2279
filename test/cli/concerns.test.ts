import { describe, expect, test } from "vitest";
import { configure } from "../../src/engine/configure";
import { Project } from "../support/project";
import { hasTerminal, onTerminal } from "../support/terminal";

async function failedAndWarned() {
  const project = new Project({ "a.js": "1\n" });
  const { id } = await project.run("printf '<<<<<<< a\\n1\\n=======\\n2\\n>>>>>>> b\\n' > a.js; touch clean");
  await configure(project.workspace(), "checks.required", ["false"]);
  await project.json("try", id, "--isolation", "copy", "--", "false");
  return { project, id };
}

test("a failed check shows in the list and the header, and a commit names and logs what it goes past", async () => {
  const { project, id } = await failedAndWarned();
  expect((await project.cli(["list"])).stdout).toContain("1 check failed");
  expect((await project.cli(["show", id])).stdout.split("\n")[1]).toBe("Failed   false");
  const { code, stdout } = await project.cli(["commit", id]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Committed despite\n {2}A check failed: false\n {2}a\.js:1: /),
  ]);
  const past = ["A check failed: false", expect.stringContaining("a.js:1")];
  expect((await project.json("log")).at(-1)).toMatchObject({
    event: "committed",
    past: expect.arrayContaining(past),
  });
  // The agent would learn to word its way around a warning.
  expect(JSON.stringify(project.workspace().tasks.transaction(id).task.news)).not.toContain("a.js:1");
});

describe.runIf(hasTerminal)("on a terminal", () => {
  const commitTyping = (project: Project, args: string, answer: string) =>
    onTerminal(project, `commit ${args}`, answer);

  test("a commit asks first, and writes nothing without a yes", async () => {
    const { project, id } = await failedAndWarned();
    expect(await commitTyping(project, id, "")).toMatchObject({
      code: 1,
      output: expect.stringContaining("A check failed: false"),
    });
    expect(project.read("a.js")).toBe("1\n");
    expect(await commitTyping(project, id, "y")).toMatchObject({ code: 0, wasAsked: true });
  });

  test("a commit does not ask about a clean part, or with --yes", async () => {
    const project = new Project();
    const { id } = await project.run("printf '<<<<<<< a\\n' > a.js; touch clean");
    expect(await commitTyping(project, `${id} --only clean`, "")).toMatchObject({
      code: 0,
      wasAsked: false,
    });
    const { restIn } = await project.json("show", id);
    expect(await commitTyping(project, `${restIn} --yes`, "")).toMatchObject({ code: 0, wasAsked: false });
  });
});

test("an ignored file can be read, is checked, and can be tried, before it is included", async () => {
  const project = new Project({ ".gitignore": ".env\n", ".env": "MODE=safe\n", a: "1\n" }, { git: true });
  const { id, findings, includable } = await project.run("echo 2 > a; echo MODE=wild > .env");
  expect({ includable, findings }).toMatchObject({ includable: [".env"], findings: [{ path: ".env" }] });
  expect((await project.cli(["show", id])).stdout).toMatch(/\.env.*ignored.*\n@@.*\n-MODE=safe\n\+MODE=wild/);

  const { stdout: patch } = await project.cli(["show", id, "--patch"]);
  expect(patch).toContain("# +MODE=wild");
  project.write({ "../p": patch });
  expect(project.sh("git apply --numstat ../p")).toBe("1\t1\ta\n");

  const tried = await project.cli(["try", id, "--isolation", "copy", "--", "cat", ".env", "a"]);
  expect([tried.stdout, project.read(".env")]).toEqual(["MODE=wild\n2\n", "MODE=safe\n"]);
  expect(await project.json("commit", id, "--only", ".env", "a")).toMatchObject({
    state: "committed",
    stats: { files: 2 },
  });
  expect(project.read(".env")).toBe("MODE=wild\n");
});
