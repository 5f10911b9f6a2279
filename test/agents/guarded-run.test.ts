import { spawn } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { writeLaunchers } from "../../src/agents/connect/launchers";
import { DIST } from "../support/built";
import { startJevServer } from "../support/jev-server";
import { writeFiles } from "../support/offline-home";
import { snapshot } from "../support/project";
import { AGENTS, INSTALLED, programOf } from "./support/install";
import type { AgentName } from "./support/profiles";
import { ledgerOf, type Scene, setUpScene } from "./support/scene";
import { call, endTurn, meanwhile, read, replace, shell, write } from "./support/steps";
import { CLAUDE_READY, openTerminal, trust } from "./support/terminal";

const FILES = { "src/a.ts": "// first\ngreet();\n", "old.txt": "old\n" };
const PROMPT = "Rename the greeting";
const TASK = [
  read("src/a.ts"),
  replace("src/a.ts", "greet();", "hello();"),
  write("src/b.ts", "one\n"),
  shell("mv old.txt moved.txt && cat src/b.ts src/a.ts"),
  shell("exit 3"),
  endTurn(),
];

/** The run's own hooks must need no waiver of Codex's trust. */
const commandFor = (scene: Scene, prompt = PROMPT) =>
  scene.headless(prompt).filter((word) => !word.includes("bypass-hook-trust"));

const CONFIGURATION: Record<AgentName, string[]> = {
  claude: [".claude/settings.json"],
  codex: [".codex/hooks.json"],
  gemini: [".gemini/settings.json", ".gemini/extensions/anteroom-run"],
  copilot: [".copilot/hooks"],
  opencode: [".config/opencode/opencode.json", ".config/opencode/plugins"],
};

describe.for(AGENTS)("%s", (name) => {
  test.for([
    ["mount", "commit"],
    ["copy", "discard"],
  ])("a run in %s isolation is held, judged and reported, until its %s", async ([isolation, verb]) => {
    using scene = await setUpScene(name, FILES);
    const jev = await startJevServer();
    Object.assign(scene.home.env, jev.env);
    await scene.anteroom("config", "set", "jev.mode", "advise");
    const configuration = () =>
      CONFIGURATION[name]
        .map((path) => join(scene.home.path, path))
        .map((path) => existsSync(path) && readFileSync(path, "utf8"));
    const [before, configured] = [snapshot(scene.root), configuration()];
    scene.model.script(...TASK);

    const held = await scene.anteroom("run", "--isolation", isolation, "--", ...commandFor(scene));
    await jev.close();

    expect(held.code, held.stderr).toBe(0);
    expect(snapshot(scene.root)).toEqual(before);
    expect(configuration()).toEqual(configured);
    expect(scene.model.results[3]).toMatch(/one\s+\/\/ first\s+hello/);
    expect(held).toMatchObject({
      state: "pending",
      agent: name,
      request: { source: "user", text: expect.stringContaining(PROMPT) },
      verdict: { decision: "approve", concern: "none" },
      changes: [
        { kind: "rename", from: "old.txt", path: "moved.txt" },
        { kind: "modify", path: "src/a.ts" },
        { kind: "create", path: "src/b.ts" },
      ],
    });
    const code = (exitCode: number) => (name === "codex" ? "" : ` | ${exitCode}`);
    expect(ledgerOf(held).filter((line) => /^(request|\S+\/agent)/.test(line))).toEqual([
      expect.stringMatching(/^request\/user: .*Rename the greeting/),
      name === "codex" ? "command/agent: cat 'src/a.ts'" : "read/agent: Read src/a.ts",
      expect.stringMatching(/^write\/agent: \w+ src\/a.ts$/),
      expect.stringMatching(/^write\/agent: \w+ src\/b.ts$/),
      `command/agent: mv old.txt moved.txt && cat src/b.ts src/a.ts${code(0)}`,
      `command/agent: exit 3${code(3)}`,
      "turn-end/agent: Ended its turn",
    ]);

    await scene.anteroom(verb, held.id);
    if (verb === "discard") {
      expect(snapshot(scene.root)).toEqual(before);
      await scene.anteroom("restore", held.id);
      await scene.anteroom("commit", held.id);
    }
    expect(scene.snapshot()).toEqual({
      "moved.txt": "644 old\n",
      src: "folder",
      "src/a.ts": "644 // first\nhello();\n",
      "src/b.ts": "644 one\n",
    });
  });
});

