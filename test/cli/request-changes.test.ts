import { expect, test } from "vitest";
import { reviewOf } from "../../src/engine/review";
import { open, write } from "../engine/support";

async function held() {
  const { project, workspace, offer } = open({ "src/gone": "old\n" });
  const { id } = await offer(write("src/a", "one\ntwo\n"), write("src/a:1:b", "colons\n"), {
    kind: "delete",
    path: "src/gone",
  });
  const ask = (...args: string[]) => project.json("request-changes", id, "--message", "Again.", ...args);
  return { project, id, ask, comments: () => reviewOf(workspace, id).marks.comments };
}

test("comments are read from where the user stands, with colons in paths and text", async () => {
  const { project, id, comments } = await held();
  const typed = [
    "a:2:see b:3: x/../gone:1:y",
    "a:1:b:1:Odd name",
    "./a:1-2:Two\nlines\u001b[2J",
    "gone:1:Keep",
  ];
  const args = [
    "request-changes",
    id,
    "--message",
    "Again.",
    ...typed.flatMap((each) => ["--comment", each]),
  ];
  project.sh("git init -q");
  const { code, stdout, stderr } = await project.cli(args, { cwd: project.path("src") });
  expect({ code, stderr }).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("No agent is listening"),
  });
  expect(stdout).toMatch(/Again\..*`src\/a:2`.*two.*Two\nlines\\x1b\[2J/s);
  expect(comments()).toMatchObject([
    { path: "src/a", line: 2, text: "see b:3: x/../gone:1:y", isSent: true },
    { path: "src/a:1:b", line: 1, text: "Odd name" },
    { path: "src/a", line: 1, endLine: 2, quote: "one\ntwo" },
    { path: "src/gone", side: "before", quote: "old" },
  ]);
});

test("a bad comment is named, and nothing is stored or sent", async () => {
  const { ask, comments } = await held();
  const causes = {
    "src/b:1:x": "does not change src/b.",
    "src/a:3:x": "has 2 lines, so there is no line 3",
    "src/a:0:x": "count from 1",
    "src/a:2-1:x": "Line 1 comes before line 2",
    "src/a:1: ": "has no text",
    "src/a:x": "PATH:LINE:TEXT",
    "../a:1:x": "outside the workspace",
  };
  for (const [typed, cause] of Object.entries(causes)) {
    expect(await ask("--comment", "src/a:1:Good", "--comment", typed)).toMatchObject({
      code: 2,
      error: { code: "invalid", message: expect.stringContaining(cause) },
    });
  }
  expect(comments()).toEqual([]);
});

test("the JSON has the transaction and the text, and a decided one is a conflict", async () => {
  const { project, id, ask } = await held();
  expect(await ask()).toMatchObject({
    code: 0,
    id,
    heard: false,
    feedback: expect.stringContaining("Again."),
  });
  await project.json("commit", id);
  expect(await ask("--comment", "src/b:1:x")).toMatchObject({
    code: 3,
    state: "committed",
    error: { message: expect.stringContaining("already committed") },
  });
});

test("the next round shows each comment with its answer", async () => {
  const { project, id, ask } = await held();
  await ask("--comment", "src/a:1:Spell it 1", "--comment", "src/a:2:And this");
  await project.run("sed -i 1s/one/1/ src/a", "copy", "--continue", id);
  expect((await project.cli(["show", id])).stdout).toContain(
    "  src/a:1  Spell it 1\n    Now: 1\n  src/a:2  And this\n    Those lines have not changed.\n",
  );
});
