import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { CLI, Project } from "../support/project";

const paths = (result) => result.changes.map(({ path }) => path);
const gaps = (result) => result.missingEvidence.join("\n");

/** Root may read anything, so it gives up that right first. */
function withoutPrivilege(project: Project, ...args: string[]) {
  const asRoot = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"];
  const [file, ...rest] = [
    ...(process.getuid?.() === 0 ? asRoot : []),
    process.execPath,
    CLI,
    "--json",
    ...args,
  ];
  return JSON.parse(
    execFileSync(file, rest, { cwd: project.root, env: project.env, encoding: "utf8", stdio: "pipe" }),
  );
}

describe.each(ISOLATIONS)("in %s isolation", (isolation) => {
  test("a write to a file that the user cannot read is a gap, and the rest is held", () => {
    const project = new Project({ f: "1\n", secret: "real\n", "closed/inner": "real\n" });
    const run = (script: string) =>
      withoutPrivilege(project, "run", "--isolation", isolation, "--", "sh", "-ec", script);
    run("true");
    project.sh("chmod 0 secret closed");
    const held = run("echo 2 > f; echo agent > secret; mkdir -p closed; echo agent > closed/inner");
    expect([held.state, paths(held)]).toEqual(["pending", ["f"]]);
    const kept = /secret cannot be read in the workspace.* kept at (.*)\.$/m.exec(gaps(held))?.[1];
    expect(run("test ! -e secret -a ! -e closed/inner").state).toBe("empty");
    expect(project.sh(`cat "${kept}"`)).toBe("agent\n");
    expect(withoutPrivilege(project, "commit", held.id).state).toBe("committed");
  });

  test("what goes through an open descriptor after a discard or a commit is held alone", async () => {
    const project = new Project({ f: "1\n2\n3\n4\n" });
    const shell = await LiveShell.start(project, isolation);
    const oneLine = { state: "pending", stats: { files: 1, added: 1, removed: 0 } };
    await shell.do("exec 3>>f; echo a1 >&3");
    await project.json("discard", (await shell.review(oneLine)).id);
    await shell.sees("f", "1\n2\n3\n4\n");
    await shell.do("echo a2 >&3");
    const { id } = await shell.review(oneLine);
    project.write({ f: "mine\n2\n3\n4\n" });
    await expect.poll(() => project.json("commit", id)).toMatchObject({ state: "committed" });
    await shell.sees("f", "mine\n2\n3\n4\na2\n");
    await shell.do("echo a3 >&3");
    const last = await shell.end();
    expect(last).toMatchObject(oneLine);
    await project.json("commit", last.id);
    expect(project.read("f")).toBe("mine\n2\n3\n4\na2\na3\n");
  });

  test("sparse files stay sparse", async () => {
    const project = new Project({ ".gitignore": "*.img\n" });
    project.sh("truncate -s 40M mine mine.img");
    const held = await project.run("truncate -s 41M made made.img; echo x >> mine", isolation);
    await project.json("commit", held.id);
    expect(fs.statSync(project.path("made")).size).toBe(41 * 2 ** 20);
    expect(Number.parseInt(project.sh("du -sk .."), 10)).toBeLessThan(2000);
  });

  test("a path that is longer than the system takes is a gap, and is kept", async () => {
    const project = new Project({ ".gitignore": "ignored/\n" });
    const dig = `for (let n = 0; n < 25; n++) { fs.mkdirSync("d".repeat(200)); process.chdir("d".repeat(200)) }
      fs.writeFileSync("bottom", "")`;
    const script = `echo > f; mkdir ignored; for d in ignored .; do (cd $d; "${process.execPath}" -e '${dig}'); done`;
    const held = await project.run(script, isolation);
    expect(paths(held)).toContain("f");
    expect(gaps(held).match(/has a longer path than the system takes/g)).toHaveLength(2);
    expect(await project.run('test "$(ls)" = ""', isolation)).toMatchObject({ code: 0, state: "empty" });
    expect(project.sh('find "$ANTEROOM_HOME" -name bottom | wc -l').trim()).toBe("2");
  });
});

test("a process that outlives its run adds to its own task, out of the next run's sight", async () => {
  const project = new Project({ f: "0\n" });
  const [go, done] = [project.path("../home/go"), project.path("../home/done")];
  const loop = `for n in 1 2; do until test -e ${go}$n -o ! -d ${project.temp}; do sleep 0.05; done; echo $n >> f; : > ${done}$n; done`;
  const first = await project.run(`echo > g; (${loop}) >/dev/null 2>&1 &`);
  const next = await project.run(
    `: > ${go}1; until test -e ${done}1; do sleep 0.05; done; test "$(cat f)" = 0`,
  );
  expect(next).toMatchObject({ code: 0, state: "empty" });
  expect(paths(await project.json("show", first.id))).toEqual(["f", "g"]);
  project.write({ "../home/go2": "" });
  await expect.poll(() => project.json("show", first.id)).toMatchObject({ exitCode: 0, stats: { added: 3 } });
  await expect
    .poll(() => project.json("list").then(() => project.sh('ls "$ANTEROOM_HOME"/*/*/shadows/*')))
    .not.toContain("run.json");
  await project.json("commit", first.id);
  expect(project.read("f")).toBe("0\n1\n2\n");
});

test("a disk that fills during the capture loses nothing, and the message says so", async () => {
  const project = new Project();
  const full = project.path("../home/full");
  const fault = `const fs = require("fs"), { writeSync } = fs;
    fs.writeSync = (file, ...rest) => {
      if (file > 2 && fs.existsSync("${full}")) throw Object.assign(new Error("ENOSPC"), { code: "ENOSPC" });
      return writeSync(file, ...rest);
    };`;
  project.write({ "../fault.cjs": fault });
  project.env.NODE_OPTIONS = `--require ${project.path("../fault.cjs")}`;
  const { error } = await project.run(`echo work > f; : > ${full}`);
  expect(error.message).toMatch(/the disk is full\. The work is safe in .*"anteroom recover"/);
  fs.rmSync(full);
  expect(await project.json("list")).toMatchObject([{ state: "pending", stats: { files: 1 } }]);
});
