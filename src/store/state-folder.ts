import { dirname, join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { exists, realPathSoFar, replaceDurably, syncAll } from "../disk/files";
import { readJson } from "../disk/json";
import { AnteroomError } from "../model/errors";
import { spelledStateFolder } from "./hook-files";

export const FORMAT = 2;
const formatSchema = z.object({ format: z.int().min(1) });

/** `ANTEROOM_HOME`, or the platform's usual place for an application's data. */
export function locateStateFolder(): string {
  return realPathSoFar(spelledStateFolder());
}

export function formatFile(stateFolder: string): string {
  return join(stateFolder, "format.json");
}

/** Undefined until the state folder has been made. A newer format is refused before anything is written. */
export function checkFormat(stateFolder: string): number | undefined {
  const wayOut = "Unless a newer version of Anteroom has used this store, delete that file to go on.";
  const found = readJson(formatFile(stateFolder), formatSchema, wayOut)?.format;
  if (found !== undefined && found > FORMAT) {
    throw new AnteroomError(
      "failed",
      `The store in ${stateFolder} has format ${found}, and this version of Anteroom reads up to format ${FORMAT}. Update Anteroom; nothing was changed.`,
    );
  }
  return found;
}

export async function prepareStateFolder(stateFolder: string): Promise<void> {
  if (checkFormat(stateFolder)) return;
  const isShared = disk.list(stateFolder).length > 0;
  const parents: string[] = [];
  for (let folder = stateFolder; !exists(folder); folder = dirname(folder)) parents.push(dirname(folder));
  disk.ensureFolder(stateFolder);
  await syncAll(parents);
  // A folder that already holds other things keeps its mode; all that goes into it is private anyway.
  if (!isShared) disk.chmod(stateFolder, 0o700);
  await writeFormat(stateFolder);
}

/** From then on, older versions refuse the whole state folder. */
export function writeFormat(stateFolder: string): Promise<void> {
  return replaceDurably(formatFile(stateFolder), JSON.stringify({ format: FORMAT }));
}
