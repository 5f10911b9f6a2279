import { nameToBytes } from "../model/name-bytes";

export const isWindows = process.platform === "win32";

/** Windows names are UTF-16 already; elsewhere, escaped bytes go back to being bytes. */
export function native(path: string): string | Buffer {
  return isWindows || path.isWellFormed() ? path : Buffer.from(nameToBytes(path));
}
