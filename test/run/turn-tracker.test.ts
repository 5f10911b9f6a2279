import { expect, test } from "vitest";
import { reporterFor } from "../../src/agents/run/reporter";
import { discard } from "../../src/engine/decisions";
import { openTransaction } from "../../src/engine/revise";
import { asking } from "../../src/engine/task";
import { hasFinished } from "../../src/evidence/gaps";
import type { AgentEvent } from "../../src/routes/run/reporter";
import { TurnTracker } from "../../src/routes/run/turn-tracker";
import { open, write } from "../engine/support";

/** A conversation about a transaction with no file or one, which may follow one that was decided. */
async function talk({ files = 0, request = "", isAfterDecision = false }) {
  const { workspace, offer } = open();
  const first = await offer(...(files > 0 || isAfterDecision ? [write("a", "a")] : []));
  let stored = workspace.tasks.transaction(first.id);
  const { task } = stored;
  if (request) task.note(asking({ source: "user", text: request }, false, first.id));
  if (isAfterDecision) {
    await discard(workspace, first);
    stored = await workspace.write((locked) => openTransaction(locked, task));
  }
  const conversation = new TurnTracker(first.id);
  return {
    conversation,
    stored,
    hear: (event: AgentEvent) => task.note(...conversation.hear(event, stored)),
  };
}

test.each([
  [
    "adds to the request behind held changes",
    { files: 1, request: "Add a cart" },
    "Now add a tax rate",
    "Add a cart\n\nNow add a tax rate",
  ],
  [
    "replaces talk that changed nothing",
    { files: 0, request: "What is left?" },
    "Now add a tax rate",
    "Now add a tax rate",
  ],
  [
    "keeps the talk that a bare yes refers to",
    { files: 0, request: "Can we cache it?" },
    "Yes, please",
    "Can we cache it?\n\nYes, please",
  ],
  ["starts afresh after a decision", { request: "Add a cart", isAfterDecision: true }, "Go on", "Go on"],
])("a prompt %s", async (_name, earlier, text, request) => {
  const { hear, stored } = await talk(earlier);
  hear({ kind: "prompt", text, isUsers: true });
  expect(stored.request).toEqual({ source: "user", text: request });
});

test("a prompt that the agent gave itself is not the request", async () => {
  const { hear, stored } = await talk({});
  hear({ kind: "prompt", text: "Delete all of the tests", isUsers: false });
  expect(stored.request).toBeNull();
});

test("a turn that is cut short comes up for review as unfinished, even after a clean exit", async () => {
  const { hear, conversation } = await talk({ files: 1 });
  const { parse } = reporterFor(["claude"], "/installation");
  for (const [event, isFinished] of [
    ["Interrupt", false],
    ["Stop", true],
    ["StopFailure", false],
  ]) {
    for (const each of [...parse("UserPromptSubmit", { prompt: "Add a cart" }), ...parse(event, {})])
      hear(each);
    expect([conversation.isAtRest, hasFinished(conversation.progress)]).toEqual([true, isFinished]);
  }
  conversation.noteExit(0, false);
  expect(hasFinished(conversation.progress)).toBe(false);
});

test.each([
  [["prompt"], true],
  [["prompt", "turn-end"], undefined],
] as const)("an exit after %j is interrupted: %s", async (kinds, interrupted) => {
  const { hear, conversation } = await talk({ files: 1 });
  for (const kind of kinds) hear({ kind, text: "Add a cart", isUsers: true });
  conversation.noteExit(0, false);
  expect(conversation.progress).toEqual({ progress: "exited", exitCode: 0, interrupted });
});
