import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { setUnticked } from "../../src/engine/marks";
import { tryCommand } from "../../src/engine/try";
import { LIMITS } from "../../src/model/limits";
import { ISOLATIONS } from "../support/isolations";
import { CLI, Project } from "../support/project";

const PATCH = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n";

test("--help names every verb, and each verb has its own", async () => {
  const project = new Project();
  const { code, stdout } = await project.cli(["--help"]);
  expect(code).toBe(0);
  const verbs =
    "run propose list show commit discard restore undo recover try connect disconnect hook mcp config status log verify";
  for (const verb of verbs.split(" ")) expect(stdout).toMatch(new RegExp(`^  ${verb} `, "m"));
  expect((await project.cli(["commit", "--help"])).stdout).toContain("--digest");
});

test.each([
  [["bogus"], "bogus"],
  [["show"], "id"],
  [["show", "zzzzzz"], "no transaction"],
  [["show", "../x"], "no transaction"],
  [["run", "--isolation", "jail", "--", "true"], "jail"],
  [["run", "--", "no-such-command"], "no-such-command"],
  [["-C", "missing", "list"], "missing is not a folder"],
  [["-C", "..", "list"], "ANTEROOM_HOME"],
  [["propose", "missing.patch"], "missing.patch"],
  [["config", "get", "nope"], "jev.mode"],
  [["config", "set", "jev.mode", "yolo"], "enforce"],
  [["config", "set", "jev.reviewAt", "2"], "jev.reviewAt"],
  [["config", "set", "jev.denyAt", "high"], "it takes a number"],
  [["config", "set", "jev.denyAt", "0.1"], "cannot be below jev.reviewAt"],
  [["log", "-n", "x"], "whole number"],
])("%j exits 2 with one JSON value that names the cause", async (args, cause) => {
  expect(await new Project().json(...args)).toMatchObject({
    code: 2,
    error: { code: "invalid", message: expect.stringContaining(cause) },
  });
});

test("looking at a folder leaves no state behind", async () => {
  const project = new Project();
  expect(await project.json("list")).toEqual([]);
  expect(await project.json("status")).toMatchObject({ workspace: project.root, counts: {} });
  expect(existsSync(project.stateFolder)).toBe(false);
});

test("with --json, a command's own output goes to standard error", async () => {
  const held = await new Project().run("echo out; echo 1 > a");
  expect(held.stderr).toBe("out\n");
  expect(held.effects[0]).toMatchObject({ seq: 1, kind: "command" });
});

test("propose takes a patch on standard input, an id may be a prefix, and -C names the workspace", async () => {
  const project = new Project({ a: "1\n" });
  const elsewhere = { cwd: project.env.HOME };
  const { id } = JSON.parse(
    (await project.cli(["-C", project.root, "propose", "--json"], { ...elsewhere, input: PATCH })).stdout,
  );
  expect(project.read("a")).toBe("1\n");
  expect(await project.cli(["commit", id.slice(0, 3), "-C", project.root], elsewhere)).toMatchObject({
    code: 0,
  });
  expect(project.read("a")).toBe("2\n");
  expect(await project.json("commit", id)).toMatchObject({ code: 3, state: "committed" });
  expect(await project.cli(["propose"], { input: PATCH })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("a: the hunk at line 3 of the patch does not match"),
  });
});

test("--only takes a path that reaches the workspace through a symlink", async () => {
  const project = new Project();
  symlinkSync(project.root, join(project.temp, "link"));
  const { id } = await project.run("echo 1 > a; echo 1 > b");
  await project.json("commit", id, "--only", join(project.temp, "link", "a"));
  expect([project.read("a"), project.read("b")]).toEqual(["1\n", undefined]);
});

test.for(["its revision", "settings.json"])(
  "a discard is done, and says what is wrong, when %s is damaged",
  async (file) => {
    const project = new Project({ a: "1\n", "../p": PATCH });
    const { id } = await project.json("propose", "../p");
    const { store, tasks } = project.workspace();
    const path = join(
      store.folder,
      file === "its revision" ? `blobs/${tasks.transaction(id).latest.body}` : file,
    );
    writeFileSync(path, "{");
    expect(await project.json("discard", id)).toMatchObject({
      code: 0,
      state: "discarded",
      changes: [],
      missingEvidence: [expect.stringMatching(new RegExp(`${path} is damaged|damaged: ${path}`))],
    });
    expect(await project.json("restore", id)).toMatchObject({ code: 1, error: { code: "damaged" } });
  },
);

