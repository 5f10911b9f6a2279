import { join } from "node:path";
import * as z from "zod";
import { pathWithin, readIfPresent, realPathSoFar, replaceFile } from "../disk/files";
import { foldPath, type WorkspacePath } from "../model/paths";
import { Claim, liveClaims } from "./claim";
import type { Store } from "./store";

const pathsSchema = z.array(z.string());

function windowsFolder(stateFolder: string): string {
  return join(stateFolder, "windows");
}

/** One editor window's files with unsaved changes, which every commit respects while the window lives. */
export class UnsavedBuffers implements Disposable {
  private readonly claim: Claim;

  constructor(stateFolder: string) {
    this.claim = new Claim(windowsFolder(stateFolder));
  }

  publish(absolutePaths: readonly string[]): void {
    replaceFile(this.claim.path, JSON.stringify(absolutePaths.map(realPathSoFar)));
  }

  [Symbol.dispose](): void {
    this.claim[Symbol.dispose]();
  }
}

/** Those of some changes' paths that an editor has unsaved changes in. */
export function unsavedAmong(
  { stateFolder, root }: Store,
  changes: readonly { path: WorkspacePath }[],
): WorkspacePath[] {
  const unsaved = new Set(unsavedPaths(stateFolder, root).map(foldPath));
  return unsaved.size === 0
    ? []
    : changes.map(({ path }) => path).filter((path) => unsaved.has(foldPath(path)));
}

export function unsavedPaths(stateFolder: string, root: string): WorkspacePath[] {
  return liveClaims(windowsFolder(stateFolder))
    .flatMap((claim) => pathsSchema.parse(JSON.parse(readIfPresent(claim)?.toString() || "[]")))
    .flatMap((path) => pathWithin(root, path) ?? []);
}
