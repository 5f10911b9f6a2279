// How a hook in a guarded run asks the run about a tool call. Such a hook loads this, so it imports no schemas.
import { existsSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasErrno } from "../../model/errors";
import { ANSWER_SUFFIX, CALL_HEARTBEAT_MS, CALL_SUFFIX, callsFolder } from "../../store/hook-files";

/** Longer than any question waits for the user. */
export const LONGEST_CALL_SECONDS = 900;

const PICK_UP_MS = 120_000;
const POLL_MS = { soon: 3, later: 100 };

/** The hook's answer, or undefined for none. Throws if the run could not give one. */
export async function callRun(inbox: string, event: string, payload: string): Promise<unknown> {
  const call = join(callsFolder(inbox), `${process.hrtime.bigint()}-${process.pid}${CALL_SUFFIX}`);
  const answerFile = call + ANSWER_SUFFIX;
  writeFileSync(`${call}.tmp`, `${event}\n${payload}`);
  renameSync(`${call}.tmp`, call);
  const heartbeat = setInterval(() => touch(call), CALL_HEARTBEAT_MS);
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
        setTimeout(resolve, waitedMs < CALL_HEARTBEAT_MS ? POLL_MS.soon : POLL_MS.later),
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
