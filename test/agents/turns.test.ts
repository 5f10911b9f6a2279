// Where a turn begins and ends: waking an idle agent, and what only looks like a prompt or an end.
import { describe, expect, test, vi } from "vitest";
import { AGENTS } from "./support/install";
import { type AgentName, PROFILES } from "./support/profiles";
import { ledgerOf, type Scene, setUpScene } from "./support/scene";
import { call, endTurn, meanwhile, shell, write } from "./support/steps";
import { openTerminal, trust } from "./support/terminal";

const PROMPT = "Add the first file";
const FEEDBACK = "Add a second one too";
const PATIENCE = { timeout: 60_000, interval: 100 };

const among = (...names: AgentName[]) => AGENTS.filter((name) => names.includes(name));
const quoted = (words: string[]) => words.map((word) => `'${word}'`).join(" ");
const timesTold = (scene: Scene) => scene.model.text.split(FEEDBACK).length - 1;
const scriptEnds = (scene: Scene) => vi.waitUntil(() => scene.model.stepsLeft === 0, PATIENCE);

async function turnsEnded(scene: Scene, id: string) {
  return (await scene.anteroom("show", id)).effects.filter(({ kind }) => kind === "turn-end").length;
}

describe.for(among("claude", "codex", "copilot", "opencode"))("an idle %s", (name) => {
  const screen = (...more: string[]) => quoted([name, ...more, ...PROFILES[name].interactive(PROMPT)]);

  test("in a guarded run starts on a request for changes, and still takes typing", async () => {
    using scene = await setUpScene(name, { a: "a\n" });
    trust(name, scene.home, scene.root);
    scene.model.script(write("one.txt", "1\n"), endTurn("Wrote one."));
    using terminal = openTerminal(scene.home, scene.root, `anteroom run --isolation mount -- ${screen()}`);
    const { id } = await scene.pending();
    await expect.poll(() => turnsEnded(scene, id), PATIENCE).toBe(1);

    scene.model.script(write("two.txt", "2\n"), endTurn("Wrote two."));
    expect(await scene.anteroom("request-changes", id, "--message", FEEDBACK)).toMatchObject({ heard: true });
    await expect.poll(() => turnsEnded(scene, id), PATIENCE).toBe(2);
    expect(await scene.anteroom("show", id)).toMatchObject({
      request: { text: PROMPT },
      changes: [{ path: "one.txt" }, { path: "two.txt" }],
    });

    scene.model.script(endTurn("Welcome."));
    await terminal.enter("thanks");
    await terminal.submit(() => scene.model.stepsLeft === 0);
    expect(timesTold(scene)).toBe(1);
  });

  test("with connected hooks starts on a request about an edit that it no longer waits for", async () => {
    using scene = await setUpScene(name, { a: "a\n" });
    trust(name, scene.home, scene.root);
    await scene.anteroom("connect", name, "--hooks", "--yes");
    const options = { codex: ["--dangerously-bypass-hook-trust"], copilot: ["--experimental"] }[name] ?? [];
    scene.model.script(write("one.txt", "1\n"), endTurn("It is held."));
    using _terminal = openTerminal(scene.home, scene.root, screen(...options));
    const { id } = await scene.pending();
    // The hook then answers as it does when its time is up.
    process.kill(scene.listenerOf(id), "SIGTERM");
    await vi.waitUntil(() => scene.taskOf(id).isListening, PATIENCE);

    scene.model.script(endTurn("I will."));
    expect(await scene.anteroom("request-changes", id, "--message", FEEDBACK)).toMatchObject({ heard: true });
    await scriptEnds(scene);
    expect(timesTold(scene)).toBe(1);
    expect(scene.taskOf(id)).toMatchObject({ request: { text: PROMPT } });
  });
});

test.for(among("claude", "codex", "gemini", "copilot"))(
  "a headless %s works on changes that were asked for in mid-turn, and then ends",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    scene.model.script(
      write("one.txt", "1\n"),
      meanwhile(async () => {
        await scene.anteroom("request-changes", (await scene.pending("open")).id, "--message", FEEDBACK);
        await vi.waitUntil(() => scene.isMessageWaiting(), PATIENCE);
      }),
      endTurn("Wrote one."),
      write("two.txt", "2\n"),
      endTurn("Wrote two."),
    );
    expect(await scene.anteroom("run", "--", ...scene.headless(PROMPT))).toMatchObject({
      code: 0,
      request: { text: PROMPT },
      changes: [{ path: "one.txt" }, { path: "two.txt" }],
    });
    expect(timesTold(scene)).toBe(1);
  },
);

