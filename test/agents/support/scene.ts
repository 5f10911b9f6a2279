import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Files, makeFolder } from "../../support/offline-home";
import { CLI, snapshot } from "../../support/project";
import { setUpAgent } from "./agent";
import type { AgentName } from "./profiles";

/** A real agent, a git repository, and the built command line as `anteroom`. Declare it with `using`. */
export async function setUpScene(name: AgentName, files: Files) {
  const agent = await setUpAgent(name);
  const root = makeFolder(files, "my project");
  agent.home.env.ANTEROOM_HOME = join(agent.home.path, "../user's state");
  symlinkSync(CLI, join(agent.home.bin, "anteroom"));
  execFileSync("sh", ["-ec", "git init -q && git add -A && git commit -qm base"], {
    cwd: root,
    env: agent.home.env,
  });

  const anteroom = async (...args: string[]) => {
    const { code, stdout, stderr } = await agent.run(root, ["anteroom", "--json", ...args]);
    if (stdout === "") throw new Error(`anteroom ${args.join(" ")} printed nothing: ${stderr}`);
    return Object.assign(JSON.parse(stdout), { code, stderr });
  };

  return {
    ...agent,
    root,
    anteroom,
    snapshot: () => snapshot(root, false),
    read: (path: string) =>
      existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined,

    /** Waits for a transaction in this state that passes the test. */
    async waitFor(state: string, isWanted = (_transaction) => true) {
      for (const deadline = Date.now() + 120_000; Date.now() < deadline; ) {
        const found = (await anteroom("list")).find((each) => each.state === state && isWanted(each));
        if (found) return found;
        await new Promise((resolve) => setTimeout(resolve, 300));
      }
      throw new Error(`No transaction became ${state}.`);
    },
  };
}

export type Scene = Awaited<ReturnType<typeof setUpScene>>;

/** A ledger as lines that are easy to match. */
export function ledgerOf({ effects }) {
  return effects.map(({ kind, origin, summary, exitCode, mark }) =>
    [`${kind}/${origin}: ${summary}`, exitCode, mark].filter((part) => part !== undefined).join(" | "),
  );
}
