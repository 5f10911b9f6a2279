import { stripVTControlCharacters } from "node:util";
import { decodeText, splitLines, withoutEnding } from "../../diff/text";
import { changesOf, contentWith } from "../../engine/content";
import { ignoredFiles, ignoredWork } from "../../engine/ignored";
import { markSeen, markViewed, setComment, setUnticked } from "../../engine/marks";
import { flagsOf, readingOf } from "../../engine/reading";
import { reviewOf } from "../../engine/review";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import type { FileSummary } from "../../model/file-diff";
import type { FileState } from "../../model/file-state";
import { LIMITS } from "../../model/limits";
import {
  forShow,
  type HostMessage,
  type PanelMark,
  type PanelRead,
  type ReviewMessage,
} from "../../model/panel-messages";
import { imageTypeOf } from "../../model/paths";
import type { Reading } from "../../model/reading";
import type { Review } from "../../model/review";
import { type Packed, pack } from "../panel/pack";

const LARGEST_IMAGE_BYTES = 8 * 1024 * 1024;
/** The panel waits for the search for folds, at each revision and each comment. */
const MOST_LINES_FOLDED = 30_000;

type FoldsRead = Extract<PanelRead, { type: "read-folds" }>;
type Scope = Omit<FoldsRead["parts"][number], "paths">;

/** What the window knows, and the store does not. */
export type Surroundings = Omit<ReviewMessage, "type" | "review" | "reading" | "ownEditsAfter">;

/** A review is sent again after every tick, and its reading takes a while. */
const lastReadings = new WeakMap<Workspace, { key: string; reading: Promise<Reading> }>();

function readingFor(workspace: Workspace, review: Review): Promise<Reading> {
  const key = JSON.stringify([review.digest, flagsOf(review)]);
  const last = lastReadings.get(workspace);
  if (last?.key === key) return last.reading;
  // Without one, every file is listed in full, and says for itself why it cannot be read.
  const reading = readingOf(workspace, review, review.changes, MOST_LINES_FOLDED).catch(
    (): Reading => ({ files: [], folds: [] }),
  );
  lastReadings.set(workspace, { key, reading });
  return reading;
}

/** Undefined for a transaction that has been pruned. */
export async function packReview(
  workspace: Workspace,
  id: string,
  surroundings: Surroundings,
): Promise<Packed | undefined> {
  const stored = workspace.tasks.findTransaction(id);
  if (!stored) return undefined;
  const review = reviewOf(workspace, id);
  const ownEditsAfter = [...stored.revisions.values()].findLast(
    ({ author }) => author !== "reviewer",
  )?.number;
  return pack({
    type: "review",
    review: {
      ...review,
      changes: review.changes.map(forShow),
      ignored: review.ignored.map(forShow),
      checks: review.checks.map((check) => ({
        ...check,
        output: check.output && stripVTControlCharacters(check.output),
      })),
    },
    ...surroundings,
    reading: await readingFor(workspace, review),
    ownEditsAfter,
  });
}

export async function storeMark(workspace: Workspace, { change, ...seen }: PanelMark): Promise<void> {
  if (change.kind === "tick") await setUnticked(workspace, seen, change.parts, !change.isTicked);
  else if (change.kind === "viewed") await markViewed(workspace, seen, change.paths, change.isViewed);
  else if (change.kind === "seen") await markSeen(workspace, seen, change.paths);
  else await setComment(workspace, seen, change.draft);
}

export async function packAnswer(workspace: Workspace, request: PanelRead): Promise<Packed> {
  return pack(
    await (request.type === "read-folds" ? answerFolds(workspace, request) : answerRead(workspace, request)),
  );
}

function changesIn(workspace: Workspace, id: string, { digest, since, commit }: Scope): FileSummary[] {
  if (!commit) return changesOf(workspace, id, digest, since);
  const { git } = contentWith(workspace.tasks.transaction(id), digest);
  return git?.commits.find((each) => each.id === commit)?.changes ?? [];
}

async function answerFolds(workspace: Workspace, { id, parts, requestId }: FoldsRead): Promise<HostMessage> {
  const review = reviewOf(workspace, id);
  const changes = parts.flatMap(({ paths, ...scope }) => {
    const wanted = new Set(paths);
    return changesIn(workspace, id, scope).filter(({ path }) => wanted.has(path));
  });
  return {
    type: "reading",
    requestId,
    reading: await readingOf(workspace, review, changes, MOST_LINES_FOLDED),
  };
}

function answerRead(workspace: Workspace, request: Exclude<PanelRead, FoldsRead>): HostMessage {
  const { id, digest, since, commit, requestId } = request;
  const { read } = workspace.store.blobs;
  const stored = workspace.tasks.transaction(id);
  if (request.type === "read-ignored")
    return { type: "ignored", requestId, files: ignoredFiles(stored, request.path) };
  const held = changesIn(workspace, id, request);
  if (request.type === "read-changes") return { type: "changes", requestId, changes: held.map(forShow) };
  const isLatest = !since && !commit && digest === stored.latest.digest;
  const changes = isLatest ? [...held, ...ignoredWork(stored).changes] : held;
  if (request.type === "read-diffs") {
    const paths = new Set(request.paths);
    const wanted = changes.filter(({ path }) => paths.has(path));
    return {
      type: "diffs",
      requestId,
      diffs: wanted.map((change) => forShow(workspace.contents.diffOf(change))),
    };
  }

  const { path } = request;
  const change = changes.find((change) => change.path === path);
  if (!change) throw new AnteroomError("invalid", `The transaction does not change ${path}.`);
  const bytesOf = (state: FileState, most: number): Uint8Array | undefined => {
    if (state.kind !== "file") return undefined;
    if (state.size > most) throw new AnteroomError("invalid", `${path} is too large to show here.`);
    return read(state.blob);
  };
  if (request.type === "read-lines") {
    const text = decodeText(bytesOf(change.after, LIMITS.diffBytes) ?? new Uint8Array()) ?? "";
    return { type: "lines", requestId, lines: splitLines(text).map(withoutEnding) };
  }
  const urlOf = (state: FileState): string | null => {
    const bytes = bytesOf(state, LARGEST_IMAGE_BYTES);
    return bytes ? `data:${imageTypeOf(path)};base64,${Buffer.from(bytes).toString("base64")}` : null;
  };
  return { type: "images", requestId, before: urlOf(change.before), after: urlOf(change.after) };
}
