// How a hook in a guarded run asks the run about a tool call. Such a hook loads this, so it imports no schemas.
import { existsSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasErrno } from "../../model/errors";

/** Within the inbox. A call has the form of a report, and its hook keeps touching it while it waits. */
export const CALLS_FOLDER = "calls";
export const CALL_SUFFIX = ".call";
/** Follows the call's name. The file is empty until there is an answer. */
export const ANSWER_SUFFIX = ".answer";
export const HEARTBEAT_MS = 1000;
/** Longer than any question waits for the user. */
export const LONGEST_CALL_SECONDS = 900;

const PICK_UP_MS = 120_000;
const POLL_MS = { soon: 3, later: 100 };

/** The hook's answer, or undefined for none. Throws if the run could not give one. */
export async function callRun(inbox: string, event: string, payload: string): Promise<unknown> {
  const call = join(inbox, CALLS_FOLDER, `${process.hrtime.bigint()}-${process.pid}${CALL_SUFFIX}`);
  const answerFile = call + ANSWER_SUFFIX;
  writeFileSync(`${call}.tmp`, `${event}\n${payload}`);
  renameSync(`${call}.tmp`, call);
  const heartbeat = setInterval(() => touch(call), HEARTBEAT_MS);
  try {
    for (const start = Date.now(); ; ) {
      const waitedMs = Date.now() - start;
      const text = existsSync(answerFile) ? readFileSync(answerFile, "utf8") : undefined;
      if (text) {
        const { answer, failure }: { answer?: unknown; failure?: string } = JSON.parse(text);
        if (failure === undefined) return answer;
        throw new Error(failure);
      }
      if (waitedMs > (text === undefined ? PICK_UP_MS : LONGEST_CALL_SECONDS * 1000))
        throw new Error("The guarded run does not answer. It may have been killed.");
      await new Promise((resolve) =>
        setTimeout(resolve, waitedMs < HEARTBEAT_MS ? POLL_MS.soon : POLL_MS.later),
      );
    }
  } finally {
    clearInterval(heartbeat);
    for (const file of [call, answerFile]) rmSync(file, { force: true });
  }
}

function touch(file: string): void {
  try {
    utimesSync(file, new Date(), new Date());
  } catch (error) {
    // It has just been answered.
    if (!hasErrno(error, "ENOENT")) throw error;
  }
}
