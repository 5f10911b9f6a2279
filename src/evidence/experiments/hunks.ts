import { applyHunks } from "../../diff/select";
import type { Delta } from "../../model/change";
import type { Finding } from "../../model/finding";
import { count } from "../../model/text";
import type { Conclusions, Subject } from "./conclusions";
import { type Edit, editsIn, isSubstance, placeOf } from "./edits";
import type { Attempt } from "./runs";
import { type Blobs, isProse, isTestMaterial } from "./trees";

/** Undefined once the time is spent. */
type RunOnce = (deltas: readonly Delta[], step: string) => Promise<Attempt | undefined>;

/** Finds the hunks of code that the tests pass without. Call it only if they pass with all of them. */
export async function takeBackHunks(
  deltas: readonly Delta[],
  { files, named }: Subject,
  blobs: Blobs,
  run: RunOnce,
): Promise<Conclusions> {
  const isCode = ({ tests, added, removed }: Edit): boolean =>
    tests.length === 0 && [...added, ...removed].some(isSubstance);
  const hunks = files
    .filter(({ diff: { path, kind } }) => kind !== "delete" && !isProse(path) && !isTestMaterial(path, named))
    .flatMap((file) =>
      editsIn(file)
        .filter(isCode)
        .filter((edit, index, all) => all[index - 1]?.hunk !== edit.hunk),
    );
  if (hunks.length === 0) return { experiments: [], findings: [] };

  const findings: Finding[] = [];
  let tried = 0;
  for (const edit of hunks) {
    const attempt = await run(
      without(deltas, edit, blobs),
      `Taking back hunk ${tried + 1} of ${hunks.length}`,
    );
    if (!attempt || attempt.problem) break;
    tried += 1;
    const message = "The tests pass without this hunk too, so none of them covers it.";
    if (attempt.exitCode === 0)
      findings.push({ rule: "hunk-untested", severity: "note", ...placeOf(edit), message });
  }
  const found =
    findings.length > 0
      ? `No test covers ${findings.length} of ${count(tried, "hunk")} of code`
      : "The tests fail without any one hunk of the code";
  const rest = `the time ran out with ${count(hunks.length - tried, "hunk")} left`;
  const summary =
    tried === 0
      ? `No hunk was taken back: ${rest}.`
      : tried < hunks.length
        ? `${found}, but ${rest}.`
        : `${found}.`;
  const outcome = tried === 0 ? "not-run" : findings.length > 0 ? "passed" : "failed";
  const bearing = tried === hunks.length && findings.length === 0 ? "for" : "neither";
  return { experiments: [{ name: "hunks-taken-back", outcome, bearing, summary }], findings };
}

function without(deltas: readonly Delta[], { file: { diff }, hunk }: Edit, blobs: Blobs): Delta[] {
  const { path, before, after, hunks } = diff;
  if (before.kind !== "file" || after.kind !== "file") return deltas.filter((delta) => delta.path !== path);
  const others = [...hunks.keys()].filter((index) => index !== hunk);
  const content = blobs.put(applyHunks(blobs.read(before.blob), blobs.read(after.blob), others));
  return deltas.map((delta) => (delta.path === path ? { ...delta, after: { ...after, ...content } } : delta));
}
