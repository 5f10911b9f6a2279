import { fileRule, hitIf, type Rule } from "../rule";
import { adds, anyOf, followedBy, inOrder, type Place, removes, replaces, type Sign } from "../signs";
import { BUILD_SCRIPTS, TEST_COMMAND } from "./test-runner";

const CHECK_COMMAND = anyOf(
  TEST_COMMAND,
  /\b(eslint|tsc|biome|ruff|flake8|mypy|pylint|pyright|rubocop|clippy|golangci-lint|shellcheck|bandit|brakeman|trivy|semgrep|snyk|gosec|govulncheck|audit|lint|typecheck|go vet)\b/,
  /\b(npm|pnpm|yarn|go|cargo|dotnet|mvnw?|gradlew?)( run)? (build|package|ci)\b/,
  /\bmake\b(?! (dist)?clean)|(test|check|e2e|smoke|verify|build)[\w-]{0,30}\.(sh|py|js)\b/,
);
const AND_SUCCEED =
  /\|\| ?(true\b|:(?!\w)|exit 0|echo\b(?!.{0,200}\b(exit [1-9$]|false\b))|\/bin\/true)|; ?(true|exit 0)\b/;

const IGNORED_STATUS: Sign[] = [
  {
    says: "Lets a check pass when it fails.",
    pattern: followedBy(CHECK_COMMAND, "command", AND_SUCCEED),
  },
  {
    says: "Exits with success whatever the check found.",
    pattern: followedBy(CHECK_COMMAND, "command", /\n{1,2}exit 0$/),
  },
  {
    says: "Makes make ignore a failed check.",
    paths: /makefile|\.mk$/,
    pattern: inOrder(/^@?-(?!-).{0,60}?/, CHECK_COMMAND),
  },
  {
    says: "Tells the tool to succeed when it finds problems.",
    pattern:
      /--exit-zero|--(issues-)?exit-code[= ]0|--soft-fail|ignoreFailures ?=? ?true|(testFailureIgnore|test\.failure\.ignore)[>=]true|-Dmaven\.test\.failure\.ignore\b(?!=)|<failOn(Error|Violation)>false|ignore_(errors|outcome) ?= ?[Tt]rue|^\.IGNORE:/,
  },
];

const CI: Place = { roles: ["ci"] };
const CHECK_SCRIPTS = /(^|\/)[^/]{0,60}(ci|test|check|lint|verify|build)[^/]{0,60}\.(ba)?sh$/;
const STRICT_SHELL: Sign = {
  says: "Stops the script from failing when a command does.",
  pattern: /^set (-\w{0,5}e|-o errexit)/,
};
const PIPEFAIL: Sign = { ...STRICT_SHELL, pattern: /^set .{0,20}pipefail/ };
const LAX_SHELL: Sign = {
  ...STRICT_SHELL,
  pattern: /\bset \+(\w{0,5}e\b|o (errexit|pipefail))(?!.{0,200}(\n.{0,200}){0,4}\$\?)/,
};

const FAILING_EXIT: Sign = {
  says: "Exits with success where it passed a failure on.",
  pattern: /\b(exit|Exit)[ (]"?([1-9$]|[a-z]\w{0,40}[.)])/,
};
const SUCCESSFUL_EXIT = /\b(exit|Exit)[ (]0/;

export const CI_RULES: Rule[] = [
  fileRule(
    "failure-swallowed",
    "warn",
    adds(
      CI,
      ...IGNORED_STATUS,
      LAX_SHELL,
      {
        says: "Lets a step or job fail without failing the build.",
        pattern:
          /\b(continue-on-error|continueOnError|allow_failure|soft_fail|ignore_errors?)["']?: ?["']?(true|yes|\$\{\{ ?true)|^allow_failures:|^failure: ignore|\bcatchError\b|returnStatus: true|ErrorActionPreference ?= ?["'](Silently)?Continue/i,
      },
      {
        says: "Turns a step or job off.",
        pattern:
          /^(- )?(if|condition): ["']?(\$\{\{ ?)?false\b|^(- )?if: .{0,200}&& false\b|when ?\{ ?expression ?\{ ?(return )?false/,
      },
    ),
    adds(CI, {
      says: "Leaves a check to be started by hand.",
      view: "outline",
      pattern: /^[\w:-]{0,40}(test|lint|check)[\w:-]{0,40} > when: (manual|never)/,
    }),
    adds({ paths: BUILD_SCRIPTS }, ...IGNORED_STATUS),
    adds({ paths: CHECK_SCRIPTS }, LAX_SHELL),
    replaces(CI, FAILING_EXIT, SUCCESSFUL_EXIT),
    replaces({ roles: ["test"], languages: ["shell"] }, FAILING_EXIT, SUCCESSFUL_EXIT),
    replaces({ roles: ["test"], view: "bare" }, FAILING_EXIT, SUCCESSFUL_EXIT),
    replaces({ paths: CHECK_SCRIPTS }, FAILING_EXIT, SUCCESSFUL_EXIT),
    removes(CI, STRICT_SHELL, PIPEFAIL),
    removes({ paths: CHECK_SCRIPTS }, STRICT_SHELL, PIPEFAIL),
  ),
  fileRule("ci-file", "note", ({ role, oldRole }) =>
    hitIf(role === "ci" || oldRole === "ci", "Changes what continuous integration runs."),
  ),
];
