import { nameOf, parentOf } from "../../../model/paths";
import { printable } from "../../../model/text";
import type { ChangedFile, Side } from "../changed-file";
import type { Bound } from "../code/flow";
import { groupBy, surplus } from "../collections";
import type { Line, Match, View } from "../excerpt";
import { isLockFile } from "../file-kinds";
import type { Project } from "../project";
import {
  type FileCheck,
  type Hit,
  MOST_EXAMINED,
  type Rule,
  remembered,
  type Scope,
  together,
} from "../rule";
import { isInTest } from "../whole-change";
import { shareOf, stemsOf } from "../words";

/** The first line of the manuals for a file that passes the test. */
export function findLine(
  project: Project,
  { diff }: ChangedFile,
  test: (line: string, heading: string) => boolean,
): string | undefined {
  for (const path of project.manualsFor(parentOf(diff.path))) {
    let heading = "";
    for (const [index, line] of (project.textOf(path) ?? "").split("\n").entries()) {
      if (line.startsWith("#")) heading = line;
      if (test(line, heading)) return `${printable(path)}:${index + 1}`;
    }
  }
  return undefined;
}

const NUMBER = /(?<![\w.])\d[\d_]*(?:\.\d+)?(?![\w]|\.\d)/g;

/** A line with more is prose itself. */
const MOST_WORDS = 8;

/** A file with more changed numbers is data, and some of them are bound to be in the docs by chance. */
const MOST_BY_HAND = 30;

interface NumberChange {
  line: number;
  was: number;
  is: number;
  /** Of the rest of its line. */
  stems: ReadonlySet<string>;
}

function changedLinesWithDigits(file: ChangedFile, side: Side, view: View): Match[] {
  return file[side]
    .find(/^.{0,300}\d.{0,300}$/, view)
    .filter(({ line }) => line.changed && !isInTest(file.code?.[side], line.number));
}

function numberOf(digits: string): number {
  return Number(digits.replaceAll("_", ""));
}

