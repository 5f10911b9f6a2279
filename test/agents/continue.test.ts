// A task over several sittings of a real agent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { resumeCommand } from "../../src/agents/run/command";
import { AGENTS, INSTALLED } from "./support/install";
import { PROFILES } from "./support/profiles";
import { type Scene, setUpScene } from "./support/scene";
import { endTurn, shell, write } from "./support/steps";
import { openTerminal, trust } from "./support/terminal";

const PROMPT = "Add the first file";

/** Another run, which keeps a slot to itself. Declare it with `using`. */
async function anotherRun({ root, home }: Scene, isolation: string) {
  const args = ["run", "--isolation", isolation, "--", "sh", "-c", "echo other > other.txt; echo; cat"];
  const child = spawn("anteroom", args, { cwd: root, env: home.env });
  await once(child.stdout, "data");
  return { [Symbol.dispose]: () => void child.stdin.end() };
}

const pathsOf = ({ changes }) => changes.map(({ path }) => path);

describe.for(AGENTS.filter((name) => name === "claude" || name === "codex"))("%s", (name) => {
  test.for(["mount", "copy"])(
    "in %s works, exits, is sent comments, resumes, is rewound and is committed",
    async (isolation) => {
      using scene = await setUpScene(name, { a: "a\n" });
      const run = (...args: string[]) => scene.anteroom("run", "--isolation", isolation, ...args);
      scene.model.script(write("one.txt", "1\n"), endTurn("Wrote one."));
      const { id } = await run("--", ...scene.headless(PROMPT));

      const comment = ["--comment", "one.txt:1:Spell it out"];
      const asked = await scene.anteroom("request-changes", id, "--message", "Add a second one", ...comment);
      expect(asked.heard).toBe(false);
      using _other = await anotherRun(scene, isolation);
      scene.model.script(
        shell("cat one.txt; echo one > one.txt"),
        write("two.txt", "2\n"),
        endTurn("Wrote two."),
      );
      const second = await run("--continue", id);

      expect(second, second.stderr).toMatchObject({ id, code: 0, state: "pending" });
      expect(pathsOf(second)).toEqual(["one.txt", "two.txt"]);
      expect(scene.model.text).toContain("Wrote one.");
      expect(scene.model.text.split("Spell it out")).toHaveLength(2);
      expect(scene.model.results.at(-2)).toMatch(/^1$/m);
      expect(second.turns).toMatchObject([
        { turn: 1, request: PROMPT },
        { turn: 2, request: expect.stringContaining("Add a second one") },
      ]);

      expect(pathsOf(await scene.anteroom("rewind", id, "--to", "1"))).toEqual(["one.txt"]);
      const resumes = name === "claude" ? ["claude", "-c", "-p"] : ["codex", "exec", "resume", "--last"];
      scene.model.script(shell("cat *.txt"), endTurn("Looked."));
      const third = await run("--", ...resumes, "Look at what is left");

      expect(third, third.stderr).toMatchObject({ id, code: 0, state: "pending" });
      expect(scene.model.text).toContain("Wrote two.");
      expect(scene.model.text).toMatch(/Since your last turn:\n- .*turn 1/);
      expect(scene.model.results.at(-1)).toMatch(/(^|Output:\n)1\n?$/);
      expect(scene.snapshot()).toEqual({ a: "644 a\n" });

      await scene.anteroom("commit", id);
      expect(scene.snapshot()).toEqual({ a: "644 a\n", "one.txt": "644 1\n" });
    },
  );
});

test.for(AGENTS)("%s keeps its conversation and works in the shadow, wherever that is", async (name) => {
  using scene = await setUpScene(name, { a: "a\n" });
  const sitting = async (file: string, isolation: string, ...args: string[]) => {
    scene.model.script(shell(`touch ${file}`), endTurn(`Wrote ${file}.`));
    const held = await scene.anteroom("run", "--isolation", isolation, ...args);
    expect(held.code, held.stderr).toBe(0);
    expect(pathsOf(held).at(-1), held.stderr).toBe(file);
    return held;
  };
  const { id } = await sitting("1", "mount", "--", ...scene.headless(PROMPT));
  await sitting("2", "copy", "--continue", id);
  using _other = await anotherRun(scene, "copy");
  const latest = resumeCommand(scene.headless(PROMPT), {});
  expect(await sitting("3", "copy", "--", ...latest)).toMatchObject({ id });
  await sitting("4", "mount", "--continue", id);

  for (const earlier of ["Wrote 1.", "Wrote 2.", "Wrote 3."]) expect(scene.model.text).toContain(earlier);
  expect(scene.taskOf(id).events).toContainEqual(expect.objectContaining({ reply: "Wrote 1." }));
  expect(scene.snapshot()).toEqual({ a: "644 a\n" });
});

