import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { reporterFor } from "../../src/agents/run/reporter";
import { Inbox } from "../../src/routes/run/inbox";
import { DIST } from "../support/built";
import { Project } from "../support/project";

function setUp(agent: string) {
  const inbox = new Inbox(new Project({}).path("inbox"), reporterFor([agent], DIST));
  return {
    inbox,
    events: () => inbox.read().flatMap(({ events }) => events),
    /** Runs the hook and gives what it printed. */
    hook(event: string, payload: object) {
      const child = spawn(process.execPath, [join(DIST, "report.js"), inbox.folder, agent, event]);
      child.stdin.end(JSON.stringify(payload));
      return text(child.stdout);
    },
  };
}

test.for([
  ["claude", "Stop", "last_assistant_message"],
  ["codex", "Stop", "last_assistant_message"],
  ["gemini", "AfterAgent", "prompt_response"],
])(
  "the end of %s's turn, with its conversation and reply, stays until it is acknowledged",
  async ([agent, event, reply]) => {
    const { inbox, events, hook } = setUp(agent);
    await hook(event, { session_id: "abc", [reply]: "done" });
    const reports = inbox.read();
    expect(events()).toEqual([{ kind: "turn-end", session: "abc", reply: "done" }]);
    inbox.acknowledge(reports);
    expect(events()).toEqual([]);
  },
);

test("Claude Code has only paused while it has work in the background", async () => {
  const { events, hook } = setUp("claude");
  await hook("Stop", { background_tasks: [{ id: "1", type: "subagent", status: "running" }] });
  expect(events()).toMatchObject([{ kind: "pause" }]);
});

test.for([
  ["claude", "UserPromptSubmit"],
  ["gemini", "BeforeAgent"],
])(
  "of two hooks of %s that race, one delivers a message, and the run learns of it",
  async ([agent, event]) => {
    const { inbox, events, hook } = setUp(agent);
    const message = { id: 7, text: "Rename it", wakes: true };
    const printing = Promise.all([hook(event, { prompt: "Go on" }), hook(event, { prompt: "Go on" })]);
    await expect.poll(events).toHaveLength(2);
    inbox.leave(message);
    inbox.acknowledge(inbox.read());

    expect(JSON.parse((await printing).join(""))).toEqual({
      hookSpecificOutput: { hookEventName: event, additionalContext: expect.stringContaining("- Rename it") },
    });
    expect(events()).toEqual([{ kind: "told", id: 7 }]);

    inbox.leave(message);
    const later = hook(event, { prompt: "Go on" });
    await expect.poll(events).toHaveLength(2);
    inbox.acknowledge(inbox.read());
    expect(await later).toBe("");
  },
);
