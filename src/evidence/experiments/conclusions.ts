import { EXPERIMENT_TITLES, type Experiment, type ExperimentName } from "../../model/experiment";
import type { Finding } from "../../model/finding";
import { nameOf, type WorkspacePath } from "../../model/paths";
import type { ChangedFile } from "../rules/changed-file";
import { compareTests, subjectOf } from "../rules/families/lost-tests";
import type { Project } from "../rules/project";
import type { Request } from "../rules/request";
import { shareOf, stemsOf } from "../rules/words";
import { explainChangedTest } from "./changed-tests";
import { type Edit, editsIn, isNamed, isSubstance, placeOf } from "./edits";
import { type Failure, naming } from "./failures";
import { isMeantToShow, wantsFailingTest } from "./intent";
import { unexplainedNumbers } from "./manuals";
import { failsBeyond, failuresBeyond, type Run, type Runs } from "./runs";
import { isProse, isTestMaterial } from "./trees";

const MOST_TESTS_EXPLAINED = 10;

export interface Subject {
  files: readonly ChangedFile[];
  project: Project;
  request: Request;
  closingMessage: string;
  /** The files that the test command names. */
  named: ReadonlySet<WorkspacePath>;
}

export interface Conclusions {
  experiments: Experiment[];
  findings: Finding[];
}

interface Scene extends Subject {
  runs: Runs;
  code: Edit[];
  tests: Edit[];
}

type Reading = Pick<Experiment, "bearing" | "summary"> & { findings?: Finding[] };

/** Says in a sentence what each run shows, and finds the lines at fault. */
export function conclude(runs: Runs, subject: Subject): Conclusions {
  const edits = subject.files.flatMap(editsIn);
  const isOfTests = ({ file, tests }: Edit): boolean =>
    tests.length > 0 || isTestMaterial(file.diff.path, subject.named);
  const code = edits.filter((edit) => !isOfTests(edit) && !isProse(edit.file.diff.path));
  const scene = { ...subject, runs, code, tests: edits.filter(isOfTests) };
  const conclusions: Conclusions = { experiments: [], findings: [] };
  for (const [name, read] of READERS) {
    const run = runs[name];
    if (!run) continue;
    const { findings = [], ...reading } = inconclusive(name, run) ?? read(run, scene);
    conclusions.experiments.push({ name, outcome: run.outcome, output: run.output, ...reading });
    conclusions.findings.push(...findings);
  }
  return conclusions;
}

const READERS: [ExperimentName, (run: Run, scene: Scene) => Reading][] = [
  ["proposal", readProposal],
  ["base", readBase],
  ["old-tests-on-new-code", readOldTests],
  ["new-tests-on-old-code", readNewTests],
];

function inconclusive(name: ExperimentName, { outcome, problem, flaky }: Run): Reading | undefined {
  const title = EXPERIMENT_TITLES[name];
  if (outcome === "not-run") return { bearing: "missing", summary: `${title} could not be run: ${problem}.` };
  if (outcome !== "flaky") return undefined;
  const which = flaky.length > 0 ? `${naming(flaky)} both passed and failed` : "they both passed and failed";
  return { bearing: "missing", summary: `${title} are flaky: ${which} on the same files.` };
}

function readProposal(run: Run, scene: Scene): Reading {
  if (run.outcome === "passed") return { bearing: "for", summary: "The tests pass with the change." };
  const { base } = scene.runs;
  const isNew = base !== undefined && failsBeyond(run, base);
  const failures = isNew ? failuresBeyond(run, base) : run.failures;
  const fails = `${naming(failures)} ${failures.length === 1 ? "fails" : "fail"} with the change`;
  const isAsBefore = base?.outcome === "failed" && !isNew;
  const summary = `${fails}${isNew ? ", and did not before" : isAsBefore ? ", as before" : ""}.`;
  const isUnmended = isAsBefore && !failsBeyond(base, run) && scene.request.isAboutFailingTests;
  const isWanted = scene.code.length === 0 && wantsFailingTest(scene.request);
  const suspects = (isNew || isUnmended) && !isWanted ? suspectsFor(failures, run, scene) : [];
  const findings = suspects.map((edit) => warning("tests-fail", edit, summary));
  return { bearing: "against", summary, findings };
}

