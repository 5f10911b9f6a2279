import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { CLI, Project } from "../support/project";
import { CHECKOUT } from "../support/tools";

test("with no terminal, npm start prints the sample's review and how to install, and tidies up", async () => {
  const { root, env } = new Project();
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--import", "tsx", join(CHECKOUT, "test/tools/start.ts")],
    { cwd: CHECKOUT, env: { ...env, TMPDIR: root } },
  );
  expect(stdout).toMatch(/pending.*6 files/);
  expect(stdout).toMatch(/warn test\/cart.test.js:12 .* test-skipped/);
  expect(stdout).toContain("R src/utils.js -> src/money.js");
  expect(stdout).toContain("code --install-extension anteroom.vsix");
  expect(readdirSync(root).filter((name) => name.startsWith("anteroom"))).toEqual([]);
});

test("a server that cannot start says why as any verb does", async () => {
  expect(await new Project().json("-C", "missing", "mcp")).toMatchObject({
    code: 2,
    error: { code: "invalid", message: "missing is not a folder." },
  });
});

test("a server that an editor starts from the home folder works in the roots that the editor names", async () => {
  const project = new Project({ "a.txt": "a\n" });
  const client = new Client({ name: "editor", version: "1" }, { capabilities: { roots: {} } });
  let roots = [];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  const env = { ...project.env, ANTEROOM_HOME: join(project.env.HOME, "state") };
  const args = [CLI, "mcp", "--from", env.HOME];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());
  const read = async () =>
    (await client.callTool({ name: "anteroom_read", arguments: { path: "a.txt" } })).content[0].text;

  expect(await read()).toContain("Choose a project folder");
  roots = [{ uri: pathToFileURL(project.root).href }];
  expect(await read()).toMatch(/1\s+a$/m);
});
