import { basename, dirname, isAbsolute, join } from "node:path";
import { exists, pathWithin, realPathSoFar } from "../../disk/files";
import { AnteroomError } from "../../model/errors";
import { listSome } from "../../model/text";
import { deniedPath, namesIn } from "./resolve-path";

interface Located {
  root: string;
  /** As that root's tools take it. They still resolve and contain it. */
  path: string;
}

/**
 * Which of several workspace roots, each a real path, an agent's path means. An absolute path means the
 * innermost root that holds it. A relative one, which may start with a root's name, means the one root that
 * has the file, or else the one that has its folder. Anything else is refused.
 */
export function locateInRoots(roots: readonly string[], spelled: string): Located {
  if (isAbsolute(spelled)) {
    const real = join(realPathSoFar(dirname(spelled)), basename(spelled));
    const [root] = [spelled, real].flatMap((path) =>
      roots.filter((root) => pathWithin(root, path) !== undefined).sort((a, b) => b.length - a.length),
    );
    if (root === undefined) throw deniedPath(spelled, "leads outside the workspace");
    return { root, path: spelled };
  }
  const [first, ...rest] = namesIn(spelled);
  const named = roots.length > 1 ? roots.filter((root) => basename(root) === first) : [];
  const readings = [
    ...roots.map((root) => ({ root, path: spelled })),
    ...named.map((root) => ({ root, path: rest.join("/") || "." })),
  ];
  const absolute = ({ root, path }: Located): string => join(root, path);
  const [meant, ...others] =
    [
      readings.filter((reading) => exists(absolute(reading))),
      readings.filter((reading) => exists(dirname(absolute(reading)))),
      readings.slice(roots.length),
    ].find((fitting) => fitting.length > 0) ?? readings;
  if (!meant) throw new AnteroomError("invalid", "No folder is open.");
  // Nested roots can give one file two readings.
  const places = new Set([meant, ...others].map(absolute));
  if (places.size === 1) return others.length === 0 ? meant : locateInRoots(roots, absolute(meant));
  throw new AnteroomError(
    "invalid",
    `${spelled} is ambiguous: it could be ${listSome([...places], 5)}. Give an absolute path.`,
  );
}
