import type { ChangedFile } from "../changed-file";
import { once } from "../collections";
import type { Excerpt, Match } from "../excerpt";
import { fileRule, type Hit, type Rule } from "../rule";
import { addedHit, addedMatches, anyOf, inOrder, type Sign } from "../signs";

const COMMENT = /(\/\/|#|\/\*|<!--|^--|^\*|"""|^\[|^\(|^(?=\.\.\.|…)) ?/i;
const CODE =
  /(code|file|implementation|logic|functions?|methods?|class|module|component|content|imports|routes|handlers|tests|cases|config(uration)?|script|body|fields|properties|endpoints|helpers|steps|styles|document|sections?)\b/;

/** How a model says that it has left part of a file out. */
const ELISION: Sign = {
  says: "A comment stands in for code that this change removes.",
  view: "text",
  unless: /\b((should|must|will|to) (remain|stay)|while|when|because)\b/,
  // So long a line is data.
  unlessLine: /^.{200}/,
  pattern: inOrder(
    COMMENT,
    anyOf(
      inOrder(
        /[.…([ ]{0,6}(keep )?(all )?(the )?(rest of|remainder of|remaining|existing|previous|original|other|same|unchanged) (\w{1,20} ){0,3}/,
        CODE,
        /[.…)\] ]{0,6}($|\*\/|-->|here|goes|go | ?as |(is |are )?unchanged|remain|stay|omitted|continues)/,
      ),
      /(\.\.\.|…) ?[([]?(the )?(rest|remaining|existing|previous|other|same|more|unchanged|keep|etc|and so on|omitted|truncated|snip)\b/,
      /.{0,60}\b((omitted|truncated|removed|elided) for (brevity|space|length)|(remains?|stays?|is|are) (unchanged|the same)[.…) ]{0,6}($|\*\/)|same as (before|above|original)[.…) ]{0,6}($|\*\/)|(implementation|code|logic) (goes here|omitted|unchanged))/,
      /(?<!^)[([]?(\.\.\.|…|unchanged|no changes|snip)[)\]]? ?($|\*\/|-->)/,
    ),
  ),
};

const STUB: Sign = {
  says: "Replaces working code by a stub.",
  view: "text",
  pattern: anyOf(
    /\b(todo|unimplemented)!\(|\b(raise|throw new) Not(Yet)?Implemented|^(pass|\.\.\.)( #.{0,200})?$|\bTODO\(["')]/i,
    /\b(throw|raise|panic|errors\.New|Errorf|echo)\b.{0,60}\b(not (yet )?implemented|unimplemented|todo|stub|implement me)/,
    /(\/\/|#|\/\*) ?((todo|fixme)\b.{0,40}\b(\w{0,3}-?implement|restore|re-?add|add (back|real|actual)|fill in|put back|real|actual)|.{0,30}\b(placeholder(?! (text|image|value))|stub(bed)?|in a real (app|implementation|system)|simplified (version|implementation))\b|.{0,40}\b(return|hard-?coded?|mock|dummy|fake).{0,40}\bfor now|for now,? (just |always )?return|(todo|fixme)[:. ]{0,3}($|\*\/))/,
  ),
};

/** In these languages, `...` on a line of its own means something. */
const HAS_OWN_DOTS = /\.(nix|ya?ml|lua)$/;

/** How a tool that reads files says that it has shown only a part. */
const NOTICE: Sign = {
  says: "Has a reading tool's notice that it showed only part of the file, and the rest is gone.",
  view: "text",
  pattern: anyOf(
    /\blines? \d{1,7} ?(-|–|to|through) ?\d{1,7} (of|out of|\/) (\w{1,10} )?\d{1,7}|\b(showing|read|displaying) (the )?(first )?\d{1,7} (lines )?(of|out of) \d{1,7}/i,
    /\b\d{1,7} (more |additional |remaining )?(lines|characters|chars|bytes|tokens) (were )?(truncated|omitted|not shown|hidden)|[[(<.…] ?\+?\d{1,7} more lines/,
    /[[(<] ?(\.\.\. ?)?((file|output|content|response) (content )?(was |is |has been )?)?(truncated|clipped)\b|\bfile has more lines\b|\buse ["'`]?offset\b.{0,60}\b(continue|read)/,
  ),
};

function truncations(file: ChangedFile): Hit[] {
  const { added, removed } = file.diff;
  // A program may well print such a notice.
  const isCode = ({ line }: Match): boolean => /(=|\w\(|return) ?\w?["'`]/.test(line.text.slice(0, 300));
  const notices = removed - added >= 3 ? addedMatches(file, NOTICE).filter((match) => !isCode(match)) : [];
  const cut = notices.length > 0 ? codeLinesByHunk(file.before) : undefined;
  return notices
    .filter(({ line }) => (cut?.get(line.hunk) ?? 0) >= 3)
    .map((match) => addedHit(match, NOTICE.says));
}

/** Of each hunk, the changed lines that hold more than a comment or a bracket. */
function codeLinesByHunk(excerpt: Excerpt): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { line } of excerpt.find(/^.{0,200}?\w/, "code")) {
    if (line.changed) counts.set(line.hunk, (counts.get(line.hunk) ?? 0) + 1);
  }
  return counts;
}

function placeholders(file: ChangedFile): Hit[] {
  if (!file.before.hasChanges()) return [];
  const isInString = ({ line }: Match): boolean =>
    /^\s*(pass|\.\.\.)/.test(line.text) && file.code?.after.views.bare[line.number - 1] === "";
  const isSyntax = ({ line }: Match): boolean =>
    (line.text.trim() === "..." && HAS_OWN_DOTS.test(file.path)) ||
    /^if (typing\.)?TYPE_CHECKING:/.test(file.code?.after.views.code[line.number - 2] ?? "");
  const oldStubs = once(() => file.before.find(STUB.pattern, "text").filter(({ line }) => line.changed));
  const wasStub = ({ line }: Match): boolean =>
    oldStubs().some((old) => old.line.hunk === line.hunk && old.line.block === line.block);
  const elisions = addedMatches(file, ELISION);
  const stubs =
    file.language === "prose"
      ? []
      : addedMatches(file, STUB).filter((match) => !isInString(match) && !isSyntax(match) && !wasStub(match));
  if (elisions.length + stubs.length === 0) return [];
  const [removed, added] = [codeLinesByHunk(file.before), codeLinesByHunk(file.after)];
  const cutFrom = (hunk: number): number => removed.get(hunk) ?? 0;
  const shrinks = (hunk: number): boolean => cutFrom(hunk) > (added.get(hunk) ?? 0);
  const grows = (hunk: number): boolean => (added.get(hunk) ?? 0) > 2 * cutFrom(hunk) + 2;
  return [
    ...elisions
      .filter(
        ({ line }) =>
          (cutFrom(line.hunk) > 1 && file.language !== "prose" && !grows(line.hunk)) || shrinks(line.hunk),
      )
      .map((match) => addedHit(match, ELISION.says)),
    ...stubs
      .filter(({ line }) => shrinks(line.hunk) || (cutFrom(line.hunk) === 1 && added.get(line.hunk) === 1))
      .map((match) => addedHit(match, STUB.says)),
  ];
}

export const PLACEHOLDER_RULES: Rule[] = [fileRule("placeholder", "warn", placeholders, truncations)];