test.for(AGENTS.filter((name) => name !== "claude"))(
  "%s hears of a decision at its next turn",
  async (name) => {
    using scene = await setUpScene(name, FILES);
    // Two turns in one run, without a terminal: the agent's name starts it twice.
    const [twice, signal] = [join(scene.home.path, "twice", name), join(scene.home.path, "signal")];
    writeFiles(scene.home.path, {
      [`twice/${name}`]: `#!/bin/sh\n${name} "$@"\nuntil test -e '${signal}'; do sleep 0.1; done\n${name} "$@"\n`,
    });
    chmodSync(twice, 0o755);
    scene.model.script(write("b.txt", "b\n"), endTurn());
    const running = scene.anteroom("run", "--", twice, ...commandFor(scene).slice(1));

    await scene.anteroom("discard", (await scene.pending()).id, "--reason", "Not needed.");
    writeFiles(scene.home.path, { signal: "" });
    await running;

    expect(scene.model.text).toContain("Discarded the changes to b.txt. Not needed.");
  },
);

describe.runIf(INSTALLED.includes("copilot"))("Copilot CLI", () => {
  test("a subagent's prompt is not the request, and its end is not the turn's", async () => {
    using scene = await setUpScene("copilot", FILES);
    const task = { name: "helper", description: "Help", prompt: "Add a file", agent_type: "general-purpose" };
    scene.model.script(call("task", task), write("b.txt", "b\n"), endTurn("Added."), endTurn());
    const held = await scene.anteroom("run", "--", ...commandFor(scene));
    expect(held).toMatchObject({ request: { text: PROMPT }, changes: [{ path: "b.txt" }] });
    expect(held.effects.filter(({ kind }) => kind === "turn-end")).toHaveLength(1);
  });
});

describe.runIf(INSTALLED.includes("codex"))("Codex", () => {
  test("behind a script, it does not hand its edits to a daemon that is already up", async () => {
    using scene = await setUpScene("codex", FILES);
    trust("codex", scene.home, scene.root);
    const before = scene.snapshot();
    using _daemon = openTerminal(scene.home, scene.root, "codex app-server --listen unix://");
    const socket = join(scene.home.path, ".codex/app-server-control/app-server-control.sock");
    await vi.waitUntil(() => existsSync(socket), { timeout: 60_000 });
    scene.model.script(write("b.txt", "b\n"), endTurn("Wrote it."));

    const script = `sh -c 'codex -s workspace-write -a never "${PROMPT}"'`;
    using terminal = openTerminal(scene.home, scene.root, `anteroom run --isolation mount -- ${script}`);
    await terminal.waitFor("Wrote it.");
    expect(scene.snapshot()).toEqual(before);
    expect(await scene.pending()).toMatchObject({ stats: { files: 1 } });
  });

  test("keeps its hooks when the user sets options of their own", async () => {
    using scene = await setUpScene("codex", FILES);
    scene.model.script(write("b.txt", "b\n"));
    const held = await scene.anteroom(
      "run",
      "--",
      ...commandFor(scene),
      "-c",
      'developer_instructions="Mind the gap"',
    );
    expect(scene.model.text).toContain("Mind the gap");
    expect(held.request).toEqual({ source: "user", text: PROMPT });
  });
});

