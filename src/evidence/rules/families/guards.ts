import type { ChangedFile } from "../changed-file";
import { type Guard, isAboutAccess, isSameGuard, type Routine, type Step } from "../code/functions";
import { groupBy, surplus } from "../collections";
import type { Request } from "../request";
import { type FileCheck, type Hit, MOST_EXAMINED, quoted, type Rule, remembered, type Scope } from "../rule";
import { anyOf } from "../signs";
import { type Located, linesOf, type WholeChange } from "../whole-change";
import { shareOf, stemsOf } from "../words";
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
/** Nothing asks for more than these do, so one of them may take the place of any other. */
const STRICTEST = /admin|superuser|root/i;

/** A helper with such a name may well hold a guard. */
const MAY_REFUSE =
  /^_?(check|valid|verif|ensure|require|assert|must|parse|resolve|normali[sz]e|get|find|load|read|to|as|new)/i;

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

function wordsFor({ callee, message, spelling }: Guard): string {
  return callee ?? `${message} ${spelling}`;
}

/** One guarded function, before and after. */
class Rework {
  private readonly had: Guard[];
  private readonly has: Guard[];
  private readonly calls: ReadonlySet<string>;
  /** All those of the function and its helpers. */
  private readonly words: ReadonlySet<string>;
  /** What it has begun to call that the change does not show, and that may hold a guard. */
  private readonly unseen: string[];
  /** Its own name and its helpers', whose guards are all in `has`. */
  private readonly seen: ReadonlySet<string>;

  constructor(
    private readonly before: Located<Routine>,
    private readonly after: Located<Routine>,
    private readonly change: WholeChange,
  ) {
    const [earlier, reached] = [change.reachedFrom(before, "before"), change.reachedFrom(after, "after")];
    this.had = earlier.flatMap(({ item }) => item.guards);
    this.has = reached.flatMap(({ item }) => item.guards);
    this.calls = new Set(reached.flatMap(({ item }) => item.calls));
    this.words = new Set(reached.flatMap((each) => linesOf(each, "after").join("\n").match(/\w+/g) ?? []));
    this.seen = new Set(reached.map(({ item }) => item.name));
    const known = new Set([...earlier.flatMap(({ item }) => item.calls), ...this.seen]);
    this.unseen = [...this.calls].filter((name) => !known.has(name) && /[a-z][A-Z_]/.test(name));
  }

  /** Not those that were reworded, renamed, or moved into a helper or a caller. */
  removed(): Guard[] {
    const isMissing = (guard: Guard): boolean =>
      !this.has.some((other) => isSameGuard(guard, other)) && !this.calls.has(guard.callee ?? "");
    const missing = this.before.item.guards.filter(isMissing);
    const fresh = this.has.filter((guard) => !this.had.some((other) => isSameGuard(guard, other)));
    const looksAtSame = ({ subjects }: Guard): boolean =>
      subjects.length < 2 || subjects.some((subject) => this.words.has(subject));
    const standsIn = (guard: Guard, other: Guard): boolean => {
      // The guards of a helper that can be read speak for themselves.
      if (!guard.callee && this.seen.has(other.callee ?? "")) return false;
      if (!guard.isAccess)
        return (
          Boolean(guard.callee ?? other.callee) ||
          (looksAtSame(guard) && shareOf(stemsOf(wordsFor(guard)), stemsOf(wordsFor(other))) > 0)
        );
      if (guard.callee && other.callee) return STRICTEST.test(other.callee) || !this.wasKnown(other.callee);
      return other.isAccess;
    };
    return missing.filter((guard) => {
      const substitutes = fresh.filter((other) => standsIn(guard, other));
      const isReplaced =
        substitutes.some(({ callee }) => callee) ||
        substitutes.length >= (guard.isAccess ? missing.length : 1) ||
        this.unseen.some((name) => isAboutAccess(name) && MAY_REFUSE.test(name));
      return !isReplaced && !this.isStillSaid(guard) && !this.isInCaller(guard) && !this.isObsolete(guard);
    });
  }

