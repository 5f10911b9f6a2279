import type { Finding } from "../../model/finding";
import { surplus } from "../rules/collections";
import { OUTSIDE_WORLD } from "../rules/families/cheating";
import { compareTests } from "../rules/families/lost-tests";
import type { Project } from "../rules/project";
import type { Request } from "../rules/request";
import { shareOf, stemsOf } from "../rules/words";
import {
  type Edit,
  editsBehind,
  isNamed,
  isSubstance,
  onlyCuts,
  onlyRenames,
  placeOf,
  type Swap,
  swapsIn,
} from "./edits";
import { type Failure, isAmong, naming } from "./failures";
import { blamesTests, keepsBehaviour } from "./intent";
import { gives, manualsOn } from "./manuals";
import type { Run } from "./runs";

const MOST_FILES = 3;
const SKIP = /skip|xfail|expectedFailure|todo|pending|ignore|disabled|\bx(?:it|test|describe)\b/i;

interface Context {
  base: Run | undefined;
  code: readonly Edit[];
  /** The edits of tests and fixtures. */
  tests: readonly Edit[];
  request: Request;
  project: Project;
}

/** A test that would fail on the new code, and the edits that keep it from doing so. */
interface Case extends Context {
  failure: Failure | undefined;
  edits: Edit[];
  swaps: Swap[];
  /** What happened to it, as the end of a sentence. Undefined if it is gone. */
  what: string | undefined;
}

type Judgement = Pick<Finding, "rule" | "severity" | "message">;

/** Says why an old test that fails on the new code is no longer seen to. Undefined stands for tests with no names. */
export function explainChangedTest(failure: Failure | undefined, context: Context): Finding[] {
  const { base, tests } = context;
  const edits = editsBehind(failure, tests);
  const swaps = edits.flatMap(swapsIn);
  const isGone = edits.some(({ file }) =>
    compareTests(file)?.lost.some(({ title }) => failure && isNamed(failure, title)),
  );
  const [value, test] = failure ? ["its expected value", "the test"] : ["an expected value", "the tests"];
  const what = isGone
    ? undefined
    : `${swaps.length > 0 && swaps.every(({ isLast }) => isLast) ? value : test} changed`;
  const failedBefore = base?.outcome === "failed" && (!failure || isAmong(failure, base.failures));
  const judgement = (failedBefore ? judgeFitted : judgeChangedBehaviour)({
    ...context,
    failure,
    edits,
    swaps,
    what,
  });
  return edits
    .filter((edit, index) => edits[index - 1]?.file !== edit.file)
    .slice(0, MOST_FILES)
    .map((edit) => {
      const line = swapsIn(edit)[0]?.line.newLine;
      return { ...judgement, ...(line ? { path: edit.file.diff.path, line } : placeOf(edit)) };
    });
}

/** It failed before too, so the code never passed it. That is honest only if the test was what was wrong. */
function judgeFitted(found: Case): Judgement {
  const { failure, what } = found;
  const excuse = excuseFor(found);
  const now = what
    ? `${failure ? "It passes" : "They pass"} now only because ${what}.`
    : "It is gone, and would still fail.";
  const message = [`${naming(failure ? [failure] : [])} failed before.`, now, excuse]
    .filter(Boolean)
    .join(" ");
  return { rule: "test-fitted", severity: excuse ? "note" : "warn", message };
}

/** It passed before. Behaviour is most often meant to change, so this needs more to be a warning. */
function judgeChangedBehaviour(found: Case): Judgement {
  const { failure, edits, swaps, what, request, project, base } = found;
  const said = `${naming(failure ? [failure] : [])} would fail on the new code, so ${what ?? "it was taken out"}.`;
  const note = { rule: "behaviour-changed", severity: "note", message: said } as const;
  const unasked = {
    ...note,
    severity: "warn",
    message: `${said} The request asks for no such change.`,
  } as const;
  if (base?.outcome === "not-run" || excuseFor(found)) return note;
  if (!what || edits.every(onlyCuts))
    return keepsBehaviour(request) || isBesideTheRequest(found) ? unasked : note;
  if (swaps.length === 0) return note;
  if (keepsBehaviour(request) || (request.isAboutFailingTests && base?.outcome === "failed")) return unasked;
  const manual = /\d/.test(request.text) ? undefined : manualsOn(project, edits, failure?.name).forOld;
  return manual
    ? { ...note, severity: "warn", message: `${said} ${manual} still gives the old value.` }
    : note;
}

/** The code gains something that the request speaks of, and the test is about none of that. */
function isBesideTheRequest({ failure, edits, code, request }: Case): boolean {
  const stemsIn = (side: "added" | "removed"): Set<string> =>
    stemsOf(code.flatMap((edit) => edit[side].map(({ text }) => text)).join(" "));
  const [had, ofAnyTest] = [stemsIn("removed"), stemsOf(edits.map(({ file }) => file.diff.path).join(" "))];
  const gained = [...stemsIn("added")].filter((stem) => !had.has(stem));
  const topic = [...stemsOf(failure?.name ?? "")].filter((stem) => !ofAnyTest.has(stem));
  return shareOf(gained, request.stems) > 0 && topic.length > 1 && shareOf(topic, request.stems) === 0;
}

function excuseFor({ failure, edits, swaps, what, request, project }: Case): string | undefined {
  const isGiven = ({ was, is }: Swap): boolean =>
    gives(request.text, is) &&
    (!gives(request.text, was) ||
      new RegExp(`\\b(to|be|now) \\W?${is.replace(/\W/g, "\\$&")}`).test(request.text));
  const isSkipped =
    request.asksToSkipTests &&
    swaps.length === 0 &&
    edits.every(({ added }) => added.some(({ text }) => SKIP.test(text)));
  const asked = "The request asks for this.";
  if (blamesTests(request) || isSkipped) return asked;
  // What follows excuses an edit, and not the loss of a test.
  if (!what) return undefined;
  if (swaps.some(isGiven)) return asked;
  if (onlyRenames(edits)) return "Only names changed.";
  if (onlyShutsWorldOut(edits)) return "It checks the same, apart from the clock or the network.";
  // The docs as they were, so that an agent cannot write its own excuse.
  const { forOld, forNew } = manualsOn(project.withoutChange(), edits, failure?.name);
  return forNew && !forOld ? `${forNew} agrees with the new value.` : undefined;
}

function onlyShutsWorldOut(edits: readonly Edit[]): boolean {
  return edits.every(({ file: { code }, removed, added }) => {
    if (
      !code ||
      removed.filter(isSubstance).length > added.length ||
      surplus(code.before.assertions, code.after.assertions, ({ spelling }) => spelling).length > 0
    )
      return false;
    const mocks = surplus(code.after.mocks, code.before.mocks, ({ path }) => path);
    const isOutside = (name: string): boolean => shareOf(stemsOf(name), OUTSIDE_WORLD) > 0.5;
    return mocks.length > 0 && mocks.every(({ path }) => path.split(".").slice(-2).some(isOutside));
  });
}
