import type { ChangedFile } from "../changed-file";
import type { Routine } from "../code/functions";
import { surplus } from "../collections";
import { type FileCheck, MOST_EXAMINED, quoted, type Rule, remembered, type Scope } from "../rule";
import { changesText, linesOf } from "../whole-change";
import { shareOf, stemsOf } from "../words";
import { findLine } from "./manuals";

/** In a larger change, a case is more often dealt with somewhere else than forgotten. */
const MOST_LINES = 80;

const reconsidered = remembered(({ code, role }): Routine[] =>
  code && role === "source"
    ? surplus(code.before.routines, code.after.routines, ({ fullName, tested }) => `${fullName} ${tested}`)
        .filter(({ tested }) => tested.length > 0)
        .slice(0, MOST_EXAMINED)
    : [],
);

/** It stops counting at the limit, since it is asked again after each edit of a change of any size. */
function isLarge(files: readonly ChangedFile[]): boolean {
  let lines = 0;
  for (const { before, after } of files) {
    lines += [...before.lines, ...after.lines].filter(({ changed }) => changed).length;
    if (lines > MOST_LINES) return true;
  }
  return false;
}

/** A function is written anew, and a property that it used to test is lost on the way. */
function droppedCases({ change, request, project }: Scope): FileCheck {
  if (request.text === "" || isLarge(change.sources)) return () => [];
  // A mere removal is most often the point of the change, unless it makes a test pass against the docs.
  const matters = (file: ChangedFile, name: string): boolean =>
    !change.onlyRemoves() ||
    (request.isAboutFailingTests &&
      findLine(project, file, (line) => shareOf(stemsOf(name), stemsOf(line)) === 1) !== undefined);
  // To take it out of the tests or the docs, or to use it elsewhere, shows that it was thought of.
  const isThoughtOf = (name: string): boolean =>
    shareOf(stemsOf(name), request.stems) > 0 ||
    shareOf(stemsOf(name), change.unsaid()) === 1 ||
    change.files.some(
      (file) =>
        changesText(file, "after", name) || (file.role === "test" && changesText(file, "before", name)),
    );
  return (file) =>
    reconsidered(file).flatMap((item) => {
      const successor = change.successorOf({ file, item });
      const reached = successor ? change.reachedFrom(successor, "after") : [];
      const text = reached.flatMap((each) => linesOf(each, "after")).join("\n");
      // A function that is not in the change may look at it now.
      const isHandedOn = reached
        .flatMap((each) => each.item.calls)
        .some(
          (name) =>
            /[a-z][A-Z_]/.test(name) &&
            !item.calls.includes(name) &&
            !reached.some((each) => each.item.name === name),
        );
      if (!successor || isHandedOn) return [];
      return item.tested
        .filter((name) => !text.includes(name) && !isThoughtOf(name) && matters(file, name))
        .slice(0, 1)
        .map((name) => ({
          line: item.line + linesOf({ file, item }, "before").findIndex((line) => line.includes(name)),
          side: "before",
          message: `${quoted(item.name)} no longer looks at ${quoted(name)}, which the request does not mention.`,
        }));
    });
}

export const DROPPED_CASE_RULES: Rule[] = [{ id: "case-dropped", severity: "warn", prepare: droppedCases }];
