import { createHash } from "node:crypto";
import type { Delta } from "../model/change";
import { stateKey } from "../model/file-state";
import { byPath } from "../model/paths";

/** What verdicts, approvals and commits are bound to. */
export function digestOf(deltas: readonly Delta[]): string {
  const hash = createHash("sha256");
  for (const { path, before, after } of deltas.toSorted(byPath)) {
    // JSON keeps the fields apart, and spells out the lone surrogates that UTF-8 would make all alike.
    hash.update(JSON.stringify([path, stateKey(before), stateKey(after)]));
  }
  return hash.digest("hex");
}
