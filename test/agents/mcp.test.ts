import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeFolder, makeHome } from "../support/offline-home";
import { CHECKOUT } from "../support/tools";
import { setUpAgent } from "./support/agent";
import { AGENTS } from "./support/install";
import { endTurn, mcp, meanwhile } from "./support/steps";

const CLI = join(CHECKOUT, "dist/cli.js");
const tool = (name: string, input: object = {}) => mcp("anteroom", `anteroom_${name}`, input);

test.for(AGENTS)("%s stages edits over MCP, and hears of the commit", async (name) => {
  const project = makeFolder({ "a.ts": "greet();\n" }, "my project");
  const home = makeHome();
  // Some agents give a server only a few of their variables.
  const args = [`ANTEROOM_HOME=${home.env.ANTEROOM_HOME}`, "node", CLI, "mcp", "--agent", name];
  using agent = await setUpAgent(name, { home, mcpServers: { anteroom: { command: "env", args } } });
  const anteroom = async (...verb: string[]) =>
    JSON.parse((await agent.run(project, ["node", CLI, "--json", ...verb])).stdout);
  const contents = (path: string) => readFileSync(join(project, path), "utf8");

  agent.model.script(
    tool("edit", { path: "a.ts", oldText: "greet", newText: "hello" }),
    tool("read", { path: "a.ts" }),
    tool("submit", { intent: "Rename the greeting" }),
    meanwhile(async () => {
      expect(contents("a.ts")).toBe("greet();\n");
      const [held] = await anteroom("list");
      expect(held).toMatchObject({ state: "pending", agent: name });
      await anteroom("commit", held.id);
    }),
    tool("await_decision"),
    tool("write", { path: "b.ts", content: "never submitted\n" }),
    endTurn(),
  );
  const { code, stderr } = await agent.run(project, agent.headless("Rename the greeting"));

  expect(code, stderr).toBe(0);
  expect(agent.model.results).toEqual(
    ["Staged: a.ts", "hello();", "waits for review", "was committed", "Staged: b.ts"].map((part) =>
      expect.stringContaining(part),
    ),
  );
  expect([contents("a.ts"), existsSync(join(project, "b.ts"))]).toEqual(["hello();\n", false]);
  await expect
    .poll(async () => (await anteroom("list"))[0])
    .toMatchObject({ state: "pending", request: null });
});
