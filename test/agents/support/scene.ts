import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { vi } from "vitest";
import { configure, settingKey } from "../../../src/engine/configure";
import { listTransactions } from "../../../src/engine/status";
import { Workspace } from "../../../src/engine/workspace";
import { liveClaims } from "../../../src/store/claim";
import { type Files, makeFolder } from "../../support/offline-home";
import { CLI, snapshot } from "../../support/project";
import { type AgentOptions, setUpAgent } from "./agent";
import type { AgentName } from "./profiles";

/** A real agent, a git repository, and the built command line as `anteroom`. Declare it with `using`. */
export async function setUpScene(name: AgentName, files: Files, options?: AgentOptions) {
  const agent = await setUpAgent(name, options);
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
    const value = JSON.parse(stdout);
    return Array.isArray(value) ? value : { ...value, code, stderr };
  };

  const host = { jevAccess: () => undefined, installation: "", notify: () => undefined };
  const workspace = new Workspace(root, host, agent.home.env.ANTEROOM_HOME);
  const listenersOf = (id: string) => liveClaims(workspace.tasks.transaction(id).callers);

  return {
    ...agent,
    root,
    anteroom,
    async configure(settings: object) {
      for (const [key, value] of Object.entries(settings)) await configure(workspace, settingKey(key), value);
    },
    snapshot: () => snapshot(root, false),
    read: (path: string) =>
      existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined,

    /** Waits for a pending transaction whose agent is listening. */
    pending: (wanted = "pending") =>
      vi.waitUntil(
        () =>
          listTransactions(workspace).transactions.find(
            ({ state, live, stats }) => state === wanted && live && stats.files > 0,
          ),
        { timeout: 120_000, interval: 100 },
      ),

    /** Work is pending as soon as it goes quiet, which can be before the agent has said its last word. */
    turnEnded: () =>
      vi.waitUntil(
        () => listTransactions(workspace).transactions.find(({ progress }) => progress === "turn-ended"),
        { timeout: 120_000, interval: 100 },
      ),

    taskOf: (id: string) => workspace.tasks.transaction(id).task,

    /** Whether a run has left the agent something in its inbox. */
    isMessageWaiting: () =>
      readdirSync(workspace.store.folder, { recursive: true }).some((name) => name.endsWith(".message")),

    /** The process that waits on a transaction. Its id starts the name of its claim. */
    listenerOf: (id: string) => Number.parseInt(basename(listenersOf(id)[0]), 10),
  };
}

export type Scene = Awaited<ReturnType<typeof setUpScene>>;

/** A ledger as lines that are easy to match. */
export function ledgerOf({ effects }) {
  return effects.map(({ kind, origin, summary, exitCode, mark }) =>
    [`${kind}/${origin}: ${summary}`, exitCode, mark].filter((part) => part !== undefined).join(" | "),
  );
}
