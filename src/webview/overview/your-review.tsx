import type { JSX } from "preact";
import type { LineComment } from "../../model/marks";
import { count } from "../../model/text";
import { CommentedLines, CommentStanding, DeleteComment } from "../comments";
import { Button, Icon, ShortList } from "../controls";
import { usePanel } from "../panel";
import { Plain, Prose } from "../plain";
import { Section, Summary } from "./section";

function CommentEntry({ comment }: { comment: LineComment }): JSX.Element {
  const { files, reveal } = usePanel();
  const { path, line, text } = comment;
  const where = <Plain text={`${path}:${line}`} />;
  return (
    <>
      <Icon name="comment" />
      <div class="grows">
        <p>
          <Prose text={text} />{" "}
          {files.some(({ change }) => change.path === path) ? (
            <Button look="link" onClick={(): void => reveal({ path, remark: comment })}>
              {where}
            </Button>
          ) : (
            <span class="muted">{where}</span>
          )}{" "}
          <CommentStanding comment={comment} />
        </p>
        {comment.answer && <CommentedLines comment={comment} />}
      </div>
      <DeleteComment comment={comment} />
    </>
  );
}

/** What the reviewer has said, each comment beside its answer. */
export function YourReview(): JSX.Element | null {
  const { comments, lastRound } = usePanel().review.marks;
  if (comments.length === 0 && !lastRound?.message) return null;
  return (
    <Section title="Your review">
      {lastRound?.message && (
        <div class="entry">
          <Icon name="comment-discussion" />
          <p>
            <Prose text={lastRound.message} /> <span class="muted">on revision {lastRound.revision}</span>
          </p>
        </div>
      )}
      {comments.length > 0 && (
        <ShortList items={comments} first={4}>
          {(comment): JSX.Element => <CommentEntry comment={comment} />}
        </ShortList>
      )}
    </Section>
  );
}

export function AnswerSummary(): JSX.Element | null {
  const answers = usePanel().review.marks.comments.flatMap(({ answer }) => answer ?? []);
  if (answers.length === 0) return null;
  const left = answers.filter(({ isChanged }) => !isChanged).length;
  return (
    <Summary icon="comment" tone={left > 0 ? "warn" : "good"} link="See the answers">
      {left > 0
        ? `The agent left the lines of ${count(left, "comment")} as they were.`
        : "The agent changed all the lines that you commented on."}
    </Summary>
  );
}
