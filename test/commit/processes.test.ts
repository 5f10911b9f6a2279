import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { listTransactions } from "../../src/engine/status";
import { recoverWorkspace } from "../../src/routes/recovery";
import { Project } from "../support/project";
import { intercepting } from "./support/door";
import { COMMIT, EVERY_CHANGE, type Scenario, SMALL, sideOf } from "./support/scenarios";
import { file, hold, writeTree } from "./support/trees";

const folder = mkdtempSync(join(tmpdir(), "anteroom-signalled-"));
const bundle = join(folder, "cli.js");

beforeAll(async () => {
  await build({
    entryPoints: [join(import.meta.dirname, "support/signalled-cli.ts")],
    outfile: bundle,
    bundle: true,
    external: ["./mcp.js"],
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    define: { ANTEROOM_VERSION: JSON.stringify("test") },
    logLevel: "error",
  });
});
afterAll(() => rmSync(folder, { recursive: true }));

function signalled(project: Project, args: string[], SIGNAL: string, CALL: string, nth = 1) {
  const env = { ...project.env, SIGNAL, CALL, NTH: String(nth) };
  const child = spawn(process.execPath, [bundle, ...args], {
    cwd: project.root,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, reached: once(child.stderr, "data"), exited: once(child, "exit") };
}

async function staged(scenario: Scenario) {
  const project = new Project();
  const workspace = project.workspace();
  writeTree(project.root, scenario.start);
  return { project, workspace, id: (await scenario.prepare(workspace)).id };
}

describe("a real SIGKILL", () => {
  const UNDO = EVERY_CHANGE.at(-1) as Scenario;

  test.each([
    ["commit", "^create .*\\.new$", 2, "before"],
    ["commit", "^rename .*\\.old$", 3, "before"],
    ["commit", "^remove .*\\.new$", 2, "before"],
    ["commit", "^rename .*roll-forward", 1, "before"],
    ["commit", "^append .*log\\.jsonl$", 1, "after"],
    ["undo", "^hardLink ", 2, "before"],
    ["undo", "^remove .*\\.old$", 2, "after"],
  ])("of %s at %s (%i) leaves the workspace wholly %s, and the lock free", async (verb, call, nth, side) => {
    const scenario = verb === "undo" ? UNDO : COMMIT;
    const { project, workspace, id } = await staged(scenario);
    expect(await signalled(project, [verb, id], "SIGKILL", call, nth).exited).toEqual([null, "SIGKILL"]);
    expect(listTransactions(workspace).transactions).toMatchObject([{ state: "committing" }]);
    await recoverWorkspace(workspace);
    expect(sideOf(scenario, workspace, call)).toBe(side);
  });

  test("of the commit, and then of its recovery, is mended by the next command of any kind", async () => {
    const { project, workspace, id } = await staged(COMMIT);
    await signalled(project, ["commit", id], "SIGKILL", "^rename .*roll-forward").exited;
    expect(await signalled(project, ["recover"], "SIGKILL", "^hardLink ", 2).exited).toEqual([
      null,
      "SIGKILL",
    ]);
    expect((await project.cli(["list"])).stderr).toContain(`An interrupted write of ${id} was rolled back.`);
    expect(sideOf(COMMIT, workspace, "listed")).toBe("before");
  });

  test("and an edit after it: `recover` names the file and keeps both versions", async () => {
    const { project, id } = await staged(SMALL);
    await signalled(project, ["commit", id], "SIGKILL", "^rename .*roll-forward").exited;
    project.write({ "src/edited": "mine\n" });
    const { code, write } = await project.json("recover");
    expect({ code, write }).toMatchObject({
      code: 0,
      write: { outcome: "rolled-back", kept: [{ path: "src/edited" }] },
    });
    expect(project.sh(`cat src/edited gone/deleted '${write.kept[0].earlierVersion}'`)).toBe(
      "mine\ndoomed\nold text\n",
    );
  });
});

describe("several processes", () => {
  test("commit a transaction once", async () => {
    const { project, workspace, id } = await staged(SMALL);
    const results = await Promise.all([1, 2, 3, 4].map(() => project.cli(["commit", id])));
    expect(results.map(({ code }) => code).sort()).toEqual([0, 3, 3, 3]);
    expect(sideOf(SMALL, workspace, "raced")).toBe("after");
    expect(workspace.store.audit.entries().filter(({ event }) => event === "committed")).toHaveLength(1);
  });

  test("land one of several transactions for the same line, whole", async () => {
    const project = new Project({ shared: "base\n" });
    const ids: string[] = [];
    for (const name of ["a", "b", "c"])
      ids.push((await hold(project.workspace(), { shared: file(`${name}\n`), [name]: file("own\n") })).id);
    const codes = (await Promise.all(ids.map((id) => project.cli(["commit", id])))).map(({ code }) => code);
    expect(codes.toSorted()).toEqual([0, 3, 3]);
    const winner = ["a", "b", "c"][codes.indexOf(0)] as string;
    expect(project.snapshot()).toEqual({ shared: file(`${winner}\n`), [winner]: file("own\n") });
  });

  test("wait for a holder that is stopped in mid-commit, and do not roll it back", async () => {
    const { project, workspace, id } = await staged(SMALL);
    const second = await hold(workspace, { ...SMALL.before, other: file("other\n") });
    const holder = signalled(project, ["commit", id], "SIGSTOP", "^rename .*roll-forward");
    await holder.reached;
    const halfWay = project.snapshot();

    let looks = 0;
    const waiting = intercepting(
      ({ method, path }) => {
        if (method === "list" && path === workspace.store.lockFolder) looks += 1;
      },
      () => commit(workspace, second),
    );
    await expect.poll(() => looks).toBeGreaterThan(10);
    expect(project.snapshot()).toEqual(halfWay);

    holder.child.kill("SIGCONT");
    expect(await holder.exited).toEqual([0, null]);
    await waiting;
    expect(project.snapshot()).toEqual({ ...SMALL.after, other: file("other\n") });
    expect(project.notices).toEqual([]);
  });
});
