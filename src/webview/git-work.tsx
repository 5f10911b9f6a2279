import type { JSX } from "preact";
import { type HeldCommit, type HeldPush, subjectOf } from "../model/git-work";
import { reachFor } from "../model/review";
import type { CommitReach } from "../model/settings";
import { isHeld } from "../model/states";
import { count, listSome, printable, shorten } from "../model/text";
import { Button, Icon, ShortList } from "./controls";
import { ChangesLink } from "./labels";
import { Section } from "./overview/section";
import { usePanel } from "./panel";
import { Plain, Prose } from "./plain";

const LONGEST_BODY = 600;

const REACHES: Record<CommitReach, string> = {
  files: "Files only",
  git: "Files and git",
  push: "Files, git and pushes",
};

/** Beside the Commit button, in a git repository. The workspace's settings remember the choice. */
export function ReachPicker(): JSX.Element | null {
  const { review, act } = usePanel();
  if (review.branch === undefined && !review.git) return null;
  const offered = (["files", "git", "push"] as const).filter((reach) => reachFor(review, reach) === reach);
  return (
    <select
      aria-label="What Commit does"
      title="What Commit does"
      value={reachFor(review)}
      onChange={({ currentTarget }): void =>
        act({ type: "choose-reach", reach: offered[currentTarget.selectedIndex] ?? "files" })
      }
    >
      {offered.map((reach) => (
        <option key={reach} value={reach}>
          {REACHES[reach]}
        </option>
      ))}
    </select>
  );
}

function PushEntry({ push: { remote, ref, to, isForced } }: { push: HeldPush }): JSX.Element {
  const isLossy = isForced || to === undefined;
  return (
    <>
      <Icon name={isLossy ? "repo-force-push" : "repo-push"} tone={isLossy ? "warn" : ""} />
      <p>
        <Plain
          text={`A ${to ? "push" : "deletion"} of ${ref.replace(/^refs\/heads\//, "")} on ${remote} is held.`}
        />{" "}
        {isForced && to && <span class="tag warn">forced</span>}
      </p>
    </>
  );
}

/** The overview's word on the agent's branch, commits and pushes, or on what has landed of them. */
export function GitSummary(): JSX.Element | null {
  const { review, marks, note } = usePanel();
  const { git, landed, pullRequest, state } = review;
  if (landed && state === "committed")
    return (
      <Section title="Git">
        <p>
          <Plain text={`${landed.branch ?? "HEAD"} was moved to ${landed.commit.slice(0, 7)}.`} />{" "}
          {landed.pushed.length > 0 && <Plain text={`Pushed ${listSome(landed.pushed)}.`} />}
        </p>
        {pullRequest && (
          <p>
            To open the agent's pull request, run <code>{printable(pullRequest)}</code>
          </p>
        )}
      </Section>
    );
  if (!git || !isHeld(state)) return null;
  return (
    <Section title="Git">
      <div class="entry">
        <Icon name="git-branch" />
        <p>
          <Plain text={`The agent is on ${git.branch ?? "a detached HEAD"}`} />
          {git.commits.length > 0 && (
            <>
              , with{" "}
              <Button look="link" onClick={(): void => note({ tab: "commits" })}>
                {count(git.commits.length, "git commit")}
              </Button>
              {(git.squashes || marks.unticked.size > 0) &&
                ". As you have refused a part, the rest lands as one"}
            </>
          )}
          .
        </p>
      </div>
      <ShortList items={git.pushes} first={3}>
        {(push): JSX.Element => <PushEntry push={push} />}
      </ShortList>
    </Section>
  );
}

function CommitEntry({ commit }: { commit: HeldCommit }): JSX.Element {
  const { show } = usePanel();
  const { id, message, changes } = commit;
  const [name, subject] = [id.slice(0, 7), subjectOf(commit)];
  const body = message.slice(subject.length).trim();
  return (
    <section class="turn" aria-label={`Git commit ${name}`}>
      <h2>{name}</h2>
      <div class="grows">
        <p class="prompt">
          <Plain text={subject} />
        </p>
        {body && (
          <p class="muted">
            <Prose text={shorten(body, LONGEST_BODY)} />
          </p>
        )}
        {changes.length > 0 && (
          <ChangesLink
            changes={changes}
            label={`Show the diff of ${name}`}
            onClick={(): void => show({ kind: "commit", id })}
          />
        )}
      </div>
    </section>
  );
}

/** The agent's git commits, newest first. */
export function Commits(): JSX.Element {
  const { commits = [] } = usePanel().review.git ?? {};
  return (
    <div class="turns">
      <ShortList items={commits.toReversed()} first={20} class="">
        {(commit): JSX.Element => <CommitEntry commit={commit} />}
      </ShortList>
    </div>
  );
}
