import { answerOffer, checkOffer, hasChecks } from "../engine/check-offer";
import { type CheckOptions, runChecks } from "../engine/run-checks";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import { describeOffer } from "../model/experiment";
import { printable } from "../model/text";
import type { Output } from "./output";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Shows progress, and stops in good order at a signal. */
export async function check(
  output: Output,
  workspace: Workspace,
  id: string,
  options: CheckOptions,
): Promise<void> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    const onStep = (step: string): void => output.progress(`${id}: ${printable(step)}…`);
    await runChecks(workspace, id, { ...options, stop: stop.signal, onStep });
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}

/** Puts what is on offer to the user, and refuses if there is then nothing to run. */
export async function requireChecks(output: Output, workspace: Workspace, accepts = false): Promise<void> {
  const offer = checkOffer(workspace);
  const { canAsk } = output;
  if (offer && (accepts || canAsk))
    await answerOffer(workspace, offer, accepts || (await output.confirm(`${describeOffer(offer)} Accept?`)));
  const hint =
    offer && !accepts && !canAsk && `${describeOffer(offer)} To accept that: anteroom check --accept`;
  if (!hasChecks(workspace))
    throw new AnteroomError(
      "invalid",
      `No test command is set. ${hint || "Set one: anteroom config set checks.test COMMAND"}`,
    );
  if (hint) output.notice(hint);
}
