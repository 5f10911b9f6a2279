import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { reviewOf } from "../../src/engine/review";
import { listTransactions } from "../../src/engine/status";
import { type Files, Project } from "../support/project";

export const GREET = 'export function greet() {\n  return "one";\n}\n';
export const HELLO = GREET.replace("greet", "hello");

/** A project to which some agents are connected by hooks. */
export class HookedProject extends Project {
  static async with(agents: string[], files: Files = { "src/a.ts": GREET }) {
    const project = new HookedProject(files);
    for (const agent of agents)
      expect((await project.json("connect", agent, "--hooks", "--yes")).code).toBe(0);
    return project;
  }

  /** A payload that the real agent sent, moved to this project. */
  payload(fixture: string, changes: object = {}) {
    const recorded = readFileSync(
      join(import.meta.dirname, "../fixtures/hook-payloads", `${fixture}.json`),
      "utf8",
    );
    return { ...JSON.parse(recorded.replaceAll("/home/dev/project", this.root)), ...changes };
  }

  /** Starts a hook. `answer` is what it printed, and undefined for nothing. */
  hook(agent: string, event: string, payload: object | string, { args = [], env = {} } = {}) {
    const child = this.start(["hook", agent, event, ...args], { env });
    child.stdin.end(typeof payload === "string" ? payload : JSON.stringify(payload));
    const answer = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]).then(
      ([stdout, stderr, [code]]) => {
        if (code !== null) expect(code, stderr).toBe(0);
        return stdout === "" ? undefined : JSON.parse(stdout);
      },
    );
    return { child, answer };
  }

  /** Claude Code's hook for a recorded payload, with the event taken from its name. */
  claude(fixture: string, changes: object = {}, options = {}) {
    return this.hook("claude", fixture.split("-")[0], this.payload(`claude/${fixture}`, changes), options);
  }

  transactions() {
    return listTransactions(this.workspace()).transactions;
  }

  review(id: string) {
    return reviewOf(this.workspace(), id);
  }

  /** The transaction on which a hook is waiting. */
  async waiting() {
    const find = () =>
      this.transactions()
        .map(({ id }) => this.review(id))
        .find(({ state, live }) => state === "pending" && live);
    await expect.poll(find, { timeout: 60_000 }).toBeDefined();
    return find();
  }
}

/** The reason of a denial in Claude Code's form. */
export function denied(answer) {
  expect(answer).toMatchObject({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny" },
  });
  return answer.hookSpecificOutput.permissionDecisionReason;
}
