import { createHash } from "node:crypto";
import type { Delta } from "../model/change";
import { stateKey } from "../model/file-state";
import { type GitWork, hasHistory } from "../model/git-work";
import { byPath } from "../model/paths";

/** What verdicts, approvals and commits are bound to. */
export function digestOf(deltas: readonly Delta[], git?: GitWork): string {
  const history = git && hasHistory(git) ? JSON.stringify([git.branch, git.head, git.pushes]) : "";
  return createHash("sha256")
    .update(deltas.toSorted(byPath).map(spell).join("") + history)
    .digest("hex");
}

/** Most deltas are the very same objects from one revision to the next. */
const spellings = new WeakMap<Delta, string>();

function spell(delta: Delta): string {
  // JSON keeps the fields apart, and spells out the lone surrogates that UTF-8 would make all alike.
  const spelled =
    spellings.get(delta) ?? JSON.stringify([delta.path, stateKey(delta.before), stateKey(delta.after)]);
  spellings.set(delta, spelled);
  return spelled;
}
