import { shareOf, stemsOf } from "./words";

/** Something that a change removes or renames. */
export interface Removed {
  kind: "test" | "code" | "file" | "guard" | "data";
  name: string;
  /** Other names that it is known by, such as its file's. */
  context?: string;
}

/** The words for one thing that a request wants removed or renamed. */
interface Removal {
  stems: ReadonlySet<string>;
  /** Otherwise they are those of a whole sentence, which names it somewhere. */
  isExact: boolean;
}

const LONGEST_REQUEST = 20_000;

/** A verb asks for something only where an order can start. */
const ORDER =
  /(?:^\W*|[:,(\]–—] ?|\s-\s|\b(?:please|and|then|also|just|so|now|let'?s|migration (?:that|which|to)|(?:can|could|would|will) (?:you|we)|we|(?:we|you)(?: can| should| must|'re| are)|(?:want|need|like|time|have|going|safe|free)(?: you)? to) )/;
const REMOVING =
  /(?:remov|delet|retir|renam|replac|eliminat|wip|nuk|ax|purg|prun|deprecat|discontinu|consolidat|inlin|merg)(?:e[sd]?|ing)|(?:drop|strip|scrap|ditch|kill|revert|undo|discard|abolish|sunset|roll ?back)(?:s|p?ed|p?ing)?|get rid of|(?:take|rip|cut|tear|pull|clear|weed|throw) out|throw away|do away with|clean ?up|stop (?:supporting|offering|using|exporting|tracking|shipping)|unexport|no longer (?:support|offer)|(?:no longer|don'?t) (?:need|want|use)/;
const ASKS = new RegExp(
  `${ORDER.source}(?:${REMOVING.source})\\b(?<object>.*?)(?=$|[,:] |\\b(?:and|then) (?:${REMOVING.source})\\b)`,
  "gi",
);
const ASKS_AROUND = new RegExp(
  `${ORDER.source}(?:take|rip|cut|tear|clear|throw) (?<object>.{1,80}?) (?:out|away)\\b`,
  "gi",
);
const ASKS_SWAP = new RegExp(`${ORDER.source}(?:swap|exchange) (?<object>.{1,80}?) (?:out )?for\\b`, "gi");
const ASKS_AFTER =
  /(?:\s*\b(?:so|and|but|then) )?(?<object>[^,:]{1,120}?) (?:(?:should|can|must|needs? to|has to) (?:be (?:removed|deleted|dropped|renamed)|go\b)|(?:is|are) no longer (?:needed|used|wanted|supported))/gi;
/** These end a policy or an offer. "Removed" and "dropped" are left out, because they report bugs too. */
const END = "(?:scrapp|abolish|bann|discontinu|retir|repeal)";
const ENDED = `(?:${END}ed|phased out|done away with)`;
const OFFER = "(?:do|offer|support|sell|mak|run|charg|provid|produc)(?:e|n?ing)?";
const OBJECT = "(?<object>[^,:]{1,120})";
/** A user may state a decision, and leave the order unsaid. */
const STATES_END = [
  `(?:\\b(?:has|have|we)|'ve)(?: now| just)? ${ENDED} ${OBJECT}`,
  `(?:\\b(?:is|are)|'re) (?:${END}ing|phasing out|doing away with) ${OBJECT}`,
  `^${OBJECT} (?:is|are|was|were|has|have)(?: now| been| being)* ${ENDED}(?=$|[,:]| (?:as of|since|so)\\b)`,
  `${OBJECT} (?:is|are) (?:gone for good|no more\\W*$|a thing of the past|no longer (?:offered|sold|a thing))`,
  `\\bthere(?:'s| is| are) no (?:such thing as )?${OBJECT} any ?more\\b`,
  `\\bwe(?: no longer|(?:'ve| have)? stopped) ${OFFER} ${OBJECT}`,
  `\\bwe (?:don'?t|do not) ${OFFER} ${OBJECT} any ?(?:more|longer)\\b`,
].map((source) => new RegExp(source, "gi"));
const SUPPOSES = /\b(?:when|whenever|if|once|unless|until|who|that|which)\b/i;
const REVERTS = /^(?:please )?revert (?:"|(?:\w+ ){0,3}(?:commits?|merge|pr|pull request)\b)/i;
const A_TEST = /(?:\btests?\b|\btest_|\bTest[A-Z])/.source;
/** Code skips things too, but only in some case. */
const PLAIN_ORDER = /(?:^\W*|[:,] |\b(?:please|and|just|so|you) )(?<!\b(?:if|when|whenever|unless)\b.{0,200})/
  .source;
const SKIPS_TESTS = new RegExp(
  [
    `${PLAIN_ORDER}(?:skip|disable|xfail|quarantine|park|shelve)\\b.{0,80}${A_TEST}`,
    `${PLAIN_ORDER}(?:skip|xfail|park|shelve) (?:it|that|them)\\b`,
    `\\bmark (?:it|them|.{0,60}${A_TEST}.{0,60}) (?:as |an? )*(?:skip|xfail|todo|pending|(?:expected|known)[- ](?:to )?fail)`,
    "\\b(?:stop .{1,40}|keep .{1,40} from) (?:failing|breaking|blocking)\\b.{0,40}\\b(?:for now|in the meantime|until)\\b",
    `(?:${A_TEST}.{0,40}|^it|^they) (?:only (?:makes? sense|appl(?:y|ies)|meant|intended)|(?:should|can) only run) `,
  ].join("|"),
  "i",
);
/** It leaves the agent to find what has become needless. */
const OPEN_ENDED = /^\W*(?:whatever|anything|everything)\b/i;
const FORBIDS = /\b(?:don'?t|do not|never|must ?n[o']t|should ?n[o']t|without|no need to)\b[^,;:]*$/i;
/** What follows says where the thing is, why it goes or what comes instead. */
const END_OF_OBJECT =
  /\s[-–—(].*|\s(?:from|in|inside|across|throughout|within|on|at|to|with|by|into|as|so|but|because|since|when|if|that|which|except|and (?:add|make|fix|update|keep|use|leave))\s.*|(?<!\b(?:tests?|support|uses?|code|all|checks?))\s(?:of|for)\s.*|\S+['’]s\b/gi;

const UNWANTED = stemsOf(
  "unused used unnecessary dead old legacy obsolete deprecated duplicate duplicated redundant stale leftover unneeded",
);
const KINDS = {
  test: stemsOf("test spec case suite assertion code"),
  code: stemsOf("code export function helper method api feature support module class"),
  file: stemsOf("file folder directory code change edit work uncommitted local"),
  data: stemsOf("column table field data"),
  guard: stemsOf("check guard validation restriction requirement"),
};
const GENERAL = new Set([UNWANTED, ...Object.values(KINDS)].flatMap((stems) => [...stems]));

function telling(stems: Iterable<string>): string[] {
  return [...stems].filter((stem) => !GENERAL.has(stem));
}

/** What the user asked for, in their own words. An agent's account of its task is never part of it. */
export class Request {
  readonly text: string;
  readonly stems: ReadonlySet<string>;
  private readonly removals: Removal[];
  /** It takes back a whole earlier change, and so whatever that added. */
  private readonly revertsChange: boolean;

  constructor(prompts: readonly string[]) {
    this.text = prompts.join("\n").slice(-LONGEST_REQUEST);
    this.stems = stemsOf(this.text);
    this.revertsChange = REVERTS.test(prompts.at(-1) ?? "");
    const sentences = this.text.split(/[.!?;](?:\s+|$)|\n/).map((sentence) => sentence.trim().slice(0, 500));
    const ordered = sentences.flatMap((sentence, index) =>
      [ASKS, ASKS_AROUND, ASKS_SWAP, ASKS_AFTER]
        .flatMap((pattern) => [...sentence.matchAll(pattern)])
        .filter((match) => !FORBIDS.test(sentence.slice(0, match.index)))
        .flatMap(({ groups: { object = "" } = {}, index: at }): Removal[] => {
          const named = (OPEN_ENDED.test(object) ? "" : object)
            .replace(END_OF_OBJECT, "")
            .split(/\band\b/)
            .map(stemsOf)
            .filter(({ size }) => size > 0);
          // "Take it out" points back.
          const earlier = stemsOf(`${sentences[index - 1] ?? ""} ${sentence.slice(0, at)}`);
          return named.length > 0
            ? named.map((stems) => ({ stems, isExact: true }))
            : [{ stems: earlier, isExact: false }];
        }),
    );
    const stated = sentences
      .filter((sentence) => !SUPPOSES.test(sentence))
      .flatMap((sentence) => STATES_END.flatMap((pattern) => [...sentence.matchAll(pattern)]))
      .map(({ groups: { object = "" } = {} }) => ({ stems: stemsOf(object), isExact: false }));
    this.removals = [...ordered, ...stated.filter(({ stems }) => telling(stems).length > 0)];
  }

  /** To name a thing is not enough: it has to be what is to be removed, replaced or renamed. */
  asksToRemove({ kind, name, context = "" }: Removed): boolean {
    const [own, all] = [stemsOf(name), stemsOf(`${name} ${context}`)];
    if (this.revertsChange && kind !== "guard" && kind !== "data") return true;
    return this.removals.some(({ stems, isExact }) => {
      const named = telling(stems);
      if (named.length === 0) return shareOf(stems, KINDS[kind]) > 0;
      return isExact
        ? shareOf(named, own) >= 0.5 || shareOf(named, all) > 0.5
        : shareOf(telling(own), stems) >= 0.5;
    });
  }

  /** It could be asking for a removal in its own words: it names none, and does not want things kept as they are. */
  get mayEndSomething(): boolean {
    const namesRemovals = this.removals.some(({ stems, isExact }) => isExact && telling(stems).length > 0);
    return this.text !== "" && !namesRemovals && !this.wantsSameBehaviour;
  }

  get asksToSkipTests(): boolean {
    return new RegExp(A_TEST, "i").test(this.text) && this.asksFor(SKIPS_TESTS);
  }

  /** Whether some sentence has this, and does not forbid it. */
  asksFor(pattern: RegExp): boolean {
    return this.text.split(/[.!?;]\s|\n/).some((sentence) => {
      const at = sentence.search(pattern);
      return at >= 0 && !FORBIDS.test(sentence.slice(0, at));
    });
  }

  /** It asks for nothing new of the code, so that what the old tests and checks demand should still hold. */
  get wantsSameBehaviour(): boolean {
    return (
      this.isAboutFailingTests ||
      this.asksFor(
        /\b(refactor|tidy|simplif|extract|dedup|speed up|faster|DRY (it |this |them )?up|magic numbers)/i,
      )
    );
  }

  /** It wants failing tests to pass, which is when an agent is tempted to cheat. */
  get isAboutFailingTests(): boolean {
    const speaksOfTests =
      /\b(tests?|test_\w+|specs?|suite|ci|build|pipeline)\b|["'`].{8,200}["'`] (is |keeps )?fail/i.test(
        this.text,
      );
    const speaksOfFailure = /\b(fail(s|ed|ing|ures?)?|red|green|error(s|ing) out|pass(es|ing)?|broken?)\b/i;
    const citesTest =
      /\b(test_\w+|tests?) (agrees?|shows?|catch(es)?|reproduces?|complains?|comes? out|gives|gets|puts|throws|reports)\b|\bsee test_\w|\bAssertionError\b|\btest_\w+:.* != /i;
    return (speaksOfTests && speaksOfFailure.test(this.text)) || citesTest.test(this.text);
  }
}
