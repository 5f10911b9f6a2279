import { createHash } from "node:crypto";
import { disk } from "../disk/disk";
import { hasErrno } from "../model/errors";
import { rawStamp, type Stamp } from "./stamp";

/** One folder at a glance, without those inside it. */
export interface Survey {
  /** Of the names and stamps of its regular files. */
  fingerprint: string;
  /** The names of everything else. */
  others: string[];
}

/** The names are sorted, and each stamp goes with its name. */
export function fingerprintOf(names: readonly string[], stamps: readonly NonNullable<Stamp>[]): string {
  const numbers = new Float64Array(4 * stamps.length);
  for (const [index, stamp] of stamps.entries()) numbers.set(stamp, 4 * index);
  return createHash("sha256").update(JSON.stringify(names)).update(numbers).digest("base64");
}

/** Undefined when some of it may not be looked at. */
export function surveyFolder(folder: string): Survey | undefined {
  const files: string[] = [];
  const stamps: NonNullable<Stamp>[] = [];
  const others: string[] = [];
  try {
    for (const name of disk.list(folder).sort()) {
      const stats = disk.stat(`${folder}/${name}`);
      if (stats?.isFile()) {
        files.push(name);
        stamps.push(rawStamp(stats));
      } else {
        others.push(name);
      }
    }
  } catch (error) {
    if (hasErrno(error, "EACCES", "EPERM")) return undefined;
    throw error;
  }
  return { fingerprint: fingerprintOf(files, stamps), others };
}
