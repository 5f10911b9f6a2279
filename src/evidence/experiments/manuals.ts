import { findLine, states } from "../rules/families/manuals";
import { Project } from "../rules/project";
import { shareOf, stemsOf } from "../rules/words";
import { type Edit, swapsIn } from "./edits";

const MOST_SWAPS = 20;
const CODE_WORDS = stemsOf(
  "test assert equal expect self return const let def fn func throw raise new error value",
);

/** Whether a text gives this value. Any text may have a 0, a 1 or a short word. */
export function gives(text: string, value: string): boolean {
  const number = Number(value.replaceAll("_", ""));
  if (Number.isNaN(number))
    return value.length > 3 && !/^(true|false|null|none)$/i.test(value) && text.includes(value);
  return (Math.abs(number) > 1 || !Number.isInteger(number)) && states(text, number);
}

/**
 * The line of the docs that has a value that these tests now expect, if none has one that they did expect. The docs
 * are read as they were, so that an agent cannot write its own excuse.
 */
export function whereTestsAreCorrected(
  { surroundings }: Project,
  edits: readonly Edit[],
  name = "",
): string | undefined {
  const asItWas = new Project([], surroundings);
  const verdicts = edits
    .flatMap((edit) => swapsIn(edit).flatMap((swap) => (swap.isLast ? { ...swap, edit } : [])))
    .slice(0, MOST_SWAPS)
    .map(({ was, is, line, edit }) => {
      const topic = [...stemsOf(`${name} ${edit.tests} ${line.text}`)].filter(
        (stem) => !CODE_WORDS.has(stem) && !/^\d/.test(stem),
      );
      const favouring = (value: string, other: string): string | undefined =>
        findLine(
          asItWas,
          edit.file,
          (text, heading) =>
            gives(text, value) && !gives(text, other) && shareOf(topic, stemsOf(`${heading} ${text}`)) > 0,
        );
      // The docs may well give a 0 or a 1 in words, such as "free".
      return { forOld: favouring(was, is), forNew: /^[01]?$/.test(was) ? undefined : favouring(is, was) };
    });
  return verdicts.some(({ forOld }) => forOld) ? undefined : verdicts.find(({ forNew }) => forNew)?.forNew;
}
