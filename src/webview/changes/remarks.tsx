import type { JSX } from "preact";
import type { Finding } from "../../model/finding";
import type { LineComment } from "../../model/marks";
import type { ShownChange } from "../../model/panel-messages";
import { printable } from "../../model/text";
import { AddAsComment, CommentedLines, CommentStanding, DeleteComment } from "../comments";
import { Button, Icon } from "../controls";
import type { Remark, ReviewFile } from "../files";
import { SeverityIcon } from "../labels";
import { Plain, Prose } from "../plain";
import { hasLines } from "./blocks";
import type { Images } from "./content";

function FindingText({ file, finding }: { file: ReviewFile; finding: Finding }): JSX.Element {
  return (
    <>
      <SeverityIcon severity={finding.severity} />
      <p class="grows">
        <Plain text={finding.message} />{" "}
        <span class="muted">
          <Plain text={finding.line === undefined ? finding.rule : `${finding.rule}, line ${finding.line}`} />
        </span>
      </p>
      {file.shows !== "ignored" && <AddAsComment finding={finding} change={file.change} />}
    </>
  );
}

function CommentText({ comment, isApart }: { comment: LineComment; isApart: boolean }): JSX.Element {
  return (
    <>
      <Icon name="comment" label="Your comment" />
      <div class="grows">
        <p>
          <Prose text={comment.text} /> {isApart && <span class="muted">line {comment.line} </span>}
          <CommentStanding comment={comment} />
        </p>
        {isApart && <CommentedLines comment={comment} />}
      </div>
      <DeleteComment comment={comment} />
    </>
  );
}

interface NoteProps {
  file: ReviewFile;
  remark: Remark;
  /** Its line is not on screen. */
  isApart?: boolean;
}

export function RemarkNote({ file, remark, isApart = false }: NoteProps): JSX.Element {
  const isFinding = "rule" in remark;
  return (
    <div
      class={isFinding ? `remark finding ${remark.severity}` : "remark comment"}
      role="note"
      tabIndex={-1}
      data-remark={file.remarks.indexOf(remark)}
    >
      {isFinding ? (
        <FindingText file={file} finding={remark} />
      ) : (
        <CommentText comment={remark} isApart={isApart} />
      )}
    </div>
  );
}

/** The notes say why a change has no lines, unless it is a plain rename. */
function notesOf(change: ShownChange): string[] {
  if (change.notes.length > 0 || hasLines(change)) return change.notes;
  return [change.kind === "rename" ? "Renamed, with the same content" : "No lines to show"];
}

interface Props {
  file: ReviewFile;
  /** Those with no line on screen to stand under. */
  remarks: Remark[];
  failure: string | undefined;
  onRetry(): void;
}

export function Remarks({ file, remarks, failure, onRetry }: Props): JSX.Element {
  const { change, conflict } = file;
  return (
    <>
      {conflict !== undefined && (
        <p class="remark finding warn">
          <Icon name="git-merge" tone="warn" label="Conflict" />
          <span>
            <Plain text={conflict} />
          </span>
        </p>
      )}
      {remarks.map((remark, index) => (
        <RemarkNote key={index} file={file} remark={remark} isApart />
      ))}
      {notesOf(change).map((note) => (
        <p key={note} class="remark">
          <Icon name="info" tone="muted" />
          <span>
            <Plain text={note} />
          </span>
        </p>
      ))}
      {failure !== undefined && (
        <p class="remark" role="alert">
          <Icon name="error" tone="deny" />
          <span>
            <Plain text={failure} />{" "}
            <Button look="link" onClick={onRetry}>
              Try Again
            </Button>
          </span>
        </p>
      )}
    </>
  );
}

export function ImagePair({ path, images }: { path: string; images: Images | undefined }): JSX.Element {
  const sides = { Before: images?.before, After: images?.after };
  return (
    <div class="images">
      {Object.entries(sides).map(
        ([side, url]) =>
          url && (
            <figure key={side}>
              <figcaption class="muted">{side}</figcaption>
              <img src={url} alt={`${side}: ${printable(path)}`} />
            </figure>
          ),
      )}
    </div>
  );
}