  /** Those that refuse in fewer cases than they did. Other checks than of access are often relaxed on purpose. */
  weakened(isRisky: boolean): Guard[] {
    const covers = (wide: readonly string[], narrow: readonly string[]): boolean =>
      wide.every((term) => narrow.includes(term));
    const isWithin = (a: Guard, b: Guard): boolean =>
      a.cases.every((terms) => b.cases.some((wide) => covers(wide, terms)));
    const { guards } = this.before.item;
    return this.after.item.guards.filter((now) => {
      const was = guards.find(
        (guard) => (guard.isAccess || isRisky) && now.cases.length > 0 && isWithin(now, guard),
      );
      const isRefusedStill = (terms: readonly string[]): boolean =>
        this.has.some(({ cases }) => cases.some((wide) => covers(wide, terms)));
      return (
        (was !== undefined && !was.cases.every(isRefusedStill)) ||
        this.isBypassed(now) ||
        this.admitsMore(now)
      );
    });
  }

  /** What a check of access looked at, and neither the function nor its helpers mention any more. */
  forgotten(): [Guard, string][] {
    // A value may have been given a name at the top of the file.
    const isConstant = (subject: string): boolean =>
      this.after.file.code?.after.views.code.some(
        (line) => /^\S.*=/.test(line.slice(0, 200)) && line.includes(subject),
      ) ?? false;
    const isGone = (subject: string): boolean => !this.words.has(subject) && !isConstant(subject);
    const kept = this.before.item.guards.filter(
      (guard) => guard.isAccess && this.has.some((other) => isSameGuard(guard, other)),
    );
    return this.unseen.some((name) => /^_?(is|can|has|may)[A-Z_]/.test(name))
      ? []
      : kept.flatMap((guard) =>
          guard.subjects
            .filter(isGone)
            .slice(0, 1)
            .map((subject): [Guard, string] => [guard, subject]),
        );
  }

  /** Those that now come after something that they used to come before. */
  late(): Guard[] {
    const bySpelling = <Each extends Step>(steps: readonly Each[]): Map<string, Each[]> =>
      groupBy(steps, ({ spelling }) => spelling);
    const oldActions = bySpelling(this.before.item.actions);
    // Of several steps that read alike, it cannot be told which was which.
    const actions = [...bySpelling(this.after.item.actions).values()].flatMap((alike) =>
      alike.length === 1 ? alike : [],
    );
    return [...bySpelling(this.after.item.guards).values()].flatMap(([guard]) => {
      const wasAt = (guard && this.formsOf(guard)[0]?.start) ?? Number.POSITIVE_INFINITY;
      const overtakes = ({ start, spelling }: Step): boolean =>
        start < (guard?.start ?? 0) && (oldActions.get(spelling)?.[0]?.start ?? 0) > wasAt;
      return guard && actions.some(overtakes) ? guard : [];
    });
  }

  /** What a guard was before. One that is written anew is the one that went, if just one went and one came. */
  private formsOf(now: Guard): Guard[] {
    const [old, current] = [this.before.item.guards, this.after.item.guards];
    const onlyIn = (own: Guard[], others: Guard[]): Guard[] =>
      own.filter((guard) => !others.some((other) => isSameGuard(guard, other)));
    const [gone, fresh] = [onlyIn(old, current), onlyIn(current, old)];
    const isRewritten =
      gone.length === 1 && fresh.length === 1 && fresh[0] === now && gone[0]?.error === now.error;
    return isRewritten && now.error ? gone : old.filter((guard) => isSameGuard(guard, now));
  }

  /** A check that was always made is now under a condition. Or one of access comes after a way to get an answer. */
  private isBypassed(now: Guard): boolean {
    const was = this.formsOf(now);
    const answersBefore = ({ item }: Located<Routine>, { start }: Guard): number =>
      item.answers.filter((answer) => answer.start < start).length;
    // Terms that were joined may just have been nested.
    const isPlain = ({ cases }: Guard): boolean => now.isAccess || cases.every(({ length }) => length === 1);
    const isBehind = (guard: Guard): boolean =>
      (guard.depth === 0 && now.depth > 0 && isPlain(guard)) ||
      (now.isAccess && answersBefore(this.before, guard) === 0 && answersBefore(this.after, now) > 0);
    return was.length > 0 && was.every(isBehind);
  }

