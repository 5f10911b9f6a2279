import type { JSX } from "preact";
import { isHeld } from "../../model/states";
import { printable } from "../../model/text";
import { Checkbox, Icon } from "../controls";
import { type ReviewFile, worstOf } from "../files";
import { KindIcon, LineCounts, PathLabel, SeverityIcon } from "../labels";
import { ActionButton, usePanel } from "../panel";
import { Plain } from "../plain";
import { canTick, tickOf } from "../ticks";
import { isLarge, setViewed, withFolds } from "./folds";

interface Props {
  file: ReviewFile;
  /** Absent when the revision does not change the file. */
  whole: ReviewFile | undefined;
  folded: boolean;
}

export function FileHeader({ file, whole, folded }: Props): JSX.Element {
  const panel = usePanel();
  const { review, marks, notes, note } = panel;
  const { change } = file;
  const name = printable(change.path);
  const worst = worstOf(file);
  const isOpen = whole !== undefined && isHeld(review.state);
  return (
    <div class="file-header">
      {isOpen && (
        <Checkbox
          label={name}
          value={tickOf(marks.unticked, whole)}
          disabled={!canTick(whole)}
          hint={canTick(whole) ? "Commit this file" : "A rule denies this change, so it cannot be committed"}
          onChange={(ticked): void => marks.tickFiles([whole], ticked)}
        />
      )}
      <h3>
        <button
          type="button"
          class="fold"
          aria-expanded={!folded}
          onClick={(): void => note(withFolds(notes, [file], !folded))}
        >
          <Icon name={folded ? "chevron-right" : "chevron-down"} />
          <KindIcon kind={change.kind} />
          <span class="name">
            {change.from !== undefined && (
              <span class="muted">
                <Plain text={`${change.from} → `} />
              </span>
            )}
            <PathLabel path={change.path} />
          </span>
          {worst && <SeverityIcon severity={worst} />}
          {file.conflict !== undefined && <span class="tag warn">conflict</span>}
          {isLarge(file) && <span class="tag">large</span>}
          {isOpen && marks.news.has(change.path) && <span class="tag note">new</span>}
          {isOpen && marks.unticked.get(change.path)?.earlier && (
            <span class="tag" title="You left this out of an earlier commit">
              refused before
            </span>
          )}
          {file.shows === "ignored" && <span class="tag">ignored by git</span>}
          {!whole && file.shows === "since" && <span class="tag">no longer changed</span>}
        </button>
      </h3>
      <LineCounts {...change} />
      {isOpen && (
        <Checkbox
          label={`Viewed ${name}`}
          value={marks.viewed.has(change.path)}
          onChange={(viewed): void => setViewed(panel, file, viewed)}
        >
          <Icon name="eye" tone="muted" />
          <span class="muted viewed-word">Viewed</span>
        </Checkbox>
      )}
      {file.shows === "ignored" && (
        <ActionButton
          look="link"
          label={`Include ${name}`}
          hint="Add it to what Commit writes"
          action={{ type: "include", path: change.path }}
        >
          Include
        </ActionButton>
      )}
      {whole && (
        <ActionButton
          look="quiet"
          icon="go-to-file"
          label={`Open ${name} in the editor`}
          hint="Open in the editor, to comment or edit"
          action={{ type: "open-file", path: change.path }}
        />
      )}
    </div>
  );
}
