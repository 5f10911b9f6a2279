import { describe, expect, test } from "vitest";
import { editProposal, includeIgnored } from "../../src/engine/reviewer-edits";
import { StagingSession } from "../../src/routes/staging/session";
import { lines } from "../commit/support/trees";
import { write } from "../engine/support";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { Project } from "../support/project";

const pathsOf = ({ changes }: { changes: { path: string }[] }) => changes.map(({ path }) => path);

describe.each(ISOLATIONS)("continuing in %s isolation", (isolation) => {
  test("gives back the files, commits and dependencies, merged with the workspace, after another task's run", async () => {
    const project = new Project({ a: lines(), ".gitignore": "deps\n" }, { git: true });
    const first = await project.run(
      "sed -i '1s/.*/agent/' a && git checkout -qb work && git commit -qam first && mkdir deps && for n in $(seq 30); do echo $n > deps/$n; done",
      isolation,
      "--intent",
      "Start",
    );
    const other = await project.run("test ! -e deps && ! grep agent a && touch other", isolation);
    project.write({ a: lines({ 40: "user" }) });

    const second = await project.run(
      "test ! -e other && { head -1 a; tail -1 a; git log -1 --format=%s; git branch --show-current; cat deps/30; } > seen",
      isolation,
      ...["--continue", first.id, "--intent", "Go on"],
    );
    expect([other.code, second.code]).toEqual([0, 0]);
    expect(second).toMatchObject({
      id: first.id,
      task: first.task,
      state: "pending",
      request: { text: "Start\n\nGo on" },
      turns: [
        { turn: 1, revision: 1, request: "Start" },
        { turn: 2, request: "Go on" },
      ],
    });
    expect(project.read("seen")).toBeUndefined();
    await project.json("commit", first.id);
    expect(project.read("seen")).toBe("agent\nuser\nfirst\nwork\n30\n");
    expect(project.read("a")).toBe(lines({ 1: "agent", 40: "user" }));
  });

  test("keeps an edit that the workspace has only for the moment, however often the agent writes", async () => {
    const project = new Project({ a: lines(), b: lines() });
    const { id } = await project.run("sed -i 1s/.*/agent/ a; sed -i 1s/.*/agent/ b", isolation);
    project.write({ a: lines({ 1: "agent" }), b: lines({ 1: "agent" }) });
    const shell = await LiveShell.start(project, isolation, ["--continue", id]);
    await shell.do("sed -i 20s/.*/more/ b");
    await shell.review({ stats: { files: 1 } });
    project.write({ b: lines({ 1: "agent", 40: "mine" }) });
    await shell.do("touch c");
    await shell.review({ stats: { files: 2 } });
    await shell.do("touch d");
    await shell.end();
    project.write({ a: lines(), b: lines() });
    await project.json("show", id);
    await project.json("commit", id);
    expect([project.read("a"), project.read("b")]).toEqual([
      lines({ 1: "agent" }),
      lines({ 1: "agent", 20: "more" }),
    ]);
  });

  test("holds what the agent and the reviewer go on doing to an ignored file that is under review", async () => {
    const project = new Project({ ".gitignore": ".env\nout\n", ".env": lines() }, { git: true });
    const workspace = project.workspace();
    const { id } = await project.run("sed -i 1s/.*/first/ .env; mkdir out; echo x > out/x", isolation);
    await includeIgnored(workspace, { id }, [".env", "out/x"]);
    const shell = await LiveShell.start(project, isolation, ["--continue", id]);
    await editProposal(workspace, { id }, ".env", Buffer.from(lines({ 1: "first", 20: "reviewer" })));
    await shell.sees(".env", lines({ 1: "first", 20: "reviewer" }));
    await shell.do("sed -i 40s/.*/second/ .env; rm -r out");
    expect(pathsOf(await shell.end())).toEqual([".env"]);
    await project.json("commit", id);
    expect(project.read(".env")).toBe(lines({ 1: "first", 20: "reviewer", 40: "second" }));
  });

  test("delivers feedback in a file, until a command has acted on it", async () => {
    const project = new Project();
    const { id } = await project.run("echo one > a", isolation);
    await project.json("request-changes", id, "--message", "Say two", "--comment", "a:1:Too few");
    const again = (script: string) => project.run(script, isolation, "--continue", id);
    expect(await again("exit 7")).toMatchObject({ code: 7, awaitsAgent: true });
    const told = await again('cat "$ANTEROOM_FEEDBACK"; echo two > a');
    expect(told).toMatchObject({
      awaitsAgent: false,
      stderr: expect.stringMatching(/Say two.*a:1.*Too few/s),
    });
    expect(await again('test -z "$ANTEROOM_FEEDBACK"')).toMatchObject({ code: 0, digest: told.digest });
  });
});

