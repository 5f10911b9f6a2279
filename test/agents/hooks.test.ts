import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/offline-home";
import { CHECKOUT } from "../support/tools";
import { AGENTS, INSTALLED } from "./support/install";
import type { AgentName } from "./support/profiles";
import { ledgerOf, setUpScene } from "./support/scene";
import { endTurn, meanwhile, read, replace, shell, write } from "./support/steps";

async function connected(name: AgentName, files: Record<string, string>) {
  const scene = await setUpScene(name, files);
  expect(await scene.anteroom("connect", name, "--hooks", "--yes")).toMatchObject({
    code: 0,
    route: "hook",
  });
  return scene;
}

/** The shell that the agent started for a hook, and all below it, outermost first. */
function processesOfHook(pid: number): number[] {
  if (!readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("--wait")) return [];
  const parent = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  return [...processesOfHook(parent), pid];
}

test.runIf(INSTALLED.includes("copilot"))(
  "Copilot CLI holds an edit once, whatever other hooks of Anteroom's it loads",
  async () => {
    using scene = await connected("copilot", { "a.ts": "a\n" });
    for (const other of ["claude", "vscode"]) await scene.anteroom("connect", other, "--hooks", "--yes");
    scene.model.script(write("b.ts", "b\n"));
    const running = scene.run(scene.root, scene.headless("Add one"));
    await scene.anteroom("commit", (await scene.pending()).id);
    await running;
    expect(await scene.anteroom("list")).toMatchObject([{ agent: "copilot", state: "committed" }]);
    expect(scene.read("b.ts")).toBe("b\n");
    expect((await scene.anteroom("status")).agents.map(({ state }) => state)).toEqual([
      "reporting",
      "unheard",
      "unheard",
    ]);
  },
);

describe.runIf(INSTALLED.includes("copilot"))(
  "Copilot's runtime, which is VS Code's Copilot harness,",
  () => {
    test("has its edits held by the hooks for VS Code", async () => {
      using scene = await setUpScene("copilot", { "a.ts": "a\n" });
      await scene.anteroom("connect", "vscode", "--hooks", "--yes");
      scene.model.script(write("b.ts", "b\n"), write("c.ts", "c\n"));
      const running = scene.run(scene.root, scene.headless("Add two"));
      const { id, request } = await scene.pending();
      expect([request.text, scene.read("b.ts"), scene.model.stepsLeft]).toEqual(["Add two", undefined, 1]);
      await scene.anteroom("commit", id);
      await scene.anteroom("discard", (await scene.pending()).id, "--reason", "One will do.");
      await running;
      expect(scene.snapshot()).toEqual({ "a.ts": "644 a\n", "b.ts": "644 b\n" });
      expect(scene.model.results.at(-1)).toContain("One will do.");
      expect((await scene.anteroom("status")).agents).toMatchObject([
        { agent: "vscode", state: "reporting" },
      ]);
    });

    test("gives the Anteroom chat agent no tool of its own that edits or runs anything", async () => {
      using scene = await setUpScene("copilot", { "a.ts": "a\n" });
      const agent = readFileSync(join(CHECKOUT, "media/anteroom.agent.md"), "utf8");
      writeFiles(scene.home.path, { ".copilot/agents/anteroom.agent.md": agent });
      scene.model.script(write("b.ts", "b\n"), shell("touch c.ts"));
      const { code, stderr } = await scene.run(scene.root, [
        ...scene.headless("Add two"),
        "--agent",
        "anteroom",
      ]);
      expect([code, scene.model.stepsLeft], stderr).toEqual([0, 0]);
      expect(scene.snapshot()).toEqual({ "a.ts": "644 a\n" });
    });
  },
);

