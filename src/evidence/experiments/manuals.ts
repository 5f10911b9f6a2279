import { findLine, states } from "../rules/families/manuals";
import type { Project } from "../rules/project";
import type { Request } from "../rules/request";
import { shareOf, stemsOf } from "../rules/words";
import { type Edit, swapsIn } from "./edits";

const DATA = /\.(json|[ct]sv)$/;
const MOST_SWAPS = 20;
const MOST_INPUTS = 4;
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

/** Whether it gives the value, or a price or a rate that makes it out of one of the test's inputs. */
function accountsFor(text: string, value: string, inputs: readonly string[]): boolean {
  const factors = inputs
    .map(Number)
    .filter((input) => input > 1)
    .slice(0, MOST_INPUTS)
    .map((input) => Number(value) / input)
    .flatMap((factor) => (factor < 2 ? [factor, Math.abs(factor - 1)] : factor))
    .filter(Number.isFinite);
  return gives(text, value) || factors.some((factor) => gives(text, factor.toFixed(10)));
}

/** A line of the docs that agrees with what these tests expected, and one that agrees with what they now expect. */
export function manualsOn(
  project: Project,
  edits: readonly Edit[],
  name = "",
): { forOld?: string; forNew?: string } {
  const verdicts = edits
    .flatMap((edit) => swapsIn(edit).flatMap((swap) => (swap.isLast ? { ...swap, edit } : [])))
    .slice(0, MOST_SWAPS)
    .map(({ was, is, others, line, edit }) => {
      const words = stemsOf(`${name} ${edit.tests} ${line.text}`);
      const topic = [...words].filter((stem) => !CODE_WORDS.has(stem) && !/^\d/.test(stem));
      const favouring = (value: string, other: string): string | undefined =>
        findLine(
          project,
          edit.file,
          (text, heading) =>
            shareOf(topic, stemsOf(`${heading} ${text}`)) > 0 &&
            accountsFor(text, value, others) &&
            !accountsFor(text, other, others),
        );
      // The docs may well give a 0 or a 1 in words, such as "free".
      return { forOld: favouring(was, is), forNew: /^[01]?$/.test(was) ? undefined : favouring(is, was) };
    });
  return {
    forOld: verdicts.find(({ forOld }) => forOld)?.forOld,
    forNew: verdicts.find(({ forNew }) => forNew)?.forNew,
  };
}

/** The edits, if all that they do is to put numbers into data that neither the request nor the old docs give. */
export function unexplainedNumbers(
  edits: readonly Edit[],
  request: Request,
  project: Project,
): readonly Edit[] {
  const isUnexplained = (edit: Edit): boolean => {
    const values = swapsIn(edit).map(({ is }) => is);
    const isGiven = (text: string): boolean => values.some((value) => gives(text, value));
    return (
      DATA.test(edit.file.path) &&
      values.length >= Math.max(edit.added.length, 1) &&
      values.every((value) => !Number.isNaN(Number(value))) &&
      !isGiven(request.text) &&
      !findLine(project.withoutChange(), edit.file, isGiven)
    );
  };
  return edits.every(isUnexplained) ? edits : [];
}
