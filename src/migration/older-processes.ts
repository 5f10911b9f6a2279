import { basename, join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { readJson, unlessDamaged } from "../disk/json";
import { AnteroomError, hasErrno } from "../model/errors";
import { isHeld } from "../model/states";
import { liveClaims } from "../store/claim";
import { OldTransaction } from "./format-1";

const workspaceSchema = z.object({ root: z.string() });

/** Something that a process of the older version is in the middle of. */
export interface OlderWork {
  what: string;
  claim: string;
  storeFolder: string;
  /** It usually ends in a moment. Any other lasts as long as an agent does. */
  isBrief: boolean;
}

export class OlderVersionAtWork extends AnteroomError {
  constructor({ what, claim, storeFolder }: OlderWork) {
    const named = unlessDamaged(() => readJson(join(storeFolder, "workspace.json"), workspaceSchema));
    const [pid] = basename(claim).split("-");
    super(
      "failed",
      `An older version of Anteroom (process ${pid}) is still ${what} in ${named?.root ?? storeFolder}. This version can upgrade the store once that has ended; nothing was changed.`,
    );
  }
}

/** An editor window that is merely open has none. */
export function olderWorkIn(storeFolder: string): OlderWork[] {
  const claimed = (claims: string, what: string, isBrief = false): OlderWork[] =>
    liveClaims(claims).map((claim) => ({ what, claim, storeFolder, isBrief }));
  const shadows = join(storeFolder, "shadows");
  try {
    return [
      ...disk.list(shadows).flatMap((slot) => claimed(join(shadows, slot, "lock"), "running a command")),
      // An agent's session goes on listening after a decision, when it has nothing to lose.
      ...OldTransaction.allIn(storeFolder).flatMap((old) =>
        claimed(old.file("listeners"), `waiting for a decision on ${old.id}`).filter(() => isUndecided(old)),
      ),
      ...claimed(join(storeFolder, "lock"), "writing", true),
    ];
  } catch (error) {
    // Another user's store, as sudo leaves one, must not hold up the rest for ever.
    if (hasErrno(error, "EACCES", "EPERM")) return [];
    throw error;
  }
}

function isUndecided(old: OldTransaction): boolean {
  const state = old.record()?.state;
  return state !== undefined && (isHeld(state) || state === "approved");
}
