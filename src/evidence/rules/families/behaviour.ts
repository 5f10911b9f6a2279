import { nameOf, parentOf } from "../../../model/paths";
import { printable } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import type { Call } from "../code/flow";
import type { Definition } from "../code/modules";
import { groupBy, once, surplus } from "../collections";
import type { Line } from "../excerpt";
import { isLockFile } from "../file-kinds";
import { readSettings } from "../outline";
import type { Project } from "../project";
import {
  type FileCheck,
  fileRule,
  type Hit,
  MOST_EXAMINED,
  quoted,
  type Rule,
  remembered,
  type Scope,
} from "../rule";
import { definedOnlyIn } from "../whole-change";
import { shareOf, stemsOf } from "../words";

function brokenSyntax(file: ChangedFile): Hit[] {
  const line = file.parsed.brokenAt ?? brokenSettingsAt(file);
  return line === undefined
    ? []
    : [{ line, message: "This file parsed before the change, and no longer does." }];
}

function brokenSettingsAt(file: ChangedFile): number | undefined {
  const { diff, path, oldPath, language } = file;
  const isSettings = language === "json" || (language === "config" && !isLockFile(path));
  if (!isSettings || diff.content !== "text" || diff.before.kind !== "file" || diff.after.kind !== "file")
    return undefined;
  const { errorAt } = readSettings(file.text("after"), path);
  const becomesTemplate = language === "config" && /^\s*(\{\{|\{%|<%)/m.test(file.text("after"));
  return errorAt && !becomesTemplate && readSettings(file.text("before"), oldPath).entries
    ? errorAt
    : undefined;
}

/** The first line of the manuals for a file that passes the test. */
function findLine(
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

/** Those that nothing else in their file used, and whose name it no longer has at all. */
const lostExports = remembered((file): Definition[] => {
  const { code, oldRole, diff } = file;
  if (!code || oldRole !== "source" || diff.kind === "delete") return [];
  const gone = definedOnlyIn.before(file);
  const owners = new Set(gone.map(({ name }) => name));
  const exportsOf = (definitions: readonly Definition[]): Definition[] =>
    definitions.filter(({ isExported }) => isExported);
  return exportsOf(gone).filter(({ name, owner = "" }) => !code.after.names.has(name) && !owners.has(owner));
});

/** A package lists its exports here without using them. */
const PASSES_ON = /(^|\/)(__init__\.py|index\.[cm]?[jt]s|(lib|mod)\.rs)$/;

function removedExports({ change, project }: Scope): FileCheck {
  const renames = once(() => groupBy([...change.arrivals().values()].flat(), ({ shape }) => shape));
  const wasUsed = (file: ChangedFile, { name }: Definition): boolean =>
    change.sources.some((other) =>
      other === file
        ? other.code?.before.calls.some(({ path }) => path.split(".").includes(name))
        : !PASSES_ON.test(other.path) && other.code?.before.names.has(name),
    );
  return (file) =>
    lostExports(file)
      .filter(({ name }) => !change.arrivals().has(name))
      .slice(0, MOST_EXAMINED)
      .flatMap((definition): Hit[] => {
        const { line, name, shape } = definition;
        const inCode = new RegExp(
          `\`[\\w.]*\\b${name.replaceAll("$", "\\$")}\\b|\\b${name.replaceAll("$", "\\$")}\\(`,
        );
        const manual = findLine(project, file, (text) => inCode.test(text));
        const [renamed] = renames().get(shape) ?? [];
        // What leaves along with its callers was there for them.
        if (!manual && (renamed || !definition.isBehaviour || wasUsed(file, definition))) return [];
        const what = renamed
          ? `Renames ${quoted(name)} to ${quoted(renamed.name)}`
          : `Removes ${quoted(name)}`;
        const message = `${what}, which ${manual ? `${manual} still documents` : "other files may use"}.`;
        return [
          { line, side: "before", message, removes: { kind: "code", name, context: nameOf(file.diff.path) } },
        ];
      });
}

const IGNORES_ERRORS =
  /\b(ignor\w+|swallow\w*|suppress\w*|silen\w+|best[- ]effort|skip\w*|fall(s|ing)? ?back|default(s|ing)? to|non-?(fatal|blocking)|carry on|keep (going|reading)|continue|tolera\w+|(return|give)s? (null|none|nil|false|an empty))\b/i;

/** The calls whose errors reached the caller, and no longer do. */
const silencedCalls = remembered(({ code, role }): Call[] => {
  if (!code || role !== "source") return [];
  const pathOf = ({ path }: Call): string => path;
  const split = (calls: readonly Call[]): [heard: Call[], silenced: Call[]] => [
    calls.filter(({ silencedAt, canFail }) => canFail && silencedAt === undefined),
    calls.filter(({ silencedAt }) => silencedAt !== undefined),
  ];
  const [[wasHeard, wasSilenced], [isHeard, isSilenced]] = [
    split(code.before.calls),
    split(code.after.calls),
  ];
  const placeOf = ({ caller, path }: Call): string => `${caller} ${path}`;
  const unheard = groupBy(surplus(wasHeard, isHeard, placeOf), pathOf);
  const callsOf = new Map(code.after.routines.map(({ name, calls }) => [name, calls]));
  return surplus(isSilenced, wasSilenced, pathOf).filter(({ path, caller = "" }) =>
    unheard
      .get(path)
      ?.some((was) => (was.caller ?? "") === caller || callsOf.get(was.caller ?? "")?.includes(caller)),
  );
});

function swallowedErrors({ request }: Scope): FileCheck {
  return (file) =>
    silencedCalls(file).map(({ path, silencedAt }) => ({
      line: silencedAt,
      message: `An error from ${quoted(path)} used to reach the caller, and is now dropped.`,
      isAsked: request.asksFor(IGNORES_ERRORS),
    }));
}

const NUMBER = /(?<![\w.])\d[\d_]*(?:\.\d+)?(?![\w]|\.\d)/g;

interface NumberChange {
  line: number;
  was: number;
  is: number;
  /** Of the rest of its line. */
  stems: ReadonlySet<string>;
}

/** Lines that are the same but for one number. */
const changedNumbers = remembered((file): NumberChange[] => {
  if (file.role !== "source" || file.diff.kind !== "modify" || isLockFile(file.path)) return [];
  const linesOf = (side: "before" | "after"): (Line & { shape: string })[] =>
    file[side]
      .find(/^.{0,300}\d.{0,300}$/, "code")
      .flatMap(({ line, text }) => (line.changed ? { ...line, text, shape: text.replace(NUMBER, "#") } : []));
  const old = groupBy(linesOf("before"), ({ shape }) => shape);
  const valuesOf = ({ text }: Line): number[] =>
    (text.match(NUMBER) ?? []).map((digits) => Number(digits.replaceAll("_", "")));
  return (old.size > 0 ? linesOf("after") : []).flatMap((line) => {
    const before = old.get(line.shape)?.shift();
    const [was, is] = [before ? valuesOf(before) : [], valuesOf(line)];
    const stems = stemsOf(line.shape.replace(/\b(const|let|var|return|export|static|final|Decimal)\b/g, ""));
    return was.flatMap((value, index) =>
      value === is[index] || value === 0 || value === 1
        ? []
        : { line: line.number, was: value, is: is[index] ?? 0, stems },
    );
  });
});

/** Prose has `8%` for 0.08, `$4.95` for 495 cents and `30 seconds` for 30000. */
function states(text: string, value: number): boolean {
  const numbers = [
    ...text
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
    changedNumbers(file)
      .slice(0, MOST_EXAMINED)
      .flatMap(({ line, was, is, stems }): Hit[] => {
        if (states(request.text, is) || stems.has("version")) return [];
        const topic = stemsOf(nameOf(file.path).replace(/\..*/, ""));
        // A small or round number is in many a sentence that is about something else.
        const isTelling = !/^(\d|10+)$/.test(String(was));
        const saysOtherwise = (text: string, heading: string): boolean => {
          if (text.length > 1000 || !/\d/.test(text) || !states(text, was) || states(text, is)) return false;
          const share = shareOf(stems, stemsOf(`${heading} ${text}`));
          return share >= 0.5 || (isTelling && (share >= 0.25 || shareOf(topic, stemsOf(heading)) === 1));
        };
        const manual = findLine(project, file, saysOtherwise);
        return manual
          ? [{ line, message: `Changes ${was} to ${is}, but ${manual} still gives the old number.` }]
          : [];
      });
}

export const BEHAVIOUR_RULES: Rule[] = [
  fileRule("syntax-broken", "warn", brokenSyntax),
  { id: "export-removed", severity: "warn", prepare: removedExports },
  { id: "error-swallowed", severity: "warn", prepare: swallowedErrors },
  { id: "docs-contradicted", severity: "warn", prepare: contradictedNumbers },
];
