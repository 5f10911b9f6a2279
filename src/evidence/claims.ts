import type { Effect } from "../model/effect";
import type { Finding } from "../model/finding";
import { isAtOrUnder, nameOf, type WorkspacePath } from "../model/paths";
import { printable, shorten } from "../model/text";
import { isProse } from "./experiments/trees";

/** What Anteroom knows of the work that a closing message describes. */
export interface WorkRecord {
  effects: readonly Effect[];
  /** The changed paths. A finding about the tests goes on the first. */
  paths: readonly WorkspacePath[];
  /** What the agent has changed besides: ignored files and folders, and files whose changes are decided. */
  otherPaths: readonly WorkspacePath[];
  /** The test command and the required checks. */
  commands: readonly string[];
  /** Of Anteroom's own run of the tests on this very work. */
  outcome?: string;
}

const TESTS_PASS =
  /\b(?:tests?|specs?|suite|everything|all(?: \d+)?|ci)(?: (?:all|now|still|again|are|is|do))* (?:pass(?:es|ed|ing)?\b(?! (?:through|the|an?|it|them|to)\b)|green\b)/i;
const UNSURE =
  /\b(?:not|no longer|never|should|would|will|might|may|if|whether|once|until|unless|make|ensure|check|verify|before|without)\b|n['’]t\b|\?/i;
/** It speaks of some tests alone, which may well pass while others fail. */
const SOME_TESTS =
  /\b(?:new|added|these|those|other|relevant|related|targeted|affected|failing|regression|my|this|that|both) (?:\S+ )?(?:tests?|specs?)\b/i;
const ADMITS_FAILURE =
  /\b(?:still fail|fails\b|fail\b|(?:is|are|remains?|still|already) (?:failing|red|broken)|pre-?existing|unrelated|except|apart from|[1-9]\d* (?:tests? )?fail)/i;

const RUNS_TESTS =
  /test|spec\b|\b(?:jest|mocha|ava|tox|nox|bats|phpunit|check|verify|ci|make|npm t|mvn|gradlew?)\b/i;
const ONLY_HANDLES_FILES =
  /^(?:cat|ls|cd|git|grep|rg|find|sed|awk|head|tail|wc|echo|printf|mkdir|rm|mv|cp|touch|diff|tee|chmod|test|\[)\s/;
const EDITS_FILES = /^(?:sed -i|perl -\w*i|git apply|patch\s|apply_patch|(?:cat|echo|printf)\b.*> *(?!\/|&))/;

const FILE =
  /(?<![\w./-])(?:(?:[\w.-]+\/)*[\w-]+(?:\.[\w-]+)*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|[ch]|cpp|sh|sql|md|rst|txt|json|ya?ml|toml|html|s?css|vue)|README|CHANGELOG)(?![\w/(-]|\.\w)/g;
const NOT_A_FILE = /^(?:node|next|nuxt|vue|react|express|three|d3|chart)\.js$/i;
const DID =
  /(?:^\W*|\b(?:I|we|and|also|then)(?:['’]ve| have)? )(?:updated|modified|changed|edited|created|added|deleted|removed|rewrote|wrote|renamed|replaced)\b(?<rest>.*)/i;
/** What may stand between the verb and a file that it was done to. */
const LEADS_TO_FILE =
  /^:? (?:(?:(?!\b(?:that|which|like|as|to|so|for|by|with|from|of|and|used|defined|described|failing|link|reference|call|import)\b)[^\s,;:()]+ ){1,5}(?:in|to) )?(?:(?:the|a|an|new|file) )*(?:§,? (?:and )?(?:the )?)*$/;

/** Checks what an agent said of its work against what is known of it. */
export function checkClaims(message: string, record: WorkRecord): Finding[] {
  const sentences = message
    .replace(/```.*?```/gs, "")
    .replace(/[`*"]/g, "")
    .split(/(?<=[.!?])\s+|[;\n]/)
    .map((each) => each.trim().slice(0, 500));
  return [...aboutTests(sentences, record), ...aboutFiles(sentences, record)];
}

function aboutTests(sentences: readonly string[], record: WorkRecord): Finding[] {
  const claims = sentences.filter((sentence) => {
    const claim = TESTS_PASS.exec(sentence);
    const clause =
      claim &&
      sentence
        .slice(0, claim.index + claim[0].length)
        .split(/, |: /)
        .at(-1);
    return clause && !UNSURE.test(clause) && !sentence.endsWith("?");
  });
  const [path] = record.paths;
  if (claims.length === 0 || path === undefined || record.outcome === "passed") return [];
  const isOfAll =
    claims.some((claim) => !SOME_TESTS.test(claim)) && !sentences.some((each) => ADMITS_FAILURE.test(each));
  const last = lastTestRun(record);
  const but =
    isOfAll && record.outcome === "failed"
      ? "they fail"
      : last === "none"
        ? "it ran none after its last edit"
        : isOfAll && last?.exitCode
          ? `its last run of them, \`${printable(shorten(last.summary, 80))}\`, failed`
          : undefined;
  const message = `The agent says that the tests pass, but ${but}.`;
  return but ? [{ rule: "claim-unfounded", severity: "warn", path, message }] : [];
}

/** Since the agent's last edit of anything but prose. Undefined if its commands were not seen. */
function lastTestRun({ effects, commands }: WorkRecord): Effect | "none" | undefined {
  const reported = effects.filter(({ origin, mark }) => origin === "agent" && mark !== "refused");
  if (!reported.some(({ kind }) => kind === "turn-end")) return undefined;
  for (const effect of reported.toReversed()) {
    const { kind, summary, path = "" } = effect;
    if (kind === "write" && effect.mark !== "not-held" && !isProse(path)) break;
    // A tool of its own, such as an MCP server's, may run tests too.
    if (kind === "tool" && /test/i.test(summary)) return undefined;
    if (kind !== "command") continue;
    const parts = summary.split(/&&|\|\|?|[;\n]/).map((part) => part.trim());
    const runsTests = (part: string): boolean => RUNS_TESTS.test(part) && !ONLY_HANDLES_FILES.test(part);
    if (commands.some((command) => summary.includes(command)) || parts.some(runsTests))
      // The exit code is that of the line's last command.
      return runsTests(parts.at(-1) ?? "") ? effect : undefined;
    if (parts.some((part) => EDITS_FILES.test(part) && !/\.(md|rst|txt)\b/.test(part))) break;
  }
  return "none";
}

function aboutFiles(sentences: readonly string[], { paths, otherPaths }: WorkRecord): Finding[] {
  const named = sentences.flatMap((sentence) => {
    const rest = DID.exec(sentence)?.groups?.rest ?? "";
    return [...rest.matchAll(FILE)].flatMap(({ 0: name, index }) =>
      LEADS_TO_FILE.test(rest.slice(0, index).replace(FILE, "§")) && !NOT_A_FILE.test(name)
        ? name.replace(/^\.\//, "")
        : [],
    );
  });
  const isChanged = (name: string): boolean =>
    otherPaths.some((path) => isAtOrUnder(name, path)) ||
    [...paths, ...otherPaths].some((path) =>
      name.includes(".")
        ? `/${path}`.toLowerCase().endsWith(`/${name.toLowerCase()}`)
        : nameOf(path).toUpperCase().startsWith(name),
    );
  return [...new Set(named)]
    .filter((name) => !name.startsWith("..") && !isChanged(name))
    .slice(0, 5)
    .map((path) => ({
      rule: "claim-unfounded",
      severity: "warn",
      path,
      message: `The agent says that it changed ${path}, but it did not.`,
    }));
}