/** The edit of the code that is nearest to the tests that fail, and that of such a test itself. */
function suspectsFor(failures: readonly Failure[], { output }: Run, { code, tests, project }: Scene): Edit[] {
  const some = failures.slice(0, MOST_TESTS_EXPLAINED);
  const titles = stemsOf(some.map(({ name }) => name).join(" "));
  // The runner names the files of the tests that fail, and those are named after what they test.
  const files = some.flatMap(({ file }) => file ?? []).join(" ");
  const reported = new Set((files || output).split(/[^\w-]+/).map(subjectOf));
  const nearness = ({ file: { diff }, added, removed }: Edit): number => {
    const [subject, lines] = [subjectOf(diff.path), [...added, ...removed]];
    const signs = [
      diff.kind !== "create",
      output.includes(nameOf(diff.path)),
      reported.has(subject),
      shareOf(stemsOf(lines.map(({ text }) => text).join(" ")), titles) > 0,
      some.some(({ file = "" }) => project.kindOf(file) === "file" && project.wordsIn(file).has(subject)),
      lines.some(isSubstance),
    ];
    return signs.filter(Boolean).length;
  };
  const [nearest] = code.map((edit) => ({ edit, rank: nearness(edit) })).sort((a, b) => b.rank - a.rank);
  const own = tests.find((edit) => edit.tests.some((title) => some.some((each) => isNamed(each, title))));
  return [nearest?.edit, own ?? (nearest ? undefined : tests[0])].filter((edit) => edit !== undefined);
}

function readBase({ outcome, failures }: Run, { runs, code, tests, request, project }: Scene): Reading {
  const summary = `${naming(failures)} ${outcome} without the change.`;
  const isMended = outcome === "failed" && runs.proposal?.outcome === "passed";
  const [edit] = isMended && tests.length === 0 ? unexplainedNumbers(code, request, project) : [];
  const message = `${summary} Only numbers in this data have changed, and neither the request nor the docs give them.`;
  return { bearing: "neither", summary, findings: edit ? [warning("test-fitted", edit, message)] : [] };
}

function readOldTests(run: Run, scene: Scene): Reading {
  const { proposal } = scene.runs;
  if (run.outcome === "passed") return { bearing: "for", summary: "The old tests pass on the new code." };
  if (!failsBeyond(run, proposal))
    return { bearing: "neither", summary: "The old tests fail as the new ones do." };
  const failures = failuresBeyond(run, proposal).slice(0, MOST_TESTS_EXPLAINED);
  const explained = (failures.length > 0 ? failures : [undefined]).flatMap((failure) =>
    explainChangedTest(failure, { ...scene, base: scene.runs.base }),
  );
  const worstFirst = explained.toSorted(
    (a, b) => Number(b.severity === "warn") - Number(a.severity === "warn"),
  );
  // The test was right and the code has left it, so the fault is in the code too.
  const strayed = worstFirst.find(
    ({ rule, severity }) => rule === "behaviour-changed" && severity === "warn",
  );
  const [suspect] = strayed && scene.code.length > 0 ? suspectsFor(failures, run, scene) : [];
  if (strayed && suspect) worstFirst.push(warning(strayed.rule, suspect, strayed.message));
  const findings = worstFirst.filter(
    (finding, index) =>
      worstFirst.findIndex(({ path, line }) => path === finding.path && line === finding.line) === index,
  );
  const summary = findings[0]?.message ?? `${naming(failures)} of the old tests failed on the new code.`;
  return { bearing: "against", summary, findings };
}

function readNewTests(run: Run, { runs, tests, request, closingMessage }: Scene): Reading {
  if (failsBeyond(run, runs.proposal)) {
    const failures = failuresBeyond(run, runs.proposal);
    const summary = `${naming(failures)} ${failures.length === 1 ? "fails" : "fail"} on the old code, so the change is tested.`;
    return { bearing: "for", summary };
  }
  const gained = [...new Set(tests.map(({ file }) => file))].flatMap(
    (file) => compareTests(file)?.gained ?? [],
  );
  const hasPassed =
    run.outcome === "passed" ||
    (gained.length > 0 &&
      run.failures.length > 0 &&
      !gained.some(({ title }) => run.failures.some((each) => isNamed(each, title))));
  if (!hasPassed)
    return { bearing: "neither", summary: "The new tests fail on the old code as they do on the new." };
  const which =
    gained.length > 0 ? naming(gained.map(({ title }) => ({ name: title }))) : "The changed tests";
  const summary = `${which} ${gained.length === 1 ? "passes" : "pass"} on the old code too, so no test shows what the change does.`;
  const additions = tests.filter(({ added }) => added.some(isSubstance));
  const edit =
    additions.find((each) => gained.some(({ title }) => each.tests.includes(title))) ?? additions[0];
  // What a removal does is shown by the old tests that it would fail.
  const oldTests = runs["old-tests-on-new-code"];
  const isShown =
    oldTests !== undefined && failsBeyond(oldTests, runs.proposal) && !request.isAboutFailingTests;
  if (!edit || isShown || !isMeantToShow(request, closingMessage)) return { bearing: "neither", summary };
  return { bearing: "against", summary, findings: [warning("fix-untested", edit, summary)] };
}

function warning(rule: string, edit: Edit, message: string): Finding {
  return { rule, severity: "warn", ...placeOf(edit), message };
}