test("a conflict stops it, and --resolve hands the markers to the agent", async () => {
  const project = new Project({ a: lines(), gone: "old\n" });
  const { id } = await project.run("sed -i '1s/.*/agent/;20s/.*/clean/' a && echo new > gone");
  project.write({ a: lines({ 1: "user" }) });
  project.sh("rm gone");
  const refused = await project.run("touch never", "copy", "--continue", id);
  expect(refused).toMatchObject({
    code: 3,
    error: { message: expect.stringMatching(/a \(.*gone \(.*--resolve/) },
  });

  const script = `cat "$ANTEROOM_FEEDBACK"; head -5 a; sed -i '1,5c both' a`;
  const resolved = await project.run(script, "copy", "--continue", id, "--resolve");
  expect(resolved.stderr).toMatch(/a: It has conflict markers.*gone: .*deleted/s);
  expect(resolved.stderr).toContain("<<<<<<< workspace\nuser\n=======\nagent\n>>>>>>> proposal\n");
  await project.json("commit", id);
  expect([project.read("a"), project.read("gone")]).toEqual([lines({ 1: "both", 20: "clean" }), "new\n"]);
});

test("work from a patch, from staging tools and from a partial commit can be continued", async () => {
  const project = new Project({ "../p": "--- /dev/null\n+++ b/patched\n@@ -0,0 +1 @@\n+p\n" });
  const patched = await project.json("propose", "../p");
  expect(pathsOf(await project.run("cp patched copy", "copy", "--continue"))).toEqual(["copy", "patched"]);
  const { restIn } = await project.json("commit", patched.id, "--only", "copy");
  const rest = await project.run("cat copy patched > both", "copy", "--continue", patched.id);
  expect([rest.id, ...pathsOf(rest)]).toEqual([restIn, "both", "patched"]);

  const session = new StagingSession(project.workspace(), "agent");
  await session.stage(write("staged", "s"));
  const staged = await session.submit("Stage");
  const continued = await project.run("cp staged more", "copy", "--continue", staged.task);
  expect(continued).toMatchObject({ id: staged.id, route: "run", stats: { files: 2 } });
  await session.stage(write("later", "l"));
  expect(session.transaction()).toMatchObject({ route: { kind: "staging" }, stats: { files: 1 } });
  await session.close();
});

test("a task whose work is decided goes on in a new transaction, and hears of the decision", async () => {
  const project = new Project();
  const first = await project.run("touch a");
  await project.json("discard", first.id, "--reason", "Wrong name");
  const next = await project.run(
    'cat "$ANTEROOM_FEEDBACK"; test ! -e a; touch b',
    "copy",
    "--continue",
    first.id,
  );
  expect(next).toMatchObject({
    task: first.task,
    turns: [{ turn: 2 }],
    stderr: expect.stringContaining("Wrong name"),
  });
  expect([next.id === first.id, ...pathsOf(next)]).toEqual([false, "b"]);
});

test("says why it cannot go on", async () => {
  const project = new Project({}, { git: true });
  const refusal = async (...args: string[]) => {
    const { code, error } = await project.json("run", "--isolation", "copy", "--continue", ...args);
    return `${code} ${error?.message}`;
  };
  expect(await refusal("--", "true")).toMatch(/^2 No work is waiting/);
  project.sh("git branch other");
  const [{ id }] = [await project.run("touch a"), await project.run("touch b")];
  expect(await refusal("--", "true")).toMatch(new RegExp(`^2 Several.*${id}`));
  expect(await refusal("nosuch", "--", "true")).toMatch(/^2 .*no transaction "nosuch"/);
  expect(await refusal(id)).toMatch(/^2 .*Name a command/);

  const shell = await LiveShell.start(project, "copy", ["--continue", id]);
  expect(await refusal(id, "--", "true")).toMatch(/^3 An agent is already running/);
  await shell.end();
  project.sh("git checkout -q other");
  expect(await refusal(id, "--", "true")).toMatch(/^3 .*main.*other.*--here/);
  expect(await project.run("test -e a", "copy", "--continue", id, "--here")).toMatchObject({
    code: 0,
    branch: "other",
  });
});

describe("rewinding", () => {
  test("goes back to a turn and forward again, tells the agent, and leaves the workspace alone", async () => {
    const project = new Project({ a: lines() });
    const { id, digest } = await project.run("sed -i '1s/.*/one/' a");
    const second = await project.run("sed -i '1s/.*/two/' a; touch b", "copy", "--continue", id);
    expect(await project.json("rewind", id, "--to", "1")).toMatchObject({ id, digest, revision: 3 });
    expect(await project.json("rewind", id, "--to", "2")).toMatchObject({ digest: second.digest });
    expect(await project.json("rewind", id, "--to", "3")).toMatchObject({
      code: 2,
      error: { message: `${id} has no turn 3. Its turns are 1, 2.` },
    });
    expect(Object.keys(project.snapshot())).toEqual(["a"]);

    project.write({ a: lines({ 40: "user" }) });
    await project.json("rewind", id, "--to", "1");
    const third = await project.run('tail -1 "$ANTEROOM_FEEDBACK"; test ! -e b', "copy", "--continue", id);
    expect(third).toMatchObject({ code: 0, stderr: expect.stringMatching(/rewound.*turn 1/) });
    await project.json("commit", id);
    expect(project.read("a")).toBe(lines({ 1: "one", 40: "user" }));
    expect(await project.json("rewind", id, "--to", "1")).toMatchObject({ code: 3 });
  });

  test("reaches the files of a running agent", async () => {
    const project = new Project();
    const { id } = await project.run("echo one > a");
    const shell = await LiveShell.start(project, "copy", ["--continue", id]);
    await shell.do("echo two > a; touch b");
    await shell.review({ state: "pending", stats: { files: 2 } });
    await project.json("rewind", id, "--to", "1");
    await shell.sees("a", "one");
    await shell.sees("b", undefined);
    expect(pathsOf(await shell.end())).toEqual(["a"]);
  });
});
