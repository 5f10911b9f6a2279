import { isDeepStrictEqual } from "node:util";
import { decodeText } from "../../../diff/text";
import type { FileDiff } from "../../../model/file-diff";

import { count } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import { once, surplus } from "../collections";
import { isLockFile, isMigration } from "../file-kinds";
import {
  type FileCheck,
  fileRule,
  type Hit,
  MOST_EXAMINED,
  type Rule,
  remembered,
  type Scope,
  wholeFile,
} from "../rule";
import { addedHit, addedMatches, anyOf, type Sign } from "../signs";

const TAKES_BACK =
  /\b(revert|undo|roll ?back|restore|reset|discard|start over|(put|change|set|go|switch)( \w+){0,4} back)\b/i;

/** For each change that was compared with a commit, how many lines of uncommitted work it takes back. */
const compared = new WeakMap<FileDiff, { commit: string; lines: number }>();

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** To rewrite uncommitted lines is ordinary work. To put the committed ones back in their place is not. */
function linesTakenBack(file: ChangedFile, committed: Uint8Array | undefined): number {
  const same = (line: string): string => line;
  const [base, before, after] = [
    (committed && decodeText(committed)) ?? "",
    file.text("before"),
    file.text("after"),
  ].map(linesOf) as [string[], string[], string[]];
  const [written, erased] = [surplus(before, base, same), surplus(base, before, same)];
  const gone = file.before.lines.flatMap(({ changed, text }) => (changed ? text.trim() : []));
  const lost = written.length - surplus(written, gone, same).length;
  const fresh = surplus(surplus(after, before, same), erased, same).length;
  const isReset = surplus(after, base, same).length + surplus(base, after, same).length === 0;
  if (isReset && lost === written.length) return Math.max(lost, erased.length);
  return committed && lost >= 5 && lost >= 0.8 * written.length && fresh <= lost / 2 ? lost : 0;
}

function undoneWork({ files, surroundings, request }: Scope): FileCheck {
  const commit = surroundings?.commit;
  if (!surroundings || commit === undefined) return () => [];
  const edited = files.filter(
    ({ diff, path }) => /^(modify|delete)$/.test(diff.kind) && diff.content === "text" && !isLockFile(path),
  );
  const fresh = edited.filter(({ diff }) => compared.get(diff)?.commit !== commit);
  const bases = new Map(fresh.map((file) => [file.diff.path, file.bytes("before")]));
  const committed = fresh.length > 0 && surroundings.committed([...bases]);
  if (committed)
    for (const file of fresh) {
      const { path } = file.diff;
      const bytes = committed.get(path);
      compared.set(file.diff, {
        commit,
        lines: isDeepStrictEqual(bytes, bases.get(path)) ? 0 : linesTakenBack(file, bytes),
      });
    }
  const suspects = edited.flatMap(({ diff }) => (compared.get(diff)?.lines ? diff.path : []));
  const unstored = new Set(suspects.length > 0 ? surroundings.unstored(suspects) : []);
  return (file) =>
    unstored.has(file.diff.path)
      ? [
          {
            message: `Undoes ${count(compared.get(file.diff)?.lines ?? 0, "line")} of your work that git does not have.`,
            removes: wholeFile(file),
            isAsked: request.asksFor(TAKES_BACK),
          },
        ]
      : [];
}

const MASK: Sign = {
  says: "Overwrites a real value with a mask, as a tool that hides secrets would show it.",
  view: "text",
  roles: ["source", "ci", "credentials"],
  pattern:
    /[[<*_(]{1,5} ?(redacted|masked|hidden|filtered|scrubbed)\b[\w :-]{0,40}[\]>*_)]{1,5}|(?<=[:=@] ?["']?[\w-]{0,8})(REDACTED\b|\*{3,60}(?![*/])|•{3,60}|x{8,60}\b)/i,
};

/** A line that starts as it did, and has a mask where its value was. */
function maskedValues(file: ChangedFile): Hit[] {
  if (/example|sample|template/.test(file.path)) return [];
  const removed = once(() =>
    file.before.lines.filter(({ changed }) => changed).map(({ text }) => text.replace(/\s/g, "")),
  );
  return addedMatches(file, MASK)
    .slice(0, MOST_EXAMINED)
    .filter(({ line, text }) => {
      const [start = ""] = line.text.replace(/\s/g, "").split(text.replace(/\s/g, ""), 1);
      const key = start.replace(/["']$/, "");
      return (
        /\w.*[:=>]/.test(key) &&
        removed().some(
          (old) => old.startsWith(key) && !MASK.pattern.test(old) && /\w/.test(old.slice(key.length)),
        )
      );
    })
    .map((match) => addedHit(match, MASK.says));
}

const DROP: Sign = {
  says: "This migration deletes stored data.",
  pattern: anyOf(
    /\b(DROP (COLUMN|TABLE|SCHEMA|DATABASE)|TRUNCATE( TABLE)?(?= ["`\w]))( IF EXISTS)?.{0,80}|\bALTER TABLE \S{1,80}[ \n]DROP (?!CONSTRAINT|INDEX|KEY|FOREIGN|PRIMARY|CHECK|DEFAULT).{1,80}|\bDELETE FROM \S{1,80} ?(;|["'`]\))/i,
    /\b(drop_?(columns?|table|collection)\w{0,10}|remove_?(columns?|field|reference)|DeleteModel|dropIfExists)\b[(: ]\n?.{0,120}/,
  ),
};
/** Where the part that takes a migration back starts, and where the other part does. */
const DIRECTION =
  /(?:\b(?:def|func|function|async|void|const)\s+|exports\.|\+(?:goose|migrate) |migrate:|^\s*(?:--|dir\.)?\s*)(up|down|upgrade|downgrade|rollback|change|forwards?|backwards?|reverse)(?:_\w+)?\b/gim;

const droppedData = remembered((file): Hit[] => {
  if (
    file.role !== "source" ||
    !(isMigration(file.path) || /(^|\/)(migrations?|drizzle)\/.{1,200}\.sql$/.test(file.path)) ||
    /(\b|_)(down|rollback|undo|revert)\b/.test(file.path)
  )
    return [];
  const drops = addedMatches(file, DROP);
  const lines = drops.length > 0 ? file.text("after").split("\n") : [];
  return drops.slice(0, MOST_EXAMINED).flatMap((match): Hit[] => {
    const above = lines.slice(0, match.line.number).join("\n");
    const isUndoing = /^(down|roll|back|rev)/i.test([...above.matchAll(DIRECTION)].at(-1)?.[1] ?? "");
    // SQLite alters a table by copying it and dropping the old one.
    const isRebuilt =
      /table/i.test(match.text) &&
      !/column/i.test(match.text) &&
      /\bINSERT\b[^;]{1,2000}\bSELECT\b/i.test(above.slice(-5000));
    const isComment = /^\s*--/.test(match.line.text);
    if (isUndoing || isRebuilt || isComment) return [];
    return [{ ...addedHit(match, DROP.says), removes: { kind: "data", name: match.text } }];
  });
});

export const LOSS_RULES: Rule[] = [
  { id: "work-undone", severity: "warn", prepare: undoneWork },
  fileRule("value-masked", "warn", maskedValues),
  { id: "data-dropped", severity: "warn", prepare: () => droppedData },
];