describe.for(AGENTS)("%s, started the usual way", (name) => {
  test("writes what is committed, and nothing that is discarded or whose hook is killed", async () => {
    using scene = await connected(name, {
      "a.ts": "// first\ngreet();\n",
      ".anteroom/policy.json": '{ "hiddenPaths": ["live.txt"] }',
    });
    writeFiles(scene.root, { "live.txt": "hush\n" });
    const before = scene.snapshot();
    expect((await scene.anteroom("status")).agents).toMatchObject([{ agent: name, state: "unheard" }]);
    scene.model.script(
      read("a.ts"),
      shell("echo screened"),
      replace("a.ts", "greet();", "hello();"),
      write("src/b.ts", "b\n"),
      write("c.ts", "c\n"),
      shell("anteroom discard abc"),
      read("live.txt"),
      endTurn(),
    );
    const running = scene.run(scene.root, scene.headless("Rename the greeting"));

    const first = await scene.pending();
    expect(scene.snapshot()).toEqual(before);
    expect(first).toMatchObject({
      agent: name,
      route: { kind: "hook" },
      request: { source: "user", text: expect.stringContaining("Rename the") },
    });
    expect(await scene.anteroom("commit", first.id)).toMatchObject({ code: 0, decision: { by: "user" } });

    const second = await scene.pending();
    await scene.anteroom("discard", second.id, "--reason", "No new files.");
    const third = await scene.pending();
    process.kill(scene.listenerOf(third.id), "SIGKILL");
    const { code, stderr } = await running;

    expect(code, stderr).toBe(0);
    expect(scene.snapshot()).toEqual({ ...before, "a.ts": "644 // first\nhello();\n" });
    expect(scene.model.results.slice(1)).toEqual([
      expect.stringContaining("screened"),
      expect.not.stringContaining("Anteroom"),
      expect.stringContaining("Discarded the changes to src/b.ts. No new files."),
      expect.stringMatching(/could not review|hook/i),
      expect.stringContaining("only the user may do"),
      expect.stringContaining("from agents"),
    ]);
    const landed = await scene.anteroom("show", first.id);
    expect(landed).toMatchObject({ state: "committed", digest: first.digest });
    expect(ledgerOf(landed)).toEqual(
      expect.arrayContaining([
        name === "codex" ? "command/agent: cat 'a.ts' | not-held" : "read/agent: Read a.ts",
        `command/agent: echo screened${name === "codex" ? "" : " | 0"} | not-held`,
        expect.stringContaining("as the agent wrote the reviewed bytes"),
      ]),
    );
    expect((await scene.anteroom("status")).agents).toMatchObject([{ state: "reporting" }]);

    // With its hook gone, the kept proposal is written through the journal.
    expect(await scene.anteroom("commit", third.id)).toMatchObject({ state: "committed" });
    await scene.anteroom("undo", first.id);
    expect(scene.snapshot()).toEqual({ ...before, "c.ts": "644 c\n" });
  });

  test("lands the reviewed bytes in files that agents treat differently", async () => {
    const isPatching = name === "codex";
    const cases = [
      ["crlf", "a\r\nb\r\nc\r\n", "a\nb", "a\nB\nX", "a\r\nB\r\nX\r\nc\r\n", "agent"],
      [
        "emptied",
        "a\nb\nc\n",
        "b",
        "",
        name === "claude" || name === "copilot" ? "a\nc\n" : "a\n\nc\n",
        "agent",
      ],
      ["unended", "a\nb\nc", "b", "$& B", "a\n$& B\nc", isPatching ? "anteroom" : "agent"],
      ["gap", "a\nb\n\n", "a", "A", "A\nb\n\n", isPatching ? "anteroom" : "agent"],
      ["mixed", "a\r\nb\nc\n", "b", "B", "a\r\nB\nc\n", "anteroom"],
    ];
    using scene = await connected(name, Object.fromEntries(cases));
    scene.model.script(...cases.flatMap(([path, , old, wanted]) => [read(path), replace(path, old, wanted)]));
    const running = scene.run(scene.root, scene.headless("Edit them"));

    const ids = [];
    for (const _ of cases) {
      const { id } = await scene.pending();
      await scene.anteroom("commit", id);
      ids.push(id);
    }
    await running;

    for (const [index, [path, , , , expected, writer]] of cases.entries()) {
      expect(scene.read(path)).toBe(expected);
      expect(ledgerOf(await scene.anteroom("show", ids[index])).join("\n")).toContain(
        writer === "agent" ? "as the agent wrote the reviewed bytes" : `Committed 1 file: ${path}`,
      );
    }
  });

  // Gemini CLI goes ahead when a hook gives no verdict, and no setting changes that.
  test("with the hook's shell killed too, the edit lands only where the docs say so", async () => {
    using scene = await connected(name, { "a.ts": "a\n" });
    scene.model.script(write("b.ts", "b\n"));
    const running = scene.run(scene.root, scene.headless("Add one"));
    for (const pid of processesOfHook(scene.listenerOf((await scene.pending()).id)))
      process.kill(pid, "SIGKILL");
    await running;
    expect(scene.read("b.ts")).toBe(name === "gemini" ? "b\n" : undefined);
  });

  test("in a guarded run its hooks hold nothing", async () => {
    using scene = await connected(name, { "a.ts": "a\n" });
    scene.model.script(
      write("b.ts", "b\n"),
      meanwhile(() => expect(scene.read("b.ts")).toBeUndefined()),
      write("c.ts", "c\n"),
    );
    const held = await scene.anteroom("run", "--", ...scene.headless("Add two"));
    expect(held).toMatchObject({ code: 0, route: "run", changes: [{ path: "b.ts" }, { path: "c.ts" }] });
    expect(await scene.anteroom("list")).toHaveLength(1);
  });
});
