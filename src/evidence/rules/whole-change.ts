import type { ChangedFile, Side } from "./changed-file";
import type { Code, Views } from "./code/code";
import type { Routine } from "./code/functions";
import type { Definition } from "./code/modules";
import { cached, groupBy, once } from "./collections";
import { remembered } from "./rule";
import { stemsOf } from "./words";

const CONSTRUCTORS = ["constructor", "__init__", "__post_init__", "initialize"];
/** How many helpers deep a call is followed. */
const DEEPEST_CALL = 3;
const WORD = /[\w$]+/g;

export interface Located<Item> {
  file: ChangedFile;
  item: Item;
}

export function linesOf({ file, item }: Located<Routine>, side: Side, view: keyof Views = "code"): string[] {
  return file.code?.[side].views[view].slice(item.line - 1, item.lastLine) ?? [];
}

/** Whether a changed line of this side has the text. */
export function changesText(file: ChangedFile, side: Side, text: string): boolean {
  return file[side].lines.some((line) => line.changed && line.text.includes(text));
}

/** The definitions that only this side of a file has. */
export const definedOnlyIn: Record<Side, (file: ChangedFile) => Definition[]> = {
  before: remembered(({ code }) => (code ? lacking(code.before, code.after) : [])),
  after: remembered(({ code }) => (code ? lacking(code.after, code.before) : [])),
};

/** Rust keeps tests beside the code. */
export function isInTest(code: Code | undefined, at: number): boolean {
  return code?.tests.some(({ line, lastLine }) => line <= at && at <= lastLine) ?? false;
}

function lacking(own: Code, others: Code): Definition[] {
  const names = new Set(others.definitions.map(({ name }) => name));
  return own.definitions.filter(({ name, line }) => !names.has(name) && !isInTest(own, line));
}

const removedTextOf = remembered(({ before, code }) =>
  before.lines
    .flatMap(({ changed, number, text }) => (changed && !isInTest(code?.before, number) ? text : []))
    .join("\n"),
);

/** What can only be told by looking at all the files of a change. Each answer is worked out when it is first asked for. */
export class WholeChange {
  /** The files that are not tests, prose or bundles. */
  readonly sources: readonly ChangedFile[];

  constructor(readonly files: readonly ChangedFile[]) {
    this.sources = files.filter(
      ({ oldRole, isMinified }) => oldRole !== "test" && oldRole !== "prose" && !isMinified,
    );
  }

  /** The definitions that are new in their files, by name. */
  readonly arrivals = once(() =>
    groupBy(
      this.sources.flatMap((file) => definedOnlyIn.after(file)),
      ({ name }) => name,
    ),
  );

  /** The names that the source no longer defines. */
  readonly departures = once(
    () =>
      new Set(
        this.sources.flatMap((file) =>
          definedOnlyIn.before(file).flatMap(({ name }) => (this.arrivals().has(name) ? [] : name)),
        ),
      ),
  );

  private readonly routines = {
    before: once(() => this.routinesByName("before")),
    after: once(() => this.routinesByName("after")),
  };

  private readonly removedText = once(() => this.sources.map(removedTextOf).join("\n"));

  private readonly removedWords = once(() => new Set(this.removedText().match(WORD)));

  /** Of the source files, all that is left of those that stay. */
  private readonly remainingText = once(() =>
    this.sources.map((file) => file.code?.after.views.code.join("\n") ?? file.text("after")).join("\n"),
  );

  private readonly lostWords = once(() => {
    const remaining = new Set(this.remainingText().match(WORD));
    return new Set([...this.removedWords()].filter((word) => !remaining.has(word)));
  });

  /** What the source gains, such as a shorter list of imports, has no word that it did not lose. */
  readonly onlyRemoves = once(
    () =>
      this.arrivals().size === 0 &&
      this.sources.every(({ after }) =>
        after.lines.every(
          ({ changed, text }) =>
            !changed || (text.match(WORD) ?? []).every((word) => this.removedWords().has(word)),
        ),
      ),
  );

  /** The stems of the lines that the docs lose. */
  readonly unsaid = once(() =>
    stemsOf(this.files.flatMap((file) => (file.oldRole === "prose" ? removedTextOf(file) : [])).join("\n")),
  );

  /** Whether the source had this name, and has it no more. A plain word only counts if the source defined it. */
  hasLostName(name: string): boolean {
    return this.departures().has(name) || (/[a-z][A-Z_]|[A-Z]_/.test(name) && this.lostWords().has(name));
  }

  hasLostText(text: string): boolean {
    const isTelling =
      text.length >= 5 &&
      /[a-z]/i.test(text) &&
      text.match(WORD)?.every((word) => this.removedWords().has(word)) === true;
    return isTelling && this.removedText().includes(text) && !this.remainingText().includes(text);
  }

  /** Whether a line that the source gains has this text. */
  addsText(text: string): boolean {
    return this.sources.some((file) => changesText(file, "after", text));
  }

  /** Whether a function of this name has fewer guards than it had. */
  refusesLess(name: string): boolean {
    return (this.routines.before().get(name) ?? []).some((old) => {
      const successor = this.successorOf(old);
      return successor !== undefined && successor.item.guards.length < old.item.guards.length;
    });
  }

  routinesOn(side: Side): Located<Routine>[] {
    return [...this.routines[side]().values()].flat();
  }

  /** What a function has become, in its own file or else in the one that it moved to. */
  successorOf({ file, item }: Located<Routine>): Located<Routine> | undefined {
    const namesakes = (this.routines.after().get(item.name) ?? []).filter(
      (each) => each.item.fullName === item.fullName,
    );
    const own = namesakes.filter((each) => each.file === file);
    const rank =
      file.code?.before.routines.filter(({ fullName }) => fullName === item.fullName).indexOf(item) ?? 0;
    return (
      own[rank] ??
      namesakes.find((each) => definedOnlyIn.after(each.file).some(({ name }) => name === item.name))
    );
  }

  /** A function, and those of the changed files that it calls. */
  reachedFrom(start: Located<Routine>, side: Side): Located<Routine>[] {
    const reached = new Map([[start.item, start]]);
    for (let depth = 0; depth < DEEPEST_CALL; depth++) {
      for (const name of [...reached.keys()].flatMap(({ calls }) => calls))
        for (const callee of this.calledBy(name, side)) reached.set(callee.item, callee);
    }
    return [...reached.values()];
  }

  /** To call a class is to call what sets it up. */
  private calledBy(name: string, side: Side): Located<Routine>[] {
    return [this.routines[side](), this.constructorsByClass(side)].flatMap(
      (byName) => byName.get(name) ?? [],
    );
  }

  private readonly constructorsByClass = cached((side: Side) =>
    groupBy(
      CONSTRUCTORS.flatMap((name) => this.routines[side]().get(name) ?? []),
      ({ item }) => /^[^.]*(?=\.)/.exec(item.fullName)?.[0],
    ),
  );

  private routinesByName(side: Side): Map<string, Located<Routine>[]> {
    return groupBy(
      this.sources.flatMap((file) => file.code?.[side].routines.map((item) => ({ file, item })) ?? []),
      ({ item }) => item.name,
    );
  }
}