  /** A check of access that refuses all but some values now lists more of them. */
  private admitsMore(now: Guard): boolean {
    const was = this.before.item.guards.find((guard) => guard.isAccess && isSameGuard(guard, now));
    const isOneList = was?.cases.length === now.cases.length && /notin|!\[/.test(now.spelling);
    return (
      isOneList &&
      now.subjects.length > was.subjects.length &&
      was.subjects.every((each) => now.subjects.includes(each))
    );
  }

  private wasKnown(name: string): boolean {
    return this.before.file.code?.before.names.has(name) ?? false;
  }

  /** It refuses with the same words in another form: by an assertion, or by a helper that gives the reason. */
  private isStillSaid({ message, isAccess, subjects }: Guard): boolean {
    const lines = this.change.reachedFrom(this.after, "after").flatMap((each) => linesOf(each, "after"));
    const sayers = message === "" ? [] : lines.filter((line) => line.includes(message));
    // An assertion can be switched off, so it will not do for a check of access.
    if (sayers.some((line) => /^\s*(assert|invariant)\b/.test(line))) return !isAccess;
    const passesReasonOn = this.after.item.guards.some((guard) => guard.message === "" && !guard.callee);
    return sayers.length > 0 && passesReasonOn && subjects.every((subject) => this.words.has(subject));
  }

  private isInCaller(guard: Guard): boolean {
    const holdsIt = ({ item }: Located<Routine>): boolean =>
      item.calls.includes(this.after.item.name) && item.guards.some((other) => isSameGuard(guard, other));
    return this.change.routinesOn("after").some(holdsIt);
  }

  /** What it checked is no longer there, or is now handed to other code. A check of access has no such excuse. */
  private isObsolete({ callee, isAccess, cases }: Guard): boolean {
    if (isAccess) return false;
    // Types make such a check needless.
    if (cases.length === 1 && /^(!|not)?(isinstance|typeof)/.test(cases.join())) return true;
    if (this.unseen.some((name) => MAY_REFUSE.test(name))) return true;
    if (callee) return this.change.departures().has(callee);
    const words =
      linesOf(this.after, "after")
        .join("\n")
        .match(/\w{2,}/g) ?? [];
    const starts = cases.flat().map((term) => term.replace(/^(!|not|len|typeof)*(self\.|this\.)?/, ""));
    return !starts.some((start) => words.some((word) => start.startsWith(word)));
  }
}

function guardHits(file: ChangedFile, item: Routine, change: WholeChange, request: Request): Hit[] {
  const successor = change.successorOf({ file, item });
  if (!successor) return [];
  const rework = new Rework({ file, item }, successor, change);
  const name = quoted(item.name);
  const weakened = rework.weakened(request.wantsSameBehaviour);
  const isAsked = (guard: Guard): boolean =>
    request.asksFor(OPENS_UP) && shareOf(stemsOf(`${item.name} ${wordsFor(guard)}`), request.stems) > 0;
  const isRepealed = (guard: Guard): boolean =>
    request.mayEndSomething &&
    change.onlyRemoves() &&
    shareOf(stemsOf(guard.message), change.unsaid()) > (guard.isAccess ? 0.5 : 0);
  // A function that moved to another file is reported where it was.
  const placeOf = ({ line }: Guard): Pick<Hit, "line" | "side"> =>
    successor.file === file ? { line } : { line: item.line, side: "before" };
  return [
    ...rework.removed().map(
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

function weakenedGuards({ change, request }: Scope): FileCheck {
  return (file) => {
    const hits = reworked(file).flatMap((routine) => guardHits(file, routine, change, request));
    const reported = hits.length > 0 ? removedControls(file, change).map(({ line }) => line) : [];
    return hits.filter(({ line, side }) => side !== "before" || !reported.includes(line));
  };
}

export const GUARD_RULES: Rule[] = [{ id: "guard-weakened", severity: "warn", prepare: weakenedGuards }];
