import { createReadStream } from "node:fs";
import { AnteroomError, messageOf } from "../model/errors";
import { LIMITS } from "../model/limits";
import { count } from "../model/text";

/** A file, or standard input for `-`. It stops reading at the limit. */
export async function readInput(file: string): Promise<Buffer> {
  const name = file === "-" ? "Standard input" : file;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.patchBytes)
        throw new Error(`it has more than the limit of ${count(LIMITS.patchBytes, "byte")}`);
    }
  } catch (error) {
    throw new AnteroomError("invalid", `${name} cannot be read: ${messageOf(error)}.`);
  }
  return Buffer.concat(chunks);
}