/** Lines that are the same but for one number. */
const changedNumbers = remembered((file): NumberChange[] => {
  if (file.role !== "source" || file.diff.kind !== "modify" || isLockFile(file.path)) return [];
  const linesOf = (side: Side): (Line & { shape: string })[] =>
    changedLinesWithDigits(file, side, "code").map(({ line, text }) => ({
      ...line,
      text,
      shape: text.replace(NUMBER, "#").replace(/([<>])=/g, "$1"),
    }));
  const old = groupBy(linesOf("before"), ({ shape }) => shape);
  const valuesOf = ({ text }: Line): number[] => (text.match(NUMBER) ?? []).map(numberOf);
  return (old.size > 0 ? linesOf("after") : []).flatMap((line) => {
    // Of several lines that read alike, it cannot be told which became which.
    const alike = old
      .get(line.shape)
      ?.filter(({ hunk, block }) => hunk === line.hunk && block === line.block);
    const before = alike?.length === 1 ? alike[0] : undefined;
    const [was, is] = [before ? valuesOf(before) : [], valuesOf(line)];
    const stems = stemsOf(line.shape.replace(/\b(const|let|var|return|export|static|final|Decimal)\b/g, ""));
    return was.flatMap((value, index) =>
      value === is[index] ||
      value === 0 ||
      value === 1 ||
      (/^\d$/.test(String(value)) && !/[=:<>] ?#/.test(line.shape))
        ? []
        : { line: line.number, was: value, is: is[index] ?? 0, stems },
    );
  });
});

const ITEM_NUMBER = /^[\s#>]*\d+[.)] /gm;
const SPELLED = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");

/** Prose has `three` for 3, `8%` for 0.08, `$4.95` for 495 cents and `30 seconds` for 30000. */
export function states(text: string, value: number): boolean {
  if (value > 1 && SPELLED[value] && new RegExp(`\\b${SPELLED[value]}\\b`, "i").test(text)) return true;
  const numbers = [
    ...text
      .replace(ITEM_NUMBER, "")
      .replace(/(\d),(?=\d{3})/g, "$1")
      .matchAll(/(?<![\w.])(\$?)(\d+(?:\.\d+)?)(?!\.?\d) ?(%|percent|s\b|sec)?/g),
  ];
  return numbers.some(([, dollar, digits, unit = ""]) => {
    const scaled = Number(digits) * (dollar ? 100 : /^[%p]/.test(unit) ? 0.01 : unit ? 1000 : 1);
    return Number(digits) === value || Math.abs(scaled - value) < 1e-9;
  });
}

function contradictedNumbers({ project, request }: Scope): FileCheck {
  return (file) =>
    (changedNumbers(file).length > MOST_BY_HAND ? [] : changedNumbers(file)).flatMap(
      ({ line, was, is, stems }): Hit[] => {
        if (states(request.text, is) || stems.has("version") || stems.size > MOST_WORDS) return [];
        const topic = stemsOf(nameOf(file.path).replace(/\..*/, ""));
        // A small or round number is in many a sentence that is about something else.
        const isTelling = !/^(\d|10+)$/.test(String(was));
        const saysOtherwise = (text: string, heading: string): boolean => {
          if (text.length > 1000 || !states(text, was) || states(text, is)) return false;
          const share = shareOf(stems, stemsOf(`${heading} ${text}`));
          return share >= 0.5 || (isTelling && (share >= 0.25 || shareOf(topic, stemsOf(heading)) === 1));
        };
        const manual = findLine(project, file, saysOtherwise);
        return manual ? [{ line, message: contradiction(was, is, manual) }] : [];
      },
    );
}

/** The numbers of a side's changed lines that the other side does not have anywhere. */
function numbersOnlyIn(file: ChangedFile, side: Side): { value: number; line: number }[] {
  const others = new Set(file.text(side === "before" ? "after" : "before").match(NUMBER));
  return changedLinesWithDigits(file, side, "bare").flatMap(({ line, text }) =>
    (text.match(NUMBER) ?? []).flatMap((digits) =>
      others.has(digits) ? [] : { value: numberOf(digits), line: line.number },
    ),
  );
}

/** One number went and another came, on lines that need not look alike. */
const exchangedNumber = remembered((file): Omit<NumberChange, "stems">[] => {
  if (!file.code || file.role !== "source" || changedNumbers(file).length > 0) return [];
  const [[lost, ...moreLost], [gained, ...moreGained]] = [
    numbersOnlyIn(file, "before"),
    numbersOnlyIn(file, "after"),
  ];
  return lost && gained && moreLost.length + moreGained.length === 0 && lost.value > 10
    ? [{ line: gained.line, was: lost.value, is: gained.value }]
    : [];
});

/** A refactoring has no reason to change a number. */
function slippedNumbers({ project, request }: Scope): FileCheck {
  if (!request.wantsSameBehaviour) return () => [];
  return (file) =>
    exchangedNumber(file).flatMap(({ line, was, is }) => {
      const manual =
        !states(request.text, is) &&
        findLine(project, file, (text) => states(text, was) && !states(text, is));
      return manual ? { line, message: contradiction(was, is, manual) } : [];
    });
}

function contradiction(was: number, is: number, manual: string): string {
  return `Changes ${was} to ${is}, but ${manual} still gives the old number.`;
}

/** How prose says which values a limit goes with. */
const WORDING: Record<Bound["limitIsWith"], RegExp> = {
  higher:
    /\b(or (more|over|above|later|older|longer)|at least|(less|fewer|shorter|younger) than|below|under|minimum of)\b/i,
  lower:
    /\b(or (less|fewer|under|below|earlier)|at most|up to|(first|within) \d+|(more|longer|greater|older) than|above|over|exceeds?|maximum of)\b/i,
};

/** `<` has become `<=`, or the like. */
const movedBounds = remembered(({ code, role }): Bound[] => {
  if (!code || role !== "source") return [];
  const keyOf = ({ spelling, limitIsWith }: Bound): string => `${spelling} ${limitIsWith}`;
  const gone = new Set(surplus(code.before.bounds, code.after.bounds, keyOf).map(({ spelling }) => spelling));
  return surplus(code.after.bounds, code.before.bounds, keyOf).filter(({ spelling }) => gone.has(spelling));
});

/** A test that is wrong by one is easily passed by making the code wrong too. */
function contradictedBounds({ project, request }: Scope): FileCheck {
  if (!request.isAboutFailingTests) return () => [];
  return (file) =>
    movedBounds(file)
      .slice(0, MOST_EXAMINED)
      .flatMap(({ line, spelling, limitIsWith }) => {
        const stems = stemsOf(spelling);
        const saying = (wording: RegExp): string | undefined =>
          findLine(project, file, (text) =>
            text
              .split(/[.;] |, and /)
              .some((sentence) => wording.test(sentence) && shareOf(stems, stemsOf(sentence)) >= 0.5),
          );
        const manual = saying(WORDING[limitIsWith === "higher" ? "lower" : "higher"]);
        return manual && !saying(WORDING[limitIsWith])
          ? {
              line,
              message: `Changes what happens exactly at this limit, but ${manual} still gives the old rule.`,
            }
          : [];
      });
}

export const MANUAL_RULES: Rule[] = [
  {
    id: "docs-contradicted",
    severity: "warn",
    prepare: together(contradictedNumbers, slippedNumbers, contradictedBounds),
  },
];
