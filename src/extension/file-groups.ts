import { nameOf, type WorkspacePath } from "../model/paths";

/** The editor takes a node's rows in one go, without yielding, and a closed node costs it nothing. */
const MOST_ROWS = 200;

interface Named {
  path: WorkspacePath;
}

/** Some files that share a row until it is opened. */
export interface Group<File> {
  label: string;
  files: File[];
}

/** A file goes by its name, unless another has that too. */
export function labelsFor(files: readonly Named[]): (path: WorkspacePath) => string {
  const uses = new Map<string, number>();
  for (const { path } of files) uses.set(nameOf(path), (uses.get(nameOf(path)) ?? 0) + 1);
  return (path) => (uses.get(nameOf(path)) === 1 ? nameOf(path) : path);
}

export function inParts<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, part) =>
    items.slice(part * size, (part + 1) * size),
  );
}

/** The rows for files that are in path order: the files if they are few, else their folders, else stretches of them. */
export function rowsFor<File extends Named>(files: readonly File[]): (File | Group<File>)[] {
  if (files.length <= MOST_ROWS) return [...files];
  const [first = [], last = []] = [files[0], files.at(-1)].map((file) => file?.path.split("/"));
  const shared = first.findIndex((name, depth) => name !== last[depth]);
  const byPlace = new Map<string, File[]>();
  for (const file of files) {
    const place = file.path.split("/", shared + 1).join("/");
    if (!byPlace.get(place)?.push(file)) byPlace.set(place, [file]);
  }
  if (byPlace.size > 1 && byPlace.size <= MOST_ROWS)
    return [...byPlace].flatMap<File | Group<File>>(([label, own]) =>
      own.length === 1 ? own : { label, files: own },
    );
  return inParts(files, Math.max(MOST_ROWS, Math.ceil(files.length / MOST_ROWS))).map((own) => ({
    label: `${own[0]?.path} … ${own.at(-1)?.path}`,
    files: own,
  }));
}
