import * as z from "zod";
import { digestOf } from "../diff/digest";
import { replaceFile } from "../disk/files";
import { peekJson } from "../disk/json";
import { AnteroomError } from "../model/errors";
import { type Check, checkSchema } from "../model/transaction";
import { treeDigest } from "../shadow/digest";
import { Parked } from "../shadow/parked";
import { Claim, liveClaims } from "../store/claim";
import { outputOf } from "./evidence";
import { partOf } from "./split";
import type { StoredTransaction } from "./stored-transaction";

const runningSchema = checkSchema.pick({ command: true, digest: true, at: true });

/** Every command that has been tried on a transaction, or is being tried, oldest first. */
export function checksOf(stored: StoredTransaction): Check[] {
  const results = stored.evidenceFrom("check");
  const running = liveClaims(stored.checksUnderWay).flatMap((claim) => peekJson(claim, runningSchema) ?? []);
  if (results.length + running.length === 0) return [];
  const ticked = tickedDigest(stored);
  // A check reads the whole workspace, and not only the files that the transaction changes.
  const isWorthLooking = stored.isInHand && results.some(({ digest }) => digest === ticked);
  const tree = isWorthLooking ? checkKey(stored) : undefined;
  return [
    ...results.map((result): Check => {
      const { command, digest, key, exitCode, at } = result;
      const isCurrent = digest === ticked && (tree ?? key) === key;
      return {
        command,
        digest,
        exitCode,
        at,
        isCurrent,
        output: outputOf(stored, result, z.string()) || undefined,
      };
    }),
    ...running.map((check) => ({ ...check, isCurrent: check.digest === ticked })),
  ];
}

/** Of all that a check reads besides the change: the workspace's files, and what the task has installed or built. */
export function checkKey({ workspace, task }: StoredTransaction, tree = treeDigest(workspace.store)): string {
  return [tree, Parked.read(task.parkedFolder)?.version].filter(Boolean).join("+");
}

/** Shows a check as running, until it is disposed or this process ends. */
export function announceCheck(stored: StoredTransaction, command: string, digest: string): Disposable {
  const claim = new Claim(stored.checksUnderWay);
  replaceFile(claim.path, JSON.stringify({ command, digest, at: new Date().toISOString() }));
  stored.workspace.store.announce();
  return {
    [Symbol.dispose](): void {
      claim[Symbol.dispose]();
      stored.workspace.store.announce();
    },
  };
}

/** Undefined when what is ticked cannot be committed. */
export function tickedDigest(stored: StoredTransaction): string | undefined {
  try {
    return digestOf(partOf(stored).chosen);
  } catch (error) {
    if (error instanceof AnteroomError && error.code === "invalid") return undefined;
    throw error;
  }
}
