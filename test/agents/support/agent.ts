import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { assertOffline } from "../../support/offline";
import { type Home, makeHome, writeFiles } from "../../support/offline-home";
import { programOf } from "./install";
import { ModelServer } from "./model-server";
import { type AgentName, type McpServer, PROFILES, type Profile } from "./profiles";
import type { ModelRequest } from "./steps";

export interface AgentOptions {
  /** By default, a new one. The agent's variables are added to its `env`. */
  home?: Home;
  mcpServers?: Record<string, McpServer>;
}

/** A real agent, set up in a temporary home to talk to a scripted model. Declare it with `using`. */
export async function setUpAgent(name: AgentName, { home = makeHome(), mcpServers = {} }: AgentOptions = {}) {
  assertOffline();
  if (!existsSync(programOf(name))) throw new Error(`${name} is not installed; see ANTEROOM_TEST_AGENTS.`);
  const profile = PROFILES[name];
  const model = new ModelServer((request) =>
    profile.tools((path) => resolve(workingDirectory(profile, request), path)),
  );
  const url = await model.listen();
  writeFiles(home.path, profile.files(url, mcpServers));
  symlinkSync(programOf(name), join(home.bin, name));
  Object.assign(home.env, profile.env(url));

  return {
    home,
    model,

    /** The command line that runs one prompt, starting with the agent's usual name. */
    headless: (prompt: string) => [name, ...profile.headless(prompt)],

    /** Runs any command as this user, to its end. Rejects if a step of the script threw. */
    async run(cwd: string, [program = "", ...args]: string[]) {
      const child = spawn(program, args, { cwd, env: home.env, stdio: ["ignore", "pipe", "pipe"] });
      const [stdout, stderr] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, "close"),
      ]);
      model.rethrow();
      return { code: child.exitCode, stdout, stderr };
    },

    [Symbol.dispose]: () => model.close(),
  };
}

export type Agent = Awaited<ReturnType<typeof setUpAgent>>;

function workingDirectory(profile: Profile, request: ModelRequest) {
  const found = profile.workingDirectory && [...request.text.matchAll(profile.workingDirectory)].at(-1)?.[1];
  if (!found) throw new Error(`${profile.package} did not tell the model its working directory.`);
  return found;
}
