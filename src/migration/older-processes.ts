import { basename, join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { readJson, unlessDamaged } from "../disk/json";
import { AnteroomError } from "../model/errors";
import { isHeld } from "../model/states";
import { liveClaims } from "../store/claim";
import { OldTransaction } from "./format-1";

/** Something that a process of the older version is in the middle of. */
export interface OlderWork {
  what: string;
  claim: string;
  storeFolder: string;
}

/** What lasts as long as an agent does. An open window keeps listening after a decision, which does not count. */
export function agentsAtWork(storeFolder: string): OlderWork[] {
  const shadows = join(storeFolder, "shadows");
  const runs = disk
    .list(shadows)
    .flatMap((slot) => claimed(storeFolder, join(shadows, slot, "lock"), "running a command"));
  const waits = OldTransaction.allIn(storeFolder).flatMap((old) =>
    claimed(storeFolder, old.file("listeners"), `holding an agent's work as ${old.id}`).filter(() => {
      const state = old.record()?.state;
      return state !== undefined && (isHeld(state) || state === "approved");
    }),
  );
  return [...runs, ...waits];
}

/** What usually ends in a moment. */
export function writesUnderWay(storeFolder: string): OlderWork[] {
  return claimed(storeFolder, join(storeFolder, "lock"), "writing");
}

export function refusalFor({ what, claim, storeFolder }: OlderWork): AnteroomError {
  const named = unlessDamaged(() =>
    readJson(join(storeFolder, "workspace.json"), z.object({ root: z.string() })),
  );
  const [pid] = basename(claim).split("-");
  return new AnteroomError(
    "failed",
    `An older version of Anteroom (process ${pid}) is still ${what} in ${named?.root ?? storeFolder}. This version can upgrade the store once that has ended; nothing was changed.`,
  );
}

function claimed(storeFolder: string, claims: string, what: string): OlderWork[] {
  return liveClaims(claims).map((claim) => ({ what, claim, storeFolder }));
}
