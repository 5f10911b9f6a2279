import { Git } from "../../git/git";
import { tipOf } from "../../git/move";
import { AnteroomError, messageOf } from "../../model/errors";
import type { GitWork, HeldPush } from "../../model/git-work";
import { spellCommand } from "../../sandbox/launch";
import type { StoredTransaction } from "../stored-transaction";

const OPENS_PULL_REQUEST = /\b(gh\s+pr|glab\s+mr)\s+(create|new)\b/;

export interface Pushes {
  due: HeldPush[];
  /** A plain sentence for each held push that is not sent. */
  skipped: string[];
}

/** The agent's pushes, with the commit that lands in place of its own. With none held, the branch goes to its remote. */
export function planPushes(
  git: Git,
  work: GitWork | undefined,
  ref: string | undefined,
  landed: string,
): Pushes {
  const remotes = git.lines(["remote"]);
  const plan: Pushes = { due: [], skipped: [] };
  const own = new Set([work?.head, ...(work?.commits ?? []).map(({ id }) => id)]);
  for (const push of work?.pushes.length ? work.pushes : [usualPush(git, ref, remotes, landed)]) {
    const isOwnBranch = push.to !== undefined && push.ref.startsWith("refs/heads/") && own.has(push.to);
    const commit = push.to && tipOf(git, push.to);
    // Anything else must be in the history that lands, or already the user's.
    const isReviewed =
      push.to === undefined ||
      (commit !== undefined &&
        git.bytes(["rev-list", "-1", commit, "--not", landed, "--branches", "--remotes", "--tags"])
          ?.length === 0);
    if (!remotes.includes(push.remote))
      plan.skipped.push(`${push.ref} was not pushed, as ${push.remote} is not one of your remotes.`);
    else if (isOwnBranch || isReviewed) plan.due.push(isOwnBranch ? { ...push, to: landed } : push);
    else plan.skipped.push(`${push.ref} was not pushed, as it has commits that did not land.`);
  }
  return plan;
}

function usualPush(git: Git, ref: string | undefined, remotes: readonly string[], to: string): HeldPush {
  const branch = ref?.slice("refs/heads/".length);
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`];
  const remote =
    keys.flatMap((key) => git.lines(["config", key]))[0] ?? (remotes.length === 1 ? remotes[0] : "origin");
  if (ref && remote && remotes.includes(remote)) return { remote, ref, to, isForced: false };
  throw new AnteroomError(
    "invalid",
    `There is nowhere to push: the agent pushed nothing, and ${ref ? `${branch} has no remote` : "HEAD is detached"}.`,
  );
}

/** The local commit stands whatever happens here. It forces only over the tip that the review showed. */
export async function sendPushes(
  stored: StoredTransaction,
  { due, skipped }: Pushes,
  branch: string | undefined,
): Promise<void> {
  const { root, host } = stored.workspace;
  const git = new Git(root);
  const failures: string[] = [];
  for (const { remote, ref, from, to = "", isForced } of due) {
    const args = ["push", ...(isForced ? [`--force-with-lease=${ref}:${from}`] : []), remote, `${to}:${ref}`];
    try {
      await git.online(args);
      stored.task.note({ type: "pushed", transaction: stored.id, remote, ref });
      if (ref === `refs/heads/${branch}` && !git.bytes(["config", `branch.${branch}.remote`]))
        git.bytes(["branch", `--set-upstream-to=refs/remotes/${remote}/${branch}`, `${branch}`]);
    } catch (error) {
      failures.push(
        `The push of ${ref} failed (${messageOf(error)}). To try again: ${spellCommand(["git", ...args])}`,
      );
    }
  }
  stored.log([...skipped, ...failures].map((summary) => ({ kind: "git", origin: "anteroom", summary })));
  for (const sentence of skipped) host.notify(sentence);
  if (failures.length > 0)
    throw new AnteroomError("failed", `${stored.id} is committed in your repository. ${failures.join(" ")}`);
}

/** The agent's last try at opening a pull request, which cannot have worked while its push was held. */
export function pullRequestCommand({ effects }: StoredTransaction): string | undefined {
  const { summary = "" } =
    effects.findLast(({ kind, summary }) => kind === "command" && OPENS_PULL_REQUEST.test(summary)) ?? {};
  return summary.slice(Math.max(0, summary.search(OPENS_PULL_REQUEST))) || undefined;
}
