import type { Change, Selection } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import type { FileSummary } from "../../model/file-diff";
import { remembered } from "../../model/maps";
import type { Mark, Marks, Refusal } from "../../model/marks";
import { byPath } from "../../model/paths";
import { storedFile, type Tracker } from "./history";
import { hunksInPlace, RefusalFinder } from "./refused-lines";

/** A refusal where it falls in the revision under review. One that was stored may fall in several places, or none. */
export interface Placed extends Refusal {
  file: FileSummary;
  hasMoved?: boolean;
  /** Names the stored refusal. */
  key: string;
}

export function placedRefusals(tracker: Tracker, finder = new RefusalFinder(tracker)): Placed[] {
  return [...standingRefusals(tracker.marks)].flatMap(([key, { revision, ...refusal }]) =>
    finder.partsFor(refusal, revision).map((part) => ({ ...refusal, ...part, key })),
  );
}

/** A file with no hunk left ticked is out whole. */
export function untickedAmong(placed: readonly Placed[]): Marks["unticked"] {
  const byFile = new Map<FileSummary, Placed[]>();
  for (const refusal of placed) remembered(byFile, refusal.file, () => []).push(refusal);
  return [...byFile]
    .map(([{ path, hunkCount }, refusals]) => {
      const hunks = [...new Set(refusals.flatMap(({ hunk }) => hunk ?? []))].sort((a, b) => a - b);
      const isWhole = hunks.length === hunkCount || refusals.some(({ hunk }) => hunk === undefined);
      return {
        path,
        ...(!isWhole && { hunks }),
        ...(refusals.some(({ earlier }) => earlier) && { earlier: true }),
        ...(refusals.every(({ isSent }) => isSent) && { isSent: true }),
      };
    })
    .sort(byPath);
}

/** What is left of some changes once the unticked parts are taken out. */
export function withoutUnticked(changes: readonly FileSummary[], unticked: Marks["unticked"]): Selection {
  const out = new Map(unticked.map(({ path, hunks }) => [path, hunks]));
  return changes.flatMap((file): Selection => {
    const { path } = file;
    if (!out.has(path)) return [{ path }];
    const refused = new Set(out.get(path));
    return refused.size > 0 ? [{ path, hunks: allHunks(file).filter((hunk) => !refused.has(hunk)) }] : [];
  });
}

export function untick(tracker: Tracker, parts: Selection): Mark[] {
  const standing = new Set(placedRefusals(tracker).map(placeOf));
  const refused = [...chosenIn(tracker, parts)]
    .flatMap(([file, chosen]): Refusal[] => {
      const isCovered = (hunk: number): boolean => chosen?.has(hunk) || standing.has(placeOf({ file, hunk }));
      // A new name or mode is out too once every hunk is, and must not come back when they go.
      const isWhole = !chosen || (!isOnlyLines(file) && allHunks(file).every(isCovered));
      if (standing.has(placeOf({ file }))) return [];
      return isWhole ? [{ file }] : [...chosen].map((hunk) => ({ file, hunk }));
    })
    .filter((refusal) => !standing.has(placeOf(refusal)));
  return tickMark(tracker, [], refused);
}

/** Ends the refusals that fall on these parts. Whatever else they covered is refused anew. */
export function tick(tracker: Tracker, parts: Selection): Mark[] {
  const chosen = chosenIn(tracker, parts);
  const isChosen = ({ file, hunk }: Placed): boolean =>
    chosen.has(file) && (hunk === undefined || (chosen.get(file)?.has(hunk) ?? true));
  const placed = placedRefusals(tracker);
  const lifted = new Set(placed.filter(isChosen).map(({ key }) => key));
  const kept = placed
    .filter(({ key }) => lifted.has(key))
    .flatMap((refusal) =>
      refusal.hunk === undefined && chosen.get(refusal.file)
        ? allHunks(refusal.file).map((hunk) => ({ ...refusal, hunk }))
        : [refusal],
    )
    .filter((refusal) => !isChosen(refusal));
  return tickMark(tracker, [...lifted], kept);
}

