import { join } from "node:path";
import { exists, replaceFile } from "../disk/files";
import { detectTestCommand } from "../evidence/experiments/test-command";
import { AnteroomError } from "../model/errors";
import type { CheckOffer } from "../model/experiment";
import { configuredChecks } from "../model/settings";
import { addToSetting, configure } from "./configure";
import { Lookups } from "./lookups";
import { readPolicy } from "./policy";
import type { Workspace } from "./workspace";

export function hasChecks({ store }: Workspace): boolean {
  return configuredChecks(store.settings.read()).length > 0;
}

/**
 * What the policy suggests, or else the project's likely test command, unless the user has answered that before.
 * Both are read from the workspace and never from a proposal, and nothing runs until the user accepts it.
 */
export function checkOffer(workspace: Workspace): CheckOffer | undefined {
  const settings = workspace.store.settings.read();
  const { checks } = readPolicy(workspace).policy;
  const isNew = (command: string): boolean => !settings["checks.answered"].includes(command);
  const required = (checks?.required ?? []).filter(
    (each) => isNew(each) && !settings["checks.required"].includes(each),
  );
  const test =
    checks?.test && isNew(checks.test) && checks.test !== settings["checks.test"] ? checks.test : undefined;
  if (test || required.length > 0) return { from: "policy", test, required };
  if (settings["checks.test"] !== null || checks?.test) return undefined;
  const detected = detectTestCommand(new Lookups(workspace.files(), undefined));
  return detected && isNew(detected) ? { from: "project", test: detected, required: [] } : undefined;
}

/** For a front end that can only mention it: each offer is given once. */
export function unmentionedOffer(workspace: Workspace): CheckOffer | undefined {
  const offer = checkOffer(workspace);
  const mark = join(workspace.store.folder, `offered-${offer?.from}`);
  if (!offer || exists(mark)) return undefined;
  replaceFile(mark, "");
  return offer;
}

/** `seen` is the offer that the user read. */
export async function answerOffer(
  workspace: Workspace,
  seen: CheckOffer,
  isAccepted: boolean,
): Promise<void> {
  const commandsOf = (offer: CheckOffer | undefined): string =>
    JSON.stringify([offer?.test, offer?.required]);
  if (commandsOf(checkOffer(workspace)) !== commandsOf(seen))
    throw new AnteroomError("conflict", "The suggested checks have changed. Look at them again.");
  const { test, required } = seen;
  if (isAccepted && test) await configure(workspace, "checks.test", test);
  if (isAccepted && required.length > 0) await addToSetting(workspace, "checks.required", required);
  await addToSetting(workspace, "checks.answered", test ? [test, ...required] : required);
}
