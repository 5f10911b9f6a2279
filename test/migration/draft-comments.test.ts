import { expect, test } from "vitest";
import { handOverDrafts } from "../../src/migration/draft-comments";

test("a draft comment stays in the window's storage until it has been stored, and is stored once", async () => {
  const drafts = ["listed", "later", "failing"].map((uri) => ({ uri, line: 0, quote: "", texts: ["Why?"] }));
  const values = new Map<string, unknown>([["draftComments", drafts]]);
  const storage = {
    get: (key) => values.get(key),
    update: async (key, value) => void values.set(key, value),
  };
  const stored: string[] = [];

  const early = handOverDrafts(storage, async ({ uri }) => {
    if (uri === "failing") throw new Error("The disk is full");
    return uri === "listed" && stored.push(uri) > 0;
  });
  await expect(early).rejects.toThrow("full");
  await handOverDrafts(storage, async ({ uri }) => stored.push(uri) > 0);
  expect(stored).toEqual(["listed", "later", "failing"]);
  expect(values.get("draftComments")).toBeUndefined();
});
