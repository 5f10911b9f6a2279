import { checkClaims } from "../evidence/claims";
import { isProse } from "../evidence/experiments/trees";
import { pathsOf } from "../model/change";
import type { Finding } from "../model/finding";
import { configuredChecks } from "../model/settings";
import { experimentsOf } from "./experiments";
import type { StoredTransaction } from "./stored-transaction";

/** What the agent said at the end of its latest turn. */
export function closingMessageOf({ turns, progress }: StoredTransaction): string | undefined {
  return progress.progress === "working" ? undefined : [...turns.values()].at(-1)?.reply;
}

/** What experiments have shown, and where the agent's closing message is at odds with that or with the ledger. */
export function findingsBeyondRules(
  stored: StoredTransaction,
  experiments = experimentsOf(stored),
): Finding[] {
  const { workspace, task, turns, authored, effects, leftOut } = stored;
  const message = closingMessageOf(stored);
  // Once a reviewer has changed the work, the message is about something else.
  if (!message || [...turns.values()].at(-1)?.revision !== authored.number || stored.splitFrom)
    return experiments.findings;
  const settings = workspace.store.settings.read();
  const changed = workspace.contents.of(stored, authored).changes.flatMap(pathsOf);
  const suspect = experiments.findings.find(({ rule }) => rule === "tests-fail")?.path;
  const claims = checkClaims(message, {
    effects,
    paths: [
      ...(suspect ? [suspect] : []),
      ...changed.toSorted((a, b) => Number(isProse(a)) - Number(isProse(b))),
    ],
    otherPaths: [
      ...leftOut.kept.map(({ path }) => path),
      ...[...task.transactions.values()].flatMap((each) =>
        each.effects.flatMap(({ kind, path }) =>
          path && (kind === "ignored" || (kind === "write" && each !== stored)) ? path : [],
        ),
      ),
    ],
    commands: configuredChecks(settings),
    outcome: experiments.isOfWhole
      ? experiments.results.find(({ name }) => name === "proposal")?.outcome
      : undefined,
  });
  return [...experiments.findings, ...claims];
}
