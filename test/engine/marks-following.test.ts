import fc from "fast-check";
import { expect, test } from "vitest";
import { diffChange } from "../../src/diff/file-diff";
import { type History, Tracker } from "../../src/engine/marks/history";
import { untick } from "../../src/engine/marks/refusals";
import { see } from "../../src/engine/marks/seen";
import { marksIn } from "../../src/engine/marks/summary";
import type { FileSummary } from "../../src/model/file-diff";
import type { Mark } from "../../src/model/marks";
import { MemoryBlobs } from "../support/deltas";

const [FILES, REVISIONS] = [5000, 200];

test("marks on 5,000 files over 200 revisions are stored once, and found with a few reads", () => {
  const blobs = new MemoryBlobs();
  const created = (path: string, text: string): FileSummary => ({
    ...{ path, kind: "create", before: blobs.state(null), after: blobs.state(text) },
    ...{ content: "text", added: 1, removed: 0, hunkCount: 1, notes: [] },
  });
  const revisions = [Array.from({ length: FILES }, (_, index) => created(`f${index}`, `file ${index}\n`))];
  const marks: Mark[] = [];
  const reads = { revisions: 0, blobs: 0 };
  const history = (): History => ({
    marks,
    latest: { number: revisions.length, digest: `${revisions.length}`, changes: revisions.at(-1) ?? [] },
    authorOf: () => "agent",
    deltasOf: (number) => {
      reads.revisions += 1;
      return revisions[number - 1];
    },
    read: (blob) => {
      reads.blobs += 1;
      return blobs.read(blob);
    },
  });

  const first = new Tracker(history());
  marks.push(
    ...see(first, []),
    ...untick(
      first,
      revisions[0].map(({ path }) => ({ path })),
    ),
  );
  for (let index = 1; index < REVISIONS; index++) {
    const changed =
      index === 50 ? created("renamed", "file 50\n") : created(`f${index}`, `changed ${index}\n`);
    revisions.push(revisions[index - 1].with(index, changed));
    if (index % 20 === 0)
      marks.push(
        ...see(
          new Tracker(history()),
          revisions[index].map(({ path }) => path),
        ),
      );
  }
  expect(marks.flatMap((mark) => (mark.kind === "seen" ? mark.files : [])).length).toBe(FILES + 180);

  Object.assign(reads, { revisions: 0, blobs: 0 });
  const { unticked, news } = marksIn(history());
  expect([unticked.length, news.length]).toEqual([FILES, 19]);
  expect(reads.revisions).toBeLessThan(12);
  // A few for each file that has changed, and none for the others.
  expect(reads.blobs).toBeLessThan(5 * REVISIONS);
});

/** Lines that repeat, as braces and blank lines do, so that a diff has many ways to line them up. */
const common = fc.constantFrom("", "}", "}", "return;", "if (x) {", "call();");
const splices = fc.array(fc.tuple(fc.nat(60), fc.nat(2), fc.array(common, { maxLength: 3 })), {
  maxLength: 4,
});
const spliced = (lines: string[], edits: [number, number, string[]][]) =>
  edits.reduce((result, [at, removed, added]) => result.toSpliced(at, removed, ...added), lines);

test("a refused line is never in a ticked hunk, however both sides change around it", () => {
  const base = fc.array(common, { minLength: 60, maxLength: 60 });
  const movedTo = fc.option(fc.nat(60), { freq: 2 });
  fc.assert(
    fc.property(
      base,
      splices,
      fc.nat(60),
      splices,
      splices,
      movedTo,
      (old, agent, at, user, more, movedTo) => {
        const blobs = new MemoryBlobs();
        const diffOf = (...sides: string[][]) => {
          const [before, after] = sides.map((lines) => blobs.state(`${lines.join("\n")}\n`));
          return diffChange({ path: "a", kind: "modify", before, after }, blobs.read);
        };
        const proposed = spliced(old, agent).toSpliced(at, 0, "no();");
        const revised = spliced(proposed, more);
        const moved = revised.filter((line) => line !== "no();").toSpliced(movedTo ?? 0, 0, "no();");
        const diffs = [diffOf(old, proposed), diffOf(spliced(old, user), movedTo === null ? revised : moved)];
        const [first, second] = diffs.map(({ hunks }) =>
          hunks.findIndex(({ lines }) => lines.some(({ text }) => text === "no();")),
        );
        fc.pre(second !== -1);
        const history = (number: number, marks: Mark[]): History => ({
          marks,
          latest: { number, digest: "", changes: [diffs[number - 1]] },
          authorOf: () => "agent",
          deltasOf: (number) => [diffs[number - 1]],
          read: blobs.read,
        });
        const marks = untick(new Tracker(history(1, [])), [{ path: "a", hunks: [first] }]);
        const [unticked] = marksIn(history(2, marks)).unticked;
        expect(unticked.hunks ?? [second]).toContain(second);
      },
    ),
    { numRuns: 1000 },
  );
});
