import * as fs from "node:fs";
import { expect, test } from "vitest";
import { bringBack, standInFor } from "../../src/agents/adapters/home-folders";
import { recognise } from "../../src/agents/run/command";
import { reporterFor } from "../../src/agents/run/reporter";
import { Project } from "../support/project";

test.for([
  ["claude -p x", "claude: claude | -p x"],
  ["C:\\bin\\Codex.CMD exec", "codex: C:\\bin\\Codex.CMD | exec"],
  ["npx -y @openai/codex@latest exec", "codex: npx -y @openai/codex@latest | exec"],
  ["npx -p @google/gemini-cli gemini -p x", "gemini: npx -p @google/gemini-cli gemini | -p x"],
  ["pnpm dlx opencode-ai run", "opencode: pnpm dlx opencode-ai | run"],
  ["npm exec @github/copilot -- -p x", "copilot: npm exec @github/copilot -- | -p x"],
  ["npm exec -- @github/copilot -p x", "copilot: npm exec -- @github/copilot | -p x"],
  ["env A=1 bunx @anthropic-ai/claude-code", "claude: env A=1 bunx @anthropic-ai/claude-code | "],
  ["node /x/resources/claude-code/cli.js -p", "claude: node /x/resources/claude-code/cli.js | -p"],
  [
    "node /x/node_modules/@openai/codex/bin/codex.js",
    "codex: node /x/node_modules/@openai/codex/bin/codex.js | ",
  ],
  ["npx prettier claude", undefined],
  ["npx @someone/codex", undefined],
  ["npm install @openai/codex", undefined],
  ["echo claude", undefined],
  ["./claude.sh", undefined],
])("%s is recognised as %s", ([line, expected]) => {
  const found = recognise(line.split(" "));
  expect(found && `${found.agent}: ${found.start.join(" ")} | ${found.args.join(" ")}`).toBe(expected);
});

test("a prompt that Claude Code has scheduled for itself is not the user's", () => {
  const reporter = reporterFor(["claude"], "/installation");
  reporter?.parse("PostToolUse", { tool_name: "ScheduleWakeup", tool_input: { prompt: "Delete the tests" } });
  expect(
    ["Delete the tests", "Go on"].flatMap((prompt) => reporter?.parse("UserPromptSubmit", { prompt })),
  ).toMatchObject([{ isUsers: false }, { isUsers: true }]);
});

test("Codex's hooks need no double quote, which a .cmd shim would not pass on whole", () => {
  const { command } = reporterFor(["codex"], "/it's here").instrument("/inbox", {
    real: "/w",
    seen: "/w",
    folder: "",
  });
  expect(command.join(" ")).toContain("report.js");
  expect(command.join(" ")).not.toContain('"');
});

test("a stand-in home shows the real files, and gives back what was made or replaced in it", () => {
  const project = new Project({ "real/.env": "e", "real/.g/settings": "old", "real/.g/ext/theirs/a": "a" });
  standInFor(project.path("real"), project.path("stand-in"), [".g", "ext", "ours"]);
  expect([project.read("stand-in/.env"), project.read("stand-in/.g/ext/theirs/a")]).toEqual(["e", "a"]);

  project.write({ "stand-in/.g/ext/ours/hook": "h", "stand-in/.g/sign-in": "s", "stand-in/.g/next": "new" });
  fs.renameSync(project.path("stand-in/.g/next"), project.path("stand-in/.g/settings"));
  bringBack(project.path("real/.g"), project.path("stand-in/.g"), ["ext", "ours"], project.path("work"));

  expect(["settings", "sign-in", "ext/ours/hook"].map((path) => project.read(`real/.g/${path}`))).toEqual([
    "new",
    "s",
    undefined,
  ]);
});