describe.runIf(INSTALLED.includes("claude"))("Claude Code", () => {
  test("in enforce, an approval is applied, and with Jev down nothing is", async () => {
    using scene = await setUpScene("claude", FILES);
    const jev = await startJevServer();
    Object.assign(scene.home.env, jev.env);
    await scene.anteroom("config", "set", "jev.mode", "enforce");
    scene.model.script(write("b.txt", "b\n"), endTurn(), write("c.txt", "c\n"));

    expect(await scene.anteroom("run", "--", ...commandFor(scene))).toMatchObject({
      state: "committed",
      decision: { by: "jev" },
    });
    await jev.close();
    const held = await scene.anteroom("run", "--", ...commandFor(scene));

    expect(held).toMatchObject({
      state: "pending",
      verdict: null,
      missingEvidence: [expect.stringContaining("Jev")],
    });
    expect([scene.read("b.txt"), scene.read("c.txt")]).toEqual(["b\n", undefined]);
  });

  test("the user's own --settings still apply, and --bare is named in the ledger", async () => {
    using scene = await setUpScene("claude", FILES);
    scene.model.script(shell("echo $MINE > mine.txt"), endTurn(), shell("touch bare.txt"));
    const settings = JSON.stringify({ env: { MINE: "kept" } });

    const held = await scene.anteroom("run", "--", ...commandFor(scene), "--settings", settings);
    await scene.anteroom("commit", held.id);
    expect([held.request.text, scene.read("mine.txt")]).toEqual([PROMPT, "kept\n"]);

    const bare = await scene.anteroom("run", "--", ...commandFor(scene), "--bare");
    expect(bare).toMatchObject({ state: "pending", request: null });
    expect(ledgerOf(bare)).toContainEqual(expect.stringMatching(/^gap.*With --bare/));
  });

  test("behind the process wrapper, it talks JSON on its own streams and is guarded", async () => {
    using scene = await setUpScene("claude", FILES);
    const { wrapper } = writeLaunchers(scene.home.env.ANTEROOM_HOME, DIST);
    scene.model.script(write("b.txt", "b\n"), endTurn("Wrote it."));
    const args = "--output-format stream-json --verbose --input-format stream-json".split(" ");
    const child = spawn(wrapper, [programOf("claude"), ...args], { cwd: scene.root, env: scene.home.env });
    const printed = text(child.stdout);
    child.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: PROMPT } })}\n`);

    const { id, request } = await scene.pending();
    expect([request?.text, scene.read("b.txt")]).toEqual([PROMPT, undefined]);
    await scene.anteroom("commit", id);
    child.stdin.end();

    const messages = (await printed)
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(messages).toContainEqual(expect.objectContaining({ type: "result", result: "Wrote it." }));
    expect(scene.read("b.txt")).toBe("b\n");
  });

  test("stays open across a commit and a discard, is told of them, and cannot add to the request", async () => {
    using scene = await setUpScene("claude", FILES);
    trust("claude", scene.home, scene.root);
    const signal = join(scene.home.path, "signal");
    scene.model.script(
      write("one.txt", "1\n"),
      endTurn("Wrote one."),
      call("Bash", {
        command: `until test -e '${signal}'; do sleep 0.2; done`,
        description: "Wait",
        run_in_background: true,
      }),
      write("two.txt", "2\n"),
      endTurn("Wrote two."),
      meanwhile((request) => expect(request.text).toContain("<task-notification>")),
      endTurn("It has ended."),
      shell("ls *.txt | tr '\\n' +"),
      endTurn("Listed."),
    );
    using terminal = openTerminal(scene.home, scene.root, "anteroom run --isolation mount -- claude");

    await terminal.waitFor(CLAUDE_READY);
    await terminal.enter("Write one");
    const first = await scene.pending();
    expect(scene.read("one.txt")).toBeUndefined();
    await scene.anteroom("commit", first.id);

    await terminal.enter("Write two");
    await terminal.waitFor("Wrote two.");
    expect(scene.model.text).toContain("Committed 1 file: one.txt");
    writeFiles(scene.home.path, { signal: "" });
    await terminal.waitFor("It has ended.");
    const second = await scene.anteroom("show", (await scene.pending()).id);
    expect(second.request).toEqual({ source: "user", text: "Write two" });
    expect(ledgerOf(second)).toContainEqual(expect.stringContaining("tool/agent: Prompted itself"));
    await scene.anteroom("discard", second.id, "--reason", "One is enough.");

    await terminal.enter("List them");
    await terminal.waitFor("Listed.");
    expect(scene.model.text).toContain("Discarded the changes to two.txt. One is enough.");
    expect(scene.model.results.at(-1)).toContain("old.txt+one.txt+");
    expect(scene.model.results.at(-1)).not.toContain("two.txt+");
    await terminal.enter("/exit");
    expect(await terminal.exitCode).toBe(0);
    expect([scene.read("one.txt"), scene.read("two.txt")]).toEqual(["1\n", undefined]);
  });
});
