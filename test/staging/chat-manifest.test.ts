import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { STAGING_INSTRUCTIONS, STAGING_TOOLS } from "../../src/agents/tools/staging-tools";
import { languageModelTools } from "../tools/chat-manifest";

test("package.json declares the staging tools as they are defined", () => {
  expect(manifest.contributes.languageModelTools).toEqual(languageModelTools);
});

test("the chat agent has the staging tools and no others, and their instructions", () => {
  const agent = readFileSync(manifest.contributes.chatAgents[0].path, "utf8");
  const tools = [...agent.matchAll(/^ {2}- (.*)$/gm)].map(([, tool]) => tool);
  expect(tools).toEqual(STAGING_TOOLS.map(({ name }) => `${manifest.publisher}.${manifest.name}/${name}`));
  expect(agent).toContain(STAGING_INSTRUCTIONS);
});
