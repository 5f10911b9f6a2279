import type { Stats } from "node:fs";
import { hasErrno } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import { disk } from "./disk";

/** Everything at and under some paths, parents first. What cannot be read is passed over. */
export function* walk(
  root: string,
  paths: Iterable<WorkspacePath>,
  namesIn = (folder: WorkspacePath): string[] => disk.list(`${root}/${folder}`),
  statOf = (path: WorkspacePath): Stats | undefined => disk.stat(`${root}/${path}`),
): Generator<[WorkspacePath, Stats]> {
  for (const path of paths) {
    let names: string[] = [];
    try {
      const stats = statOf(path);
      if (stats) yield [path, stats];
      if (stats?.isDirectory()) names = namesIn(path);
    } catch (error) {
      if (!hasErrno(error, "EACCES", "EPERM")) throw error;
    }
    if (names.length > 0)
      yield* walk(
        root,
        names.map((name) => `${path}/${name}`),
        namesIn,
        statOf,
      );
  }
}
