import { diffChange } from "../../diff/file-diff";
import { type Delta, isChange } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { type FileSummary, type Hunk, hunkHeading, LINE_SIGNS } from "../../model/file-diff";
import { sameState } from "../../model/file-state";
import type { MarkOf } from "../../model/marks";
import { printable, shorten } from "../../model/text";
import { type PlacedComment, placedComments } from "./comments";
import type { Tracker } from "./history";
import { placedRefusals, untickedAmong } from "./refusals";

const LONGEST_DIFF = 4000;

/** A request for changes, with all that the agent has not been sent yet as one Markdown text. */
export function round(tracker: Tracker, message: string): MarkOf<"round"> {
  const comments = placedComments(tracker).filter(({ comment }) => !comment.isSent);
  const blocks = [
    ...(message.trim() === "" ? [] : [words(message)]),
    ...section(
      "Comments on lines",
      "Each gives the place, the lines, and what the reviewer says.",
      comments.flatMap(describeComment),
    ),
    ...section(
      "The reviewer's own edits",
      "The reviewer made these changes to your work. Keep them.",
      unsentEdits(tracker).flatMap((edit) => describeEdit(tracker, edit)),
    ),
    ...section(
      "Refused changes",
      "The reviewer will not accept these. Take them back.",
      describeRefusals(tracker),
    ),
  ];
  if (blocks.length === 0) {
    throw new AnteroomError(
      "invalid",
      "There is nothing new to send. Say what to change, comment on a line, or untick a hunk.",
    );
  }
  const { number: revision, digest } = tracker.latest;
  const text = ["The reviewer asks for changes.", ...blocks].join("\n\n");
  return { kind: "round", revision, digest, message: message.trim(), text };
}

function section(title: string, lead: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`## ${title}`, lead, ...blocks] : [];
}

function describeComment({ comment, lines }: PlacedComment): string[] {
  const { path, line, endLine, side, quote, text } = comment;
  const place = code(`${path}:${line}${endLine ? `-${endLine}` : ""}`);
  const asides = [
    side && "before your change",
    lines === undefined && quote !== "" && "these lines have gone since",
  ];
  const aside = asides.filter(Boolean).join("; ");
  const quoted = lines ?? quote;
  return [`### ${place}${aside && ` (${aside})`}`, ...(quoted === "" ? [] : [content(quoted)]), words(text)];
}

/** Saves that follow one another in a file are one edit. */
function unsentEdits({ marks }: Tracker): Delta[] {
  const edits: Delta[] = [];
  for (const mark of marks.slice(marks.findLastIndex(({ kind }) => kind === "round") + 1)) {
    if (mark.kind !== "edit") continue;
    const { path, before, after } = mark;
    const last = edits.findLast((edit) => edit.path === path);
    if (last && sameState(last.after, before)) last.after = after;
    else edits.push({ path, before, after });
  }
  return edits.filter(isChange);
}

function describeEdit({ history }: Tracker, edit: Delta): string[] {
  const { hunks, notes } = diffChange({ ...edit, kind: "modify" }, history.read);
  return [`### ${code(edit.path)}`, ...(hunks.length > 0 ? [diffOf(hunks)] : notes.map(words))];
}

function describeRefusals(tracker: Tracker): string[] {
  const unsent = placedRefusals(tracker).filter(({ isSent }) => !isSent);
  const wholeFiles = new Set(unsent.filter(({ hunk }) => hunk === undefined).map(({ file }) => file));
  const listed = [...wholeFiles].map((file) => `- ${describeFile(file)}`).join("\n");
  const hunks = untickedAmong(unsent.filter(({ file }) => !wholeFiles.has(file))).flatMap(({ path, hunks }) =>
    diffChange(tracker.requireChange(path), tracker.history.read)
      .hunks.filter((_, index) => hunks?.includes(index) ?? true)
      .flatMap((hunk) => [`### ${code(`${path}:${firstChangedLine(hunk)}`)}`, diffOf([hunk])]),
  );
  return [...(listed ? [listed] : []), ...hunks];
}

function describeFile({ kind, path, from }: FileSummary): string {
  if (from !== undefined) return `Renaming ${code(from)} to ${code(path)}, and any change to it`;
  if (kind === "create") return `The new file ${code(path)}`;
  return kind === "delete" ? `Deleting ${code(path)}` : `The whole change to ${code(path)}`;
}

function firstChangedLine({ newStart, lines }: Hunk): number {
  return Math.max(1, newStart + lines.findIndex(({ kind }) => kind !== "context"));
}

function diffOf(hunks: readonly Hunk[]): string {
  const lines = hunks.flatMap((hunk) => [
    hunkHeading(hunk),
    ...hunk.lines.map(({ kind, text }) => LINE_SIGNS[kind] + text),
  ]);
  return content(shorten(lines.join("\n"), LONGEST_DIFF), "diff");
}

/** What the reviewer typed. Invisible characters are part of many languages, so only controls are spelled out. */
function words(text: string): string {
  return fenced(
    text
      .replace(/\r\n?/g, "\n")
      .trim()
      .replace(/[^\P{Cc}\n]/gu, printable),
    "text",
  );
}

function content(lines: string, language = ""): string {
  return fenced(lines.split("\n").map(printable).join("\n"), language);
}

function fenced(text: string, language: string): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function code(text: string): string {
  const ticks = backticksAround(text, 1);
  const padding = /^[` ]|[` ]$/.test(text) ? " " : "";
  return ticks + padding + printable(text) + padding + ticks;
}

/** More than any run inside, so that nothing in the text can end the quotation. */
function backticksAround(text: string, least: number): string {
  return "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least),
  );
}