describe("show --patch", () => {
  test("streams a file too large to compare, which JSON cannot hold, and notices damage to it", async () => {
    const bytes = randomBytes(LIMITS.diffBytes + 1);
    const project = new Project({ "../large": bytes });
    const { id } = await project.run(`cp '${project.path("../large")}' large`);
    expect(await project.json("show", id, "--patch")).toMatchObject({
      code: 2,
      error: { message: expect.stringContaining("over the limit") },
    });
    project.sh(`'${process.execPath}' '${CLI}' show ${id} --patch > ../patch; git apply ../patch`);
    expect(readFileSync(project.path("large")).equals(bytes)).toBe(true);

    project.sh(
      `rm large; for blob in '${project.workspace().store.blobs.folder}'/*; do echo >> "$blob"; done`,
    );
    expect(await project.cli(["show", id, "--patch"])).toMatchObject({
      code: 1,
      stdout: expect.not.stringContaining("literal"),
      stderr: expect.stringContaining("damaged"),
    });
  });

  test("puts UTF-8 into JSON, and garbles no other encoding", async () => {
    const project = new Project();
    const plain = await project.run("echo é > a");
    expect((await project.json("show", plain.id, "--patch")).patch).toContain("+é\n");
    const latin = await project.run(String.raw`printf '\351\n' > b`);
    expect(await project.json("show", latin.id, "--patch")).toMatchObject({
      code: 2,
      error: { message: expect.stringContaining("not UTF-8") },
    });
  });
});

test("settings keep their type, are kept for each workspace, and can be put back", async () => {
  const project = new Project({ "other/a": "" });
  await project.json("config", "set", "jev.denyAt", "0.9");
  await project.json("config", "set", "checks.required", "npm test", "npm run lint");
  await project.json("config", "set", "jev.rules", '["No new dependencies"]');
  expect(await project.json("config", "get")).toMatchObject({
    "jev.denyAt": 0.9,
    "checks.required": ["npm test", "npm run lint"],
    "jev.rules": ["No new dependencies"],
  });
  expect((await project.cli(["-C", "other", "config", "get", "jev.denyAt"])).stdout).toBe("0.8\n");
  expect(await project.json("config", "set", "jev.denyAt")).toMatchObject({ "jev.denyAt": 0.8 });
});

test("an agent's text cannot steer the terminal, and a pipe gets no colour", async () => {
  const project = new Project();
  const script = String.raw`printf '\033[2Jcode\r\342\200\256\n' > "$(printf 'na\033]0;me\007')"`;
  const { id } = await project.run(script, "copy", "--intent", "\u001b[31mred\nforged line");
  const outputs = await Promise.all(
    [["list"], ["show", id], ["show", id, "--ledger"], ["log"]].map((args) => project.cli(args)),
  );
  const printed = [...outputs, await project.cli(["commit", id, "--only", "\u001b[2J"])]
    .map(({ stdout, stderr }) => stdout + stderr)
    .join("");
  expect(printed.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(printed).not.toMatch(/^forged/m);
  expect(printed).toContain(String.raw`+\x1b[2Jcode\x0d\u{202e}`);
});

describe.each(ISOLATIONS)("try in %s isolation", (isolation) => {
  test("runs on the proposed tree, leaves no trace, and joins the ledger", async () => {
    const project = new Project({ a: "1\n", "old/gone": "1\n" }, { git: true });
    const { id, digest } = await project.run("echo 2 > a; rm -r old; mkdir d; echo new > d/new");
    const before = project.snapshot();
    const attempt = (script: string, ...only: string[]) =>
      project.cli(["try", id, "--isolation", isolation, ...only, "--", "sh", "-c", script]);

    expect(await attempt("cat a d/new; ls; echo 3 > a; echo > junk; exit 6")).toMatchObject({
      code: 6,
      stdout: "2\nnew\na\nd\n",
      stderr: expect.stringMatching(
        /changes made there to a, junk are dropped.*\nFailed with exit code 6 on .*\n$/,
      ),
    });
    expect(await attempt("cat a; ls", "--only", "d")).toMatchObject({
      code: 0,
      stdout: "1\na\nd\nold\n",
      stderr: expect.stringMatching(/^Passed on a part of .*\n$/),
    });
    expect(project.snapshot()).toEqual(before);
    expect(await project.json("list")).toMatchObject([{ failedChecks: [] }]);
    expect((await project.json("show", id)).effects.filter(({ kind }) => kind === "check")).toMatchObject([
      { exitCode: 6, summary: expect.stringContaining(digest.slice(0, 12)) },
      { exitCode: 0, summary: expect.not.stringContaining(digest.slice(0, 12)) },
    ]);
  });

  test("has exactly the ticked hunks", async () => {
    const project = new Project();
    project.sh("seq 30 > long");
    const held = await project.run("(echo first; seq 30; echo last) > long");
    const command = ["sh", "-c", "grep -qx last long && ! grep -qx first long"];
    const trial = { command, isolation, stdio: "ignore" } as const;
    expect(await tryCommand(project.workspace(), held, trial)).toBe(1);
    await setUnticked(project.workspace(), held, [{ path: "long", hunks: [0] }], true);
    expect(await tryCommand(project.workspace(), held, trial)).toBe(0);
  });
});
