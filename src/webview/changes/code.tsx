import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { changedSpans, outside, type Span } from "../../model/changed-words";
import type { DiffLine } from "../../model/file-diff";
import { count } from "../../model/text";
import { Plain } from "../plain";
import type { Token } from "./highlight";
import { stretchesOf } from "./word-marks";

const MOST_CHARACTERS_SHOWN = 2000;
const CHARACTERS_AT_ONCE = 10_000;
const LEAD_IN = 200;
const ENDINGS: Record<DiffLine["ending"], string> = { "\n": "LF", "\r\n": "CRLF", "": "no newline at end" };
const ELEMENTS = { context: "span", added: "ins", removed: "del" } as const;

function marksOf(line: DiffLine, other: DiffLine | undefined): Span[] {
  if (!other || line.kind === "context") return [];
  return line.kind === "removed"
    ? changedSpans(line.text, other.text, "before")
    : changedSpans(other.text, line.text, "after");
}

/** Of a very long line, both ends of each change show at first. */
function shownAtFirst(length: number, marks: readonly Span[]): Span[] {
  if (length <= MOST_CHARACTERS_SHOWN || marks.length === 0)
    return [{ start: 0, end: MOST_CHARACTERS_SHOWN }];
  return marks.flatMap(({ start, end }) => [
    { start: start - LEAD_IN, end: Math.min(end, start + MOST_CHARACTERS_SHOWN) },
    { start: end - LEAD_IN, end: end + LEAD_IN },
  ]);
}

function Tokens({ tokens }: { tokens: Token[] }): JSX.Element {
  return (
    <>
      {tokens.map(({ text, scope }, index) => (
        <span key={index} class={scope && `syntax-${scope}`}>
          <Plain text={text} />
        </span>
      ))}
    </>
  );
}

interface Props {
  line: DiffLine;
  /** The line that it replaces, or that replaces it. */
  other: DiffLine | undefined;
  tokens: Token[];
}

export function Code({ line, other, tokens }: Props): JSX.Element {
  const Element = ELEMENTS[line.kind];
  const isChanged = line.kind !== "context";
  const marks = useMemo(() => marksOf(line, other), [line, other]);
  const { length } = line.text;
  const [opened, setOpened] = useState<Span[]>([]);
  const hidden = outside([...shownAtFirst(length, marks), ...opened], length);
  const endingDiffers = other !== undefined && other.ending !== "" && other.ending !== line.ending;

  function text(span: Span): JSX.Element[] {
    return stretchesOf(tokens, marks, span).map((stretch, index) =>
      stretch.marked ? (
        <mark key={index}>
          <Tokens tokens={stretch.tokens} />
        </mark>
      ) : (
        <Tokens key={index} tokens={stretch.tokens} />
      ),
    );
  }

  function opener({ start, end }: Span): JSX.Element {
    const hidesChange =
      marks.length === 0 ? isChanged : marks.some((mark) => mark.start < end && mark.end > start);
    // Each press opens twice as much, so that a line of megabytes takes few.
    const more = { start, end: Math.min(end, start + CHARACTERS_AT_ONCE * 2 ** opened.length) };
    return (
      <button
        type="button"
        class={hidesChange ? "tag warn" : "tag"}
        title="Show more of this line"
        onClick={(): void => setOpened([...opened, more])}
      >
        {count(end - start, hidesChange ? "character" : "unchanged character")} not shown
      </button>
    );
  }

  return (
    <Element class="code">
      {hidden.map((span, index) => [
        text({ start: hidden[index - 1]?.end ?? 0, end: span.start }),
        opener(span),
      ])}
      {text({ start: hidden.at(-1)?.end ?? 0, end: length })}
      {isChanged && (line.ending === "" || endingDiffers) && (
        <span class="tag ending">{ENDINGS[line.ending]}</span>
      )}
    </Element>
  );
}
