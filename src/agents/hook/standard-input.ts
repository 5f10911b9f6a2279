import { readSync } from "node:fs";
import { hasErrno } from "../../model/errors";

const CHUNK_BYTES = 64 * 1024;

/** All of it, as text. `process.stdin` loads Node's streams, which would be most of a quick hook's cost. */
export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for (let size = 1; size > 0; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      size = readSync(0, chunk);
      chunks.push(chunk.subarray(0, size));
    }
  } catch (error) {
    // A descriptor that does not block has to be waited on. Windows reports the end of a pipe as an error.
    if (hasErrno(error, "EAGAIN")) for await (const chunk of process.stdin) chunks.push(chunk);
    else if (!hasErrno(error, "EOF")) throw error;
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
