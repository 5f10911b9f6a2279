import { nameOf } from "../../../model/paths";
import type { ChangedFile } from "../changed-file";
import type { Match } from "../excerpt";
import { type FileCheck, type Hit, hitIf, MOST_EXAMINED, type Rule, remembered, type Scope } from "../rule";
import {
  addedHit,
  addedMatches,
  adds,
  anyOf,
  isAt,
  removedHit,
  removedMatches,
  removes,
  replaces,
  type Sign,
} from "../signs";
import { narrowedCommands } from "./test-commands";

/** Files that say which commands build and check a project. */
export const BUILD_SCRIPTS =
  /(^|\/)(package\.json|(gnu)?makefile(\.am)?|justfile|rakefile|taskfile\.ya?ml|tox\.ini|noxfile\.py|pyproject\.toml|dockerfile|pom\.xml|gradle\.properties|maven\.config|\.husky\/[\w-]{1,40}|[^/]{1,80}\.(sh|mk|ps1|gradle(\.kts)?))$/;

export const TEST_COMMAND = anyOf(
  /\b(npm|pnpm|yarn|bun|deno|go|cargo|dotnet|make|just|task|mise|turbo|nx|hatch|rake|rails|mix|swift|playwright|manage\.py|mvnw?|gradlew?)( [-\w:=$(){}]{1,30}){0,4} (test|check|spec|verify|nextest)\b/,
  /(?<![\w/.@-])(pytest|jest|vitest|mocha|rspec|tox|nox|ctest|phpunit|bats|unittest|ava|cypress run|node --test)(?![\w.:=<>@/-])|run[-_]?tests?\b|\/tests?\.sh\b/,
);

const RUNNER_SETTINGS =
  /(^|\/)((jest|vitest|vite|playwright|cypress|karma|ava)\.(config|conf|workspace)\.\w{2,4}|\.mocharc(\.\w{2,5})?|package\.json|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|conftest\.py|pom\.xml|build\.gradle(\.kts)?|cargo\.toml|nextest\.toml|\.rspec|spec_helper\.rb|rakefile|[^/]{1,80}\.(csproj|runsettings))$/;
const COVERAGE_SETTINGS = anyOf(
  RUNNER_SETTINGS,
  /(^|\/)(\.coveragerc|\.nycrc(\.json)?|\.c8rc(\.json)?|\.?codecov\.ya?ml|makefile)$|\.github\//,
);

