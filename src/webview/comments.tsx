import type { JSX } from "preact";
import type { Finding } from "../model/finding";
import type { LineComment } from "../model/marks";
import type { ShownChange } from "../model/panel-messages";
import { isHeld } from "../model/states";
import { printable } from "../model/text";
import { Button } from "./controls";
import { usePanel } from "./panel";
import { Prose } from "./plain";

/** Makes a finding a comment for the agent, unless it is one already. */
export function AddAsComment({
  finding,
  change,
}: {
  finding: Finding;
  change: ShownChange;
}): JSX.Element | null {
  const { review, marks } = usePanel();
  if (!isHeld(review.state)) return null;
  const { path } = change;
  const { line = 1, message: text, side = change.kind === "delete" ? "before" : undefined } = finding;
  const isAdded = review.marks.comments.some(
    (comment) => !comment.isSent && comment.path === path && comment.line === line && comment.text === text,
  );
  return (
    <Button
      look="quiet"
      icon={isAdded ? "check" : "comment"}
      label={`Add as a comment: ${printable(text)}`}
      hint={isAdded ? "It is among your comments" : "Add as a comment for the agent"}
      disabled={isAdded}
      onClick={(event): void => {
        if (event.detail <= 1) marks.setComment({ path, line, side, text });
      }}
    />
  );
}

export function CommentStanding({ comment }: { comment: LineComment }): JSX.Element {
  const { isSent, answer } = comment;
  if (!answer) return <span class="tag">{isSent ? "sent" : "draft"}</span>;
  if (!answer.isChanged) return <span class="tag warn">not changed</span>;
  return <span class="tag good">{answer.text === "" ? "removed" : "changed"}</span>;
}

export function DeleteComment({ comment }: { comment: LineComment }): JSX.Element | null {
  const { review, marks } = usePanel();
  if (comment.isSent || !isHeld(review.state)) return null;
  const { id, path, line, side } = comment;
  return (
    <Button
      look="quiet"
      icon="trash"
      label={`Delete the comment: ${printable(comment.text)}`}
      hint="Delete this comment"
      onClick={(): void => marks.setComment({ id, path, line, side, text: "" })}
    />
  );
}

/** The lines that a comment was written on, and what the agent has made of them. */
export function CommentedLines({ comment: { quote, answer } }: { comment: LineComment }): JSX.Element {
  const lines = (text: string): JSX.Element => <Prose text={text.replace(/\r?\n$/, "")} />;
  return (
    <div class="commented mono">
      {answer?.isChanged ? <del>{lines(quote)}</del> : <span>{lines(quote)}</span>}
      {answer?.isChanged && answer.text !== "" && <ins>{lines(answer.text)}</ins>}
    </div>
  );
}
