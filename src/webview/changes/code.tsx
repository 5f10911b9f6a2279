import type { JSX } from "preact";
import type { DiffLine } from "../../model/file-diff";
import { count } from "../../model/text";
import { Plain } from "../plain";
import type { Token } from "./highlight";
import { changedSpans, type Span, stretchesOf } from "./word-marks";

const MOST_CHARACTERS_SHOWN = 2000;
const LEAD_IN = 200;
const ENDINGS: Record<DiffLine["ending"], string> = { "\n": "LF", "\r\n": "CRLF", "": "no newline at end" };
const ELEMENTS = { context: "span", added: "ins", removed: "del" } as const;

/** Of a very long line, the part where it starts to differ. */
function shownPart(length: number, marks: readonly Span[]): Span {
  const start = length > MOST_CHARACTERS_SHOWN ? Math.max(0, (marks[0]?.start ?? 0) - LEAD_IN) : 0;
  return { start, end: Math.min(length, start + MOST_CHARACTERS_SHOWN) };
}

function Omitted({ characters }: { characters: number }): JSX.Element | null {
  return characters > 0 ? <span class="tag warn">{count(characters, "character")} not shown</span> : null;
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
  let marks: Span[] = [];
  if (other && line.kind === "removed") marks = changedSpans(line.text, other.text, "before");
  if (other && line.kind === "added") marks = changedSpans(other.text, line.text, "after");
  const shown = shownPart(line.text.length, marks);
  const endingDiffers = other !== undefined && other.ending !== "" && other.ending !== line.ending;
  return (
    <Element class="code">
      <Omitted characters={shown.start} />
      {stretchesOf(tokens, marks, shown).map((stretch, index) =>
        stretch.marked ? (
          <mark key={index}>
            <Tokens tokens={stretch.tokens} />
          </mark>
        ) : (
          <Tokens key={index} tokens={stretch.tokens} />
        ),
      )}
      <Omitted characters={line.text.length - shown.end} />
      {isChanged && (line.ending === "" || endingDiffers) && (
        <span class="tag ending">{ENDINGS[line.ending]}</span>
      )}
    </Element>
  );
}
