import type { JSX } from "preact";
import type { Hunk } from "../../model/file-diff";
import { isHeld } from "../../model/states";
import { count, printable } from "../../model/text";
import { Button, Checkbox } from "../controls";
import type { ReviewFile } from "../files";
import { ActionButton, usePanel } from "../panel";
import { canTick, isHunkTicked } from "../ticks";

const LINES_AT_ONCE = 20;

interface Props {
  file: ReviewFile;
  index: number;
  hunk: Hunk | undefined;
  hidden: number | undefined;
  onReveal(lines: number): void;
}

export function HunkHeader({ file, index, hunk, hidden, onReveal }: Props): JSX.Element {
  const { review, marks } = usePanel();
  const { path, hunkCount } = file.change;
  const name = `Hunk ${index + 1} of ${printable(path)}`;
  // The hunks of any other diff are not those that a commit counts.
  const isWhole = file.shows === "whole";
  const isTickable = hunk !== undefined && isWhole && isHeld(review.state);
  const isTicked = isHunkTicked(marks.unticked, file, index);
  const firstChanged = hunk?.lines.findIndex(({ kind }) => kind !== "context") ?? 0;
  return (
    <div class="hunk-header">
      {isTickable && (
        <Checkbox
          label={name}
          value={isTicked}
          disabled={!canTick(file)}
          onChange={(ticked): void => marks.tickHunk(file, index, ticked)}
        >
          <span class="muted">
            Hunk {index + 1}
            {hunkCount > 1 && ` of ${hunkCount}`}
          </span>
        </Checkbox>
      )}
      {isTickable && !isTicked && (
        <span class="tag">{marks.unticked.get(path)?.earlier ? "refused before" : "left out"}</span>
      )}
      {hidden !== 0 && (
        <Button
          look="quiet"
          icon="unfold"
          hint="Show more context"
          onClick={(): void => onReveal(LINES_AT_ONCE)}
        >
          {hidden === undefined ? "Lines below" : count(hidden, "unchanged line")}
        </Button>
      )}
      {hidden !== undefined && hidden > 2 * LINES_AT_ONCE && (
        <Button look="quiet" onClick={(): void => onReveal(hidden)}>
          Show all
        </Button>
      )}
      {hunk && isWhole && (
        <ActionButton
          look="quiet"
          icon="comment"
          label={`Comment on or edit ${name}`}
          hint="Comment or edit in the editor"
          action={{ type: "open-file", path, line: Math.max(1, hunk.newStart + firstChanged) }}
        />
      )}
    </div>
  );
}