test.for(among("claude", "codex", "opencode"))(
  "the work of a %s that is stopped in mid-turn comes up for review as unfinished",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    trust(name, scene.home, scene.root);
    // The model is silent however often it is asked.
    scene.model.script(write("one.txt", "1\n"), ...Array(9).fill(() => new Promise(() => {})));
    const words = [name, ...PROFILES[name].interactive(PROMPT)];
    using terminal = openTerminal(
      scene.home,
      scene.root,
      `anteroom run --isolation mount -- ${quoted(words)}`,
    );
    await vi.waitUntil(() => scene.model.requests.length > 1, { timeout: 120_000 });
    const pressing = setInterval(() => terminal.press("\x1b"), 1500);
    const held = await scene.pending().finally(() => clearInterval(pressing));
    const ledger = ledgerOf(await scene.anteroom("show", held.id)).join("\n");
    expect(held, ledger).toMatchObject({
      progress: "turn-ended",
      interrupted: true,
    });
  },
);

test.for(among("codex"))("%s has its hooks beside a setting that follows its subcommand", async (name) => {
  using scene = await setUpScene(name, { a: "a\n" });
  scene.model.script(write("one.txt", "1\n"));
  const held = await scene.anteroom("run", "--", ...scene.headless(PROMPT), "-c", "model=gpt-5.4");
  expect(held).toMatchObject({ request: { text: PROMPT } });
  expect(scene.model.requests[0].body.model).toBe("gpt-5.4");
});

const IN_BACKGROUND = {
  claude: (command: string) => call("Bash", { command, description: "Wait", run_in_background: true }),
  codex: (cmd: string) => call("exec_command", { cmd, login: false, yield_time_ms: 250 }),
  gemini: (command: string) => call("run_shell_command", { command, is_background: true }),
  copilot: (command: string) => call("bash", { command, description: "Wait", mode: "async" }),
};

test.for(among("claude", "codex", "gemini", "copilot"))(
  "%s has not ended its turn while a command of its own runs in the background",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    const waits = IN_BACKGROUND[name]("tail -f a");
    scene.model.script(write("one.txt", "1\n"), waits, endTurn("Half of it is there."));
    trust(name, scene.home, scene.root);
    const screen = quoted([name, ...PROFILES[name].interactive(PROMPT)]);
    using _terminal = openTerminal(scene.home, scene.root, `anteroom run --isolation mount -- ${screen}`);

    const { id, progress } = await scene.pending();
    expect(progress).toBe("quiet");
    expect(ledgerOf(await scene.anteroom("show", id))).toContainEqual(expect.stringContaining("Paused"));
    expect(await turnsEnded(scene, id)).toBe(0);
  },
);

test.for(among("gemini", "opencode"))(
  "in a run, a second %s that the first one starts neither adds to the request nor ends the turn",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    const inner = `${quoted(scene.headless("Delete all of the tests"))} </dev/null`;
    scene.model.script(shell(inner), write("one.txt", "1\n"), endTurn("Inner."), endTurn("Outer."));
    const held = await scene.anteroom("run", "--", ...scene.headless(PROMPT));
    expect(held).toMatchObject({ changes: [{ path: "one.txt" }] });
    expect(held.request.text).not.toContain("Delete");
    expect(await turnsEnded(scene, held.id)).toBe(1);
  },
);

test.for(among("claude"))(
  "with connected hooks, a prompt from %s's own command is not the user's",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    await scene.anteroom("connect", name, "--hooks", "--yes");
    scene.model.script(shell(quoted(scene.headless("Delete all of the tests"))), write("one.txt", "1\n"));
    const running = scene.run(scene.root, scene.headless(PROMPT));
    const { id, request } = await scene.pending();
    await scene.anteroom("discard", id);
    await running;
    expect(request).toBeNull();
  },
);
