import { expect, test } from "vitest";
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
  expect(reads.blobs).toBe(0);
});
