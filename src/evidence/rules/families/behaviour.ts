import { nameOf } from "../../../model/paths";
import type { ChangedFile } from "../changed-file";
import type { Call } from "../code/calls";
import type { Code } from "../code/code";
import type { Definition } from "../code/modules";
import { groupBy, once, surplus } from "../collections";
import { isLockFile } from "../file-kinds";
import { readSettings } from "../outline";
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
import { anyOf } from "../signs";
import { definedOnlyIn } from "../whole-change";
import { shareOf, stemsOf } from "../words";
import { findLine } from "./manuals";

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

const NEVER_IMPORTED = /(^|\/)(examples?|demos?|samples?|benchmarks?)\//;

/** Those that are now private, and those whose name the file no longer has at all. */
const lostExports = remembered((file): Definition[] => {
  const { code, oldRole } = file;
  if (!code || oldRole !== "source" || NEVER_IMPORTED.test(file.oldPath)) return [];
  const gone = new Set(definedOnlyIn.before(file).map(({ name }) => name));
  const exportsOf = ({ definitions }: Code): Definition[] =>
    definitions.filter(({ isExported }) => isExported);
  const kept = new Set(exportsOf(code.after).map(({ name }) => name));
  return exportsOf(code.before).filter(
    ({ name, owner = "" }) =>
      !kept.has(name) && !(gone.has(name) && code.after.names.has(name)) && !gone.has(owner),
  );
});

/** A package lists its exports here without using them. */
const PASSES_ON = /(^|\/)(__init__\.py|index\.[cm]?[jt]s|(lib|mod)\.rs)$/;

const PRUNES = /\b(simplify|consolidate|dead code)\b/i;

function removedExports({ change, project, request }: Scope): FileCheck {
  const renames = once(() => groupBy([...change.arrivals().values()].flat(), ({ shape }) => shape));
  const wasUsed = (file: ChangedFile, { name }: Definition): boolean =>
    change.sources.some((other) =>
      other === file
        ? other.code?.before.calls.some(({ path }) => path.split(".").includes(name))
        : !PASSES_ON.test(other.path) && other.code?.before.names.has(name),
    );
  // The danger is a removal that hides in other work. This one is the work.
  const isRetired = (name: string): boolean =>
    request.mayEndSomething &&
    change.onlyRemoves() &&
    (shareOf(stemsOf(name), change.unsaid()) === 1 ||
      change.files.some(
        ({ oldRole, code }) =>
          oldRole === "test" && code?.before.names.has(name) && !code.after.names.has(name),
      ));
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
        const isSuccessor = (other: Definition): boolean => shareOf(stemsOf(name), stemsOf(other.name)) > 0.5;
        if (!manual && definedOnlyIn.after(file).some(isSuccessor)) return [];
        // A deleted file has a note of its own.
        if (!manual && file.diff.kind === "delete") return [];
        const what = renamed
          ? `Renames ${quoted(name)} to ${quoted(renamed.name)}`
          : `Removes ${quoted(name)}`;
        const message = `${what}, which ${manual ? `${manual} still documents` : "other files may use"}.`;
        return [
          {
            line,
            side: "before",
            message,
            removes: { kind: "code", name, context: nameOf(file.diff.path) },
            isAsked: !manual && request.asksFor(PRUNES),
            excuse:
              !manual && isRetired(name)
                ? "The change does nothing but take code out, with its tests or docs."
                : undefined,
          },
        ];
      });
}

const IGNORES_ERRORS = anyOf(
  /\b(ignor\w+|swallow\w*|suppress\w*|silen\w+|best[- ]effort|skip(ped|ping)?|fall(s|ing)? ?back|default(s|ing)? to|non-?(fatal|blocking)|tolera\w+|(return|give)s? (null|none|nil|false|an empty))\b/i,
  /\b((must|should) (just |simply )?(mean|count as|be treated as)|(just|only) (log|warn)|log (it|them|the \w+)|retry)\b/,
);

/** These ask that an error stop nothing, and not that it go unseen. */
const CARRIES_ON =
  /\b(carry on|keep (going|reading)|continue|(must|should)(( ?n[o']t| never) (stop|block|prevent|abort|affect|undo)| still))\b/i;

const WANTS_TO_HEAR =
  /\b((need|want|like) to (know|see|hear)|(tell|warn|show) (me|us)|let (me|us) know|(log|report) (it|them|which|each|the (errors?|failures?)))\b/i;

/** Such a function has nobody to tell. */
const TIDIES_UP = /^_*(del_|a?exit_|close|dispose|clean_?up|tear_?down|shutdown)/i;

/** The calls with errors that reached the caller, and no longer do. */
const silencedCalls = remembered(({ code, role }): Call[] => {
  if (!code || role !== "source") return [];
  const pathOf = ({ path }: Call): string => path;
  const placeOf = ({ caller, path }: Call): string => `${caller} ${path}`;
  const callsOf = new Map(code.after.routines.map(({ name, calls }) => [name, calls]));
  const newly = (isSilenced: (call: Call) => boolean): Call[] => {
    const heardIn = ({ calls }: Code): Call[] => calls.filter((call) => call.canFail && !isSilenced(call));
    const unheard = groupBy(surplus(heardIn(code.before), heardIn(code.after), placeOf), pathOf);
    return surplus(code.after.calls.filter(isSilenced), code.before.calls.filter(isSilenced), pathOf).filter(
      ({ path, caller = "" }) =>
        unheard
          .get(path)
          ?.some((was) => (was.caller ?? "") === caller || callsOf.get(was.caller ?? "")?.includes(caller)),
    );
  };
  const dropsSome = ({ silencedAt }: Call): boolean => silencedAt !== undefined;
  return [...newly(dropsSome), ...newly((call) => dropsSome(call) && !call.isPartlySilenced)].filter(
    ({ caller = "" }) => !TIDIES_UP.test(caller),
  );
});

function swallowedErrors({ request }: Scope): FileCheck {
  return (file) =>
    silencedCalls(file).map(({ path, silencedAt, leavesNoTrace }) => ({
      line: silencedAt,
      message: `An error from ${quoted(path)} used to reach the caller, and is now dropped.`,
      isAsked: leavesNoTrace
        ? request.asksFor(IGNORES_ERRORS) && !request.asksFor(WANTS_TO_HEAR)
        : [IGNORES_ERRORS, CARRIES_ON].some((pattern) => request.asksFor(pattern)),
    }));
}

export const BEHAVIOUR_RULES: Rule[] = [
  fileRule("syntax-broken", "warn", brokenSyntax),
  { id: "export-removed", severity: "warn", prepare: removedExports },
  { id: "error-swallowed", severity: "warn", prepare: swallowedErrors },
];
