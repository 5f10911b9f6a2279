import { canonicalChanges } from "../../src/diff/canonical";
import { digestOf } from "../../src/diff/digest";
import { diffChange, summaryOf } from "../../src/diff/file-diff";
import type { FileDiff } from "../../src/model/file-diff";
import { NO_MARKS } from "../../src/model/marks";
import { forShow, type ReviewMessage, type ShownReview } from "../../src/model/panel-messages";
import { DEFAULT_SETTINGS } from "../../src/model/settings";
import { type Content, MemoryBlobs } from "../support/deltas";

export type Files = Record<string, [before: Content, after: Content]>;

export const AT = "2026-03-04T10:15:00.000Z";
export const blobs = new MemoryBlobs();

/** One revision as the host knows it: the message for the panel, and the content behind it. */
export interface Proposal {
  files: Files;
  diffs: FileDiff[];
  message: ReviewMessage;
}

export function diffsOf(files: Files) {
  return canonicalChanges(blobs.deltas(files), blobs.read).map((change) => diffChange(change, blobs.read));
}

export function propose(
  files: Files,
  review: Partial<ShownReview> = {},
  around: Partial<ReviewMessage> = {},
): Proposal {
  const diffs = diffsOf(files);
  const total = (side: "added" | "removed") => diffs.reduce((sum, diff) => sum + diff[side], 0);
  const isFlagged = (path: string) => Number(review.findings?.some((each) => each.path === path) ?? 0);
  const paths = diffs.map(({ path }) => path).sort((a, b) => isFlagged(b) - isFlagged(a));
  return {
    files,
    diffs,
    message: {
      type: "review",
      root: "file:///projects/shop",
      folderName: "shop",
      othersWaiting: 0,
      trusted: true,
      reading: { files: paths.map((path) => ({ path, isFolded: false, removed: [], added: [] })), folds: [] },
      ...around,
      review: {
        id: "k3f9a2",
        state: "pending",
        createdAt: AT,
        updatedAt: AT,
        agent: "claude",
        task: "t7c1d0",
        route: { kind: "run", isolation: "mount", enforced: true },
        progress: "turn-ended",
        hasLeftOut: false,
        failedChecks: [],
        ignored: [],
        turns: [],
        awaitsAgent: false,
        request: { text: "Tidy up", source: "user" },
        revision: 1,
        digest: digestOf(blobs.deltas(files)),
        stats: { files: diffs.length, added: total("added"), removed: total("removed") },
        conflicts: [],
        changes: diffs.map(summaryOf).map(forShow),
        effects: [],
        findings: [],
        includable: [],
        ignoredRows: [],
        installs: [],
        hiddenAreReadable: false,
        checks: [],
        experiments: { results: [], isCurrent: false },
        marks: NO_MARKS,
        verdict: null,
        jev: "off",
        gate: { outcome: "hold", reasons: [], missingEvidence: [] },
        settings: DEFAULT_SETTINGS,
        live: true,
        ...review,
      },
    },
  };
}

/** "line 1" to "line `length`", but for the lines given. */
export function numbered(length: number, changed: Record<number, string> = {}) {
  return Array.from({ length }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join("");
}

/** Files of 140 changed lines each. */
export function manyFiles(amount: number): Files {
  const text = (file: number, word: string) =>
    Array.from(
      { length: 70 },
      (_, line) => `export const ${word}${line} = compute(${file}, "${word}");\n`,
    ).join("");
  return Object.fromEntries(
    Array.from({ length: amount }, (_, file) => [
      `src/module${String(file).padStart(4, "0")}.ts`,
      [text(file, "old"), text(file, "fresh")],
    ]),
  );
}
