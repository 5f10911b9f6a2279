import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./until";

/** Waits until the panel has shown a review, which the store notes. Resolves to that review. */
export function untilShown(id = "") {
  const stores = join(process.env.ANTEROOM_HOME ?? "", "workspaces");
  const below = (folder: string) => readdirSync(folder).map((name) => join(folder, name));
  return until(() => {
    const look = below(stores)
      .flatMap((store) => below(join(store, "tasks")))
      .flatMap((task) => readFileSync(join(task, "log.jsonl"), "utf8").split("\n"))
      .filter((line) => line.includes('"kind":"seen"') && line.includes(id))
      .map((line) => JSON.parse(line).events[0])[0];
    assert(look);
    return { id: look.transaction, digest: look.mark.digest };
  });
}
