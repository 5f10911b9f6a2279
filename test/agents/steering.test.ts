// Steering, as it shows in the requests that reach the model.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startJevServer } from "../support/jev-server";
import { writeFiles } from "../support/offline-home";
import { AGENTS, INSTALLED } from "./support/install";
import type { AgentName } from "./support/profiles";
import { ledgerOf, setUpScene } from "./support/scene";
import { call, mcp, read, write } from "./support/steps";

const PROMPT = "Merge the invoices";
const SKILL = "---\nname: pdf\ndescription: Merges PDF files.\n---\n";
const SKILL_FOLDERS = { claude: ".claude/skills", codex: ".agents/skills/office" };
const SERVERS = { echo: { command: "node", args: [join(import.meta.dirname, "support/echo-server.mjs")] } };

/** Jev says that the skill fits, that the work is quick, and that no tools are needed but those in `needs`. */
async function steered(name: AgentName, model: string, { mcpServers = {}, needs = {} } = {}) {
  const skill = `${SKILL_FOLDERS[name] ?? ".agents/skills"}/pdf/SKILL.md`;
  const scene = await setUpScene(name, { [skill]: SKILL }, { mcpServers });
  const jev = await startJevServer({ answers: { "skill:pdf": 0.9, model: "fast", ...needs } });
  onTestFinished(() => jev.close());
  Object.assign(scene.home.env, jev.env);
  await scene.configure({
    "jev.mode": "advise",
    "steer.tools": true,
    "steer.skills": true,
    "steer.model": true,
    "steer.routes": { fast: { [name]: model } },
  });
  const asked = () => jev.requests.filter(({ body }) => "leans_on_earlier" in body.questions);
  return { ...scene, skill, asked };
}

describe.for(["a guarded run", "connected hooks"])("in %s", (route) => {
  async function run(scene, command: string[]) {
    if (route === "a guarded run") return scene.anteroom("run", "--", ...command);
    await scene.anteroom("connect", command[0], "--hooks", "--yes");
    return scene.run(scene.root, command);
  }

  test.runIf(INSTALLED.includes("gemini"))("Gemini CLI gets fewer tools and another model", async () => {
    using scene = await steered("gemini", "gemini-2.5-flash-lite", { needs: { "tools:subagents": 0.9 } });
    scene.model.script(call("google_web_search", { query: "invoices" }));
    const { code, stderr } = await run(scene, ["gemini", "-p", PROMPT, "--approval-mode", "yolo"]);
    const [{ url, tools, body }] = scene.model.requests;
    expect(code, stderr).toBe(0);
    expect(body.toolConfig, "Google refuses a list of allowed functions").toBeUndefined();
    expect(tools).toEqual(expect.arrayContaining(["read_file", "replace", "invoke_agent"]));
    if (route === "a guarded run") expect(tools.join()).not.toMatch(/web_/);
    else expect(scene.model.results[0]).toContain("switched off for this turn");
    expect(scene.asked()).toHaveLength(1);
    expect(url).toContain("gemini-2.5-flash-lite:");

    await run(scene, scene.headless(PROMPT));
    expect(scene.model.requests.at(-1).url).toContain("gemini-2.5-pro:");
  });

  test.for(AGENTS.filter((name) => name !== "gemini" && (name !== "copilot" || route === "a guarded run")))(
    "%s is told of the skill, and a hidden tool is turned back",
    async (name) => {
      using scene = await steered(name, "unused", { mcpServers: SERVERS });
      await scene.configure({ "steer.model": false });
      scene.model.script(read(scene.skill), mcp("echo", "shout", { text: "It got through" }));
      const { code, stderr } = await run(scene, scene.headless(PROMPT));

      expect(code, stderr).toBe(0);
      expect(scene.model.requests[0].text).toContain("These skills may fit this request: pdf.");
      if (name === "codex") expect(scene.model.requests[0].text).toContain("office/pdf/SKILL.md");
      expect(scene.model.results).toEqual([
        expect.stringContaining("Merges PDF files."),
        expect.stringMatching(/switched off for this turn.*config add steer\.alwaysAllow echo/),
      ]);
      expect(scene.asked()).toHaveLength(1);
      expect((await scene.anteroom("status")).steering).toMatchObject({
        turns: 1,
        callsTurnedBack: 1,
        skillsUsed: 1,
      });
    },
  );
});

test.runIf(INSTALLED.includes("claude"))(
  "a headless Claude Code starts on the model, and its subagent gets it",
  async () => {
    using scene = await steered("claude", "claude-haiku-4-5", { needs: { "tools:subagents": 0.9 } });
    scene.model.script(write("a.txt", "a\n"));
    const held = await scene.anteroom("run", "--", ...scene.headless(PROMPT));
    expect(scene.model.requests[0].body.model).toContain("haiku");
    expect(scene.asked()).toHaveLength(1);
    expect(ledgerOf(held).filter((line) => line.startsWith("steering"))).toEqual([
      expect.stringMatching(/Steered: \d+ tools hidden \(web, .*pdf suggested; claude-haiku-4-5 picked/),
    ]);

    await scene.anteroom("connect", "claude", "--hooks", "--yes");
    scene.model.requests.length = 0;
    scene.model.script(
      call("Agent", { description: "Look", prompt: "Look around", run_in_background: false }),
    );
    await scene.run(scene.root, scene.headless(PROMPT));
    expect(scene.model.requests.slice(0, 2).map(({ body }) => body.model.includes("haiku"))).toEqual([
      false,
      true,
    ]);
  },
);

const STARTED_ON = {
  codex: { usual: "gpt-5.5", picked: "gpt-5.4", file: ".codex/config.toml", choice: /^model = .*/ },
  opencode: {
    usual: "model",
    picked: "scripted/small",
    file: ".config/opencode/opencode.json",
    choice: /"model": ?"scripted\/model",/,
  },
};

test.for(INSTALLED.filter((name) => name in STARTED_ON))(
  "a headless %s starts on the model, unless the user has set one",
  async (name) => {
    const { usual, picked, file, choice } = STARTED_ON[name];
    using scene = await steered(name, picked);
    await scene.anteroom("run", "--", ...scene.headless(PROMPT));
    writeFiles(scene.home.path, {
      [file]: readFileSync(join(scene.home.path, file), "utf8").replace(choice, ""),
    });
    await scene.anteroom("run", "--", ...scene.headless(PROMPT));
    expect(scene.model.requests.map(({ body }) => body.model)).toEqual([usual, basename(picked)]);
    expect(scene.asked()).toHaveLength(2);
  },
);
