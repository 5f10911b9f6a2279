import { childOf, nameOf, parentOf, type WorkspacePath } from "../../model/paths";
import type { ChangedFile } from "./changed-file";
import { cached, once } from "./collections";

/** `other` may be a link to anything. */
export type Kind = "file" | "folder" | "other";

/** The workspace without the change, and what git has of it. */
export interface Surroundings {
  kindOf(path: WorkspacePath): Kind | undefined;
  namesIn(folder: WorkspacePath): string[];
  /** Undefined for what is not text, or is too long. */
  textOf(path: WorkspacePath): string | undefined;
  /** The commit that the work began from. */
  readonly commit: string | undefined;
  /** Its versions of these files, which come with the bytes that it is likely to have. Undefined if git cannot tell. */
  committed(files: readonly [WorkspacePath, Uint8Array][]): Map<WorkspacePath, Uint8Array> | undefined;
  /** Those of these files whose present content git could not give back. */
  unstored(paths: readonly WorkspacePath[]): WorkspacePath[];
}

const MOST_FOLDERS_SEARCHED = 40;
const NOT_AUTHORED = /^(\.|__pycache__$|(node_modules|vendor|venv|dist|build|target)$)/;

/** The files of a project as they would be with the change. */
export class Project {
  /** Null for a path that the change leaves empty. */
  private readonly changed = new Map<WorkspacePath, ChangedFile | null>();
  private readonly newNames = new Map<WorkspacePath, Set<string>>();

  constructor(
    files: readonly ChangedFile[],
    /** Undefined for a change that is known by itself alone. */
    readonly surroundings: Surroundings | undefined,
  ) {
    for (const { diff } of files) this.changed.set(diff.from ?? diff.path, null);
    for (const file of files.filter(({ diff }) => diff.kind !== "delete")) {
      this.changed.set(file.diff.path, file);
      for (let path = file.diff.path; parentOf(path) !== path; path = parentOf(path))
        this.newNames.set(parentOf(path), (this.newNames.get(parentOf(path)) ?? new Set()).add(nameOf(path)));
    }
  }

  /** The project as it was. */
  readonly withoutChange = once((): Project => new Project([], this.surroundings));

  /** Whether something is at a path, or could be: beyond a link, or outside the workspace. */
  mayHave(path: string): boolean {
    if (/^\.\.?(\/|$)/.test(path) || this.kindOf(path)) return true;
    return foldersAbove(path).some((folder) => this.kindOf(folder) === "other");
  }

  kindOf(path: WorkspacePath): Kind | undefined {
    if (this.newNames.has(path)) return "folder";
    const file = this.changed.get(path);
    if (file === undefined) return this.surroundings?.kindOf(path);
    return file ? (file.diff.after.kind === "file" ? "file" : "other") : undefined;
  }

  readonly namesIn = cached((folder: WorkspacePath): readonly string[] => {
    const old = this.surroundings?.namesIn(folder).filter((name) => !this.changed.has(childOf(folder, name)));
    return [...new Set([...(old ?? []), ...(this.newNames.get(folder) ?? [])])].sort();
  });

  readonly textOf = cached((path: WorkspacePath) =>
    this.changed.has(path) ? this.changed.get(path)?.text("after") : this.surroundings?.textOf(path),
  );

  readonly wordsIn = cached(
    (path: WorkspacePath): ReadonlySet<string> =>
      this.changed.get(path)?.code?.after.names ?? new Set(this.textOf(path)?.match(/[\p{L}\d_$]+/gu)),
  );

  /** The first files that are wanted at or under some folders, the shallowest first. */
  search(
    starts: readonly WorkspacePath[],
    isWanted: (path: WorkspacePath) => boolean,
    most: number,
  ): WorkspacePath[] {
    const folders = starts.filter((start) => this.kindOf(start) === "folder");
    const found = new Set<WorkspacePath>();
    for (const [searched, folder] of folders.entries()) {
      if (searched === MOST_FOLDERS_SEARCHED || found.size >= most) break;
      for (const name of this.namesIn(folder).filter((each) => !NOT_AUTHORED.test(each))) {
        const path = childOf(folder, name);
        if (isWanted(path)) found.add(path);
        else if (!name.includes(".") && this.kindOf(path) === "folder") folders.push(path);
      }
    }
    return [...found].slice(0, most);
  }

  /** The manuals that speak for the files of a folder: those in and above it, and those in `docs`. */
  readonly manualsFor = cached((folder: WorkspacePath): WorkspacePath[] => {
    const nearby = [folder, ...foldersAbove(folder)].flatMap((each) =>
      this.namesIn(each).map((name) => childOf(each, name)),
    );
    return [
      ...new Set([...nearby.filter(isManual).slice(0, 20), ...this.search(["docs", "doc"], isManual, 40)]),
    ];
  });
}

/** Histories and plans speak of other times. */
function isManual(path: WorkspacePath): boolean {
  return (
    /\.(mdx?|rst|adoc)$|(^|\/)readme(\.txt)?$/i.test(path) &&
    !/change|history|news|release|migrat|upgrad|plan|todo|archive|\d{4}-\d\d-\d\d/i.test(path)
  );
}

/** The nearest first, and the workspace's own last. */
export function foldersAbove(path: WorkspacePath): WorkspacePath[] {
  return parentOf(path) === path ? [] : [parentOf(path), ...foldersAbove(parentOf(path))];
}
