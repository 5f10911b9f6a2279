import type { LineRange, Versions } from "../../diff/versions";
import type { Change } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import type { FileState } from "../../model/file-state";
import type { CommentDraft, LineComment, Mark, MarkOf } from "../../model/marks";
import { count, shorten } from "../../model/text";
import { storedFile, type Tracker } from "./history";

const LONGEST_QUOTE = 2000;

interface Standing {
  mark: MarkOf<"comment">;
  /** The revision on which a request for changes sent it. */
  sentOn?: number;
  /** It is older than a partial commit, which may have landed its file. */
  isInherited?: boolean;
  wasAnswered?: boolean;
}

/** A comment where it falls in the revision under review. */
export interface PlacedComment {
  comment: LineComment;
  /** What its lines say now. Undefined if they are gone. */
  lines: string | undefined;
}

/** In the order in which they were written. */
export function placedComments(tracker: Tracker): PlacedComment[] {
  const { versions } = tracker;
  return [...standingComments(tracker.marks).values()].map(({ mark, sentOn, isInherited, wasAnswered }) => {
    const { id, text, quote, side } = mark;
    const file = tracker.successorsOf(mark.file, mark.revision)[0] ?? unchanged(mark.file, isInherited);
    const content = file[side ?? "after"];
    const range = find(versions, rangeOf(mark), mark.file[side ?? "after"], content);
    const line = Math.max(1, Math.min(range.start + 1, versions.lines(content).length));
    const isAnswered = wasAnswered || (sentOn !== undefined && tracker.hasAgentWorkedSince(sentOn));
    const comment = {
      id,
      path: file.path,
      line,
      ...(range.end > line && { endLine: range.end }),
      ...(side && { side }),
      text,
      quote,
      isSent: sentOn !== undefined,
      ...(isAnswered && { answer: answerTo(versions, mark, file) }),
    };
    const isGone = range.start >= Math.min(range.end, versions.lines(content).length);
    return { comment, lines: isGone ? undefined : quoteOf(versions, content, range) };
  });
}

/** New words for a comment leave it on its lines, and are sent like a new one. */
export function comment(tracker: Tracker, draft: CommentDraft & { id: string }): Mark[] {
  const text = draft.text.trim() === "" ? "" : draft.text;
  const known = standingComments(tracker.marks).get(draft.id)?.mark;
  if (known) return known.text === text ? [] : [{ ...known, text }];
  if (text === "") return [];

  const file = tracker.requireChange(draft.path);
  // A deleted file has only its old lines to speak of.
  const side = file.after.kind === "absent" ? "before" : draft.side;
  const content = file[side ?? "after"];
  const { id, line, endLine = line } = draft;
  const { length } = tracker.versions.lines(content);
  if (endLine < line) throw new AnteroomError("invalid", `Line ${endLine} comes before line ${line}.`);
  // What has no lines takes a comment on line 1.
  if (endLine > Math.max(1, length)) {
    const which = `${side ? "The old" : "The proposed"} ${file.path}`;
    throw new AnteroomError(
      "invalid",
      `${which} has ${count(length, "line")}, so there is no line ${endLine}.`,
    );
  }
  const quote = quoteOf(tracker.versions, content, rangeOf(draft));
  const place = { line, ...(endLine > line && { endLine }), ...(side && { side }) };
  return [
    { kind: "comment", revision: tracker.latest.number, id, file: storedFile(file), ...place, text, quote },
  ];
}

function standingComments(marks: readonly Mark[]): Map<string, Standing> {
  const standing = new Map<string, Standing>();
  for (const mark of marks) {
    if (mark.kind === "comment" && mark.text === "") standing.delete(mark.id);
    else if (mark.kind === "comment")
      standing.set(mark.id, { isInherited: standing.get(mark.id)?.isInherited, mark });
    else if (mark.kind === "round") for (const each of standing.values()) each.sentOn ??= mark.revision;
    else if (mark.kind === "split")
      for (const [id, each] of standing)
        Object.assign(each, { isInherited: true, wasAnswered: mark.answered.includes(id) });
  }
  return standing;
}

/** A file that has left the diff was taken back, unless it has landed. */
function unchanged({ path, from = path, before, after }: Change, hasLanded = false): Change {
  const state = hasLanded ? after : before;
  return { path: hasLanded ? path : from, kind: "modify", before: state, after: state };
}

/** What the proposal has now in the place that the comment was about, on whichever side that was. */
function answerTo(versions: Versions, mark: MarkOf<"comment">, file: Change): LineComment["answer"] {
  const { before, after } = mark.file;
  const proposed = mark.side ? versions.follow(rangeOf(mark), before, after) : rangeOf(mark);
  const range = find(versions, proposed, after, file.after);
  const isChanged = textOf(versions, after, proposed) !== textOf(versions, file.after, range);
  return { isChanged, text: quoteOf(versions, file.after, range) };
}

/** Lines that a diff takes for deleted may have been moved. They were if one place alone has come to hold them. */
function find(versions: Versions, range: LineRange, from: FileState, to: FileState): LineRange {
  const followed = versions.follow(range, from, to);
  const wanted = versions.lines(from).slice(range.start, range.end);
  if (wanted.length === 0 || textOf(versions, to, followed) === wanted.join("\n")) return followed;
  const startsIn = (lines: readonly string[]): number[] =>
    [...lines.keys()].filter((start) => wanted.every((line, index) => lines[start + index] === line));
  const [start, another] = startsIn(versions.lines(to));
  const isMoved = start !== undefined && another === undefined && startsIn(versions.lines(from)).length === 1;
  return isMoved ? { start, end: start + wanted.length } : followed;
}

function rangeOf({ line, endLine = line }: { line: number; endLine?: number }): LineRange {
  return { start: line - 1, end: endLine };
}

function textOf(versions: Versions, content: FileState, { start, end }: LineRange): string {
  return versions.lines(content).slice(start, end).join("\n");
}

function quoteOf(versions: Versions, content: FileState, range: LineRange): string {
  return shorten(textOf(versions, content, range), LONGEST_QUOTE);
}
