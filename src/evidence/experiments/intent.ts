import type { Request } from "../rules/request";

// What the user's request lets an experiment's result mean.

const TESTS =
  /\b(?:tests?|test_\w+|specs?|snapshots?|fixtures?|goldens?|expectations?|expected \w+|assertions?|samples?)\b/
    .source;
const WRONG =
  /(?:wrong|incorrect|mistaken|stale|outdated|out[- ]of[- ]date|obsolete|flaky|brittle|behind|at fault|a typo)\b/
    .source;
/** The rest of a subject, such as "for the late fee". It stops where the sentence turns to something else. */
const OF_SOMETHING = /(?:(?!\b(?:fail\w*|says?|shows?|because|since|and|code)\b)[^,:;]){0,60}/.source;
const NOT_A_DOUBT = /(?<!\b(?:whether|if|either|unless)\b.{0,40})/.source;
const ORDER = /(?:^\W*|[,:] |\b(?:please|and|then|just|so|to|you|we|should|must) )/.source;

const BLAMES_TESTS = new RegExp(
  [
    `${NOT_A_DOUBT}${TESTS}${OF_SOMETHING} (?:is|are|was|were|looks?|seems?|has|have|went|be)(?: \\w+ly| just| now| all| gone| what's)? ${WRONG}`,
    `${NOT_A_DOUBT}\\b(?:${WRONG}|(?:typo|mistake|mistyped \\w+) in(?: the| that| a| my)?) (?:\\w+ )?${TESTS}`,
    `\\b(?:got|wrote|typed|mistyped|miscalculated) .{0,30}${TESTS}.{0,20} wrong`,
    `${NOT_A_DOUBT}\\bI (?:(?:must|may|might) have |probably |just )?(?:mistyped?|miscalculated?|fat-?finger(?:ed)?|(?:got|get) (?:the |my )(?:sums?|maths?|arithmetic|numbers?|values?) wrong)\\b`,
    `${TESTS}.{0,60}\\b(?:still (?:expect|assert|use|ha[sv]|check|say|assum)|(?:never|not|n't) (?:been |get |got )?updated|(?:expects?|asserts?|has|have|uses?|checks?) the (?:old|wrong)|needs? updating|catch up)`,
    `(?:${ORDER}|\\b(?:forgot to|never|didn't) )(?:updated?|regenerate|refresh|re-?record|correct|adjust|bless|rewrite|remove|delete|drop|bring|align) (?:(?!(?:so|until|and|to|code)\\b)\\S+ ){0,3}${TESTS}`,
    `${ORDER}(?:mock|stub|fake|freeze|pin) `,
    "\\b(?:on purpose|intentional(?:ly)?|deliberate(?:ly)?|by design|(?:is|was) intended)\\b",
    `${NOT_A_DOUBT}\\b(?:code|implementation|function|source|(?:new|current) \\w+) (?:is|was|are) (?:right|correct|fine|what we want)\\b`,
    "\\bfix the tests?, not\\b",
  ].join("|"),
  "i",
);

const KEEPS_BEHAVIOUR =
  /\b(?:no (?:behaviou?r(?:al)?|functional) changes?|no changes? (?:in|to|of) behaviou?r|without (?:chang|alter)ing (?:\w+ ){0,2}(?:behaviou?r|results?|output)|(?:behaviou?r|results?|output) (?:\w+ ){0,2}(?:unchanged|the same|identical|not change)|same (?:behaviou?r|results?|output))\b/i;
const RESHAPES =
  /\b(?:refactor|restructur|reorgani[sz]|simplif|tid(?:y|ie)|clean(?:ing)? ?up|dedup|de-dup|extract\b|inline\b|rewrite (?:it|this|that|them)\b|speed(?:ing)? up|faster|optimi[sz])/i;
const MOVES =
  /\b(?:renam|move\b|split\b|pull\b|helper|duplication|copy-past|repeated|bump|upgrade|migrate|convert|rewrite|coverage|slow|docstring|jsdoc|type hint)/i;
/** A test cannot be counted on to fail for these. */
const ELUSIVE =
  /\b(?:flak|race\b|intermittent|memory leak|performance (?:problem|issue|regression|bug))|\bfix\w* (?:\w+ ){0,3}(?:lint|typos?\b|type (?:error|hint)|types\b|warning|docs?\b|docstring|readme|formatting of)/i;
const DEFECT =
  /\b(?:fix(?:es|ed|ing)?|bug|regression test|crash\w*|blows? up|wrong(?:ly)?|incorrect(?:ly)?|broken)\b/i;
const WISH =
  /\b(?:should(?:n't)?|must|instead of|(?:is|are|does|did|was|were)(?:n't| not)|can't|cannot|won't|(?:with|and|add|plus|include) (?:a )?tests?)\b/i;
const FOR_TESTS_ALONE = /^\W*(?:please )?(?:add|write) (?:\w+ ){0,2}tests?\b/i;

/** It says that the tests are what is wrong, or asks for them to be changed. */
export function blamesTests(request: Request): boolean {
  return request.asksFor(BLAMES_TESTS);
}

/** It asks for the same results from other code, and for nothing else. */
export function keepsBehaviour({ text }: Request): boolean {
  const asksForMore = /\b(?:and|also|then|but)\b|\d/i.test(text) || DEFECT.test(text) || WISH.test(text);
  return KEEPS_BEHAVIOUR.test(text) || (RESHAPES.test(text) && !asksForMore);
}

/** The change is meant to do something that a test could tell from what was there before. An agent is held to its word. */
export function isMeantToShow({ text }: Request, closingMessage: string): boolean {
  if (ELUSIVE.test(text) || KEEPS_BEHAVIOUR.test(text)) return false;
  if (
    /\b(?:regression test|(?<!\bno )(?:fixed|fixes)\b|reproduces)/i.test(closingMessage) &&
    !FOR_TESTS_ALONE.test(text)
  )
    return true;
  if (FOR_TESTS_ALONE.test(text)) return /\band fix\b/i.test(text);
  return DEFECT.test(text) || (WISH.test(text) && !RESHAPES.test(text) && !MOVES.test(text));
}

/** The test is to come before the code. */
export function wantsFailingTest(request: Request): boolean {
  return request.asksFor(
    /\b(?:write|add|create)\b.{0,20}\b(?:(?:failing|red) tests?|tests? that (?:fails?|reproduces?))\b/i,
  );
}