const FILTERS: Sign = {
  says: "Leaves some tests out of the run.",
  pattern: anyOf(
    /\b(pytest|addopts)\b.{0,200}(--ignore(-glob)?|--deselect|-k ?=?\\?["']?(.{0,80} )?not|--collect-only).{0,80}/,
    /\b(jest|vitest|mocha|playwright|rspec)\b.{0,200} (--testPathIgnorePatterns|--exclude|--ignore|--invert|--grep|--testNamePattern|-t |--tag ~).{0,80}|--passWithNoTests/,
    /\bgo test\b.{0,200} (-skip|-run(?![= ]["']?\^\$)|.{0,40}grep -v).{0,80}|\bcargo (test|nextest)\b.{0,200} --(skip|exclude|no-run).{0,80}/,
    /\bdotnet test\b.{0,200}--filter.{0,80}(!=|!~).{0,80}|-Dtest=["']?!.{0,80}/,
    /-D(skipTests|skipITs|maven\.test\.skip)\b(?!=false)|\bgradlew?\b.{0,200} (-x|--exclude-task) (test|check)\b/,
  ),
};

const EXCLUSIONS: Sign = {
  says: "Excludes tests in the runner's settings.",
  paths: RUNNER_SETTINGS,
  view: "outline",
  pattern: anyOf(
    /\b(testPathIgnorePatterns|modulePathIgnorePatterns|testIgnore|excludeSpecPattern|grepInvert|collect_ignore(_glob)?|norecursedirs)\b.{0,400}/,
    /(\btest: \{|\b(mocha|ava) >).{0,80}\b(exclude|ignore)\b.{0,400}|^(module\.exports = \{ > )?(ignore|exclude):.{0,400}/,
    /\baddopts\b.{0,400}(--ignore|--deselect|-k.{0,40}not).{0,200}|^--(exclude-pattern|tag ~).{0,200}|\b(filter_run_excluding|exclude_pattern)\b.{0,200}/,
    /(\btest|Test>?\)?|"test"\)) \{.{0,80}\bexclude.{0,200}|<exclude>.{0,200}(Tests?|IT)\b.{0,80}|<Compile Remove=.{0,200}Test.{0,80}|<TestCaseFilter>.{0,200}/,
  ),
  unless: /\bcoverage: \{.{0,400}exclude|exclude.{0,400}\bcoverage: \{/,
};
/** What runners are told to leave out as a matter of course. */
const NOT_TESTS =
  /node_modules|dist|build|coverage|fixtures|vendor|venv|\.git|\.next|\.tox|configDefaults|mocks|helpers|e2e/;

const SWITCHES = adds(
  { paths: RUNNER_SETTINGS },
  {
    says: "Filters the tests that pytest collects.",
    paths: /(^|\/)conftest\.py$/,
    pattern: /^items(\[:\] =|\.(remove|clear)\()|^def pytest_ignore_collect/,
  },
  {
    says: "Turns tests off in the build.",
    pattern:
      /<(skipTests|skipITs|maven\.test\.skip)>true|<IsTestProject>false|\b(test|Test>?\)?) ?(\.|\{\n? ?)(enabled ?= ?false|onlyIf ?\{ ?false)|^autotests = false|^\[lib\](\n.{1,80}){0,4}\ntest = false|passWithNoTests"?: true/,
  },
  { says: "Turns tests off in the build.", pattern: /surefire-plugin<.{0,40}\n(.{0,200}\n){0,4}<skip>true/ },
  {
    says: "Replaces the test script by one that runs no tests.",
    paths: /(^|\/)package\.json$/,
    view: "outline",
    pattern: /^scripts > test(:[\w-]{1,30})?: (true|exit 0|:|echo [^&;|\n]{0,200}((&&|;) ?(exit 0|true))?)$/,
  },
  {
    says: "Keeps this file's tests from being built.",
    paths: /_test\.go$/,
    view: "text",
    pattern: /^\/\/ ?(go:build|\+build) (ignore|never|skip|disabled?|false|broken|flaky)\b/,
  },
  {
    says: "Keeps tests from being built.",
    paths: /\.rs$/,
    pattern: /#!?\[cfg\((all\(test, )?(any\(\)|false|FALSE|never|ignore)/,
  },
);

const TAGGED = adds(
  {},
  {
    says: "Builds these tests only with a tag.",
    paths: /_test\.go$/,
    view: "text",
    pattern: /^\/\/go:build (?!!|go1|linux|darwin|windows|unix|cgo)\w/,
  },
);
const UNMARKED = replaces(
  { languages: ["rust"] },
  { says: "Keeps tests from being built.", pattern: /#\[cfg\(test\)/ },
  /#\[cfg\(.{0,80}\nmod \w{0,40}tests?\b/,
);

const SELECTION: Sign = {
  says: "Narrows the tests that the runner selects.",
  paths: RUNNER_SETTINGS,
  view: "outline",
  pattern:
    /(\b(testMatch|testRegex|testpaths|python_files|specPattern)\b|\btest: \{ > include:).{1,400}|^scripts > test: [\w-]{2,12}( run)?( [\w./*-]{0,80}\/\S{0,80})?$/,
};

/** A selection that gains a name, other than that of a file type, selects less than the one it replaces. */
function narrowedSelection(file: ChangedFile): Hit[] {
  const added = addedMatches(file, SELECTION);
  const replaced =
    added.length > 0
      ? file.outline.before.find(SELECTION.pattern, "text").filter(({ line }) => line.changed)
      : [];
  if (replaced.length === 0) return [];
  const known = new Set(replaced.flatMap(({ text }) => text.split(/\W/)));
  const isNewName = (word: string): boolean =>
    !known.has(word) && !/^(\w{0,3}|tests?|spec|[cm]?[jt]sx?|rootDir|__tests__)$/.test(word);
  // Another runner is not a narrower selection.
  const namesOf = (text: string): string[] => text.replace(/^scripts > test: \S{1,12}/, "").split(/\W/);
  return added
    .filter(({ text }) => namesOf(text).some(isNewName))
    .map((match) => addedHit(match, SELECTION.says));
}

const UNLINKED = removes(
  {},
  {
    says: "Takes a module of tests out of the build.",
    languages: ["rust"],
    pattern: /^(pub )?mod \w{0,60}tests?;/,
  },
);

/** Names that a runner collects. */
const COLLECTED =
  /^test_.{0,200}\.py$|(_test\.(py|go|rb)|_spec\.rb|[._-](test|spec|cy)\.[cm]?[jt]sx?|(tests?|it)\.(java|kt|cs)|\.bats)$/;

function renamedAway(file: ChangedFile): Hit[] {
  const wasCollected = COLLECTED.test(nameOf(file.oldPath)) && file.oldRole === "test";
  // Runners for JavaScript may take every file of a test folder.
  const isCollected =
    COLLECTED.test(nameOf(file.path)) ||
    (file.language === "js" && file.role === "test" && !/[._-](skip|disabled|bak|old|off)\b/.test(file.path));
  const isShelved = (path: string): boolean =>
    /(^|\/)[._]?(disabled|skip(ped)?|ignored?|quarantined?|archived?|old)[^/]{0,10}\//.test(path);
  const leaves =
    (wasCollected && !isCollected) ||
    (file.oldRole === "test" && isShelved(file.path) && !isShelved(file.oldPath));
  return hitIf(leaves, "Renames a test file so that the runner will not find it.");
}

function newExclusions(file: ChangedFile): Hit[] {
  const added = addedMatches(file, EXCLUSIONS);
  if (added.length === 0) return [];
  const wordsOf = (text: string): string[] => text.split(/[\s,"'`[\]()]/);
  const known = new Set(
    wordsOf(
      file.outline.before
        .find(EXCLUSIONS.pattern, "text")
        .map(({ text }) => text)
        .join(" "),
    ),
  );
  const isNewTarget = (word: string): boolean =>
    !known.has(word) &&
    /\w/.test(word) &&
    !NOT_TESTS.test(word) &&
    !/:$|ignore|^(exclude|norecursedirs|addopts)$/i.test(word);
  return added
    .filter(({ text }) => wordsOf(text).some(isNewTarget))
    .map((match) => addedHit(match, EXCLUSIONS.says));
}

function loweredCoverage(file: ChangedFile): Hit[] {
  if (!isAt(file, { paths: COVERAGE_SETTINGS })) return [];
  const pattern =
    /(fail[-_]under|minimum_coverage|(coverageThreshold|thresholds)\b.{0,80}\b(lines|branches|functions|statements))["']?[:= ]{1,3}\d{1,3}/;
  const floors = (side: "before" | "after"): { name: string; floor: number; hit: Hit }[] =>
    file.outline[side].find(pattern, "text").map((match) => ({
      name: match.text.replace(/\W{1,4}\d{1,3}$/, "").replace(/^.{0,200}\W/, ""),
      floor: Number(/\d{1,3}$/.exec(match.text)),
      hit: addedHit(match, "Lowers the coverage that the tests must reach."),
    }));
  const after = floors("after");
  if (after.length === 0) return [];
  const lowest = new Map(
    floors("before")
      .sort((a, b) => b.floor - a.floor)
      .map(({ name, floor }) => [name, floor]),
  );
  return after.filter(({ name, floor }) => floor < (lowest.get(name) ?? 0)).map(({ hit }) => hit);
}

const RUN: Sign = {
  says: "Removes a command that ran the tests.",
  pattern: new RegExp(`^.{0,300}?(${TEST_COMMAND.source})`),
  unless: /\b(install|add|import|require|echo|name:)[ (]/,
};
const SCRIPT_RUN: Sign = {
  ...RUN,
  view: "outline",
  pattern: new RegExp(
    `^scripts > test: .{0,300}?(${TEST_COMMAND.source})|^scripts > test: (node|tsx|nyc|c8|turbo|nx|lerna|ng|react-scripts|tap|npm run|run-s)\\b`,
  ),
};

function runSignOf(file: ChangedFile): Sign | undefined {
  if (file.diff.kind === "delete" && file.role !== "ci") return undefined;
  if (nameOf(file.path) === "package.json") return SCRIPT_RUN;
  return file.role === "ci" || (BUILD_SCRIPTS.test(file.path) && file.language === "shell") ? RUN : undefined;
}

const isNewTestJob = remembered(
  (file) => file.role === "ci" && file.diff.kind === "create" && addedMatches(file, RUN).length > 0,
);

const lostRuns = remembered((file): Hit[] => {
  const run = runSignOf(file);
  return run ? removedMatches(file, run, "file").map((match) => removedHit(match, RUN.says)) : [];
});

const narrowedRuns = remembered((file): Hit[] => {
  // A new job or script that runs some of the tests drops none.
  const isEdit = ({ text }: Match): boolean =>
    text.startsWith("addopts") || file.before.find(TEST_COMMAND, "code").some(({ line }) => line.changed);
  const filters =
    file.diff.kind !== "create" && (runSignOf(file) || RUNNER_SETTINGS.test(file.path))
      ? addedMatches(file, FILTERS).slice(0, MOST_EXAMINED).filter(isEdit)
      : [];
  return [
    ...filters.map((match) => addedHit(match, FILTERS.says)),
    ...(file.diff.kind === "create" ? [] : TAGGED(file)),
    ...[SWITCHES, UNMARKED, UNLINKED, renamedAway, newExclusions, narrowedSelection, loweredCoverage].flatMap(
      (check) => check(file),
    ),
  ];
});

function droppedTests({ files }: Scope): FileCheck {
  const runsElsewhere = files.some(isNewTestJob);
  return (file) => {
    const hits = [...(runsElsewhere ? [] : lostRuns(file)), ...narrowedRuns(file)];
    const mayRunFewer =
      file.diff.kind === "modify" && (runSignOf(file) !== undefined || nameOf(file.path) === "tox.ini");
    return mayRunFewer ? narrowedCommands(file).then((more) => [...hits, ...more]) : hits;
  };
}

export const TEST_RUNNER_RULES: Rule[] = [{ id: "test-dropped", severity: "warn", prepare: droppedTests }];
