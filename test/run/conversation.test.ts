import { expect, test } from "vitest";
import type { Transaction } from "../../src/model/transaction";
import { Conversation } from "../../src/routes/run/conversation";

const record = (files: number, text?: string, id = "first") =>
  ({
    id,
    stats: { files },
    request: text ? { source: "user", text } : null,
    route: { kind: "run" },
  }) as Transaction;

test.each([
  [
    "adds to the request behind held changes",
    record(1, "Add a cart"),
    "Now add a tax rate",
    "Add a cart\n\nNow add a tax rate",
  ],
  [
    "replaces talk that changed nothing",
    record(0, "What is left?"),
    "Now add a tax rate",
    "Now add a tax rate",
  ],
  [
    "keeps the talk that a bare yes refers to",
    record(0, "Can we cache it?"),
    "Yes, please",
    "Can we cache it?\n\nYes, please",
  ],
  ["starts afresh after a decision", record(0, "Add a cart", "next"), "Go on", "Go on"],
])("a prompt %s", (_name, earlier, text, request) => {
  const conversation = new Conversation("first");
  conversation.hear({ kind: "prompt", text, isUsers: true });
  expect(conversation.applyTo(earlier).request).toEqual({ source: "user", text: request });
});

test("a prompt that the agent gave itself is not the request", () => {
  const conversation = new Conversation("first");
  conversation.hear({ kind: "prompt", text: "Delete all of the tests", isUsers: false });
  expect(conversation.applyTo(record(0)).request).toBeNull();
});

test.each([
  [["prompt"], true],
  [["prompt", "turn-end"], undefined],
] as const)("an exit after %j is interrupted: %s", (kinds, interrupted) => {
  const conversation = new Conversation("first");
  for (const kind of kinds) conversation.hear({ kind, text: "Add a cart", isUsers: true });
  conversation.noteExit(0, false);
  expect(conversation.applyTo(record(1)).route).toEqual({
    kind: "run",
    progress: "exited",
    exitCode: 0,
    hooked: true,
    interrupted,
  });
});
