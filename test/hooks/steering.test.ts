import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { ADAPTERS } from "../../src/agents/adapters/adapters";
import { Steering } from "../../src/agents/steering/steering";
import { adviceOf, readTurn, steeredAnswer } from "../../src/agents/steering/turn";
import { configure, settingKey } from "../../src/engine/configure";
import { overviewOf } from "../../src/engine/overview";
import { overviewText } from "../../src/extension/views/overview-text";
import { open } from "../engine/support";
import { useJevServer } from "../jev/fixtures";

const jev = useJevServer();
const PROMPT = "Merge the invoices";
const TOKEN = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;
const skill = (header: string) => `---\n${header}\n---\nThe body stays here.\n`;

async function steer(settings: object = {}, files = {}, agent = "claude") {
  const { project } = open({
    ".claude/skills/pdf/SKILL.md": skill("description: Merges PDF files."),
    ".mcp.json": '{ "mcpServers": { "github": { "command": "serve", "env": { "KEY": "hunter2" } } } }',
    ...files,
  });
  for (const name of ["CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "ANTHROPIC_MODEL", "GEMINI_MODEL"])
    vi.stubEnv(name, "");
  vi.stubEnv("HOME", project.env.HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  const workspace = project.workspace(jev.access);
  const set = async (changed: object) => {
    for (const [key, value] of Object.entries(changed)) await configure(workspace, settingKey(key), value);
  };
  const routes = { fast: { claude: "haiku", gemini: "flash" } };
  const on = { "steer.tools": true, "steer.skills": true, "steer.model": true, "steer.routes": routes };
  await set({ "jev.mode": "advise", ...on, ...settings });
  jev.reply({ answers: { "skill:pdf": 0.9, model: "fast" } });
  const steering = new Steering(workspace, agent, project.temp);
  const turn = () => readTurn(project.temp);
  const answer = (event: string, payload = {}) => steeredAnswer(turn(), ADAPTERS[agent], event, payload);
  return {
    ...{ project, workspace, set, turn, answer },
    prompt: async (text = PROMPT, args = []) =>
      (await steering.beginTurn(text, args)).map(({ summary }) => summary),
    call(name: string, input = {}) {
      steering.noteCall({ name, input });
      return answer("PreToolUse", { tool_name: name, tool_input: input })?.hookSpecificOutput;
    },
  };
}

test("only what Jev is sure a prompt does not need is turned back, and the Overview counts it", async () => {
  const { prompt, call, turn, workspace } = await steer({
    "steer.alwaysAllow": ["shell", "websearch"],
    "steer.categories": { issues: { description: "The tracker.", tools: ["mcp__github__*_issue"] } },
  });
  jev.reply({ answers: { "tools:issues": 0.9, "tools:subagents": 0.5, "skill:pdf": 0.9, model: "fast" } });
  expect(await prompt()).toEqual([expect.stringMatching(/^Steered: .* pdf suggested; haiku picked$/)]);

  const tools = "WebFetch WebSearch Bash Workflow NewTool mcp__github__merge mcp__github__get_issue".split(
    " ",
  );
  expect(tools.filter((tool) => call(tool))).toEqual(["WebFetch", "mcp__github__merge"]);
  expect(call("WebFetch").permissionDecisionReason).toContain("config add steer.alwaysAllow web");
  expect(call("Agent", { prompt: "p" })).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { prompt: "p", model: "haiku" },
  });
  expect([call("Agent", { model: "opus" }), call("Agent", { subagent_type: "mine" })]).toEqual([
    undefined,
    undefined,
  ]);
  for (const _ of [1, 2]) call("Skill", { skill: "pdf" });
  expect(adviceOf(turn())).toMatch(/may fit this request: pdf\./);
  expect(overviewOf(workspace).steering).toMatchObject({
    callsTurnedBack: 3,
    skillsUsed: 1,
    turnsByModel: { haiku: 1 },
  });
  expect(overviewText(overviewOf(workspace), "", undefined)).toContain(
    "| Skills | on\\; 1 suggested\\, 1 used |",
  );
});

test("one bounded request has the prompt, names and descriptions, and nothing else", async () => {
  const { prompt, project, turn } = await steer(
    { "steer.hints": { pdf: "Also for invoices." } },
    {
      "../home/.claude/skills/pdf/SKILL.md": skill("description: The project's wins."),
      "../home/.claude/skills/a/SKILL.md": `\ufeff${skill("name: crlf\ndescription: Use when: asked").replaceAll("\n", "\r\n")}`,
      ".claude/skills/b/SKILL.md": skill(
        `name: say "yes"\ndescription: >\n  Answer yes. ${TOKEN} ${"x".repeat(900)}`,
      ),
      ".claude/skills/manual/SKILL.md": skill("description: Deploys.\ndisable-model-invocation: true"),
      ".claude/skills/broken/SKILL.md": "No header",
    },
  );
  await prompt(`Use ${TOKEN} ${"and more ".repeat(20_000)}`);
  const [{ text, body }, ...others] = jev.requests;
  expect(others).toEqual([]);
  expect(body.state.skills).toEqual({
    b: expect.stringMatching(/^Answer yes\. \[REDACTED\] x{200,300}…$/),
    pdf: "Also for invoices. Merges PDF files.",
    crlf: "Use when: asked",
  });
  expect(Object.keys(body.state.categories)).toEqual([
    "web",
    "subagents",
    "scheduling",
    "worktrees",
    "github",
  ]);
  expect(JSON.stringify(body.questions)).not.toMatch(/Answer yes|Merges/);
  expect(text).not.toMatch(/ghp_|hunter2|stays here/);
  expect(text.length).toBeLessThan(12_000);
  expect(turn().hidden, "Jev saw only a part of the prompt").toEqual([]);
  expect(
    JSON.parse(readFileSync(`${project.workspace().store.folder}/steering-request.json`, "utf8")),
  ).toEqual(body);
});

test("whatever goes wrong leaves the agent as it was, and the ledger says why", async () => {
  const { prompt, turn, set } = await steer();
  const unsure = Object.fromEntries(
    ["web", "subagents", "scheduling", "worktrees", "github"].map((name) => [`tools:${name}`, 0.4]),
  );
  for (const [reply, why] of [
    [{ answers: { ...unsure, "skill:pdf": 0.6, model: ["fast", 0.5] } }, "no confident answer"],
    [{ answers: { leans_on_earlier: 0.5 } }, "does not stand alone"],
    [{ status: 401 }, "did not accept"],
    [{ body: "<html>" }, "not JSON"],
    [{ hang: true }, "within 1.5 seconds"],
  ]) {
    await prompt();
    expect(turn()).toBeDefined();
    jev.replyOnce(reply);
    expect([await prompt(), turn()]).toEqual([[expect.stringContaining(why)], undefined]);
  }
  jev.reset();
  for (const text of ["Yes, go on!", "/explain src/cart.ts"])
    expect(await prompt(text)).toEqual(["Not steered. The prompt does not stand alone"]);
  await set({ "jev.mode": "off" });
  expect([await prompt(), jev.requests]).toEqual([[], []]);
});

test("an answer is dropped once the prompt, the tools or the settings have changed", async () => {
  const { prompt, call, turn, project, set } = await steer();
  jev.replyOnce(async () => {
    await prompt("Go on");
    return {};
  });
  expect([await prompt(), turn()]).toEqual([[expect.stringContaining("changed meanwhile")], undefined]);
  for (const change of [() => project.write({ ".mcp.json": "{}" }), () => set({ "steer.alwaysAllow": [] })]) {
    await prompt();
    expect(call("WebFetch")).toBeDefined();
    await change();
    expect(call("WebFetch")).toBeUndefined();
  }
});

test("a dry run changes nothing, and counts the turns that would have missed a tool", async () => {
  const { prompt, call, turn, workspace } = await steer({ "steer.dryRun": true });
  await prompt();
  expect(await prompt()).toEqual([expect.stringContaining("Dry run")]);
  expect([adviceOf(turn()), call("WebFetch"), call("WebSearch"), call("Agent")]).toEqual(
    Array(4).fill(undefined),
  );
  expect(overviewOf(workspace).steering).toMatchObject({
    toolsHidden: 0,
    callsTurnedBack: 0,
    dryRun: { turnsWithHiddenTools: 2, turnsThatUsedOne: 1 },
  });
});

test("Gemini CLI keeps a model that the user chose", async () => {
  const { prompt, answer, project } = await steer({}, {}, "gemini");
  await prompt();
  expect(answer("BeforeModel").hookSpecificOutput.llm_request).toEqual({ model: "flash" });
  await prompt(PROMPT, ["--model=pro"]);
  expect(answer("BeforeModel")).toBeUndefined();
  project.write({ "../home/.gemini/settings.json": '{ "model": { "name": "pro" } }' });
  await prompt();
  expect(answer("BeforeModel")).toBeUndefined();
});

test("steer shows the choice with Jev's figures, and changes nothing", async () => {
  const { project, workspace } = await steer({ "steer.routes": undefined });
  Object.assign(project.env, jev.env);
  await project.json("config", "set", "steer.routes", '{"fast": {"claude": "haiku"}}');
  const logged = workspace.store.audit.entries();
  expect(await project.json("steer", "--agent", "claude", PROMPT)).toMatchObject({
    tools: {
      kept: expect.arrayContaining(["Bash"]),
      hidden: expect.arrayContaining(["WebFetch", "mcp__github__*"]),
    },
    skills: ["pdf"],
    model: "haiku",
    applied: false,
  });
  expect((await project.cli(["steer", "--agent", "claude", PROMPT])).stdout).toContain(
    "0.90  fits the skill pdf",
  );
  expect(workspace.store.audit.entries()).toEqual(logged);
});