/** Refuses what the latest revision has moved in its new place too, so that it is known after it is rewritten. */
export function pinMoved(tracker: Tracker): Mark[] {
  const placed = placedRefusals(tracker, new RefusalFinder(tracker, tracker.latest.number - 1));
  const pinned = new Set(placed.filter(({ hasMoved }) => !hasMoved).map(placeOf));
  return tickMark(
    tracker,
    [],
    placed.filter((refusal) => !pinned.has(placeOf(refusal))),
  );
}

/** The refusals of a transaction, restated for what a partial commit leaves of it. */
export function refusalsForRest(whole: Tracker, rest: Tracker): Mark[] {
  const placed = placedRefusals(whole);
  const refused = placed.flatMap((refusal) => {
    // What was renamed by the part that landed is now a plain change under its new name.
    const file = rest.changeAt(refusal.file.path);
    if (!file) return [];
    return hunksInPlace(rest.versions, refusal, file).map((hunk) => ({
      ...refusal,
      file,
      hunk,
      earlier: true,
    }));
  });
  // What the agent has taken back may return, as by a rewind.
  const keys = new Set(placed.map(({ key }) => key));
  const dormant = [...standingRefusals(whole.marks)].flatMap(([key, refusal]) =>
    keys.has(key) ? [] : [{ ...refusal, earlier: true }],
  );
  return tickMark(rest, [], [...refused, ...dormant]);
}

function tickMark({ latest }: Tracker, lifted: string[], refusals: readonly Refusal[]): Mark[] {
  const refused = refusals.map(({ file, hunk, earlier, isSent }) => ({
    file: storedFile(file),
    hunk,
    earlier,
    isSent,
  }));
  return lifted.length + refused.length > 0
    ? [{ kind: "tick", revision: latest.number, lifted, refused }]
    : [];
}

function standingRefusals(marks: readonly Mark[]): Map<string, Refusal & { revision: number }> {
  const standing = new Map<string, Refusal & { revision: number }>();
  for (const mark of marks) {
    if (mark.kind === "round") for (const refusal of standing.values()) refusal.isSent = true;
    if (mark.kind !== "tick") continue;
    const { revision, lifted, refused } = mark;
    for (const key of lifted) standing.delete(key);
    for (const refusal of refused) standing.set(keyOf(refusal), { ...refusal, revision });
  }
  return standing;
}

function keyOf(refusal: Refusal): string {
  const sides = [refusal.file.before, refusal.file.after].map((state) =>
    state.kind === "file" ? state.blob.slice(0, 12) : state.kind,
  );
  return `${sides.join(" ")} ${placeOf(refusal)}`;
}

function placeOf({ file, hunk }: Refusal): string {
  return `${hunk ?? "all"} ${file.path}`;
}

/** Each file with its chosen hunks, or with none for the whole of it. */
function chosenIn(tracker: Tracker, parts: Selection): Map<FileSummary, Set<number> | undefined> {
  const chosen = new Map<FileSummary, Set<number> | undefined>();
  for (const { path, hunks } of parts) {
    const file = tracker.requireChange(path);
    const unknown = hunks?.find((hunk) => hunk >= file.hunkCount);
    if (unknown !== undefined) throw new AnteroomError("invalid", `${path} has no hunk ${unknown + 1}.`);
    if (hunks?.length === 0) continue;
    const others = chosen.has(file) ? chosen.get(file) : [];
    chosen.set(file, hunks && others && new Set([...others, ...hunks]));
  }
  return chosen;
}

function allHunks({ hunkCount }: FileSummary): number[] {
  return Array.from({ length: hunkCount }, (_, index) => index);
}

function isOnlyLines({ kind, before, after }: Change): boolean {
  return kind === "modify" && before.kind === "file" && after.kind === "file" && before.mode === after.mode;
}
