import { redactSecrets } from "../../evidence/rules/secrets";
import type { Change } from "../../model/change";
import { sameState } from "../../model/file-state";
import type { Finding } from "../../model/finding";
import type { GitWork } from "../../model/git-work";
import { listSome } from "../../model/text";
import type { StoredTransaction } from "../stored-transaction";

/** What does harm in history even when a later commit takes it out again. */
const LASTING = /secret|credential/;

/** What the agent's commits hold beyond the net change. A commit of the files alone takes none of it. */
export async function findingsInHistory(
  stored: StoredTransaction,
  { commits, takenIn }: GitWork,
  net: readonly Finding[],
  check: (changes: readonly Change[]) => Promise<Finding[]>,
): Promise<Finding[]> {
  const said = new Set(net.map(({ rule, path }) => `${rule} ${path}`));
  const usersOwn = takenIn
    .filter((taken) => !wasAgents(stored, taken.path, taken.after))
    .map(({ path }) => path);
  const findings: Finding[] = [];
  for (const { id, message, changes, unshown } of commits) {
    const warn = (rule: string, path: string, what: string): void => {
      if (!said.has(`${rule} ${path}`))
        findings.push({
          rule,
          severity: "warn",
          path,
          commit: id,
          message: `In commit ${id.slice(0, 7)}: ${what}`,
        });
      said.add(`${rule} ${path}`);
    };
    for (const { rule, severity, path, message } of await check(changes))
      if (severity === "deny" || (severity === "warn" && LASTING.test(rule))) warn(rule, path, message);
    for (const { path } of changes.filter(({ path }) => usersOwn.includes(path)))
      warn("commits-your-work", path, "It takes in your own uncommitted changes to this file.");
    if ((await redactSecrets(message)).text !== message)
      warn("secret-in-message", changes[0]?.path ?? ".", "Its message has a secret.");
    if (unshown[0])
      warn("unshown-change", unshown[0], `It changes what the review cannot show: ${listSome(unshown)}.`);
  }
  return findings;
}

/** An earlier transaction of the task wrote that version, so it is not the user's own. */
function wasAgents({ task, workspace }: StoredTransaction, path: string, state: Change["after"]): boolean {
  return [...task.transactions.values()]
    .filter(({ outcome }) => outcome === "committed")
    .some((earlier) =>
      workspace.contents
        .of(earlier)
        .deltas.some((delta) => delta.path === path && sameState(delta.after, state)),
    );
}
