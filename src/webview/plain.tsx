import type { JSX } from "preact";
import { printable } from "../model/text";

/** Whatever draws nothing or passes for a space, but for the selector or joiner that belongs to an emoji. */
const INVISIBLE =
  /(?![ \t])(?!(?<=\p{Extended_Pictographic})\ufe0f)(?!(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d\p{Extended_Pictographic})([\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

function spell(character: string): string {
  const spelled = printable(character);
  return spelled === character ? `\\u{${character.codePointAt(0)?.toString(16)}}` : spelled;
}

/** Untrusted text on one line, with its invisible characters spelled out. */
export function Plain({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split(INVISIBLE).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <span key={index} class="invisible" title="An invisible character">
            {spell(part)}
          </span>
        ),
      )}
    </>
  );
}

/** Untrusted text that keeps its line breaks. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <span class="prose">
      {text.split(/\r?\n/).map((line, index) => [index > 0 && "\n", <Plain key={index} text={line} />])}
    </span>
  );
}

/** A sentence of Anteroom's, in which untrusted names stand between backticks. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split(/`([^`]+)`/).map((part, index) => (
        <span key={index} class={index % 2 === 1 ? "mono" : undefined}>
          <Plain text={part} />
        </span>
      ))}
    </>
  );
}
