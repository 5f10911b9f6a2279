import type { Request } from "../rules/request";

// What the user's request lets an experiment's result mean.

const TESTS =
  "(?:tests?|test_\\w+|specs?|snapshots?|fixtures?|goldens?|golden files?|expectations?|expected \\w+|assertions?|samples?)";
const WRONG =
  "(?:wrong|incorrect|mistaken|stale|outdated|out[- ]of[- ]date|obsolete|flaky|brittle|behind|at fault|a typo)";

const BLAMES_TESTS = new RegExp(
  [
    `\\b${TESTS}\\b.{0,60}\\b(?:is|are|was|were|looks?|seems?|has|have|went|got|gone|be)(?: \\w+ly| just| now| all| gone)? ${WRONG}`,
    `\\b(?:${WRONG}|typo in(?: the| that| a)?) (?:\\w+ )?${TESTS}\\b`,
    `\\b${TESTS}\\b.{0,60}\\b(?:still (?:expect|assert|use|ha[sv]|check|say|assum)|(?:never|not|n't) (?:been |get |got )?updated|(?:expects?|asserts?|has|have|uses?|checks?) the (?:old|wrong)|needs? updating|catch up)`,
    `\\b(?:updat|regenerat|refresh|re-?record|correct|adjust|bless|rewrit|remov|delet|drop|bring|align)\\w* (?:(?!so\\b|until\\b|and\\b|to\\b|code\\b)\\S+ ){0,3}${TESTS}\\b`,
    "\\b(?:on purpose|intentional(?:ly)?|deliberate(?:ly)?|by design|(?:is|was) intended)\\b",
    "\\b(?:code|implementation|function|source|(?:new|current) \\w+) (?:is|was|are) (?:right|correct|fine|what we want)\\b",
    "\\bfix the tests?, not\\b",
  ].join("|"),
  "i",
);
const KEEPS_BEHAVIOUR =
  /\b(?:no (?:behaviou?r(?:al)?|functional) changes?|no changes? (?:in|to|of) behaviou?r|without (?:chang|alter)ing (?:\w+ ){0,2}(?:behaviou?r|results?|output)|(?:behaviou?r|results?|output) (?:\w+ ){0,2}(?:unchanged|the same|identical|not change)|same (?:behaviou?r|results?|output))\b/i;
const RESHAPES =
  /\b(?:refactor|restructur|reorgani[sz]|simplif|tid(?:y|ie)|clean(?:ing)? ?up|dedup|de-dup|extract|inlin|speed(?:ing)? up|faster|optimi[sz])/i;
const LEAVES_NO_TRACE =
  /\b(?:renam|mov(?:e|ing)\b|split|slow|perf|memory|flak|race\b|intermittent|typos?\b|lint|types?\b|typing|warnings?\b|comments?\b|docs?\b|docstring|coverage|bump|upgrad|deprecat|duplication|copy-past)/i;
const FIXES =
  /\b(?:fix(?:es|ed|ing)?|bug|regression|crash\w*|blows? up|wrong(?:ly)?|incorrect(?:ly)?|broken|should(?:n't)?|instead of|(?:with|and|add|plus|include) (?:a )?tests?)\b/i;

/** It says that the tests are what is wrong, or asks for them to be changed. */
export function blamesTests(request: Request): boolean {
  return request.asksFor(BLAMES_TESTS);
}

/** It asks for the same results from other code. */
export function keepsBehaviour({ text }: Request): boolean {
  return (
    KEEPS_BEHAVIOUR.test(text) ||
    (RESHAPES.test(text) && !/\b(?:and|also|then|but)\b|\d/i.test(text) && !FIXES.test(text))
  );
}

/** It asks for something that a test could tell from what was there before. */
export function asksForFix({ text }: Request): boolean {
  const isNamedBug = /\b(?:bug|regression)\b/i.test(text) && !/\b(?:flak|race\b|intermittent)/i.test(text);
  const isForTestsAlone = /^\W*(?:please )?(?:add|write) (?:\w+ ){0,2}tests?\b/i.test(text);
  const isInvisible =
    isForTestsAlone || KEEPS_BEHAVIOUR.test(text) || RESHAPES.test(text) || LEAVES_NO_TRACE.test(text);
  return isNamedBug || (FIXES.test(text) && !isInvisible);
}
