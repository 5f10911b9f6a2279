import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { advanceOrNotify } from "../../engine/judging";
import { areExperimentsDue } from "../../engine/run-checks";
import { experimentInBackground } from "../background-experiments";
import { describeStatus } from "./status-text";
import { defineTool, PATIENCE_SECONDS } from "./tool";

export const submitTool = defineTool({
  name: "anteroom_submit",
  title: "Submit for review",
  description:
    "Puts all your staged edits up for the user's review, as one transaction. Call it once the task's edits are complete. An edit made afterwards reopens the transaction, which you then submit again.",
  input: z.strictObject({
    intent: z
      .string()
      .trim()
      .min(1)
      .max(4000)
      .describe("What the user asked for, in their words where you can."),
  }),
  readOnly: false,
  async handle(session, { intent }): Promise<string> {
    const { workspace } = session;
    const { id } = await session.submit(intent);
    // A slow answer from Jev is still recorded, and the agent hears of it with its next call.
    await Promise.race([
      advanceOrNotify(workspace, id),
      sleep(PATIENCE_SECONDS * 1000, undefined, { ref: false }),
    ]);
    if (areExperimentsDue(workspace.tasks.transaction(id))) experimentInBackground(workspace, id);
    return describeStatus(session);
  },
});

export const awaitDecisionTool = defineTool({
  name: "anteroom_await_decision",
  title: "Wait for the decision",
  description:
    "Waits for the user to commit or discard what you submitted, or to ask for changes, and tells you what they did. If the time passes first, or the call times out, nothing is lost: call it again.",
  input: z.strictObject({
    seconds: z
      .int()
      .min(0)
      .max(3600)
      .default(PATIENCE_SECONDS)
      .describe("How long to wait. With 0, it only looks."),
  }),
  readOnly: true,
  repeatsNews: true,
  async handle(session, { seconds }, signal): Promise<string> {
    await session.awaitReviewer(seconds * 1000, signal);
    return describeStatus(session);
  },
});
