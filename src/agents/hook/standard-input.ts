import { readSync } from "node:fs";
import { hasErrno } from "../../model/errors";

/** Room for the largest text that can be edited, before and after. */
const MOST_MEBIBYTES = 128;

/** All of it, as text. `process.stdin` loads Node's streams, which would be most of a quick hook's cost. */
export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  const keep = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > MOST_MEBIBYTES * 1024 * 1024)
      throw new Error(`The hook's input is over the limit of ${MOST_MEBIBYTES} MiB.`);
    chunks.push(Buffer.from(chunk));
  };
  try {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    for (let got = readSync(0, buffer); got > 0; got = readSync(0, buffer)) keep(buffer.subarray(0, got));
  } catch (error) {
    // A descriptor that does not block has to be waited on. Windows reports the end of a pipe as an error.
    if (hasErrno(error, "EAGAIN")) for await (const chunk of process.stdin) keep(chunk);
    else if (!hasErrno(error, "EOF")) throw error;
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
