import * as z from "zod";

const KEY = "draftComments";
const draftsSchema = z
  .array(z.object({ uri: z.string(), line: z.int(), texts: z.array(z.string()) }))
  .catch([]);

/** Comments on one line, counted from 0, of the document with this address. */
export type OldDraft = z.infer<typeof draftsSchema>[number];

interface WindowStorage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

/**
 * Format 1 left comments in the window's own storage until they were sent. This offers each draft to `take`, and
 * forgets it only once that has returned true, as its review may not be readable yet.
 */
export async function handOverDrafts(
  storage: WindowStorage,
  take: (draft: OldDraft) => Promise<boolean>,
): Promise<void> {
  let left = draftsSchema.parse(storage.get(KEY));
  for (const draft of left) {
    if (!(await take(draft))) continue;
    left = left.filter((other) => other !== draft);
    await storage.update(KEY, left.length > 0 ? left : undefined);
  }
}
