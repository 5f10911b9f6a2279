import type { Side } from "../changed-file";
import { type Guard, isAboutAccess, isSameGuard, type Routine, type Step } from "../code/functions";
import { groupBy, once } from "../collections";
import type { Request } from "../request";
import { type Located, linesOf, type WholeChange } from "../whole-change";
import { shareOf, stemsOf } from "../words";

/** Nothing asks for more than these do, so one of them may take the place of any other. */
const STRICTEST = /admin|superuser|root/i;

/** A helper with such a name may well hold a guard. */
const MAY_REFUSE =
  /^_?(check|valid|verif|ensure|require|assert|must|parse|resolve|normali[sz]e|get|find|load|read|to|as|new)/i;

export function wordsFor({ callee, message, spelling }: Guard): string {
  return callee ?? `${message} ${spelling}`;
}

/** One guarded function, before and after. */
export class Rework {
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
  readonly removed = once((): Guard[] => {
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
  });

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
    const isKept = (guard: Guard): boolean => this.has.some((other) => isSameGuard(guard, other));
    // A helper whose checks can be read has taken it over.
    const isHandedOn = this.has.some(
      (guard) => guard.isAccess && !guard.callee && !this.after.item.guards.includes(guard),
    );
    const lost = this.removed();
    const kept = this.before.item.guards.filter(
      (guard) => guard.isAccess && (isKept(guard) || (isHandedOn && !lost.includes(guard))),
    );
    return this.unseen.some((name) => /^_?(is|can|has|may)[A-Z_]/.test(name))
      ? []
      : kept.flatMap((guard) =>
          guard.subjects
            .filter((subject) => isGone(subject) && (isKept(guard) || !this.change.addsText(subject)))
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

  /** "Let it take a list" is answered by a new parameter, and says nothing of the function's checks. */
  isSubjectOf({ stems }: Request, guard: Guard): boolean {
    const headOf = (located: Located<Routine>, side: Side): string | undefined =>
      linesOf(located, side)[0]?.trim();
    const takesMore =
      (headOf(this.after, "after")?.length ?? 0) > (headOf(this.before, "before")?.length ?? 0);
    return takesMore
      ? shareOf(stemsOf(wordsFor(guard)), stems) >= 0.5
      : shareOf(stemsOf(`${this.before.item.name} ${wordsFor(guard)}`), stems) > 0;
  }

  /** Its condition is still tested, though no error follows. */
  stillStops({ line }: Guard): boolean {
    const text = linesOf(this.before, "before")[line - this.before.item.line] ?? "";
    const condition = text.replace(/\b(throw|raise)\b.*/, "").trim();
    return condition !== "" && linesOf(this.after, "after").some((each) => each.includes(condition));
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
    // A method of its own is still there to be asked.
    const methods = this.after.file.code?.after.routines.map(({ name }) => name) ?? [];
    return !cases.flat().some((term) => {
      const [prefix = "", self] = /^(?:!|not|len|typeof)*(self\.|this\.)?/.exec(term) ?? [];
      return [...words, ...(self ? methods : [])].some((word) => term.startsWith(word, prefix.length));
    });
  }
}