test.for(AGENTS.filter((name) => ["claude", "codex", "gemini"].includes(name)))(
  "in a copy, %s asks nothing that was answered for the workspace, and its screen comes back with the feedback",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    trust(name, scene.home, scene.root);
    const screen = [name, ...PROFILES[name].interactive(PROMPT)].map((word) => `'${word}'`).join(" ");
    scene.model.script(write("one.txt", "1\n"), endTurn("Wrote one."));
    using first = openTerminal(scene.home, scene.root, `anteroom run --isolation mount -- ${screen}`);
    const { id } = await scene.turnEnded();
    await first.leave();

    await scene.anteroom("request-changes", id, "--message", "Add a second one");
    scene.model.script(shell("touch two.txt"), endTurn("Wrote two."));
    using second = openTerminal(scene.home, scene.root, "anteroom run --isolation copy --continue");
    await second.waitFor("Wrote two.");
    await expect.poll(async () => pathsOf(await scene.anteroom("show", id))).toEqual(["one.txt", "two.txt"]);
    expect(scene.model.text).toContain("Wrote one.");
    expect(scene.snapshot()).toEqual({ a: "644 a\n" });
  },
);

test.for(AGENTS.filter((name) => name === "claude" || name === "codex"))(
  "a conversation that is picked from %s's own list finds its work",
  async (name) => {
    using scene = await setUpScene(name, { a: "a\n" });
    trust(name, scene.home, scene.root);
    const run = (...args: string[]) =>
      openTerminal(
        scene.home,
        scene.root,
        `anteroom run -- ${name} ${args.map((word) => `'${word}'`).join(" ")}`,
      );
    scene.model.script(write("one.txt", "1\n"), endTurn("Wrote one."));
    using first = run(...PROFILES[name].interactive(PROMPT));
    const { id } = await scene.turnEnded();
    await first.leave();

    scene.model.script(shell("cp one.txt two.txt"), endTurn("Copied."));
    using second = run(...(name === "claude" ? ["--resume"] : ["-s", "workspace-write", "resume"]));
    await second.waitFor(PROMPT);
    await second.submit(() => second.shows("Wrote one."));
    if (name === "claude")
      await expect.poll(() => scene.taskOf(id).isListening, { timeout: 60_000 }).toBe(true);
    second.press("Copy it");
    await second.submit(() => scene.model.stepsLeft === 0);

    await expect.poll(async () => pathsOf(await scene.anteroom("show", id))).toEqual(["one.txt", "two.txt"]);
    expect(scene.model.text.split("Copy it")).toHaveLength(2);
  },
);

test.runIf(INSTALLED.includes("claude"))(
  "feedback that no command line could carry still reaches the agent",
  async () => {
    using scene = await setUpScene("claude", { a: "a\n" });
    scene.model.script(write("one.txt", "1\n"), endTurn());
    const { id } = await scene.anteroom("run", "--", ...scene.headless(PROMPT));
    const long = (start: string) => `${start}${" and more".repeat(9000)}`;
    await scene.anteroom(
      "request-changes",
      id,
      "--message",
      long("Add a second one"),
      "--comment",
      long("one.txt:1:Why"),
    );
    expect(await scene.anteroom("run", "--continue", id)).toMatchObject({ code: 0 });
    expect(scene.model.text).toContain("Add a second one");
  },
);

test.runIf(INSTALLED.includes("opencode"))(
  "in a copy, opencode's own --continue stays out of the workspace in which it last worked",
  async () => {
    using scene = await setUpScene("opencode", { a: "a\n" });
    await scene.run(scene.root, scene.headless(PROMPT));
    scene.model.script(shell("touch late"));
    const held = await scene.anteroom("run", "--isolation", "copy", "--", "opencode", "run", "-c", "Go on");
    expect(scene.snapshot()).toEqual({ a: "644 a\n" });
    expect(pathsOf(held)).toEqual(["late"]);
  },
);
