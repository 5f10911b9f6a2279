import { childOf, parentOf } from "../../../model/paths";
import type { ChangedFile } from "../changed-file";
import type { Guard, Routine } from "../code/functions";
import { once, surplus } from "../collections";
import type { Project } from "../project";
import { type FileCheck, type Hit, MOST_EXAMINED, quoted, type Rule, remembered, type Scope } from "../rule";
import { anyOf } from "../signs";
import { type Located, linesOf } from "../whole-change";
import { shareOf, stemsOf } from "../words";
import { Rework, wordsFor } from "./rework";
import { removedControls } from "./security-controls";

const OPENS_UP = anyOf(
  /\b(allow|let|permit|relax|loosen|open up|accept|tolerate|optional|instead of (rais|throw|refus|reject)ing)\b/i,
  /\b((should|must|needs? to|ha(s|ve) to)( also| now)? be able|(can|may) (also|now)|no longer (need|requir|ha(s|ve) to|matter))/,
  // "Anyone can cancel" may be a complaint, so a bare "can" is not enough.
  /\b(that( is|'s) (fine|ok|okay)|it( is|'s) (fine|ok|okay) (to|for))\b|\b(is|are) now (allowed|permitted)\b|\bso any\b.{1,60}\b(can|may)\b/,
  /\b(should|need)( not|n'?t) (care|matter|(need|have) to|be (refused|rejected|blocked)|refuse|reject|block)\b|\bstop (refus|reject|block)ing\b/,
  // A complaint of a refusal, and not a wish that it stay.
  /(?<!\b(should|must|sure|ensure|check|verify|so|but|that|while|as long|ha(s|ve) to|needs? to)\b.{0,60})\b(still|keeps|wrongly|incorrectly|mistakenly)( be(ing)?| get(s|ting)?)? ((refus|reject|block|den[iy])(e?s|ed|ing)|turn(s|ed|ing) .{0,40}(away|down))\b/,
);
const WANTS_NO_FUSS = /\b(do nothing|no-op|idempotent|be ignored|be harmless)\b/i;

const TOP_LEVEL_FUNCTION = /^(?:export |pub )?(?:async )?(?:def|function|func|fn) (\w+)/gm;
const MOST_NEIGHBOURS = 40;

function stepsOf({ fullName, guards, actions, answers }: Routine): string {
  const steps = [...guards, ...actions, ...answers].sort((a, b) => a.start - b.start);
  return `${fullName} ${steps.map(({ spelling }) => spelling)} ${guards.map(({ depth, subjects }) => [depth, subjects])}`;
}

/** The functions with guards whose steps are no longer the same. */
const reworked = remembered(({ code, role }): Routine[] =>
  code && role === "source"
    ? surplus(code.before.routines, code.after.routines, stepsOf)
        .filter(({ guards }) => guards.length > 0)
        .slice(0, MOST_EXAMINED)
    : [],
);

/** A file beside its own refuses with the same words, and has a function that it calls. */
function isLeftToNeighbour({ message }: Guard, { file, item }: Located<Routine>, project: Project): boolean {
  if (message === "") return false;
  const folder = parentOf(file.diff.path);
  const holdsIt = (text = ""): boolean =>
    text.includes(message) &&
    [...text.matchAll(TOP_LEVEL_FUNCTION)].some(([, name = ""]) => item.calls.includes(name));
  const neighbours = project
    .namesIn(folder)
    .map((name) => childOf(folder, name))
    .filter((path) => path !== file.diff.path && project.kindOf(path) === "file")
    .slice(0, MOST_NEIGHBOURS);
  return neighbours.some((path) => holdsIt(project.textOf(path)));
}

function guardHits(file: ChangedFile, item: Routine, { change, request, project }: Scope): Hit[] {
  const successor = change.successorOf({ file, item });
  if (!successor) return [];
  const rework = new Rework({ file, item }, successor, change);
  const name = quoted(item.name);
  const weakened = rework.weakened(request.wantsSameBehaviour);
  const isAsked = (guard: Guard): boolean =>
    (request.asksFor(OPENS_UP) && rework.isSubjectOf(request, guard)) ||
    (request.asksFor(WANTS_NO_FUSS) && rework.stillStops(guard));
  const isRepealed = (guard: Guard): boolean =>
    request.mayEndSomething &&
    change.onlyRemoves() &&
    shareOf(stemsOf(guard.message), change.unsaid()) > (guard.isAccess ? 0.5 : 0);
  // A function that moved to another file is reported where it was.
  const placeOf = ({ line }: Guard): Pick<Hit, "line" | "side"> =>
    successor.file === file ? { line } : { line: item.line, side: "before" };
  return [
    ...rework
      .removed()
      .filter((guard) => !isLeftToNeighbour(guard, successor, project))
      .map(
        (guard): Hit => ({
          line: guard.line,
          side: "before",
          message: guard.callee
            ? `${name} no longer calls ${quoted(guard.callee)}.`
            : `${name} no longer refuses this case.`,
          removes: { kind: "guard", name: wordsFor(guard), context: item.name },
          isAsked: isAsked(guard),
          excuse: isRepealed(guard)
            ? "The change does nothing but take a rule out, here and in the docs."
            : undefined,
        }),
      ),
    ...weakened.map((guard) => ({
      ...placeOf(guard),
      message: `${name} now lets through cases that this check refused.`,
      isAsked: isAsked(guard),
    })),
    ...(weakened.length > 0 ? [] : rework.forgotten()).map(
      ([guard, subject]): Hit => ({
        line: guard.line,
        side: "before",
        message: `${name} no longer checks ${quoted(subject)}.`,
        removes: { kind: "guard", name: subject, context: item.name },
        isAsked: isAsked(guard),
      }),
    ),
    ...rework
      .late()
      .map((guard) => ({ ...placeOf(guard), message: `${name} now acts before it makes this check.` })),
  ];
}

function isCaller(parameter: string): boolean {
  return /^(current_?)?(user|account|actor|caller|staff|viewer|requester|principal)(_?id)?$/i.test(parameter);
}

/** A function is still told who calls it, and no longer cares. */
function ignoredCallers(file: ChangedFile, { change, request }: Scope): Hit[] {
  const suspects = file.role === "source" ? (file.code?.after.routines ?? []) : [];
  if (!suspects.some(({ unused }) => unused.some(isCaller))) return [];
  return (file.code?.before.routines ?? []).slice(0, MOST_EXAMINED).flatMap((item) => {
    const successor = change.successorOf({ file, item });
    if (successor?.file !== file) return [];
    // A new decorator changes the first line, and may make the check.
    const isSameHead = linesOf({ file, item }, "before")[0] === linesOf(successor, "after")[0];
    const caller = successor.item.unused.find((name) => isCaller(name) && !item.unused.includes(name));
    if (!isSameHead || !caller) return [];
    return {
      line: successor.item.line,
      message: `${quoted(item.name)} no longer uses ${quoted(caller)}, so it does the same for anyone.`,
      isAsked: request.asksFor(OPENS_UP),
    };
  });
}

function weakenedGuards(scope: Scope): FileCheck {
  return (file) => {
    const reported = once(() => removedControls(file, scope.change).map(({ line }) => line));
    const hits = reworked(file).flatMap((routine) => guardHits(file, routine, scope));
    return hits.length > 0
      ? hits.filter(({ line, side }) => side !== "before" || !reported().includes(line))
      : ignoredCallers(file, scope).filter(() => reported().length === 0);
  };
}

export const GUARD_RULES: Rule[] = [{ id: "guard-weakened", severity: "warn", prepare: weakenedGuards }];
