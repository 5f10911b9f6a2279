import { shorten } from "../../model/text";
import type { Dialect } from "../adapters/tool-kinds";
import { calledBy } from "./called-scripts";
import { allows, type CommandRules, forbids, NO_RULES, ruleFor } from "./command-rules";
import { destructionBy } from "./destruction";
import { exfiltrationBy, givesCredentials } from "./exfiltration";
import { hiddenFilesGivenTo } from "./hidden-files";
import { deny, doubt, type Invocation, type Objection, type Surroundings, shellPath } from "./invocation";
import { lastingEffectOf } from "./lasting";
import { PastLimit, ScriptReader } from "./read-script";
import { Scope } from "./scope";
import { strayWriteBy, tamperingBy } from "./tampering";
import { unseenCodeIn } from "./unseen-code";

const MOST_ASKED_AT_ONCE = 5;
const LONGEST_QUOTED = 120;

/**
 * The worst objection to a command line, or undefined for an everyday one. It catches a careless or misled
 * agent. What a program does once started is not seen, unless it is a shell script, a package's or a recipe.
 */
export async function classifyCommand(
  command: string,
  dialect: Dialect,
  native: Surroundings,
  rules: CommandRules = NO_RULES,
): Promise<Objection | undefined> {
  const around = inShellPaths(native);
  const reader = new ScriptReader();
  try {
    await reader.read(command, dialect, Scope.initial(around));
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    // What was not read could be anything.
    return { level: "deny", what: `${error.message}, which is past the limit for screening. Split it up` };
  }
  const direct = reader.invocations;
  const all = [...direct, ...(await calledBy(direct, around))];
  const isAllowed = (each: Invocation): boolean =>
    rules.allowed.some((rule) => allows(rule, each, around.home));
  const objections = [
    ...rules.forbidden.flatMap(({ pattern, by }) =>
      all.some((each) => forbids(pattern, each, around.home))
        ? deny(`runs "${pattern}", which ${by} forbids`)
        : [],
    ),
    ...direct.flatMap((each) => hiddenFilesGivenTo(each, rules.hidden)),
    ...harmBy(direct, around, /_proxy=/i.test(command), isAllowed),
    ...(reader.isWhole ? [] : doubt("could not be parsed in full")),
  ];
  return (
    objections.find(({ level }) => level === "deny") ??
    questionAbout(all, direct.length, around, isAllowed) ??
    // A doubt is mostly about files, which a shadow holds.
    (around.shadow ? undefined : objections[0])
  );
}

function harmBy(
  invocations: readonly Invocation[],
  around: Surroundings,
  setsProxy: boolean,
  isAllowed: (invocation: Invocation) => boolean,
): Objection[] {
  const firstWithCredentials = invocations.findIndex(givesCredentials);
  return invocations.flatMap((invocation, at) =>
    [
      ...destructionBy(invocation, around),
      ...(around.shadow ? strayWriteBy(invocation, around) : tamperingBy(invocation, around)),
      ...exfiltrationBy(
        invocation,
        firstWithCredentials !== -1 && firstWithCredentials < at,
        around,
        setsProxy,
      ),
      ...unseenCodeIn(invocation),
    ].filter(({ level }) => level === "deny" || !isAllowed(invocation)),
  );
}

/** One question for the whole line. Those from `firstCalled` on are not in its text, so they are quoted. */
function questionAbout(
  invocations: readonly Invocation[],
  firstCalled: number,
  around: Surroundings,
  isAllowed: (invocation: Invocation) => boolean,
): Objection | undefined {
  const found = invocations.flatMap((invocation, at) => {
    const effect = lastingEffectOf(invocation, () => invocations.slice(0, at), around);
    if (!effect || isAllowed(invocation)) return [];
    const spelled = [invocation.program, ...invocation.args].join(" ").replace(/\0(\w*\0)?/g, "…");
    const what = at < firstCalled ? effect : `${effect} (${shorten(spelled, LONGEST_QUOTED)})`;
    return [{ what, rule: ruleFor(invocation) }];
  });
  if (found.length === 0) return undefined;
  const effects = [...new Set(found.map(({ what }) => what))];
  const more = effects.length > MOST_ASKED_AT_ONCE ? ["more"] : [];
  const rules = found.map(({ rule }) => rule);
  return {
    level: "ask",
    what: [...effects.slice(0, MOST_ASKED_AT_ONCE), ...more].join(", and "),
    rules: rules.every((rule) => rule !== undefined) ? [...new Set(rules)] : [],
  };
}

function inShellPaths({ shadow, ...paths }: Surroundings): Surroundings {
  return {
    root: shellPath(paths.root),
    cwd: shellPath(paths.cwd),
    home: shellPath(paths.home),
    temp: shellPath(paths.temp),
    stateFolder: shellPath(paths.stateFolder),
    installation: shellPath(paths.installation),
    shadow: shadow && { ...shadow, folder: shellPath(shadow.folder), of: shellPath(shadow.of) },
  };
}
