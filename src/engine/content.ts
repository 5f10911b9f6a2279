import { canonicalChanges } from "../diff/canonical";
import { summaryOf } from "../diff/file-diff";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { FileSummary } from "../model/file-diff";
import { sameState } from "../model/file-state";
import { byPath } from "../model/paths";
import type { Revision } from "../model/transaction";
import { diffsOf } from "./assess";
import { filesOf, revisionsOf } from "./records";
import type { Workspace } from "./workspace";

/** The newest revision with this digest. Earlier ones stay readable for as long as the transaction is kept. */
export function revisionWith(workspace: Workspace, id: string, digest: string): Revision {
  for (const revision of revisionsOf(workspace, filesOf(workspace, id).record())) {
    if (revision.digest === digest) return revision;
  }
  throw new AnteroomError("invalid", `${id} has no revision with the digest ${digest}.`);
}

/** The rest of a partial commit goes on from the revisions of the whole. */
function earlierRevision(workspace: Workspace, id: string, digest: string): Revision {
  const record = filesOf(workspace, id).record();
  for (const revision of revisionsOf(workspace, record)) if (revision.digest === digest) return revision;
  return record.splitFrom
    ? earlierRevision(workspace, record.splitFrom, digest)
    : revisionWith(workspace, id, digest);
}

/** A revision's changes: from its base, or from the result of the revision `since`. */
export function changesOf(workspace: Workspace, id: string, digest: string, since?: string): FileSummary[] {
  const revision = revisionWith(workspace, id, digest);
  if (since === undefined) return revision.changes;
  const { read } = workspace.store.blobs;
  const deltas = deltasBetween(earlierRevision(workspace, id, since), revision);
  return diffsOf(canonicalChanges(deltas, read), read).map(summaryOf);
}

export function deltasBetween(earlier: Pick<Revision, "deltas">, later: Pick<Revision, "deltas">): Delta[] {
  const reverted = earlier.deltas.map(({ path, before, after }) => ({ path, before: after, after: before }));
  const deltas = new Map(reverted.map((delta) => [delta.path, delta]));
  for (const delta of later.deltas)
    deltas.set(delta.path, { ...delta, before: deltas.get(delta.path)?.before ?? delta.before });
  return [...deltas.values()].filter(({ before, after }) => !sameState(before, after)).sort(byPath);
}
